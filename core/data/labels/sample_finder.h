#pragma once

#include "core/base/text.h"
#include "core/data/formats/table.h"
#include "core/graph/graph.h"

#include <unordered_map>

namespace equant {

/// Finds the sample that a cell names: by its path, its file name or its stem, in any case and with either slash.
class SampleFinder {
public:
    explicit SampleFinder(const Names& samples) {
        for (size_t i = 0; i < samples.size(); ++i) {
            const std::string name = normalized(samples[i]);
            m_exact[name] = i;
            const Path path = lowerCase(name);
            m_ownEndings.insert(path.extension().string());
            for (const Path& key : {path, path.filename(), path.stem(), path.parent_path() / path.stem()}) {
                const auto [entry, isNew] = m_loose.emplace(key.generic_string(), i);
                if (!isNew && entry->second != i) entry->second.reset();
            }
        }
    }

    [[nodiscard]] std::optional<size_t> find(std::string cell) const {
        cell = normalized(cell);
        std::ranges::replace(cell, '\\', '/');
        if (const auto exact = m_exact.find(cell); exact != m_exact.end()) return exact->second;
        // The table may name files from some folder further up.
        for (cell = lowerCase(cell);; cell.erase(0, cell.find('/') + 1)) {
            if (const auto loose = m_loose.find(cell); loose != m_loose.end()) return loose->second;
            if (cell.find('/') == std::string::npos) break;
        }
        // Samples are often converted after they were labelled, as from 1.JPEG to 1.npy.
        const std::string ending = Path(cell).extension().string();
        const bool namesFile = ending.size() > 1 && std::isalpha(uint8_t(ending[1])) != 0 &&
                               ending.find_first_of(",;|\t ") == std::string::npos;
        const auto converted = namesFile ? m_loose.find(Path(cell).stem().string()) : m_loose.end();
        return converted == m_loose.end() || m_ownEndings.contains(ending) ? std::nullopt : converted->second;
    }

    /// The sample of this file's name, whatever their endings.
    [[nodiscard]] std::optional<size_t> findNamesake(const Path& file) const {
        const Path bare = Path(lowerCase(normalized(file.generic_string()))).replace_extension();
        for (const Path& key : {bare, bare.filename()}) {
            if (const auto loose = m_loose.find(key.generic_string()); loose != m_loose.end()) return loose->second;
        }
        return {};
    }

private:
    NameSet m_ownEndings;
    std::unordered_map<std::string, size_t> m_exact;
    std::unordered_map<std::string, std::optional<size_t>> m_loose;
};

}  // namespace equant
