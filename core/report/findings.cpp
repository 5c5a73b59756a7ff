#include "core/report/findings.h"

#include "core/analysis/accuracy_findings.h"
#include "core/base/text.h"
#include "core/goals/ruling.h"
#include "core/platform/cpu.h"
#include "core/quant/deployment.h"
#include "core/runtime/openvino.h"

namespace equant {
namespace {

constexpr Message kTop1Dropped{"top1-dropped", "Top-1 accuracy fell by %1 points.",
                               "Use a higher effort, or state an accuracy goal."};
constexpr Message kMetricDropped{"metric-dropped", "%1 went from %2 to %3.",
                                 "Use a higher effort, or state an accuracy goal."};
constexpr Message kOutputNoisy{"output-noisy",
                               "The output '%1' keeps only %2 dB, so its results will differ noticeably.",
                               "Use a higher effort, or state an accuracy goal."};

constexpr Message kNoLayerQuantized{"no-layer-quantized", "None of the weighted layers is quantized.",
                                    "The other findings say why each stayed in float."};

constexpr Message kSeenSamples{
    "measured-on-calibration",
    "The accuracy was measured on the calibration samples, so it is likely to flatter the model.",
    "From 32 samples on, some are kept back for the verdict. Or give evaluation data."};
constexpr Message kSlowerUnsigned{"slower-unsigned",
                                  "On this computer the quantized model takes %1 times as long as the float one. "
                                  "Unsigned weights never reach the fast kernels.",
                                  "Choose the target 'ort', which is right on every CPU too."};
constexpr Message kSlower{"slower", "On this computer the quantized model takes %1 times as long as the float one.",
                          "Let Equant choose the widths, on the kind of device that you deploy on."};
constexpr Message kTooLarge{"size-goal-missed", "The goal of at most %1 was missed: the model has %2.",
                            "Allow a larger model."};
constexpr Message kTooSlow{"time-goal-missed",
                           "The goal of at most %1 of the float model's time was missed: the model takes %2.",
                           "Allow a slower model."};
constexpr Message kTimeNotShown{"goal-not-shown",
                                "The goal bounds the time, but that could not be measured against the float model's."};
constexpr Message kOnlySeenSamples{
    "goal-not-shown",
    "The goal holds on these %1 samples, but the model was fitted to them, and they leave too little room.",
    "From 32 samples on, some are kept back for the verdict. Or give evaluation data."};
constexpr Message kFloatKernels{"float-kernels", "%1 of %2 weighted layers do not run as integer kernels: %3."};
constexpr Message kSimulated{
    "simulated",
    "These figures are simulated: the quantized graph ran literally in ONNX Runtime, not in the runtime of '%1'."};
constexpr Message kMeasuredInOpenVino{"measured-in-openvino", "The accuracy and the time were measured in OpenVINO."};
constexpr Message kOpenVinoMissing{"openvino-missing", "With OpenVINO installed, Equant measures the model in it.",
                                   "Install it with: %1"};
constexpr Message kWrongCpu{
    "needs-dot-product",
    "This computer's CPU has no VNNI, so here ONNX Runtime would give wrong results for this model.",
    "Deploy it only on CPUs with VNNI or on ARM, or choose the target 'ort'."};
constexpr Message kOtherRounding{"other-rounding",
                                 "The target rounds ties '%1', and ONNX to even. Weights follow the target; an "
                                 "activation that falls exactly on a tie may differ by one step."};

void addAccuracyFindings(const Evaluation& evaluation, const Samples& measured, std::vector<Diagnostic>& findings) {
    const Accuracy& accuracy = evaluation.accuracy;
    findings = caveatsOf(accuracy, measured.hasLabels());
    const bool hasTop1 = accuracy.top1 && accuracy.drop();
    if (hasTop1 && *accuracy.drop() > kNoticeablePoints)
        findings.push_back(warning(kTop1Dropped, formatDecimal(*accuracy.drop())));
    const Figure* figure = accuracy.evaluator ? nullptr : accuracy.goalFigure();
    const bool hasFigure = figure != nullptr && accuracy.task->isLabelled && accuracy.drop();
    if (hasFigure && figure->drop() > kNoticeablePoints)
        findings.push_back(
            warning(kMetricDropped, figure->metric, figure->text(figure->ofFloat), figure->text(figure->quantized)));
    const OutputError* worst = nullptr;
    for (const OutputError& output : accuracy.outputs) {
        if (output.snrDb < (worst != nullptr ? worst->snrDb : kNoticeableDb)) worst = &output;
    }
    if (!hasTop1 && !hasFigure && worst != nullptr)
        findings.push_back(warning(kOutputNoisy, worst->name, formatDecimal(worst->snrDb)));
    if (evaluation.quantizedLayers == 0) findings.push_back(warning(kNoLayerQuantized));
    if (evaluation.origin == SampleOrigin::CalibrationSamples) findings.push_back(note(kSeenSamples));
}

/// Why the goal or the floor is missed; nothing if both hold.
Diagnostics missesOf(const Document& document) {
    const Evaluation& evaluation = *document.evaluation;
    const Goal& goal = document.recipe.goal;
    Diagnostics misses =
        ruleOn(evaluation.accuracy, goal, document.recipe.plans() ? std::optional(Floor()) : std::nullopt).reasons;
    // The planner's own ruling rests on the samples that it held out, and below 6 there are none.
    const TradeOff* point = document.search ? document.search->adoptedPoint() : nullptr;
    if (misses.empty() && !goal.bounds.empty() && evaluation.origin == SampleOrigin::CalibrationSamples &&
        !evaluation.accuracy.evaluator && (evaluation.accuracy.samples < 6 || (point != nullptr && !point->meetsGoal)))
        misses.push_back(warning(kOnlySeenSamples, evaluation.accuracy.samples));
    if (goal.maxSize && double(evaluation.bytes) > *goal.maxSize)
        misses.push_back(warning(kTooLarge, formatBytes(uint64_t(*goal.maxSize)), formatBytes(evaluation.bytes)));
    if (const auto& latency = evaluation.latency; goal.maxTime && latency && latency->ratio() > *goal.maxTime)
        misses.push_back(warning(kTooSlow, formatDecimal(*goal.maxTime, 2), formatDecimal(latency->ratio(), 2)));
    if (goal.maxTime && !evaluation.latency) misses.push_back(warning(kTimeNotShown));
    return misses;
}

void addGoalFindings(Document& document, std::vector<Diagnostic>& findings) {
    const Diagnostics misses = missesOf(document);
    if (document.recipe.goal.isSet() || !misses.empty()) document.evaluation->goalMet = misses.empty();
    // The goal or the floor says what loss is acceptable.
    std::erase_if(findings, [&](const Diagnostic& d) {
        if (d.code == kOutputNoisy.code) return document.recipe.plans() || !document.recipe.goal.bounds.empty();
        return (d.code == kTop1Dropped.code || d.code == kMetricDropped.code) && !document.recipe.goal.bounds.empty();
    });
    findings.insert(findings.begin(), misses.begin(), misses.end());
    if (const TradeOff* point = document.search ? document.search->adoptedPoint() : nullptr)
        std::ranges::copy(point->doubts, std::back_inserter(findings));
}

void addSpeedFindings(const Document& document, std::vector<Diagnostic>& findings) {
    const Evaluation& evaluation = *document.evaluation;
    // Chance moves the time of the float model's own kernels too.
    if (evaluation.latency && evaluation.latency->ratio() > 1.05 &&
        (!document.recipe.plans() || evaluation.integerLayers > 0)) {
        const bool isEightBit = document.recipe.startingWeights() == Precision::Int8 &&
                                document.recipe.activations.value_or(Precision::Int8) == Precision::Int8;
        findings.push_back(warning(isEightBit && !document.target.weights.isSigned ? kSlowerUnsigned : kSlower,
                                   formatDecimal(evaluation.latency->ratio(), 2)));
    }
    // After planning, the float kernels are those that were chosen.
    if (!evaluation.kernels || evaluation.kernels->inFloat.empty() || document.recipe.plans()) return;
    const Names& names = evaluation.kernels->inFloat;
    findings.push_back(note(kFloatKernels, names.size(), names.size() + evaluation.kernels->integer, joinedFew(names)));
}

}  // namespace

void concludeEvaluation(Document& document, const Samples& measured) {
    std::vector<Diagnostic>& findings = document.evaluation->findings;
    addAccuracyFindings(*document.evaluation, measured, findings);
    std::ranges::copy(
        taskCaveatsOf(document.evaluation->accuracy, document.recipe.goal.bound(kMaxDrop).value_or(kNoticeablePoints)),
        std::back_inserter(findings));
    addGoalFindings(document, findings);
    addSpeedFindings(document, findings);
    const Target& target = document.target;
    if (document.evaluation->simulated)
        findings.push_back(target.runsInOnnxRuntime ? warning(kWrongCpu) : note(kSimulated, target.name));
    if (target.runtime == kOpenVino && !Deployment(target).isReal())
        findings.push_back(note(kOpenVinoMissing, kInstallOpenVino));
    if (document.evaluation->runtime == kOpenVino) findings.push_back(note(kMeasuredInOpenVino));
    if (target.rounding != Rounding::HalfEven) findings.push_back(note(kOtherRounding, nameOf(target.rounding)));
}

}  // namespace equant
