#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/one_thread.h"
#include "core/train/autodiff/operators.h"
#include "core/train/autodiff/window.h"

#include <dnnl.hpp>

namespace equant::autodiff {
namespace {

/// The most that oneDNN takes.
constexpr size_t kMostSpatialAxes = 3;

const dnnl::engine& cpuEngine() {
    // Never destroyed: a job on another thread may outlive the end of main.
    static const auto* const engine = new dnnl::engine(dnnl::engine::kind::cpu, 0);
    return *engine;
}

dnnl::memory::desc floatsIn(const Shape& shape, Layout layout) {
    Shape strides(shape.size(), 1);
    std::vector<size_t> order(shape.size());
    for (size_t axis = 0; axis < order.size(); ++axis) order[axis] = axis;
    if (layout == Layout::ChannelsLast) std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    for (size_t i = order.size() - 1; i > 0; --i) strides[order[i - 1]] = strides[order[i]] * shape[order[i]];
    return {shape, dnnl::memory::data_type::f32, strides};
}

/// The three maps between the wide side, the narrow side and the weights of a convolution. The two sides have their
/// channels last. A transposed convolution uses the same three in other roles.
class Convolution {
public:
    Convolution(const Window& window, int64_t samples, Shape kernel, int64_t groups)
        : wideShape(imageShape(samples, kernel[1] * groups, window.wide)),
          narrowShape(imageShape(samples, kernel[0], window.narrow)),
          m_wide(floatsIn(wideShape, Layout::ChannelsLast)),
          m_narrow(floatsIn(narrowShape, Layout::ChannelsLast)) {
        Shape gaps;
        Shape after;
        for (size_t i = 0; i < window.wide.size(); ++i) {
            gaps.push_back(window.dilations[i] - 1);
            const int64_t reached =
                (window.narrow[i] - 1) * window.strides[i] + (kernel[i + 2] - 1) * window.dilations[i] + 1;
            after.push_back(std::max<int64_t>(reached - window.padsBefore[i] - window.wide[i], 0));
        }
        kernel[0] /= groups;
        if (groups > 1) kernel.insert(kernel.begin(), groups);
        m_weights = floatsIn(kernel, Layout::Plain);
        const dnnl::memory::desc anyOrder(kernel, dnnl::memory::data_type::f32, dnnl::memory::format_tag::any);
        // oneDNN's own scratch memory would tie each map to the thread that made it.
        dnnl::primitive_attr attributes;
        attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
        constexpr auto kDirect = dnnl::algorithm::convolution_direct;
        const Shape& strides = window.strides;
        const Shape& before = window.padsBefore;
        const dnnl::convolution_forward::primitive_desc narrowing(
            {dnnl::prop_kind::forward_training, kDirect, m_wide, anyOrder, m_narrow, strides, gaps, before, after},
            attributes, cpuEngine());
        const dnnl::convolution_backward_data::primitive_desc widening(
            {kDirect, m_wide, anyOrder, m_narrow, strides, gaps, before, after}, attributes, cpuEngine(), narrowing);
        const dnnl::convolution_backward_weights::primitive_desc weighing(
            {kDirect, m_wide, anyOrder, m_narrow, strides, gaps, before, after}, attributes, cpuEngine(), narrowing);
        m_toNarrow = mapOf(narrowing, narrowing.weights_desc(), false);
        m_toWide = mapOf(widening, widening.weights_desc(), false);
        m_toWeights = mapOf(weighing, weighing.diff_weights_desc(), true);
    }

    void toNarrow(Tape& tape, const float* wide, const float* weights, float* narrow) const {
        run(tape, m_toNarrow, weights, {{DNNL_ARG_SRC, at(m_wide, wide)}, {DNNL_ARG_DST, at(m_narrow, narrow)}});
    }
    void toWide(Tape& tape, const float* narrow, const float* weights, float* wide) const {
        run(tape, m_toWide, weights,
            {{DNNL_ARG_DIFF_DST, at(m_narrow, narrow)}, {DNNL_ARG_DIFF_SRC, at(m_wide, wide)}});
    }
    void toWeights(Tape& tape, const float* wide, const float* narrow, float* weights) const {
        run(tape, m_toWeights, weights, {{DNNL_ARG_SRC, at(m_wide, wide)}, {DNNL_ARG_DIFF_DST, at(m_narrow, narrow)}});
    }

    Shape wideShape;
    Shape narrowShape;

private:
    struct Map {
        dnnl::primitive kernel;
        dnnl::reorder rearrange;
        dnnl::memory::desc arranged;  ///< the weights, in the order that the kernel wants
        dnnl::memory::desc scratch;
        bool writesWeights = false;
    };

    static dnnl::memory at(const dnnl::memory::desc& description, const void* data) {
        return {description, cpuEngine(), const_cast<void*>(data)};  // oneDNN has one type for what it reads and writes
    }

    [[nodiscard]] Map mapOf(const dnnl::primitive_desc& kernel, const dnnl::memory::desc& arranged,
                            bool writesWeights) const {
        const dnnl::reorder::primitive_desc order(cpuEngine(), writesWeights ? arranged : m_weights, cpuEngine(),
                                                  writesWeights ? m_weights : arranged);
        return {dnnl::primitive(kernel), dnnl::reorder(order), arranged, kernel.scratchpad_desc(), writesWeights};
    }

    void run(Tape& tape, const Map& map, const float* weights, std::unordered_map<int, dnnl::memory> arguments) const {
        tape.check();
        const OneThread alone;
        // One buffer for all layers stays in the cache, where memory of the tape would be new for each.
        thread_local std::vector<std::byte> buffer;
        constexpr size_t kLine = 64;
        const size_t weightBytes = (map.arranged.get_size() / kLine + 1) * kLine;
        buffer.resize(std::max(buffer.size(), kLine + weightBytes + map.scratch.get_size()));
        std::byte* const start = buffer.data() + kLine - reinterpret_cast<uintptr_t>(buffer.data()) % kLine;
        dnnl::memory plain = at(m_weights, weights);
        dnnl::memory arranged = at(map.arranged, start);
        arguments[map.writesWeights ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS] = arranged;
        arguments[DNNL_ARG_SCRATCHPAD] = at(map.scratch, start + weightBytes);
        dnnl::stream stream(cpuEngine());
        if (!map.writesWeights) map.rearrange.execute(stream, plain, arranged);
        map.kernel.execute(stream, arguments);
        if (map.writesWeights) map.rearrange.execute(stream, arranged, plain);
        stream.wait();
    }

    dnnl::memory::desc m_wide;
    dnnl::memory::desc m_narrow;
    dnnl::memory::desc m_weights;
    Map m_toNarrow;
    Map m_toWide;
    Map m_toWeights;
};

EQUANT_KERNEL void addToRows(float* rows, size_t size, const float* row, size_t length) {
    for (size_t at = 0; at < size; at += length) {
#pragma omp simd
        for (size_t i = 0; i < length; ++i) rows[at + i] += row[i];
    }
}

EQUANT_KERNEL void addRows(const float* rows, size_t size, float* sums, size_t length) {
    for (size_t at = 0; at < size; at += length) {
#pragma omp simd
        for (size_t i = 0; i < length; ++i) sums[i] += rows[at + i];
    }
}

void convolve(Call& call) {
    Tape& tape = call.tape;
    const bool widens = call.node.is("ConvTranspose");
    const Shape& kernel = call.input(1).shape;
    const int64_t groups = call.node.integer("group", 1);
    if (call.input(0).shape.at(1) != (widens ? kernel[0] : kernel[1] * groups))
        throw std::invalid_argument(call.node.name + " gets another number of channels than its weights have");
    const Convolution& maps = call.remembered(kEveryInput, [&] {
        const OneThread alone;
        const Shape& shape = call.input(0).shape;
        return Convolution(Window::of(call.node, shape, {kernel.begin() + 2, kernel.end()}), shape[0], kernel, groups);
    });
    Value& x = tape.inLayout(call.input(0), Layout::ChannelsLast);
    Value& w = tape.plain(call.input(1));
    Value* bias = call.optional(2);
    const Fresh y = tape.fresh(widens ? maps.wideShape : maps.narrowShape, Layout::ChannelsLast, true);
    const size_t channels = y.value.shape[1];
    (maps.*(widens ? &Convolution::toWide : &Convolution::toNarrow))(tape, x.data, w.data, y.data);
    if (bias != nullptr) addToRows(y.data, y.value.size, bias->data, channels);
    tape.record(y.value, [=, &maps, &tape, &x, &w, size = y.value.size](float* gradient) {
        if (bias != nullptr && bias->differentiable) addRows(gradient, size, tape.gradientOf(*bias), channels);
        if (w.differentiable) {
            float* ofWeights = tape.allocate(w.size);
            maps.toWeights(tape, widens ? gradient : x.data, widens ? x.data : gradient, ofWeights);
            tape.handOver(ofWeights, w);
        }
        if (x.differentiable) {
            float* ofInput = tape.allocate(x.size);
            (maps.*(widens ? &Convolution::toNarrow : &Convolution::toWide))(tape, gradient, w.data, ofInput);
            tape.handOver(ofInput, x);
        }
    });
    call.give(y.value);
}

}  // namespace

void addConvolutions(OperatorTable& table) {
    const auto hasFewAxes = [](const Node& node) {
        return node.attribute<Shape>("kernel_shape").size() <= kMostSpatialAxes;
    };
    table["Conv"] = table["ConvTranspose"] = {convolve, kEveryInput, hasFewAxes};
}

}  // namespace equant::autodiff
