#pragma once

#include <string>
#include <vector>

namespace equant {

struct Entity {
    std::string kind;
    size_t first = 0;
    size_t last = 0;

    bool operator==(const Entity&) const = default;
};

/// As CoNLL's own scoring reads them: an I that follows nothing of its kind begins an entity. A tag without a prefix is
/// an entity by itself.
inline std::vector<Entity> entitiesIn(const std::vector<std::string>& tags) {
    std::vector<Entity> entities;
    bool isOpen = false;
    for (size_t i = 0; i < tags.size(); ++i) {
        const bool hasPrefix = tags[i].size() > 2 && (tags[i][1] == '-' || tags[i][1] == '_');
        const char place = hasPrefix ? tags[i][0] : 'S';
        const std::string kind = tags[i].substr(hasPrefix ? 2 : 0);
        if (isOpen && entities.back().kind == kind && (place == 'I' || place == 'E' || place == 'L')) {
            entities.back().last = i;
        } else if (tags[i] != "O") {
            entities.push_back({kind, i, i});
        }
        isOpen = place == 'B' || place == 'I';
    }
    return entities;
}

}  // namespace equant
