#include "core/engine/split_advice.h"
#include "core/engine/corpus.h"
#include "core/engine/editing.h"
#include "core/graph/layer.h"
#include "core/passes/split_layers.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"

namespace equant {
namespace {

constexpr Message kTryingSplits{"trying-splits", "Trying layer splits"};

/// Each try plans and scores the model again.
constexpr size_t kSplitsTried = 6;
/// A smaller gain is within what another draw of the samples would change.
constexpr double kWorthSuggestingDb = 0.2;

}  // namespace

Document suggestSplits(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    const Judge& judge = Corpus::of(result, context).judge(context.part(0, 0.1, kTryingSplits));
    const auto scoreOf = [&](const Document& variant) {
        return judge
            .score(lower(*variant.graph, *variant.plan, variant.target), executionFor(variant.target), context.quiet())
            .db;
    };
    // A split halves the weights' step, so the layers whose weights lose most to rounding are tried.
    std::vector<std::pair<double, const Node*>> ranked;
    for (const Node& node : document.graph->nodes) {
        const NodePlan* planned = document.plan->active(node.name);
        if (planned == nullptr || !planned->weights) continue;
        const Tensor& weights = document.graph->constants.at(node.input(1));
        Deviation deviation;
        deviation.add(weights, planned->weights->fake(weights));
        ranked.emplace_back(deviation.rankingDb(), &node);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), kSplitsTried));
    const double before = scoreOf(result);
    result.splitSuggestions.clear();
    for (size_t i = 0; i < ranked.size(); ++i) {
        const Node& node = *ranked[i].second;
        const double threshold = halfOfLargestWeight(*document.graph, node);
        const edits::SplitLayer edit{{node.name}, threshold};
        const double gain = scoreOf(applyEdit(result, edit, context.part(0.1, 1).nth(i, ranked.size()))) - before;
        if (gain >= kWorthSuggestingDb)
            result.splitSuggestions.push_back({node.name, threshold, gain, countMacs(*document.graph, node)});
    }
    std::ranges::sort(result.splitSuggestions, std::greater(), &SplitSuggestion::gainDb);
    return result;
}

}  // namespace equant
