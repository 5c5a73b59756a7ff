#include "core/train/gptq.h"

#include "core/quant/pairs.h"
#include "core/quant/weights.h"
#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/matrix.h"
#include "core/train/simulation.h"
#include "core/train/weight_grid.h"

#include <cmath>

namespace equant {
namespace {

constexpr size_t kTileOutputs = 64;
constexpr size_t kTileColumns = 64;

/// Some outputs of one group, with their numbers arranged as [column, output].
class Tile {
public:
    Tile(const Layer& layer, const GroupMoments& moments, size_t first, size_t count)
        : m_moments(moments),
          m_depth(moments.order.size()),
          m_count(count),
          m_first(first),
          m_firstInGroup(first % moments.errorMeans.size()) {
        for (const uint32_t column : moments.order) {
            for (size_t i = 0; i < count; ++i) m_indices.push_back(weightIndex(layer, first + i, column));
        }
    }

    void load(std::span<const float> weights, std::span<const float> scales, const WeightGrid& grid) {
        m_unit = &grid.unit;
        for (const size_t index : m_indices) {
            m_weights.push_back(weights[index]);
            m_scales.push_back(scales[grid.scaleIndex[index]]);
            m_lowest.push_back(grid.lowest[index]);
            m_highest.push_back(grid.highest[index]);
        }
        if (grid.partner.empty()) return;
        std::unordered_map<size_t, size_t> columnOf;
        for (size_t k = 0; k < m_depth; ++k) columnOf[m_indices[k * m_count]] = k;
        for (size_t k = 0; k < m_depth; ++k) m_partners.push_back(columnOf.at(grid.partner[m_indices[k * m_count]]));
    }

    /// Solves for the weights from the last column to the first, with the scales times `factor`. Returns each output's
    /// error. This back-substitution equals GPTQ's updates, and needs no inverse.
    std::vector<float> sweep(float factor, const Context& context) {
        const float* lower = m_moments.factor.data();
        std::vector<float> goals(m_depth * m_count);
        autodiff::transpose(lower + (m_depth + m_firstInGroup) * m_depth, m_count, m_depth, goals.data());
        m_removed.resize(goals.size());
        m_result.resize(goals.size());
        std::vector<float> errors(m_count);
        for (size_t end = m_depth; end > 0;) {
            context.check();
            const size_t start = (end - 1) / kTileColumns * kTileColumns;
            for (size_t k = end; k-- > start;) {
                solveColumn(k, &goals[k * m_count], factor, errors.data());
                passOn(lower + k * m_depth, k, start, goals.data());
            }
            autodiff::multiply(autodiff::MatrixView{lower + start * m_depth, end - start, start, m_depth}.transposed(),
                               {&m_removed[start * m_count], end - start, m_count}, goals.data(), m_count,
                               autodiff::Write::Add);
            end = start;
        }
        return errors;
    }

    /// Writes the latest sweep's weights, and the shift that makes the outputs right on average.
    void store(std::span<float> weights, std::span<float> shift) const {
        std::copy_n(&m_moments.errorMeans[m_firstInGroup], m_count, &shift[m_first]);
        for (size_t i = 0; i < m_indices.size(); ++i) {
            weights[m_indices[i]] = m_result[i];
            shift[m_first + i % m_count] += m_removed[i] * m_moments.inputMeans[i / m_count];
        }
    }

    [[nodiscard]] size_t first() const { return m_first; }

private:
    void solveColumn(size_t k, const float* goals, float factor, float* errors) {
        const float pivot = m_moments.factor[k * m_depth + k];
        const size_t at = k * m_count;
        const float* weights = &m_weights[at];
        const float* scales = &m_scales[at];
        float* result = &m_result[at];
        autodiff::vectorized(m_count, [=, low = &m_lowest[at], high = &m_highest[at]](size_t i) {
            result[i] = autodiff::clamped((weights[i] + goals[i] / pivot) / (scales[i] * factor), low[i], high[i]);
        });
        if (!m_partners.empty() && m_partners[k] > k) {
            // The first of a pair was free, and this one gets the room that is left. Later columns make up for it.
            autodiff::vectorized(m_count, [=, other = &m_result[m_partners[k] * m_count]](size_t i) {
                const float taken = other[i] / (scales[i] * factor);
                result[i] = autodiff::clamped(result[i], -kLargestPairSum - taken, kLargestPairSum - taken);
            });
        }
        m_unit->fake({result, m_count}, {result, m_count});
        autodiff::vectorized(m_count, [=, removed = &m_removed[at]](size_t i) {
            result[i] *= scales[i] * factor;
            removed[i] = weights[i] - result[i];
            const float left = goals[i] + pivot * removed[i];
            errors[i] += left * left;
        });
    }

    /// Adds column k's error to the goals of the columns from `start` up to it.
    EQUANT_KERNEL void passOn(const float* row, size_t k, size_t start, float* goals) const {
        const float* removed = &m_removed[k * m_count];
        for (size_t j = start; j < k; ++j) {
#pragma omp simd
            for (size_t i = 0; i < m_count; ++i) goals[j * m_count + i] += row[j] * removed[i];
        }
    }

    const GroupMoments& m_moments;
    size_t m_depth;
    size_t m_count;
    size_t m_first;
    size_t m_firstInGroup;
    const Quantizer* m_unit = nullptr;
    std::vector<size_t> m_indices;
    std::vector<size_t>
        m_partners;  ///< for each column, the one that it shares a bound with; empty without bounded pairs
    std::vector<float> m_weights;
    std::vector<float> m_scales;
    std::vector<float> m_lowest;
    std::vector<float> m_highest;
    std::vector<float> m_removed;  ///< the float weight less the result
    std::vector<float> m_result;
};

/// Factors for the min-max scales: as many as the layer's size allows, and further down the coarser the grid. A fine
/// grid gains little, and may get none.
std::vector<float> scaleFactors(const Quantizer& quantizer, double macsOfSweep) {
    if (quantizer.scheme.powerOfTwo) return {2, 1, 0.5F, 0.25F};
    const int32_t levels = quantizer.highest() - quantizer.lowest();
    const bool isCoarse = levels < 64;
    const auto count = size_t(isCoarse || !quantizer.axis ? std::clamp(2e10 / macsOfSweep, 6.0, 40.0)
                                                          : std::min(2e9 / macsOfSweep, 8.0));
    if (levels > 256 || count < 2) return {};
    const double highest = count > 20 ? 1.2 : 1;
    const double lowest = (isCoarse ? 0.45 : 0.8) * (quantizer.axis ? 1 : 0.4);
    std::vector<float> factors;
    factors.reserve(count);
    for (size_t i = 0; i < count; ++i)
        factors.push_back(float(highest * std::pow(lowest / highest, double(i) / double(count - 1))));
    return factors;
}

class Rounder {
public:
    Rounder(Layer layer, const Tensor& weights, const Quantizer& like, std::vector<GroupMoments> moments,
            const Context& context)
        : m_layer(std::move(layer)),
          m_weights(weights),
          m_quantizer(fitWeights(weights, like)),
          m_grid(m_quantizer, weights.shape()),
          m_moments(std::move(moments)),
          m_context(context) {
        // A scale that is wider than min-max was widened to make room for the bias.
        std::ranges::transform(m_quantizer.scales, like.scales, m_quantizer.scales.begin(), autodiff::greater);
    }

    void chooseScales() {
        const auto factors =
            scaleFactors(m_quantizer, double(m_weights.size()) * double(m_moments[0].order.size() + 400) / 2);
        if (factors.empty()) return;
        const size_t choices = m_quantizer.axis ? m_layer.outputs() : 1;
        std::vector<std::vector<double>> errors(m_layer.outputs(), std::vector<double>(factors.size()));
        forEachTile([&](Tile& tile) {
            for (size_t candidate = 0; candidate < factors.size(); ++candidate) {
                const std::vector<float> found = tile.sweep(factors[candidate], m_context);
                for (size_t i = 0; i < found.size(); ++i) errors[tile.first() + i][candidate] = found[i];
            }
        });
        for (size_t output = choices; output < errors.size(); ++output) {
            std::ranges::transform(errors[0], errors[output], errors[0].begin(), std::plus());
        }
        std::vector<float> chosen = m_quantizer.scales;
        for (size_t output = 0; output < choices; ++output) {
            const float factor = factors[std::ranges::min_element(errors[output]) - errors[output].begin()];
            for (size_t column = 0; column < m_moments[0].order.size(); ++column) {
                const size_t index = m_grid.scaleIndex[weightIndex(m_layer, output, column)];
                chosen[index] = m_quantizer.scales[index] * factor;
            }
        }
        m_quantizer.scales = std::move(chosen);
    }

    NodePlan solve(NodePlan planned, bool shiftsBias) {
        std::vector<float> weights(m_weights.size());
        std::vector<float> shift(m_layer.outputs());
        forEachTile([&](Tile& tile) {
            tile.sweep(1, m_context);
            tile.store(weights, shift);
        });
        planned.weights = m_quantizer;
        planned.refinedWeights = Tensor(m_weights.shape(), std::move(weights));
        if (shiftsBias) planned.biasShift = std::move(shift);
        return planned;
    }

private:
    void forEachTile(const std::function<void(Tile&)>& work) const {
        const size_t outputs = m_layer.outputs() / m_layer.groups;
        const size_t tiles = (outputs + kTileOutputs - 1) / kTileOutputs;
        m_context.forEach(m_layer.groups * tiles, [&](size_t index, size_t) {
            const size_t first = index % tiles * kTileOutputs;
            Tile tile(m_layer, m_moments[index / tiles], index / tiles * outputs + first,
                      std::min(kTileOutputs, outputs - first));
            tile.load(m_weights.floats(), m_quantizer.scales, m_grid);
            work(tile);
        });
    }

    Layer m_layer;
    Tensor m_weights;
    Quantizer m_quantizer;
    WeightGrid m_grid;
    std::vector<GroupMoments> m_moments;
    const Context& m_context;
};

}  // namespace

std::optional<NodePlan> roundWithCompensation(const Graph& graph, const Node& node, const NodePlan& planned,
                                              const LayerInputs& inputs, const Context& context) {
    const Layer layer = Layer::of(graph, node).value();
    const size_t depth = depthOf(layer);
    if (node.is("ConvTranspose") || layer.groups * depth * depth * sizeof(float) > Context::kWorkingMemory / 2)
        return {};
    const Context quiet = context.quiet();
    const bool shiftsBias = acceptsBiasShift(node, planned);
    std::vector<GroupMoments> moments = measureMoments(graph, node, inputs, shiftsBias, quiet);
    if (std::ranges::any_of(moments, [](const GroupMoments& group) { return group.factor.empty(); })) return {};
    Rounder rounder(layer, graph.constants.at(layer.weight), *planned.weights, std::move(moments), quiet);
    rounder.chooseScales();
    return rounder.solve(planned, shiftsBias);
}

}  // namespace equant
