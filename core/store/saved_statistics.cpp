#include "core/store/saved_statistics.h"

#include "core/store/archive.h"

namespace equant {
namespace {

constexpr Message kNotStatistics{"not-statistics", "This is not a file of Equant's statistics.",
                                 "Make one with 'equant collect'."};
constexpr Message kOtherModel{"statistics-of-other-model", "These statistics were collected for another model.",
                              "Collect them again for this one."};
constexpr Message kOtherPreprocessing{"statistics-of-other-preprocessing",
                                      "These statistics were collected with other image preprocessing.",
                                      "Give every job the same preprocessing options."};
constexpr Message kRepeatedStatistics{"statistics-repeated", "These statistics were given twice, and count once."};

constexpr archive::Format kStatisticsFormat{"statistics.json", 1, kNotStatistics};

/// The filter and the size for open inputs hardly move a range, and presets have gained them between releases.
bool giveLikeValues(Preprocessing a, const Preprocessing& b) {
    a.interpolation = b.interpolation;
    a.usualSize = b.usualSize;
    a.rounding = b.rounding;
    if (a.width == 0 || b.width == 0) std::tie(a.width, a.height) = std::tie(b.width, b.height);
    return a == b;
}

uint64_t contentOf(const SavedStatistics& statistics) {
    uint64_t hash = statistics.samples;
    for (const auto& [name, tensor] : statistics.tensors) {
        hash = hashBytes(Tensor::adopt(tensor->histogram.counts).view, hash);
        hash = Tensor::list(std::vector{tensor->range.min, tensor->range.max}).hash(hash);
    }
    return hash;
}

}  // namespace

Diagnostics mergeSavedStatistics(SavedStatistics& total, const Recipe& recipe) {
    Diagnostics findings;
    std::set<uint64_t> seen{contentOf(total)};
    for (const Path& file : recipe.statistics) {
        const auto part = blaming(file, [&] { return archive::load<SavedStatistics>(kStatisticsFormat, file); });
        if (std::ranges::any_of(part.tensors, [](const auto& entry) { return !entry.second; }))
            throw Error(failure(archive::kDamagedArchive).in(file));
        if (part.model != total.model) throw Error(failure(kOtherModel).in(file));
        if (part.preprocessing && total.preprocessing && !giveLikeValues(*part.preprocessing, *total.preprocessing))
            throw Error(failure(kOtherPreprocessing).in(file));
        if (!seen.insert(contentOf(part)).second) {
            findings.push_back(warning(kRepeatedStatistics).in(file));
            continue;
        }
        if (part.preprocessing) total.preprocessing = part.preprocessing;
        total.tensors = total.samples == 0 ? part.tensors : merged(total.tensors, part.tensors);
        total.samples += part.samples;
    }
    return findings;
}

void saveStatistics(const SavedStatistics& statistics, const Path& file) {
    archive::save(statistics, kStatisticsFormat, file);
}

}  // namespace equant
