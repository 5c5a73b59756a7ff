#include "core/report/findings.h"

#include "core/analysis/accuracy_findings.h"
#include "core/base/text.h"
#include "core/quant/deployment.h"
#include "core/runtime/cpu.h"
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
    "Give evaluation data, or calibrate on fewer samples than there are."};
constexpr Message kSlowerOnOldCpu{
    "slower-without-vnni",
    "On this computer the quantized model takes %1 times as long as the float one. Its CPU has no integer dot-product "
    "instructions (VNNI), and without them small int8 models are often slower.",
    "Optimize for speed, on the kind of device that you deploy on."};
constexpr Message kSlowerUnsigned{"slower-unsigned",
                                  "On this computer the quantized model takes %1 times as long as the float one. "
                                  "Unsigned weights never reach the fast kernels.",
                                  "Choose the target 'ort', which is right on every CPU too."};
constexpr Message kSlower{"slower",
                          "On this computer the quantized model takes %1 times as long as the float one. Converting "
                          "between float and integer costs more here than the integer kernels save.",
                          "Optimize for speed, on the kind of device that you deploy on."};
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

void addGoalFindings(const Document& document, std::vector<Diagnostic>& findings) {
    const Accuracy& accuracy = document.evaluation->accuracy;
    // The user has said what loss is acceptable.
    std::erase_if(findings, [](const Diagnostic& d) {
        return d.code == kTop1Dropped.code || d.code == kMetricDropped.code || d.code == kOutputNoisy.code;
    });
    for (const auto& [name, bound] : document.recipe.goal.bounds) {
        const Metric& metric = metrics().at(name);
        const double figure = metric.figure(accuracy);
        if (metric.isWithin(figure, bound)) continue;
        findings.push_back(warning(std::isnan(figure) ? metric.unmeasured : metric.missed,
                                   formatDecimal(bound, metric.decimals), formatDecimal(figure, metric.decimals)));
    }
    if (const TradeOff* point = document.search ? document.search->adoptedPoint() : nullptr)
        std::ranges::copy(point->doubts, std::back_inserter(findings));
}

void addSpeedFindings(const Document& document, std::vector<Diagnostic>& findings) {
    const Evaluation& evaluation = *document.evaluation;
    if (evaluation.latency && evaluation.latency->quantizedMs > 1.05 * evaluation.latency->floatMs) {
        const bool isEightBit =
            document.recipe.weights == Precision::Int8 && document.recipe.activations == Precision::Int8;
        const Message& ofCpu = cpuHasDotProduct() ? kSlower : kSlowerOnOldCpu;
        findings.push_back(warning(isEightBit && !document.target.weights.isSigned ? kSlowerUnsigned : ofCpu,
                                   formatDecimal(evaluation.latency->quantizedMs / evaluation.latency->floatMs, 2)));
    }
    // After a search for speed, the float kernels are those that it chose.
    if (!evaluation.kernels || evaluation.kernels->inFloat.empty() || document.recipe.optimize == Aim::Speed) return;
    const Names& names = evaluation.kernels->inFloat;
    findings.push_back(note(kFloatKernels, names.size(), names.size() + evaluation.kernels->integer, joinedFew(names)));
}

}  // namespace

std::vector<Diagnostic> interpretEvaluation(const Document& document, const Samples& measured) {
    std::vector<Diagnostic> findings;
    addAccuracyFindings(*document.evaluation, measured, findings);
    std::ranges::copy(
        taskCaveatsOf(document.evaluation->accuracy, document.recipe.goal.bound(kMaxDrop).value_or(kNoticeablePoints)),
        std::back_inserter(findings));
    if (document.recipe.goal.isSet()) addGoalFindings(document, findings);
    addSpeedFindings(document, findings);
    const Target& target = document.target;
    if (document.evaluation->simulated)
        findings.push_back(target.runsInOnnxRuntime ? warning(kWrongCpu) : note(kSimulated, target.name));
    if (target.runtime == kOpenVino && !Deployment(target).isReal())
        findings.push_back(note(kOpenVinoMissing, kInstallOpenVino));
    if (document.evaluation->runtime == kOpenVino) findings.push_back(note(kMeasuredInOpenVino));
    if (target.rounding != Rounding::HalfEven) findings.push_back(note(kOtherRounding, nameOf(target.rounding)));
    return findings;
}

}  // namespace equant
