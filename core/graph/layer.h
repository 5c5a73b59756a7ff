#pragma once

#include "core/graph/graph.h"

namespace equant {

inline bool isWeightedOp(const Node& node) { return node.is({"Conv", "ConvTranspose", "Gemm", "MatMul"}); }

/// The slots in which any other operator holds weights, such as those of an LSTM.
std::vector<size_t> weightSlotsOf(const Node& node);
/// The weighted layers whose weights come out of a DequantizeLinear in the source already.
Names layersQuantizedIn(const Graph& graph);

/// A Conv, ConvTranspose, Gemm or MatMul with constant float weights, in terms that hide which of them it is.
/// Its weight is `rows` × `columns` runs of `kernel` elements.
struct Layer {
    std::string weight;
    std::string bias;  ///< "" if it has none
    size_t rows = 0;
    size_t columns = 0;
    size_t kernel = 1;
    size_t groups = 1;
    bool rowsAreOutputs = true;
    int channelAxis = 1;  ///< of its input and output: 1, or -1 for MatMul

    static std::optional<Layer> of(const Graph& graph, const Node& node);

    [[nodiscard]] size_t outputs() const { return rowsAreOutputs ? rows : columns * groups; }
    [[nodiscard]] size_t inputs() const { return rowsAreOutputs ? columns * groups : rows; }
    /// The axis of the weight that per-channel scales run along.
    [[nodiscard]] int scaleAxis() const { return rowsAreOutputs ? 0 : 1; }

    /// Calls `visit(run, output channel, input channel)` for each run of `weights`.
    template <class T>
    void forEachRun(std::span<T> weights, const auto& visit) const {
        for (size_t row = 0; row < rows; ++row) {
            const size_t first = row / (rows / groups) * columns;
            for (size_t column = 0; column < columns; ++column) {
                const std::span<T> run = weights.subspan((row * columns + column) * kernel, kernel);
                if (rowsAreOutputs) {
                    visit(run, row, first + column);
                } else {
                    visit(run, first + column, row);
                }
            }
        }
    }

    /// The largest magnitude among the weights that produce, or that consume, each channel.
    [[nodiscard]] std::vector<float> outputRanges(const Graph& graph) const;
    [[nodiscard]] std::vector<float> inputRanges(const Graph& graph) const;
    /// Zeros if there is no bias.
    [[nodiscard]] std::vector<float> biasValues(const Graph& graph) const;

    /// These write in place, so the layer must own its parameters, as it does after normalization.
    void scaleOutputs(Graph& graph, std::span<const float> factors) const;
    void scaleInputs(Graph& graph, std::span<const float> factors) const;
};

/// Adds `shift` to each output channel of a layer, creating a bias (for MatMul, an Add node) if there is none.
void shiftBias(Graph& graph, const std::string& nodeName, std::span<const float> shift, NameSource& names);

/// Whether a constant added to an input channel moves every element of the output alike; padding prevents that.
bool seesWholeInputEverywhere(const Node& node);

/// A constant operand as one value per channel of a tensor of the given rank, if it varies along no other axis.
std::optional<std::vector<float>> perChannelValues(const Tensor& constant, int rank, int axis, size_t channels);
/// The inverse: values shaped to broadcast along `axis`.
Tensor perChannelTensor(std::vector<float> values, int rank, int axis);

/// For a node with two operands, the slot of the only one that is a float constant.
std::optional<size_t> constantOperand(const Graph& graph, const Node& node);

/// The layers with no other before them, and those with none behind.
NameSet firstLayersOf(const Graph& graph);
NameSet lastLayersOf(const Graph& graph);

/// Multiply-accumulates for one sample; 0 where the shapes are not known.
uint64_t countMacs(const Graph& graph, const Node& node);

}  // namespace equant
