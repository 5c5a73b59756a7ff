#include "core/engine/advising.h"
#include "core/analysis/causes.h"
#include "core/base/text.h"
#include "core/engine/corpus.h"
#include "core/engine/editing.h"
#include "core/engine/measuring.h"
#include "core/engine/variants.h"
#include "core/graph/layer.h"
#include "core/graph/model_file.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/speed/rewrite.h"

namespace equant {
namespace {

constexpr Message kTryingRemedies{"trying-remedies", "Trying fixes for the worst layers"};
constexpr Message kRemedyFloat{"remedy-float", "Keep in float"};
constexpr Message kRemedyWeights{"remedy-weights", "Give the weights 8 bits"};
constexpr Message kRemedyEqualize{"remedy-equalize", "Equalize the channels"};
constexpr Message kRemedyAllValues{"remedy-all-values", "Fit the range to all values"};
constexpr Message kRemedyCommonValues{"remedy-common-values", "Fit the range to the common values"};

constexpr size_t kMostRemedies = 6;
constexpr double kHarmlessDb = 70;
constexpr double kWorthwhileDb = 0.05;
/// A fix that keeps the layer in integers wins if it gains this share of what float does.
constexpr double kCheapFixShare = 0.6;
constexpr double kRemedyTimingSeconds = 0.2;

Diagnostic causeOf(const Document& document, const Sensitivity& source) {
    return source.tensor.empty() ? causeInWeights(*document.graph, *document.plan, source.node)
                                 : causeInTensor(*document.graph, *document.plan, document.statistics, source.tensor);
}

/// The last one computes in float.
std::vector<Remedy> candidatesFor(const Document& document, const Sensitivity& source) {
    const Diagnostic cause = causeOf(document, source);
    std::vector<Remedy> candidates;
    const auto offer = [&](const Message& action, Edit edit) {
        candidates.push_back({source.node, cause, note(action), std::move(edit)});
    };
    if (source.tensor.empty()) {
        const NodePlan* planned = document.plan->node(source.node);
        if (planned != nullptr && planned->weights->scheme.precision == Precision::Int4)
            offer(kRemedyWeights, edits::SetPrecision{.nodes = {source.node}, .weights = Precision::Int8});
        offer(kRemedyFloat, edits::Dequantize{.nodes = {source.node}});
        return candidates;
    }
    const Names& tensors = document.plan->groups.at(source.tensor).members;
    if (cause.code == kCauseClipping.code || cause.code == kCauseWideRange.code)
        offer(kRemedyAllValues, edits::SetCalibrator{.tensors = {source.tensor}, .calibrator = kMinMax});
    if (cause.code == kCauseRareValues.code)
        offer(kRemedyCommonValues, edits::SetCalibrator{.tensors = {source.tensor}, .calibrator = kMse});
    if (cause.code == kCauseOutlierChannel.code || cause.code == kCauseUnlikeInputs.code)
        offer(kRemedyEqualize, edits::EqualizePair{.tensors = tensors});
    offer(kRemedyFloat, edits::Dequantize{.tensors = tensors});
    return candidates;
}

class Adviser {
public:
    Adviser(const Document& document, const Context& context)
        : m_document(document),
          m_judge(document.corpus->judge(context)),
          m_standing(exportOf(document)),
          m_standingDb(scoreOf(document, context)) {}

    [[nodiscard]] std::optional<Remedy> remedyFor(const Sensitivity& source, const std::vector<Remedy>& earlier,
                                                  const Context& context) const {
        std::vector<Remedy> candidates = candidatesFor(m_document, source);
        std::vector<Document> variants;
        for (Remedy& candidate : candidates) {
            variants.push_back(applyEdit(m_document, candidate.edit, context.quiet()));
            candidate.gainDb = scoreOf(variants.back(), context) - m_standingDb;
        }
        const auto best = std::ranges::find_if(candidates, [&](const Remedy& candidate) {
            return candidate.gainDb >= std::max(kWorthwhileDb, kCheapFixShare * candidates.back().gainDb);
        });
        if (best == candidates.end()) return {};
        const Document& variant = variants[best - candidates.begin()];
        // Taking a worse neighbour into float too would claim that one's gain for this cause.
        const auto isTakenAlong = [&](const Remedy& other) {
            return m_document.plan->active(other.node) != nullptr && variant.plan->active(other.node) == nullptr;
        };
        if (std::ranges::any_of(earlier, isTakenAlong)) return {};
        price(*best, exportOf(variant), context);
        return *best;
    }

private:
    [[nodiscard]] double scoreOf(const Document& variant, const Context& context) const {
        return m_judge
            .score(lower(*variant.graph, *variant.plan, variant.target), executionFor(variant.target), context.quiet())
            .db;
    }

    void price(Remedy& remedy, const Graph& variant, const Context& context) const {
        remedy.addedBytes = int64_t(bytesOf(variant)) - int64_t(bytesOf(m_standing));
        const Deployment deployment(m_document.target);
        if (!deployment.isReal()) return;
        const TimingOptions timing = deployment.timing(m_document.recipe.timing);
        const Backend backend = timing.on(context.backend);
        const auto times =
            timeInTurn({Session(m_standing, Execution::Fused, backend), Session(variant, Execution::Fused, backend)},
                       timingFeed(*m_document.graph, m_document.corpus->timedSteps(context)[0], timing), 5,
                       kRemedyTimingSeconds, context.quiet());
        remedy.addedTimePercent = 100 * (times[1].shareOf(times[0]) - 1);
    }

    const Document& m_document;
    const Judge& m_judge;
    Graph m_standing;
    double m_standingDb;
};

}  // namespace

Document suggestRemedies(const Document& document, const Context& context) {
    Document result = measureSensitivity(document, context.part(0, 0.6));
    const Adviser adviser(result, context.quiet());
    std::vector<Remedy> remedies;
    NameSet tried;
    for (const Sensitivity& source : result.sensitivities) {
        if (tried.size() == kMostRemedies || source.snrDb > kHarmlessDb) break;
        if (!tried.insert(source.node).second) continue;
        const Context here = context.part(0.6, 1, kTryingRemedies).nth(tried.size() - 1, kMostRemedies).at(source.node);
        here.check();
        if (auto remedy = adviser.remedyFor(source, remedies, here)) remedies.push_back(std::move(*remedy));
    }
    std::ranges::stable_sort(remedies, std::greater(), &Remedy::gainDb);
    result.remedies = std::move(remedies);
    return result;
}

}  // namespace equant
