#include "core/export/ncnn_layers.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/model_file.h"

#include <cstring>

namespace equant {
namespace {

constexpr Message kNotNcnnLayers{"not-ncnn-param", "This is no .param file of ncnn.",
                                 "Give the file that pnnx has written for ncnn, not its own .pnnx.param."};
constexpr Message kNotNcnnTable{"not-ncnn-table", "Its key '%1' is no layer of the model, or lacks its weights' line.",
                                "Give the table that was exported with this model."};
constexpr Message kNoNcnnLayerFound{"ncnn-no-layer-found", "None of the model's weights are in this file.",
                                    "Convert the exported model, not its source, and run pnnx with fp16=0."};
constexpr Message kNcnnLayersLeft{
    "ncnn-layers-left", "pnnx has changed %1 layers or given them a kind that takes no table: %2.",
    "ncnn keeps them in float or picks scales of its own, so measure the accuracy of the result."};

constexpr uint64_t kLargestNcnnText = 64 << 20;
constexpr std::string_view kWeightsSuffix = "_param_0";

struct NcnnLayer {
    std::string name;
    bool takesTable;
};

/// The layers that may hold the weights of a Conv, a Gemm or a MatMul, in their order, by the number of weights.
std::map<size_t, std::vector<NcnnLayer>> ncnnLayersOf(const Path& file) {
    const Names lines = splitLines(readTextFile(file, kLargestNcnnText));
    if (lines.empty() || trimmed(lines[0]) != "7767517") throw Error(failure(kNotNcnnLayers).in(file));
    std::map<size_t, std::vector<NcnnLayer>> layers;
    for (const std::string& line : lines) {
        const Names words = splitWords(line);
        if (words.size() < 4) continue;
        const auto parameter = [&](std::string_view key) {
            const auto found =
                std::find_if(words.begin() + 4, words.end(), [&](auto& w) { return w.starts_with(key); });
            return found == words.end() ? 0 : size_t(parseInteger(found->substr(key.size())).value_or(0));
        };
        const std::string& kind = words[0];
        const bool takesTable = isOneOf(kind, {"Convolution", "ConvolutionDepthWise", "InnerProduct"});
        if (kind.starts_with("pnnx.")) throw Error(failure(kNotNcnnLayers).in(file));
        if (kind.starts_with("Convolution")) layers[parameter("6=")].push_back({words[1], takesTable});
        if (kind == "InnerProduct") layers[parameter("2=")].push_back({words[1], takesTable});
        if (kind == "Gemm") layers[parameter("5=") * parameter("8=") * parameter("9=")].push_back({words[1], false});
    }
    return layers;
}

/// The model's layers in the order in which their weights stand in ncnn's file, by the number of weights.
std::map<size_t, std::map<size_t, std::string>> placesOfWeights(const Graph& model, std::string_view stored) {
    std::map<size_t, std::map<size_t, std::string>> places;
    for (const Node& node : model.nodes) {
        if (node.is("ConvTranspose") || !Layer::of(model, node)) continue;
        const Tensor& weights = model.constants.at(node.input(1));
        std::map<size_t, std::string>& taken = places[weights.size()];
        for (const Tensor& form : {weights, weights.rank() == 2 ? weights.transposed({1, 0}) : weights}) {
            const auto find = [&](size_t from) {
                const std::boyer_moore_horspool_searcher searcher(form.bytes().view.begin(), form.bytes().view.end());
                return size_t(std::search(stored.begin() + ptrdiff_t(from), stored.end(), searcher) - stored.begin());
            };
            size_t place = find(0);
            // Layers that share their weights each have a copy.
            while (taken.contains(place)) place = find(place + form.byteSize());
            if (place < stored.size() && taken.emplace(place, node.name).second) break;
        }
    }
    return places;
}

std::map<std::string, std::string> pnnxNamesOf(const Graph& model, const NcnnFiles& files) {
    auto layers = ncnnLayersOf(files.layers);
    const Bytes stored = File::open(files.weights).map();
    const auto places = placesOfWeights(model, stored.view);
    if (std::ranges::all_of(places, [](const auto& ofSize) { return ofSize.second.empty(); }))
        throw Error(failure(kNoNcnnLayerFound).in(files.weights));
    std::map<std::string, std::string> names;
    for (const auto& [count, nodes] : places) {
        // With one of them missing on either side, the order would pair the wrong ones.
        if (layers[count].size() != nodes.size()) continue;
        auto layer = layers[count].begin();
        for (const auto& [place, node] : nodes) {
            if (layer->takesTable) names[node] = layer->name;
            ++layer;
        }
    }
    return names;
}

}  // namespace

RenamedTable tableForPnnx(const NcnnFiles& files) {
    const Graph model = loadModel(files.model).graph;
    std::map<std::string, std::string> scales;
    for (const std::string& line : splitLines(readTextFile(files.table, kLargestNcnnText))) {
        if (const Names words = splitWords(line); !words.empty())
            scales[words[0]] = joined({words.begin() + 1, words.end()}, " ");
    }
    const auto names = pnnxNamesOf(model, files);
    RenamedTable result;
    Names left;
    for (const auto& [key, input] : scales) {
        if (key.ends_with(kWeightsSuffix)) continue;
        const auto weights = scales.find(key + std::string(kWeightsSuffix));
        if (model.findNode(key) == nullptr || weights == scales.end())
            throw Error(failure(kNotNcnnTable, key).in(files.table));
        if (!names.contains(key)) {
            left.push_back(key);
            continue;
        }
        result.text += fmt::format("{0}{1} {2}\n{0} {3}\n", names.at(key), kWeightsSuffix, weights->second, input);
        ++result.layers;
    }
    if (!left.empty()) result.findings.push_back(warning(kNcnnLayersLeft, left.size(), joinedFew(left)));
    return result;
}

}  // namespace equant
