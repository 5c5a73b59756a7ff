#pragma once

#include "core/packing/survey.h"

namespace equant {

/// Keeps a survey's state in a folder from time to time. Only a run of the same release with the same `key` reads it.
class Resumption {
public:
    /// With an empty folder it keeps nothing.
    Resumption(Path folder, std::string key, double everySeconds = 60);

    /// Leaves `state` as it is if there is nothing to go on from.
    bool restore(SurveyState& state, Survey& survey);
    void keep(const SurveyState& state);
    void discard() const;

private:
    [[nodiscard]] Path partFile(size_t part) const { return m_folder / ("layers-" + std::to_string(part)); }

    Path m_folder;
    std::string m_key;
    double m_everySeconds;
    Stopwatch m_clock;
    NameSet m_kept;
    size_t m_parts = 0;
};

}  // namespace equant
