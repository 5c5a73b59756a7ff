#pragma once

#include "core/engine/engine.h"
#include "tests/support/model_builder.h"

namespace equant::test {

/// A scratch folder in which a test saves models and samples, and runs recipes on them as a user would.
class Workbench {
public:
    [[nodiscard]] Path path(const std::string& name) const { return m_folder.path() / name; }
    Path write(const std::string& name, std::string_view bytes) const;
    Path save(const Graph& graph, const std::string& name = "model.onnx") const;
    /// One .npz file for each feed.
    Path saveFeeds(const std::vector<Feed>& feeds, const std::string& folder = "data") const;

    /// Saves both, and runs the recipe on them. What is faster differs between machines, so a recipe without an aim or
    /// a goal puts all layers in integers, unless it `plans`.
    Document quantize(const Graph& graph, const std::vector<Feed>& feeds, Recipe recipe = {.preset = Preset::Fast},
                      bool plans = false) const;
    /// Exports to "out.onnx" and loads that back.
    Graph exported(const Document& document) const;

private:
    ScratchFolder m_folder;
};

/// Conv, Relu, depthwise Conv, Relu, Conv, a residual Add, pooling and a Gemm. The first layer's channels differ in
/// size by up to `imbalance`, which the second makes up for.
Graph smallCnn(ModelBuilder& builder, float imbalance = 1, int64_t batch = kUnknownSize);

bool hasCode(const std::vector<Diagnostic>& findings, std::string_view code);
Path testData(const std::string& name);

}  // namespace equant::test
