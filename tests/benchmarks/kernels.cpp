// Times training's matrix products and convolutions against oneDNN's, on one core. Run it with OMP_NUM_THREADS=1.
#include "core/base/context.h"
#include "core/train/autodiff/matrix.h"
#include "core/train/autodiff/operators.h"

#include <dnnl.hpp>

#include <cmath>

namespace equant {
namespace {

using Dims = dnnl::memory::dims;
using Tag = dnnl::memory::format_tag;

/// Our time over oneDNN's, each the least of runs that are taken in turn.
double ratioOf(const std::function<void()>& ours, const std::function<void()>& theirs) {
    std::array least{1e9, 1e9};
    for (const Stopwatch total; total.seconds() < 0.5;) {
        for (const size_t who : {0, 1}) {
            const Stopwatch clock;
            (who == 0 ? ours : theirs)();
            least.at(who) = std::min(least.at(who), clock.seconds());
        }
    }
    return least[0] / least[1];
}

/// The three products of a layer's step: its result, and the gradients of its input and of its weights.
double compareProducts(size_t rows, size_t inputs, size_t outputs) {
    const std::vector<float> x(rows * inputs, 0.5F);
    const std::vector<float> w(inputs * outputs, 0.5F);
    const std::vector<float> y(rows * outputs, 0.5F);
    std::vector<float> result(std::max({x.size(), w.size(), y.size()}));
    using autodiff::MatrixView;
    const MatrixView xs{x.data(), rows, inputs};
    const MatrixView ws{w.data(), inputs, outputs};
    const MatrixView ys{y.data(), rows, outputs};
    const std::array pairs{std::pair(xs, ws), std::pair(ys, ws.transposed()), std::pair(xs.transposed(), ys)};
    const auto ours = [&] {
        for (const auto& [a, b] : pairs) multiply(a, b, result.data(), b.columns, autodiff::Write::Replace);
    };
    const auto theirs = [&] {
        const auto form = [](const MatrixView& m) { return m.columnStep == 1 ? 'N' : 'T'; };
        const auto step = [](const MatrixView& m) { return int64_t(std::max(m.rowStep, m.columnStep)); };
        for (const auto& [a, b] : pairs) {
            dnnl::sgemm(form(a), form(b), int64_t(a.rows), int64_t(b.columns), int64_t(a.columns), 1, a.data, step(a),
                        b.data, step(b), 0, result.data(), int64_t(b.columns));
        }
    };
    return ratioOf(ours, theirs);
}

struct ConvolutionShape {
    int64_t batch, side, inputs, outputs, kernel, groups;
};

/// Forward and backward, with channels last. Weights change in every step, so oneDNN's are rearranged each time.
std::function<void()> theirConvolution(const ConvolutionShape& s) {
    const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    const auto describe = [](const Dims& dims, Tag tag) {
        return dnnl::memory::desc(dims, dnnl::memory::data_type::f32, tag);
    };
    const auto x = describe({s.batch, s.inputs, s.side, s.side}, Tag::nhwc);
    const auto y = describe({s.batch, s.outputs, s.side, s.side}, Tag::nhwc);
    Dims kernel{s.outputs / s.groups, s.inputs / s.groups, s.kernel, s.kernel};
    if (s.groups > 1) kernel.insert(kernel.begin(), s.groups);
    const auto w = describe(kernel, Tag::any);
    const Dims strides{1, 1};
    const Dims pads{s.kernel / 2, s.kernel / 2};
    constexpr auto kDirect = dnnl::algorithm::convolution_direct;
    const dnnl::convolution_forward::primitive_desc forward(
        {dnnl::prop_kind::forward_training, kDirect, x, w, y, strides, pads, pads}, engine);
    const dnnl::convolution_backward_data::primitive_desc toInput({kDirect, x, w, y, strides, pads, pads}, engine,
                                                                  forward);
    const dnnl::convolution_backward_weights::primitive_desc toWeights({kDirect, x, w, y, strides, pads, pads}, engine,
                                                                       forward);
    const auto memory = [&](const dnnl::memory::desc& description) {
        dnnl::memory block(description, engine);
        std::fill_n(static_cast<float*>(block.get_data_handle()), description.get_size() / sizeof(float), 0.5F);
        return block;
    };
    const dnnl::memory plain = memory(describe(kernel, s.groups > 1 ? Tag::goihw : Tag::oihw));
    const dnnl::memory input = memory(x);
    const dnnl::memory gradient = memory(y);
    const dnnl::memory first = memory(forward.weights_desc());
    const dnnl::memory second = memory(toInput.weights_desc());
    const dnnl::memory third = memory(toWeights.diff_weights_desc());
    const dnnl::memory update = memory(plain.get_desc());
    const std::vector<std::pair<dnnl::primitive, std::unordered_map<int, dnnl::memory>>> work{
        {dnnl::reorder(plain, first), {{DNNL_ARG_FROM, plain}, {DNNL_ARG_TO, first}}},
        {dnnl::convolution_forward(forward),
         {{DNNL_ARG_SRC, input}, {DNNL_ARG_WEIGHTS, first}, {DNNL_ARG_DST, memory(y)}}},
        {dnnl::reorder(plain, second), {{DNNL_ARG_FROM, plain}, {DNNL_ARG_TO, second}}},
        {dnnl::convolution_backward_data(toInput),
         {{DNNL_ARG_DIFF_DST, gradient}, {DNNL_ARG_WEIGHTS, second}, {DNNL_ARG_DIFF_SRC, memory(x)}}},
        {dnnl::convolution_backward_weights(toWeights),
         {{DNNL_ARG_SRC, input}, {DNNL_ARG_DIFF_DST, gradient}, {DNNL_ARG_DIFF_WEIGHTS, third}}},
        {dnnl::reorder(third, update), {{DNNL_ARG_FROM, third}, {DNNL_ARG_TO, update}}}};
    return [work, stream = dnnl::stream(engine)]() mutable {
        for (const auto& [primitive, arguments] : work) primitive.execute(stream, arguments);
        stream.wait();
    };
}

double compareConvolutions(const ConvolutionShape& s) {
    using namespace autodiff;
    const Node node{"c", "Conv", {"x", "w"}, {"y"}, {{"group", s.groups}, {"pads", Shape(4, s.kernel / 2)}}};
    const NodeRunner runner(Graph(), node);
    const Shape inputShape{s.batch, s.inputs, s.side, s.side};
    const Shape kernel{s.outputs, s.inputs / s.groups, s.kernel, s.kernel};
    const std::vector<float> values(std::max(elementCount(inputShape), elementCount(kernel)), 0.5F);
    Tape tape;
    Memo memo;
    const auto ours = [&] {
        tape.clear();
        Value& x = tape.parameter(inputShape, values.data());
        x.layout = Layout::ChannelsLast;
        Call call{tape, node, runner, memo, 0, {&x, &tape.parameter(kernel, values.data())}};
        operatorTable().at("Conv").run(call);
        std::fill_n(tape.gradientOf(*call.outputs[0]), call.outputs[0]->size, 0.5F);
        tape.backward();
    };
    return ratioOf(ours, theirConvolution(s));
}

void compareKernels() {
    std::vector<double> ratios;
    const auto printMean = [&](const char* kind) {
        double logs = 0;
        for (const double ratio : ratios) logs += std::log(ratio) / double(ratios.size());
        fmt::print("{}: ours take {:.2f} of oneDNN's time, as a geometric mean\n", kind, std::exp(logs));
        ratios.clear();
    };
    for (const auto& [rows, inputs, outputs] :
         std::vector<std::array<size_t, 3>>{{4, 512, 1000}, {200, 64, 128}, {128, 384, 1536}, {197, 768, 768}})
        fmt::print("{} × {} × {}: {:.2f}\n", rows, inputs, outputs,
                   ratios.emplace_back(compareProducts(rows, inputs, outputs)));
    printMean("Products");
    for (const ConvolutionShape& s : std::vector<ConvolutionShape>{{4, 28, 1, 16, 3, 1},
                                                                   {4, 14, 24, 96, 1, 1},
                                                                   {4, 14, 96, 96, 3, 96},
                                                                   {1, 56, 144, 144, 3, 144},
                                                                   {1, 56, 64, 256, 1, 1},
                                                                   {1, 56, 64, 64, 3, 1},
                                                                   {1, 14, 256, 256, 3, 1},
                                                                   {1, 7, 512, 512, 3, 1}}) {
        fmt::print("{0} × {1}², {2} to {3} channels, kernel {4}, {5} groups: {6:.2f}\n", s.batch, s.side, s.inputs,
                   s.outputs, s.kernel, s.groups, ratios.emplace_back(compareConvolutions(s)));
    }
    printMean("Convolutions");
}

}  // namespace
}  // namespace equant

int main() try { equant::compareKernels(); } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
