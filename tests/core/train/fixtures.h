#pragma once

#include "core/calibrate/calibration.h"
#include "core/quant/lowering.h"
#include "tests/support/model_builder.h"

namespace equant::test {

/// A small inverted-residual classifier for 3 × 8 × 8 images.
inline Graph residualClassifier(ModelBuilder& model, int64_t batch = kUnknownSize) {
    const auto relu = [&](const std::string& from) { return model.node("Relu", {from}); };
    const std::string stem = relu(model.conv("stem", model.input("x", {batch, 3, 8, 8}), 3, 8, 3));
    const std::string wide = model.node("Clip", {model.conv("expand", stem, 8, 16), model.scalar(0), model.scalar(6)});
    const std::string narrow = model.conv("project", relu(model.conv("depthwise", wide, 16, 16, 3, 16)), 16, 8);
    const std::string pooled = model.node("MaxPool", {model.node("Add", {stem, narrow})},
                                          {{"kernel_shape", Shape{4, 4}}, {"strides", Shape{4, 4}}});
    const Names operands{model.node("Flatten", {pooled}), model.weights({4, 32}, 0.2F), model.weights({4})};
    return model.finish({model.node("Gemm", operands, {{"transB", int64_t(1)}}, "head")});
}

inline Plan calibratedPlan(const Graph& graph, const Target& target, const PlacementOptions& placement,
                           const Samples& samples) {
    Statistics statistics;
    return calibrate(graph, target, placement, {}, statistics, samples, {});
}

inline double snrOfPlan(const Graph& graph, const Plan& plan, const Target& target, const std::vector<Feed>& feeds) {
    return snrBetween(graph, lower(graph, plan, target), feeds, Execution::Literal);
}

inline Context onThreads(int threads) {
    Context context;
    context.threads = threads;
    return context;
}

}  // namespace equant::test
