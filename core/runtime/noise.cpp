#include "core/runtime/noise.h"

#include "core/base/random.h"
#include "core/graph/node_writer.h"
#include "core/runtime/ort_library.h"

#include <cmath>
#include <numbers>

namespace equant {
namespace {

enum class Distribution : int64_t { Uniform, Normal, Gumbel };

float draw(Random& random, Distribution distribution) {
    const float unit = random.unit();
    if (distribution == Distribution::Uniform) return unit;
    const float exponential = std::max(-std::log1p(-unit), std::numeric_limits<float>::min());
    if (distribution == Distribution::Gumbel) return -std::log(exponential);
    return std::sqrt(2 * exponential) * std::cos(2 * std::numbers::pi_v<float> * random.unit());
}

/// Its inputs are the seed and the shape of its result.
class NoiseKernel {
public:
    explicit NoiseKernel(Ort::ConstKernelInfo info)
        : m_stream(info.GetAttribute<int64_t>("stream")),
          m_distribution(Distribution(info.GetAttribute<int64_t>("distribution"))) {}

    // NOLINTNEXTLINE(readability-identifier-naming): ONNX Runtime's name
    void Compute(OrtKernelContext* raw) const {
        const Ort::KernelContext context(raw);
        const Ort::ConstValue sizes = context.GetInput(1);
        const std::span shape(sizes.GetTensorData<int64_t>(), sizes.GetTensorTypeAndShapeInfo().GetElementCount());
        auto* values = context.GetOutput(0, shape.data(), shape.size()).GetTensorMutableData<float>();
        Random random(*context.GetInput(0).GetTensorData<int64_t>() ^ m_stream);
        std::generate_n(values, elementCount(shape), [&] { return draw(random, m_distribution); });
    }

private:
    int64_t m_stream;
    Distribution m_distribution;
};

// NOLINTBEGIN(readability-identifier-naming): ONNX Runtime's names
struct NoiseOperator : Ort::CustomOpBase<NoiseOperator, NoiseKernel> {
    NoiseOperator() { OrtCustomOp::version = kOrtInterface; }

    static void* CreateKernel(const OrtApi& /*api*/, const OrtKernelInfo* info) {
        return new NoiseKernel(Ort::ConstKernelInfo(info));
    }
    static const char* GetName() { return "Noise"; }
    static size_t GetInputTypeCount() { return 2; }
    static size_t GetOutputTypeCount() { return 1; }
    static ONNXTensorElementDataType GetInputType(size_t /*slot*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64; }
    static ONNXTensorElementDataType GetOutputType(size_t /*slot*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_FLOAT; }
};
// NOLINTEND(readability-identifier-naming)

bool isRandom(const Node& node) {
    return node.is(
        {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike", "Bernoulli", "Multinomial"});
}

bool respellRandom(const Graph& graph, const Node& node, NodeWriter& writer) {
    if (!isRandom(node)) return false;
    const auto noise = [&](Distribution distribution, const std::string& shape) {
        const std::string drawn = writer.add(
            "Noise", {kNoiseSeed, shape},
            {{"stream", int64_t(hashBytes(node.output()))}, {"distribution", int64_t(distribution)}}, kNoiseDomain);
        return writer.add("Reshape", {drawn, shape});  // tells the runtime's optimizer the shape
    };
    const auto asFloat = [&] { return writer.add("Cast", {node.input(0)}, {{"to", int64_t(DataType::Float)}}); };
    const auto number = [&](float value) { return writer.constant(Tensor::scalar(value)); };
    const std::string shape =
        node.inputs.empty() ? writer.integers(node.attribute<Shape>("shape")) : writer.add("Shape", {node.input(0)});
    const DataType known = graph.info(node.input(0)).type;
    DataType type = known == DataType::Undefined ? DataType::Float : known;
    std::string result;
    if (node.is("Multinomial")) {
        // The largest of the scores plus Gumbel noise is a draw from their softmax.
        const std::string draws =
            writer.add("Concat", {writer.integers({node.integer("sample_size", 1)}), shape}, {{"axis", int64_t(0)}});
        const std::string scores = writer.add("Add", {asFloat(), noise(Distribution::Gumbel, draws)});
        result =
            writer.add("Transpose", {writer.add("ArgMax", {scores}, {{"axis", int64_t(2)}, {"keepdims", int64_t(0)}})});
        type = DataType::Int32;
    } else if (node.is("Bernoulli")) {
        result = writer.add("Less", {noise(Distribution::Uniform, shape), asFloat()});
    } else {
        const bool isNormal = node.op.starts_with("RandomNormal");
        const float offset = node.attribute(isNormal ? "mean" : "low", 0.F);
        const float factor = isNormal ? node.attribute("scale", 1.F) : node.attribute("high", 1.F) - offset;
        const std::string unit = noise(isNormal ? Distribution::Normal : Distribution::Uniform, shape);
        result = writer.add("Add", {writer.add("Mul", {unit, number(factor)}), number(offset)});
    }
    writer.finish("Cast", {result}, {{"to", node.integer("dtype", int64_t(type))}});
    return true;
}

}  // namespace

bool drawsNoise(const Graph& graph) { return anyNode(graph, isRandom); }

void makeNoiseRepeatable(Graph& graph) {
    if (!drawsNoise(graph)) return;
    NameSource names(graph);
    respellNodes(graph, names, respellRandom);
    graph.inputs.push_back({.name = kNoiseSeed,
                            .type = DataType::Int64,
                            .shape = Shape{kUnknownSize},
                            .fallback = Tensor::list(std::vector<int64_t>{0})});
    graph.opsets[kNoiseDomain] = 1;
}

OrtCustomOpDomain* noiseOperators() {
    // Never destroyed, like the environment.
    static auto* const domain = [] {
        static const NoiseOperator noise;
        auto* operators = new Ort::CustomOpDomain(kNoiseDomain);
        operators->Add(&noise);
        return operators;
    }();
    return *domain;
}

}  // namespace equant
