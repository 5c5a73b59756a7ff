#pragma once

#include "core/graph/graph.h"

namespace equant {

struct LoadedModel {
    Graph graph;
    std::vector<Path> files;  ///< the model and its external data
    Names fixedInputs;        ///< weights that the file also lists as inputs, and that are plain constants here
};

enum class ExternalData {
    Mapped,  ///< costs nothing, but follows the file if that is rewritten
    Copied,
};

/// Reads a model, inlines its local functions, gives every node a name of its own, and infers shapes.
LoadedModel loadModel(const Path& file, ExternalData external = ExternalData::Mapped);

/// Only the top-level nodes of a model, without their attributes.
std::vector<Node> loadNodes(const Path& file);

struct SaveOptions {
    /// Protobuf stops at 2 GB. Above this many bytes of weights, they go to a file beside the model.
    uint64_t externalAbove = 1'800'000'000;
};

/// The metadata alone, without reading the graph. Empty for a file that is no model.
std::map<std::string, std::string> loadMetadata(const Path& file);

/// Whether it is a checkpoint's weights, or the index of their shards.
inline bool isSafetensors(const Path& file) {
    return file.extension() == ".safetensors" || file.string().ends_with(".safetensors.index.json");
}

/// Where a large model's weights go. Optimum looks for this name.
inline Path externalDataOf(Path model) { return model += "_data"; }

/// Returns the files written, the model last. There may be two, so write to a Delivery's draft.
std::vector<Path> saveModel(const Graph& graph, const Path& file, const SaveOptions& options = {});

/// Runs ONNX's checker on a saved model.
void checkModelFile(const Path& file);

/// Reads an ONNX test-data file: a tensor, and its name if it has one.
std::pair<std::string, Tensor> loadTensorFile(const Path& file);

/// A model as bytes, with its large constants left out; the caller supplies those by other means.
struct Skeleton {
    std::string model;
    std::map<std::string, Tensor> constants;
};
Skeleton toSkeleton(const Graph& graph, size_t largestInline);
Graph fromSkeleton(const Skeleton& skeleton);

uint64_t weightBytesOf(const Graph& model);
uint64_t totalSize(const std::vector<Path>& files);

}  // namespace equant
