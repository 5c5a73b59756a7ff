#pragma once

#include "core/tasks/task.h"

namespace equant {

/// The outcomes of each group, whose details have a member `group`. A group's figures go into the sums of its first, so
/// that an interval draws whole groups.
template <class Details>
std::vector<std::vector<Outcome*>> groupsAmong(std::span<Outcome> outcomes) {
    std::map<uint64_t, size_t> places;
    std::vector<std::vector<Outcome*>> groups;
    for (Outcome& outcome : outcomes) {
        const auto [place, isNew] = places.emplace(std::any_cast<const Details&>(outcome.details).group, groups.size());
        (isNew ? groups.emplace_back() : groups[place->second]).push_back(&outcome);
    }
    return groups;
}

}  // namespace equant
