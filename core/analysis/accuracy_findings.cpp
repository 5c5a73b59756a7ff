#include "core/analysis/accuracy_findings.h"

#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kNoValues{"output-unmeasured", "The output '%1' is unmeasured: it is empty for every sample.",
                            "Give samples in which the model finds something."};
constexpr Message kNothingFinite{
    "output-unmeasured", "The output '%1' is unmeasured: the float model gives only NaN or infinite values there.",
    "Check that the samples have the range that the model expects."};
constexpr Message kNoSignal{"output-unmeasured",
                            "The output '%1' is unmeasured: the float model gives only zeros there, and the quantized "
                            "one does not.",
                            "Give samples to which the model responds."};
constexpr Message kNotFinite{
    "output-unmeasured",
    "The output '%1' is unmeasured: the quantized model gives NaN or infinite values where the "
    "float model does not.",
    "Keep the last layers before it in float."};
constexpr Message kOtherShape{"output-unmeasured",
                              "The output '%1' is unmeasured: its shape differs between the two models.",
                              "Keep the layers that decide its size in float."};
constexpr Message kPartlyNotFinite{
    "output-partly-not-finite",
    "In the float model, %2% of the output '%1' is NaN or infinite. Its figure is that of the other values."};
constexpr Message kOutliers{"outlier-outputs",
                            "The output '%1' is far larger for these samples than for all others: %2. With them it "
                            "keeps %3 dB, and without them %4 dB, which is the figure given.",
                            "Remove them, unless real use brings such values."};
constexpr Message kOutliersCarry{
    "outlier-outputs",
    "The output '%1' is far larger for these samples than for all others, so its figure is "
    "mostly theirs: %2.",
    "Remove them, unless real use brings such values."};
constexpr Message kRowsPaired{"rows-paired",
                              "The model sorts or selects the rows of '%1', so they were paired before they were "
                              "compared. %2% found no partner, and count as errors."};
constexpr Message kLabelsWithoutClasses{"labels-without-classes",
                                        "The labels were not used, since the model's first output holds no classes."};

constexpr Message kNoSamplesToMeasure{"accuracy-unmeasured", "The accuracy is unmeasured, since no data was given.",
                                      "With data, Equant measures it, and repairs what it can."};
constexpr Message kTooFewToDecide{"too-few-to-decide",
                                  "On these %1 samples, %2 changes by %3 to %4 (95% interval). That is too few to tell "
                                  "whether it loses more than %5.",
                                  "Measure on more samples."};
constexpr Message kFloatAsLabels{
    "float-as-labels",
    "There are no labels, so %1 is measured against the float model's answers. It counts every change as a loss.",
    "Give labels to see what is really lost."};

const Message& causeOf(Obstacle obstacle) {
    switch (obstacle) {
        case Obstacle::NothingFinite: return kNothingFinite;
        case Obstacle::NoSignal: return kNoSignal;
        case Obstacle::NotFinite: return kNotFinite;
        case Obstacle::OtherShape: return kOtherShape;
        default: return kNoValues;
    }
}

}  // namespace

Diagnostics taskCaveatsOf(const Accuracy& accuracy, double bound) {
    if (!accuracy.task || accuracy.evaluator) return {};
    const Figure& figure = accuracy.task->figures.at(0);
    Diagnostics findings;
    if (!accuracy.task->isLabelled &&
        isOneOf(accuracy.task->name, {"detection", "segmentation", "ctc", "pose", "instance-segmentation",
                                      "token-classification", "question-answering", "ranking", "translation"}))
        findings.push_back(note(kFloatAsLabels, figure.metric));
    if (figure.leavesOpen(bound) && accuracy.labelDoubts.empty()) {
        findings.push_back(note(kTooFewToDecide, accuracy.samples, figure.metric,
                                fmt::format("{:+.2f}", figure.interval[0]), fmt::format("{:+.2f}", figure.interval[1]),
                                fmt::format("{:g}{}", bound, figure.isRelative ? "%" : "")));
    }
    return findings;
}

Diagnostics caveatsOf(const Accuracy& accuracy, bool hasLabels) {
    if (accuracy.samples == 0) return {note(kNoSamplesToMeasure)};
    Diagnostics findings = accuracy.labelDoubts;
    if (hasLabels && !accuracy.top1 && !(accuracy.task && accuracy.task->isLabelled))
        findings.push_back(warning(kLabelsWithoutClasses));
    Names paired;
    double unpaired = 0;
    for (const OutputError& output : accuracy.outputs) {
        if (output.obstacle) findings.push_back(warning(causeOf(*output.obstacle), output.name));
        if (output.notFinite)
            findings.push_back(warning(kPartlyNotFinite, output.name, formatDecimal(*output.notFinite)));
        if (output.pooledSnrDb) {
            findings.push_back(warning(output.snrDb < *output.pooledSnrDb ? kOutliers : kOutliersCarry, output.name,
                                       joinedFew(output.outliers), formatDecimal(*output.pooledSnrDb),
                                       formatDecimal(output.snrDb)));
        }
        if (output.unpairedRows) paired.push_back(output.name);
        unpaired = std::max(unpaired, output.unpairedRows.value_or(0));
    }
    if (!paired.empty()) findings.push_back(note(kRowsPaired, joined(paired, "', '"), formatDecimal(unpaired)));
    return findings;
}

}  // namespace equant
