#include "tests/support/workbench.h"

#include "core/base/zip.h"
#include "core/data/formats/npy.h"
#include "core/graph/model_file.h"
#include "core/platform/process.h"

#include <cmath>
#include <fstream>

namespace equant::test {

Path Workbench::write(const std::string& name, std::string_view bytes) const {
    std::filesystem::create_directories(path(name).parent_path());
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
}

Path Workbench::save(const Graph& graph, const std::string& name) const { return saveModel(graph, path(name)).back(); }

Path Workbench::saveFeeds(const std::vector<Feed>& feeds, const std::string& folder) const {
    std::filesystem::remove_all(path(folder));
    std::filesystem::create_directories(path(folder));
    for (size_t i = 0; i < feeds.size(); ++i) {
        std::map<std::string, Bytes> entries;
        for (const auto& [name, tensor] : feeds[i]) entries[name + ".npy"] = Bytes::of(toNpy(tensor));
        writeZip(path(folder) / fmt::format("{:03}.npz", i), entries);
    }
    return path(folder);
}

Document Workbench::quantize(const Graph& graph, const std::vector<Feed>& feeds, Recipe recipe, bool plans) const {
    if (!plans && !recipe.weights && !recipe.activations && !recipe.optimize && !recipe.goal.isSet())
        recipe.activations = Precision::Int8;
    recipe.data.path = saveFeeds(feeds);
    return runRecipe(openModel(save(graph)), recipe);
}

Graph Workbench::exported(const Document& document) const {
    return loadModel(exportModel(document, path("out.onnx")).exportedFiles.at(0)).graph;
}

Graph smallCnn(ModelBuilder& builder, float imbalance, int64_t batch) {
    const std::string first =
        builder.node("Relu", {builder.conv("first", builder.input("x", {batch, 3, 8, 8}), 3, 8, 3)}, {}, "relu1");
    const std::string second = builder.node("Relu", {builder.conv("depthwise", first, 8, 8, 3, 8)}, {}, "relu2");
    const std::string sum =
        builder.node("Add", {builder.conv("third", second, 8, 8), builder.conv("skip", "x", 3, 8)}, {}, "sum");
    const std::string flat =
        builder.node("Flatten", {builder.node("GlobalAveragePool", {builder.node("Relu", {sum})})});
    const std::string logits = builder.node("Gemm", {flat, builder.weights({5, 8}), builder.weights({5}, 0.1F)},
                                            {{"transB", int64_t(1)}}, "head");
    Graph& graph = builder.graph();
    std::vector<float> up;
    std::vector<float> down;
    for (int channel = 0; channel < 8; ++channel) {
        up.push_back(std::pow(imbalance, float(channel) / 7));
        down.push_back(1 / up.back());
    }
    for (const auto& [name, factors] :
         {std::pair(graph.node("first").input(1), up), std::pair(graph.node("first").input(2), up),
          std::pair(graph.node("depthwise").input(1), down)}) {
        graph.constants[name] = scaledAlong(graph.constants.at(name), 0, factors);
    }
    return builder.finish({logits});
}

bool hasCode(const std::vector<Diagnostic>& findings, std::string_view code) {
    return std::ranges::count(findings, code, &Diagnostic::code) > 0;
}

Path testData(const std::string& name) { return platform::ownFile().parent_path().parent_path() / "test-data" / name; }

}  // namespace equant::test
