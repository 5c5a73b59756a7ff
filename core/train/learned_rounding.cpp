#include "core/train/learned_rounding.h"

#include "core/base/options.h"
#include "core/base/text.h"
#include "core/quant/deployment.h"
#include "core/quant/lowering.h"
#include "core/quant/weights.h"
#include "core/runtime/work.h"
#include "core/train/gptq.h"
#include "core/train/reconstruction.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kNotCompensated{"rounding-not-compensated",
                                  "Its rounding errors were not compensated: it is a ConvTranspose, its inputs are not "
                                  "finite, or they are too wide for the memory budget."};
constexpr Message kBlocksLearned{"rounding-blocks-learned",
                                 "Gradient descent improved on error-compensated rounding in %1 of %2 blocks, with %3 "
                                 "iterations for each."};
constexpr Message kTooCostlyToDescend{"rounding-without-descent",
                                      "The model is too large for gradient descent in the usual time, so its rounding "
                                      "errors were only compensated.",
                                      "To learn more, set rounding.iterations in the recipe."};

/// In multiply-accumulates.
constexpr double kDescentWork = 4e11;
constexpr double kSamplingWork = 5e11;
constexpr size_t kFewestIterations = 100;
constexpr size_t kMostIterations = 500;

class RoundingPass {
public:
    RoundingPass(const Graph& graph, Plan& plan, const Target& target, const Stacks& stacks,
                 Reconstruction::Effort effort, const Context& context)
        : m_graph(graph),
          m_plan(plan),
          m_target(target),
          m_effort(std::move(effort)),
          m_exact(graph, stacks, context.memoryBudget / 4, context),
          m_quantized(graph, stacks, context.memoryBudget / 4, context) {}

    void round(const Block& block, const Context& context, const TrainingCallback& onPoint) {
        const Names& entry = block.layers[0].before;
        advanceTo(entry, {});
        const bool descends = m_effort.iterations > 0 && !block.outputs.empty();
        const double share = descends ? 0.2 : 1;

        for (size_t i = 0; i < block.layers.size(); ++i) {
            const Node& node = *block.layers[i].layer;
            const Context here = context.part(0, share).nth(i, block.layers.size()).at(node.name);
            advanceTo(block.layers[i].before, entry);
            if (auto layer = compensate(node, here)) {
                m_plan.nodes[node.name] = std::move(*layer);
                report.changedNodes.insert(node.name);
            } else {
                report.notes.push_back(note(kNotCompensated).at(node.name));
            }
        }
        if (descends) descend(block, context.part(share, 1).at(block.layers[0].layer->name), onPoint);
    }

    PassReport report;
    size_t improvedBlocks = 0;

private:
    void advanceTo(const Names& wanted, Names kept) {
        m_exact.advance(wanted);
        m_quantized.advance(
            wanted,
            [&](const Graph& piece) {
                protectBiases(piece, m_plan);
                return lower(piece, m_plan, m_target);
            },
            executionFor(m_target, Execution::Tapped));
        m_exact.keepOnly(wanted);
        kept.insert(kept.end(), wanted.begin(), wanted.end());
        m_quantized.keepOnly(kept);
    }

    std::optional<NodePlan> compensate(const Node& node, const Context& context) {
        const NodePlan& planned = m_plan.nodes.at(node.name);
        const std::string& input = node.input(0);
        if (m_graph.constants.contains(input)) return {};
        const auto quantizer = contains(planned.inputs, size_t(0)) ? m_plan.quantizer(input) : std::nullopt;
        const auto load = [&](size_t stack) {
            const Tensor seen = m_quantized.get(stack, {input}).at(input);
            return InputPair{m_exact.get(stack, {input}).at(input), quantizer ? quantizer->fake(seen) : seen};
        };
        return roundWithCompensation(m_graph, node, planned, {m_effort.fittedStacks, load}, context);
    }

    void descend(const Block& block, const Context& context, const TrainingCallback& onPoint) {
        m_exact.advance(block.outputs);
        m_quantized.keepOnly(block.layers[0].before);
        const Graph piece = m_quantized.pieceFor(block.outputs);
        // What an earlier block wrote already lies on its grid.
        for (const std::string& name : block.layers[0].before) {
            if (m_plan.groupIds.contains(name)) m_effort.fixedGroups.insert(m_plan.groupIds.at(name));
        }
        Plan learned = m_plan.restrictedTo(piece);

        const Reconstruction reconstruction(block, m_exact, m_quantized, m_effort, context);
        reconstruction.learn(learned, onPoint);
        for (const auto& [id, group] : learned.groups) m_effort.fixedGroups.insert(id);
        if (!(reconstruction.errorOf(learned) < reconstruction.errorOf(m_plan))) return;
        ++improvedBlocks;
        for (auto& [name, planned] : learned.nodes) {
            if (planned.active && planned.weights) report.changedNodes.insert(name);
            m_plan.nodes[name] = std::move(planned);
        }
        for (auto& [id, group] : learned.groups) m_plan.groups[id] = std::move(group);
    }

    const Graph& m_graph;
    Plan& m_plan;
    const Target& m_target;
    Reconstruction::Effort m_effort;
    Front m_exact;
    Front m_quantized;
};

Reconstruction::Effort effortFor(const RoundingOptions& options, const Stacks& stacks, double workOfStack) {
    Reconstruction::Effort effort{.iterations = options.iterations, .dropRate = float(options.dropRate)};
    // Large images hold enough positions for a steady gradient in two samples.
    effort.stacksInBatch = size_t(std::clamp(std::ceil(1e8 / workOfStack), 2.0, 16.0));
    if (options.iterations == 0) {
        const auto affordable = size_t(kDescentWork / workOfStack / double(effort.stacksInBatch));
        effort.iterations = std::clamp(affordable, kFewestIterations, kMostIterations);
        if (options.method == RoundingMethod::Auto && affordable < kFewestIterations) effort.iterations = 0;
    }
    if (options.method == RoundingMethod::Gptq) effort.iterations = 0;
    effort.fittedStacks = stacks.size() - (effort.iterations > 0 ? stacks.size() / 8 : 0);
    return effort;
}

}  // namespace

PassReport learnRounding(const Graph& graph, Plan& plan, const Target& target, const RoundingOptions& options,
                         const Samples& samples, uint64_t seed, const Context& context,
                         const TrainingCallback& onPoint) {
    RoundingOptions checked = options;
    visitOptions(checked, &Option::check, "rounding.");
    const bool byLayer = options.method == RoundingMethod::AdaRound;
    const std::vector<Block> blocks = cutIntoBlocks(graph, plan, byLayer ? 1 : options.blockLayers);
    if (blocks.empty() || samples.empty()) return {};
    Stacks stacks{samples, Stacks::heightFor(graph, samples)};
    const double work = workOf(graph, stacks[0].feed, context.stop);
    stacks.samples = samples.first(samplesToFit(graph, work / double(stacks[0].samples.size()), kSamplingWork, 1024));

    Reconstruction::Effort effort = effortFor(options, stacks, work);
    effort.seed = seed;
    if (byLayer) {
        effort.dropRate = 0;
        for (const auto& [id, group] : plan.groups) effort.fixedGroups.insert(id);
    }
    RoundingPass pass(graph, plan, target, stacks, effort, context);
    for (size_t i = 0; i < blocks.size(); ++i) pass.round(blocks[i], context.nth(i, blocks.size()), onPoint);
    protectBiases(graph, plan);
    if (effort.iterations > 0) {
        pass.report.notes.push_back(note(kBlocksLearned, pass.improvedBlocks, blocks.size(), effort.iterations));
    } else if (options.method == RoundingMethod::Auto) {
        pass.report.notes.push_back(note(kTooCostlyToDescend));
    }
    return std::move(pass.report);
}

}  // namespace equant
