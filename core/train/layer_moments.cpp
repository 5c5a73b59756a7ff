#include "core/train/layer_moments.h"

#include "core/base/random.h"
#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/matrix.h"
#include "core/train/autodiff/window.h"
#include "core/train/cholesky.h"

#include <algorithm>
#include <cmath>

namespace equant {
namespace {

using autodiff::MatrixView;
using autodiff::multiply;
using autodiff::Write;

/// Reads the rows of a layer's input as the layer sees them: patches for a Conv.
class PatchReader {
public:
    PatchReader(const Node& node, const Shape& input, const Shape& weights) : m_channels(input.back()) {
        if (node.is("Conv")) {
            m_window = autodiff::Window::of(node, input, {weights.begin() + 2, weights.end()});
            m_channels = input[1];
        }
        m_rows =
            elementCount(input) / std::max<size_t>(m_channels * m_window.widePositions, 1) * m_window.narrowPositions;
    }

    [[nodiscard]] size_t rows() const { return m_rows; }

    /// Calls `visit(column, element of the input)` for each column of a row that is no padding.
    void forEachColumn(size_t row, size_t firstChannel, size_t channels, const auto& visit) const {
        const size_t start = (row / m_window.narrowPositions * m_channels + firstChannel) * m_window.widePositions;
        const int32_t* sources = &m_window.sources[row % m_window.narrowPositions * m_window.taps];
        for (size_t channel = 0; channel < channels; ++channel) {
            for (size_t tap = 0; tap < m_window.taps; ++tap) {
                if (sources[tap] >= 0)
                    visit(channel * m_window.taps + tap, start + channel * m_window.widePositions + sources[tap]);
            }
        }
    }

private:
    autodiff::Window m_window{.widePositions = 1, .narrowPositions = 1, .taps = 1, .sources = {0}};
    size_t m_channels;
    size_t m_rows = 0;
};

/// For each group, rows of a patch followed by what the float weights miss on it, in slots of one stack each.
class Observations {
public:
    Observations(const Graph& graph, const Node& node, const LayerInputs& inputs, const Context& context)
        : m_node(node),
          m_layer(Layer::of(graph, node).value()),
          m_weights(graph.constants.at(m_layer.weight)),
          m_depth(depthOf(m_layer)),
          m_outputs(m_layer.outputs() / m_layer.groups),
          m_width(m_depth + m_outputs),
          m_counts(inputs.stacks) {
        const size_t affordable = Context::kWorkingMemory / 6 / sizeof(float) / m_width / m_layer.groups;
        const size_t useful = std::max<size_t>(16384, 16 * m_depth);
        const size_t available = PatchReader(node, inputs.load(0).exact.shape(), m_weights.shape()).rows();
        m_slot = std::clamp<size_t>(std::min(affordable, useful) / inputs.stacks, 1, std::max<size_t>(available, 1));
        m_rows = m_slot * inputs.stacks;
        m_values.resize(m_layer.groups);
        context.forEach(m_layer.groups, [&](size_t group, size_t) {
            m_values[group] = std::make_unique_for_overwrite<float[]>(m_rows * m_width);  // NOLINT(*-c-arrays)
        });
        context.forEach(inputs.stacks, [&](size_t stack, size_t) { gather(stack, inputs.load(stack)); });
    }

    [[nodiscard]] size_t groups() const { return m_layer.groups; }

    GroupMoments momentsOf(size_t group, bool centres, const Context& context) {
        const size_t count = std::max<size_t>(std::accumulate(m_counts.begin(), m_counts.end(), size_t(0)), 1);
        std::vector<float> means(m_width);
        if (centres) forEachRow(group, context, [&](float* row) { autodiff::addTo(means.data(), row, m_width); });
        for (float& sum : means) sum /= float(count);
        std::vector<float> variances(m_width);
        forEachRow(group, context, [&](float* row) {
            autodiff::vectorized(m_width, [row, centre = means.data(), variance = variances.data()](size_t i) {
                row[i] -= centre[i];
                variance[i] += row[i] * row[i];
            });
        });
        const double mean = std::accumulate(variances.data(), &variances[m_depth], 0.0) / double(m_depth);
        if (!std::isfinite(mean)) return {};
        GroupMoments moments{.order = std::vector<uint32_t>(m_depth),
                             .errorMeans = {&means[m_depth], means.data() + m_width}};
        std::iota(moments.order.begin(), moments.order.end(), 0);
        std::ranges::sort(moments.order, {}, [&](uint32_t column) { return std::pair(variances[column], column); });
        for (const uint32_t column : moments.order) moments.inputMeans.push_back(means[column]);
        std::vector<float> copy(m_depth);
        forEachRow(group, context, [&](float* row) {
            std::copy_n(row, m_depth, copy.begin());
            for (size_t i = 0; i < m_depth; ++i) row[i] = copy[moments.order[i]];
        });
        moments.factor = products(group, context);
        // Damping draws the weights towards the float ones, the more so the fewer rows there are for each column.
        const double damping = 0.01 + double(m_depth) / double(count);
        for (size_t i = 0; i < m_depth; ++i) {
            float& diagonal = moments.factor[i * m_depth + i];
            diagonal += float(damping * (diagonal + 0.3 * mean) + 1e-20);
        }
        if (!factorize(moments.factor, m_depth, context)) moments.factor.clear();
        return moments;
    }

private:
    void gather(size_t stack, const InputPair& pair) {
        const PatchReader reader(m_node, pair.exact.shape(), m_weights.shape());
        const size_t count = pair.exact.shape() == pair.quantized.shape() ? std::min(m_slot, reader.rows()) : 0;
        m_counts[stack] = count;
        // One row from each of equal stretches covers the image evenly, and cannot fall into step with its width.
        Random random(stack);
        std::vector<size_t> chosen;
        chosen.reserve(count);
        for (size_t i = 0; i < count; ++i)
            chosen.push_back(i * reader.rows() / count + random.below(reader.rows() / count));
        const float* exact = pair.exact.floats().data();
        const float* quantized = pair.quantized.floats().data();
        const size_t channels = m_depth / m_layer.kernel;
        std::vector<float> missed(count * m_depth);
        for (size_t group = 0; group < m_layer.groups; ++group) {
            float* rows = &m_values[group][stack * m_slot * m_width];
            std::fill_n(rows, m_slot * m_width, 0.F);
            for (size_t i = 0; i < count; ++i) {
                reader.forEachColumn(chosen[i], group * channels, channels, [&](size_t column, size_t element) {
                    rows[i * m_width + column] = quantized[element];
                    missed[i * m_depth + column] = exact[element] - quantized[element];
                });
            }
            const float* weights = &m_weights.floats()[weightIndex(m_layer, group * m_outputs, 0)];
            const MatrixView columns = m_layer.rowsAreOutputs ? MatrixView{weights, m_outputs, m_depth}.transposed()
                                                              : MatrixView{weights, m_depth, m_outputs};
            multiply({missed.data(), count, m_depth}, columns, rows + m_depth, m_width, Write::Replace);
        }
    }

    void forEachRow(size_t group, const Context& context, const auto& visit) {
        for (size_t stack = 0; stack < m_counts.size(); ++stack) {
            context.check();
            for (size_t i = 0; i < m_counts[stack]; ++i) visit(&m_values[group][(stack * m_slot + i) * m_width]);
        }
    }

    /// The lower triangle of XᵀX, and below it the errors' products with X.
    [[nodiscard]] std::vector<float> products(size_t group, const Context& context) const {
        constexpr size_t kStrip = 256;
        std::vector<float> result(m_width * m_depth);
        const size_t strips = (m_width + kStrip - 1) / kStrip;
        context.forEach(strips, [&](size_t strip, size_t) {
            const size_t first = (strips - 1 - strip) * kStrip;
            const size_t height = std::min(kStrip, m_width - first);
            std::vector<float> packed(kStrip * height);
            for (size_t row = 0; row < m_rows; row += kStrip) {
                context.check();
                const MatrixView rows{&m_values[group][row * m_width], std::min(kStrip, m_rows - row), m_width};
                // Rows that lie pages apart would miss the cache on every step of the product.
                for (size_t i = 0; i < rows.rows; ++i)
                    std::copy_n(rows.data + i * m_width + first, height, &packed[i * height]);
                multiply(MatrixView{packed.data(), rows.rows, height}.transposed(),
                         rows.someColumns(0, std::min(first + height, m_depth)), &result[first * m_depth], m_depth,
                         Write::Add);
            }
        });
        return result;
    }

    const Node& m_node;
    Layer m_layer;
    Tensor m_weights;
    size_t m_depth;
    size_t m_outputs;
    size_t m_width;
    size_t m_slot = 0;
    size_t m_rows = 0;
    std::vector<size_t> m_counts;
    /// Not cleared in advance, so that the cores that fill it share the page faults.
    std::vector<std::unique_ptr<float[]>> m_values;  // NOLINT(*-c-arrays)
};

}  // namespace

size_t weightIndex(const Layer& layer, size_t output, size_t column) {
    return layer.rowsAreOutputs ? output * layer.columns * layer.kernel + column : column * layer.columns + output;
}

std::vector<GroupMoments> measureMoments(const Graph& graph, const Node& node, const LayerInputs& inputs, bool centres,
                                         const Context& context) {
    Observations observations(graph, node, inputs, context);
    std::vector<GroupMoments> moments(observations.groups());
    Context inner = context;
    if (moments.size() > 1) inner.threads = 1;
    context.forEach(moments.size(),
                    [&](size_t group, size_t) { moments[group] = observations.momentsOf(group, centres, inner); });
    return moments;
}

}  // namespace equant
