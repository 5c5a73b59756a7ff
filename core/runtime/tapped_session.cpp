#include "core/runtime/tapped_session.h"

#include "core/runtime/ort_library.h"

#include <bit>

namespace equant {
namespace {

constexpr int64_t kIdleTap = -1;

/// Its inputs are the tensor and the address of this run's visitor.
class TapKernel {
public:
    explicit TapKernel(const OrtKernelInfo* info) : m_tap(Ort::ConstKernelInfo(info).GetAttribute<int64_t>("tap")) {}

    // NOLINTNEXTLINE(readability-identifier-naming): ONNX Runtime's name
    void Compute(OrtKernelContext* raw) const {
        const Ort::KernelContext context(raw);
        *context.GetOutput(0, nullptr, 0).GetTensorMutableData<int64_t>() = m_tap;
        const Ort::ConstValue value = context.GetInput(0);
        const auto info = value.GetTensorTypeAndShapeInfo();
        if (m_tap == kIdleTap || DataType(info.GetElementType()) != DataType::Float) return;
        const std::string_view bytes(static_cast<const char*>(value.GetTensorRawData()),
                                     info.GetElementCount() * sizeof(float));
        const auto* visit = std::bit_cast<const TappedSession::Visitor*>(*context.GetInput(1).GetTensorData<int64_t>());
        (*visit)(size_t(m_tap), Tensor(DataType::Float, info.GetShape(), {nullptr, bytes}));
    }

private:
    int64_t m_tap;
};

// NOLINTBEGIN(readability-identifier-naming): ONNX Runtime's names
struct TapOperator : Ort::CustomOpBase<TapOperator, TapKernel> {
    TapOperator() { OrtCustomOp::version = kOrtInterface; }

    static void* CreateKernel(const OrtApi& /*api*/, const OrtKernelInfo* info) { return new TapKernel(info); }
    static const char* GetName() { return "Tap"; }
    static size_t GetInputTypeCount() { return 2; }
    static size_t GetOutputTypeCount() { return 1; }
    static ONNXTensorElementDataType GetInputType(size_t slot) {
        return slot == 0 ? ONNX_TENSOR_ELEMENT_DATA_TYPE_UNDEFINED : ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64;
    }
    static ONNXTensorElementDataType GetOutputType(size_t /*slot*/) { return ONNX_TENSOR_ELEMENT_DATA_TYPE_INT64; }
};
// NOLINTEND(readability-identifier-naming)

Graph withTaps(const Graph& graph, const Names& taps, const Names& outputs, const std::string& visitorInput) {
    Names wanted = taps;
    wanted.insert(wanted.end(), outputs.begin(), outputs.end());
    Graph tapped = graph.extract(wanted);
    std::map<std::string, int64_t> numbers;
    for (const std::string& name : outputs) {
        if (graph.info(name).isTensor) numbers[name] = kIdleTap;
    }
    for (size_t i = 0; i < taps.size(); ++i) numbers[taps[i]] = int64_t(i);
    std::erase_if(tapped.outputs, [&](const ValueInfo& value) { return std::ranges::count(outputs, value.name) == 0; });

    Names inOrder = tapped.inputNames();
    for (const Node& node : tapped.nodes) inOrder.insert(inOrder.end(), node.outputs.begin(), node.outputs.end());
    // ONNX Runtime starts with what the last node without a reader needs. So the first tensor's tap goes last, and the
    // outputs get idle ones.
    std::ranges::reverse(inOrder);
    NameSource names(graph);
    for (const std::string& name : inOrder) {
        if (!numbers.contains(name)) continue;
        const std::string tap = names.fresh(name + "/tap");
        tapped.nodes.push_back({tap, "Tap", {name, visitorInput}, {tap}, {{"tap", numbers.at(name)}}, kTapDomain});
        tapped.outputs.push_back({tap});
    }
    tapped.inputs.push_back({visitorInput, DataType::Int64, Shape()});
    tapped.opsets[kTapDomain] = 1;
    return tapped;
}

}  // namespace

TappedSession::TappedSession(const Graph& graph, const Names& taps, const Names& outputs, const Backend& backend,
                             Execution execution)
    : m_visitorInput(NameSource(graph).fresh("tap_visitor")),
      m_outputs(outputs.begin(), outputs.end()),
      m_session(withTaps(graph, taps, outputs, m_visitorInput), execution, backend) {}

Feed TappedSession::run(Feed feed, const Visitor& visit, const std::stop_token& stop) const {
    feed[m_visitorInput] = Tensor::scalar(std::bit_cast<int64_t>(&visit));
    Feed results = m_session.run(feed, stop);
    std::erase_if(results, [&](const auto& result) { return !m_outputs.contains(result.first); });
    return results;
}

OrtCustomOpDomain* tapOperators() {
    // Never destroyed, like the environment.
    static auto* const domain = [] {
        static const TapOperator tap;
        auto* operators = new Ort::CustomOpDomain(kTapDomain);
        operators->Add(&tap);
        return operators;
    }();
    return *domain;
}

}  // namespace equant
