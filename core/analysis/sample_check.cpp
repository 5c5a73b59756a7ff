#include "core/analysis/sample_check.h"

#include "core/analysis/deviation.h"
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kFewSamples{"few-samples",
                              "There are only %1 samples, so ranges may miss values that real use brings.",
                              "A hundred or more varied samples are better."};
constexpr Message kBlankSamples{"blank-samples", "%1 of %2 samples are blank, with one value throughout: %3.",
                                "Check how the samples were made, and use real inputs."};
constexpr Message kRepeatedSamples{"repeated-samples", "Only %1 of the %2 samples differ from one another.",
                                   "A hundred or more varied samples are better."};
constexpr Message kOutlierInputs{"outlier-samples",
                                 "These samples reach %1, while all others stay within %2, so they set the ranges: %3.",
                                 "Remove them, unless real use brings such values."};

constexpr size_t kEnoughToCalibrate = 16;
/// A few blank samples, such as silent frames, belong to real data.
constexpr double kSuspectBlankShare = 0.1;
/// An outlier this much larger leaves the others fewer than five of eight bits.
constexpr float kHarmfulRatio = 8;

}  // namespace

Diagnostics checkSampleCount(size_t samples) {
    return samples < kEnoughToCalibrate ? Diagnostics{warning(kFewSamples, samples)} : Diagnostics();
}

Diagnostics checkSamples(const Samples& samples, const Context& context) {
    Diagnostics findings = samples.findings();
    const std::vector<Fingerprint> prints = samples.fingerprints(context);
    Names blank;
    std::unordered_set<uint64_t> distinct;
    std::vector<double> energies;
    for (size_t i = 0; i < prints.size(); ++i) {
        if (prints[i].isBlank) blank.push_back(samples.name(i));
        distinct.insert(prints[i].hash);
        energies.push_back(double(prints[i].peak) * prints[i].peak);
    }
    if (!blank.empty()) {
        findings.push_back(note(kBlankSamples, blank.size(), prints.size(), joinedFew(blank)));
        if (double(blank.size()) >= kSuspectBlankShare * double(prints.size()))
            findings.back().severity = Severity::Warning;
    }
    if (blank.size() < prints.size() && 2 * distinct.size() <= prints.size())
        findings.push_back(warning(kRepeatedSamples, distinct.size(), prints.size()));

    const std::vector<size_t> outliers = findOutliers(energies);
    Names names;
    float usual = 0;
    for (const size_t sample : outliers) names.push_back(samples.name(sample));
    for (size_t i = 0; i < prints.size(); ++i) usual = contains(outliers, i) ? usual : std::max(usual, prints[i].peak);
    if (!outliers.empty() && prints[outliers[0]].peak > kHarmfulRatio * usual) {
        findings.push_back(warning(kOutlierInputs, fmt::format("{:g}", prints[outliers[0]].peak),
                                   fmt::format("{:g}", usual), joinedFew(names)));
    }
    return findings;
}

size_t countShared(const Samples& samples, const Samples& others, const Context& context) {
    std::unordered_set<uint64_t> known;
    for (const Fingerprint& print : others.fingerprints(context)) known.insert(print.hash);
    const std::vector<Fingerprint> prints = samples.fingerprints(context);
    const auto isShared = [&](const Fingerprint& print) { return known.contains(print.hash); };
    if (std::ranges::all_of(prints, isShared)) return prints.size();
    return std::ranges::count_if(prints, [&](const Fingerprint& print) { return isShared(print) && !print.isBlank; });
}

}  // namespace equant
