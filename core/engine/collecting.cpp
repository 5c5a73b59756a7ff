#include "core/engine/collecting.h"
#include "core/analysis/sample_check.h"
#include "core/engine/comparing.h"
#include "core/steps/drafting.h"
#include "core/steps/recipe_checks.h"

namespace equant {
namespace {

constexpr Message kCollecting{"collecting", "Collecting statistics"};
constexpr Message kEmptyShard{"empty-shard", "There are only %1 samples, which leaves none for shard %2.",
                              "Use fewer shards."};

Samples shardOf(const Recipe& recipe, const Document& document, Shard shard, const Context& context) {
    const Samples all = stepsOfData(recipe, document, context);
    std::vector<size_t> positions;
    for (size_t position = shard.index; position < all.size(); position += shard.count) positions.push_back(position);
    if (positions.empty()) throw Error(failure(kEmptyShard, all.size(), shard.index + 1).in(recipe.data.path));
    return all.select(positions);
}

}  // namespace

SavedStatistics collectStatistics(const Document& document, const Recipe& recipe, Shard shard, const Context& context) {
    requireQuantizable(document);
    validate(recipe);
    SavedStatistics total{.model = document.source.hash};
    if (!recipe.data.empty()) {
        const Graph& graph = *document.original;
        const Samples samples = shardOf(recipe, document, shard, context);
        total.samples = samples.size();
        if (samples.areImages()) total.preprocessing = samples.feeding().preprocessing;
        collectMissing(total.tensors, graph, tensorsToWatch(graph, loadTarget(recipe.target), placementFor(recipe)),
                       samples, context.part(0, 1, kCollecting));
        total.findings = checkSamples(samples, context.quiet());
        std::ranges::copy(idleSettings(recipe, Purpose::Collect, graph, samples, *document.description),
                          std::back_inserter(total.findings));
    }
    std::ranges::copy(mergeSavedStatistics(total, recipe), std::back_inserter(total.findings));
    return total;
}

}  // namespace equant
