#include "core/report/fixes.h"
#include "core/base/text.h"
#include "core/report/findings.h"

namespace equant {
namespace {

constexpr Message kFixPreset{"fix-preset", "Run again with the effort '%1'"};
constexpr Message kFixSnrGoal{"fix-snr-goal", "Search for a model that keeps %1 dB"};
constexpr Message kFixDropGoal{"fix-drop-goal", "Search for a model that loses at most %1 point"};
constexpr Message kFixKeepFloat{"fix-keep-float", "Keep '%1' in float"};
constexpr Message kFixPerChannel{"fix-per-channel", "Use a weight scale for each channel"};
constexpr Message kFixTarget{"fix-target", "Switch to the target '%1'"};
constexpr Message kFixSpeed{"fix-speed", "Optimize for speed"};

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
    if (document.evaluation && document.evaluation->accuracy.task && document.evaluation->accuracy.task->isLabelled &&
        recipe.evaluator.empty()) {
        recipe.goal.set(kMaxDrop, kNoticeablePoints);
        return Fix{note(kFixDropGoal, kNoticeablePoints), recipe};
    }
    recipe.goal.set(kMinSnr, kNoticeableDb);
    return Fix{note(kFixSnrGoal, kNoticeableDb), recipe};
}

}  // namespace

std::optional<Fix> fixFor(const Diagnostic& finding, const Document& document) {
    Recipe recipe = document.recipe;
    if (isOneOf(finding.code, {"top1-dropped", "metric-dropped", "output-noisy"})) return fixForLoss(document);
    if (finding.code == "fusion-mismatch") return keepInFloat(recipe, document, finding.node);
    if (finding.code == "slower-unsigned" || finding.code == "needs-dot-product") {
        recipe.target = "ort";
        return Fix{note(kFixTarget, recipe.target), recipe};
    }
    if (finding.code == "slower" && !recipe.plans()) {
        recipe.optimize = Aim::Speed;
        return Fix{note(kFixSpeed), recipe};
    }
    return {};
}

}  // namespace equant
