#include "core/pipeline/findings.h"

#include "core/analysis/accuracy_findings.h"
#include "core/base/text.h"
#include "core/pipeline/pipeline.h"

namespace equant {
namespace {

constexpr Message kTop1Dropped{"top1-dropped", "Top-1 accuracy fell by %1 points.",
                               "Use a higher effort, or state an accuracy goal."};
constexpr Message kOutputNoisy{"output-noisy",
                               "The output '%1' keeps only %2 dB, so its results will differ noticeably.",
                               "Use a higher effort, or state an accuracy goal."};
constexpr Message kSnrGoalMissed{"snr-goal-missed", "The goal of %1 dB was missed: the worst output keeps %2 dB.",
                                 "Lower the goal, allow more time, or give more calibration samples."};
constexpr Message kDropGoalMissed{"drop-goal-missed",
                                  "The goal of at most %1 points was missed: the drop is %2 points.",
                                  "Lower the goal, allow more time, or give more calibration samples."};
constexpr Message kSnrGoalUnmeasured{
    "goal-unmeasured", "The goal of %1 dB counts as missed, since there is no such figure for the outputs.",
    "For a model that gives only classes, limit the drop instead."};
constexpr Message kDropGoalUnmeasured{
    "goal-unmeasured",
    "The goal of at most %1 points counts as missed, since the labels or the classes give no drop to trust.",
    "Correct the labels, or leave them out to limit the disagreement with the float model."};
constexpr Message kNoLayerQuantized{"no-layer-quantized", "None of the weighted layers is quantized.",
                                    "The other findings say why each stayed in float."};
constexpr Message kGoalUncertain{
    "goal-uncertain", "The search had %1 samples, which pin the result down only to ±%2 dB (one standard error).",
    "With more samples it can widen less, and is surer to hold on new data."};
constexpr Message kDropUnresolved{
    "drop-unresolved",
    "The search had %1 samples, and each one is worth %2 points, so it cannot resolve a drop of %3 points.",
    "Give more samples, or state the goal as a signal-to-noise ratio."};
constexpr Message kSeenSamples{
    "measured-on-calibration",
    "The accuracy was measured on the calibration samples, so it is likely to flatter the model.",
    "Give evaluation data, or calibrate on fewer samples than there are."};
constexpr Message kSlowerOnOldCpu{
    "slower-without-vnni",
    "On this computer the quantized model takes %1 times as long as the float one. Its CPU has no integer dot-product "
    "instructions (VNNI), and without them small int8 models are often slower.",
    "Measure on the device that you deploy on."};
constexpr Message kSlowerUnsigned{
    "slower-unsigned",
    "On this computer the quantized model takes %1 times as long as the float one. Unsigned weights are right on every "
    "CPU, but cannot use this one's dot-product instructions.",
    "If you deploy only on CPUs with VNNI, or on ARM, choose the target 'ort-vnni'."};
constexpr Message kSlower{"slower",
                          "On this computer the quantized model takes %1 times as long as the float one. Converting "
                          "between float and integer costs more here than the integer kernels save.",
                          "Measure on the device that you deploy on."};
constexpr Message kFloatKernels{"float-kernels", "%1 of %2 weighted layers do not run as integer kernels: %3."};
constexpr Message kSimulated{
    "simulated",
    "These figures are simulated: the quantized graph ran literally in ONNX Runtime, not in the runtime of '%1'."};
constexpr Message kWrongCpu{
    "needs-dot-product",
    "This computer's CPU has no VNNI, so here ONNX Runtime would give wrong results for this model.",
    "Deploy it only on CPUs with VNNI or on ARM, or choose the target 'ort'."};
constexpr Message kOtherRounding{"other-rounding",
                                 "The target rounds ties '%1', and ONNX to even. Weights follow the target; an "
                                 "activation that falls exactly on a tie may differ by one step."};

constexpr Message kFixPreset{"fix-preset", "Run again with the effort '%1'"};
constexpr Message kFixSnrGoal{"fix-snr-goal", "Search for a model that keeps %1 dB"};
constexpr Message kFixDropGoal{"fix-drop-goal", "Search for a model that loses at most %1 point"};
constexpr Message kFixKeepFloat{"fix-keep-float", "Keep '%1' in float"};
constexpr Message kFixPerChannel{"fix-per-channel", "Use a weight scale for each channel"};
constexpr Message kFixTarget{"fix-target", "Switch to the target '%1'"};
constexpr Message kFixHoldOut{"fix-hold-out", "Calibrate on %1 samples and measure on the rest"};

constexpr double kNoticeableDb = 20;
constexpr double kNoticeablePoints = 1;

void addAccuracyFindings(const Evaluation& evaluation, const Samples& measured, std::vector<Diagnostic>& findings) {
    const Accuracy& accuracy = evaluation.accuracy;
    findings = caveatsOf(accuracy, measured.hasLabels());
    const bool hasTop1 = accuracy.top1 && accuracy.drop();
    if (hasTop1 && *accuracy.drop() > kNoticeablePoints)
        findings.push_back(warning(kTop1Dropped, formatDecimal(*accuracy.drop())));
    const OutputError* worst = nullptr;
    for (const OutputError& output : accuracy.outputs) {
        if (output.snrDb < (worst != nullptr ? worst->snrDb : kNoticeableDb)) worst = &output;
    }
    if (!hasTop1 && worst != nullptr)
        findings.push_back(warning(kOutputNoisy, worst->name, formatDecimal(worst->snrDb)));
    if (evaluation.quantizedLayers == 0) findings.push_back(warning(kNoLayerQuantized));
    if (evaluation.origin == SampleOrigin::CalibrationSamples) findings.push_back(note(kSeenSamples));
}

void addGoalFindings(const Document& document, std::vector<Diagnostic>& findings) {
    constexpr double kNoticeableErrorDb = 0.5;
    // Among n samples, none may change although three in n would.
    constexpr double kFewestResolved = 3;
    const Goal& goal = document.recipe.goal;
    const Accuracy& accuracy = document.evaluation->accuracy;
    // The user has said what loss is acceptable.
    std::erase_if(findings,
                  [](const Diagnostic& d) { return d.code == kTop1Dropped.code || d.code == kOutputNoisy.code; });
    if (goal.maxDrop && !accuracy.drop())
        findings.push_back(warning(kDropGoalUnmeasured, formatDecimal(*goal.maxDrop, 2)));
    if (goal.minSnr && std::isnan(accuracy.worstSnrDb()))
        findings.push_back(warning(kSnrGoalUnmeasured, formatDecimal(*goal.minSnr)));
    else if (!Goal{.minSnr = goal.minSnr}.isMetBy(accuracy.worstSnrDb(), {}))
        findings.push_back(warning(kSnrGoalMissed, formatDecimal(*goal.minSnr), formatDecimal(accuracy.worstSnrDb())));
    if (accuracy.drop() && !Goal{.maxDrop = goal.maxDrop}.isMetBy(0, accuracy.drop()))
        findings.push_back(
            warning(kDropGoalMissed, formatDecimal(*goal.maxDrop, 2), formatDecimal(*accuracy.drop(), 2)));
    const TradeOff* point = document.search ? document.search->adoptedPoint() : nullptr;
    if (point == nullptr) return;
    const size_t samples = document.search->samples;
    if (goal.minSnr && point->snrError > kNoticeableErrorDb)
        findings.push_back(note(kGoalUncertain, samples, formatDecimal(point->snrError)));
    if (const double worth = 100 / double(samples); goal.maxDrop && *goal.maxDrop < kFewestResolved * worth)
        findings.push_back(note(kDropUnresolved, samples, formatDecimal(worth, 2), formatDecimal(*goal.maxDrop, 2)));
}

void addSpeedFindings(const Document& document, std::vector<Diagnostic>& findings) {
    const Evaluation& evaluation = *document.evaluation;
    if (evaluation.latency && evaluation.latency->quantizedMs > 1.05 * evaluation.latency->floatMs) {
        const bool isEightBit =
            document.recipe.weights == Precision::Int8 && document.recipe.activations == Precision::Int8;
        const Message& withDotProduct = isEightBit && !document.target.weights.isSigned ? kSlowerUnsigned : kSlower;
        findings.push_back(warning(cpuHasDotProduct() ? withDotProduct : kSlowerOnOldCpu,
                                   formatDecimal(evaluation.latency->quantizedMs / evaluation.latency->floatMs, 2)));
    }
    if (!evaluation.kernels || evaluation.kernels->inFloat.empty()) return;
    const Names& names = evaluation.kernels->inFloat;
    findings.push_back(note(kFloatKernels, names.size(), names.size() + evaluation.kernels->integer, joinedFew(names)));
}

std::optional<Fix> keepInFloat(Recipe recipe, const Document& document, const std::string& node) {
    if (document.original->findNode(node) == nullptr || contains(recipe.keepFloat, node)) return {};
    recipe.keepFloat.push_back(node);
    return Fix{note(kFixKeepFloat, node), std::move(recipe)};
}

std::optional<Fix> fixForLoss(const Document& document) {
    Recipe recipe = document.recipe;
    if (recipe.preset != Preset::Fast && recipe.granularity == Granularity::Tensor &&
        document.target.granularity != Granularity::Tensor) {
        recipe.granularity.reset();
        return Fix{note(kFixPerChannel), recipe};
    }
    if (recipe.preset == Preset::Fast || (recipe.preset == Preset::Balanced && recipe.weights == Precision::Int4)) {
        recipe.preset = recipe.preset == Preset::Fast ? Preset::Balanced : Preset::Best;
        return Fix{note(kFixPreset, nameOf(recipe.preset)), recipe};
    }
    if (document.evaluation && document.evaluation->accuracy.top1) {
        recipe.goal.maxDrop = kNoticeablePoints;
        return Fix{note(kFixDropGoal, kNoticeablePoints), recipe};
    }
    recipe.goal.minSnr = kNoticeableDb;
    return Fix{note(kFixSnrGoal, kNoticeableDb), recipe};
}

}  // namespace

std::vector<Diagnostic> interpretEvaluation(const Document& document, const Samples& measured) {
    std::vector<Diagnostic> findings;
    addAccuracyFindings(*document.evaluation, measured, findings);
    if (document.recipe.goal.isSet()) addGoalFindings(document, findings);
    addSpeedFindings(document, findings);
    const Target& target = document.target;
    if (document.evaluation->simulated)
        findings.push_back(target.runsInOnnxRuntime ? warning(kWrongCpu) : note(kSimulated, target.name));
    if (target.rounding != Rounding::HalfEven) findings.push_back(note(kOtherRounding, nameOf(target.rounding)));
    return findings;
}

std::optional<Fix> fixFor(const Diagnostic& finding, const Document& document) {
    Recipe recipe = document.recipe;
    if (finding.code == kTop1Dropped.code || finding.code == kOutputNoisy.code) return fixForLoss(document);
    if (finding.code == "fusion-mismatch") return keepInFloat(recipe, document, finding.node);
    if (finding.code == kSlowerUnsigned.code || finding.code == kWrongCpu.code) {
        recipe.target = finding.code == kWrongCpu.code ? "ort" : "ort-vnni";
        return Fix{note(kFixTarget, recipe.target), recipe};
    }
    if (finding.code == kSeenSamples.code && document.evaluation && document.evaluation->accuracy.samples >= 32) {
        recipe.samples = document.evaluation->accuracy.samples / 2;
        return Fix{note(kFixHoldOut, recipe.samples), recipe};
    }
    return {};
}

}  // namespace equant
