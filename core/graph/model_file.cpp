#include "core/graph/model_file.h"

#include "core/base/diagnostic.h"
#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"
#include "core/graph/proto.h"

#include <google/protobuf/wire_format_lite.h>
#include <onnx/checker.h>
#include <ranges>

namespace equant {
namespace {

constexpr Message kEmptyFile{"empty-file", "The file is empty.", "Copy or download it again."};
constexpr Message kWebPage{"web-page", "This is a web page, not the model itself.",
                           "Download the raw file that the page links to."};
constexpr Message kOtherFramework{"other-framework", "This looks like a %1 file, not an ONNX model.",
                                  "Export the model to ONNX first."};
constexpr Message kNotOnnx{"not-onnx", "This is not an ONNX model, or it is cut short.",
                           "Export or download it again."};
constexpr Message kModelTooLarge{"model-too-large", "It has %1, but a model's own file can hold at most 2 GB.",
                                 "Export it with its weights as external data."};
constexpr Message kLinkOutside{"external-data-link",
                               "Its data file '%1' is a link to '%2', outside the model's folder.",
                               "Replace the link with a copy of that file."};
constexpr Message kUndefinedTensor{"undefined-tensor", "The tensor '%1' is read, but nothing produces it.",
                                   "Export the model again."};
constexpr Message kDefinedTwice{"tensor-defined-twice", "The tensor '%1' is produced more than once.",
                                "Export the model again."};
constexpr Message kNoOutput{"node-without-output", "It has no output.", "Export the model again."};
constexpr Message kCheckFailed{"check-failed", "ONNX's checker refuses the model: %1",
                               "If the source model passes the checker, please report this as a fault in Equant."};
constexpr Message kNotTensor{"not-a-tensor", "This is not an ONNX tensor file.", "Save it again as a TensorProto."};

constexpr size_t kPageSize = 4096;

[[noreturn]] void explainUnreadable(std::string_view bytes, const Path& file) {
    if (bytes.empty()) throw Error(failure(kEmptyFile));
    if (const std::string start = lowerCase(trimmed(bytes.substr(0, 256)));
        start.starts_with("<!doctype html") || start.starts_with("<html")) {
        throw Error(failure(kWebPage));
    }
    const auto has = [&](size_t offset, std::string_view magic) {
        return bytes.size() > offset && bytes.substr(offset).starts_with(magic);
    };
    if (has(0, "PK\x03\x04") || has(0, "\x80\x02") || has(0, "\x80\x04"))
        throw Error(failure(kOtherFramework, "PyTorch, Keras or zip"));
    if (has(4, "TFL3")) throw Error(failure(kOtherFramework, "TensorFlow Lite"));
    if (has(0, "\x89HDF")) throw Error(failure(kOtherFramework, "Keras HDF5"));
    if (has(0, "GGUF")) throw Error(failure(kOtherFramework, "GGUF"));
    if (has(4, "ORTM")) throw Error(failure(kOtherFramework, "ORT format"));
    if (has(8, "{\"")) throw Error(failure(kOtherFramework, "safetensors"));
    if (has(0, "7767517")) throw Error(failure(kOtherFramework, "ncnn"));
    // These have no signature, so only the name tells them apart.
    static const std::map<std::string, std::string_view> frameworks{
        {".pb", "TensorFlow"},   {".caffemodel", "Caffe"}, {".pdmodel", "PaddlePaddle"},
        {".mlmodel", "Core ML"}, {".engine", "TensorRT"},  {".xml", "OpenVINO"},
        {".mnn", "MNN"}};
    if (const auto known = frameworks.find(extensionOf(file)); known != frameworks.end())
        throw Error(failure(kOtherFramework, known->second));
    throw Error(bytes.size() >= size_t(INT_MAX) ? failure(kModelTooLarge, formatBytes(bytes.size()))
                                                : failure(kNotOnnx));
}

bool parse(std::string_view bytes, google::protobuf::MessageLite& message) {
    return bytes.size() < size_t(INT_MAX) && message.ParseFromArray(bytes.data(), int(bytes.size()));
}

/// The first node to bear a name keeps it, so names stay the ones that users see elsewhere.
void nameNodes(Graph& graph, NameSource& names, std::unordered_set<std::string>& seen) {
    for (size_t i = 0; i < graph.nodes.size(); ++i) {
        Node& node = graph.nodes[i];
        if (node.name.empty()) {
            node.name = names.fresh(fmt::format("{}_{}", node.op, i));
        } else if (!seen.insert(node.name).second) {
            node.name = names.fresh(node.name);
        }
        changeBodies(node, [&](Graph& body) { nameNodes(body, names, seen); });
    }
}

void requireWellFormed(const Graph& graph) {
    NameSet defined;
    for (const ValueInfo& input : graph.inputs) defined.insert(input.name);
    for (const auto& [name, value] : graph.constants) defined.insert(name);
    for (const Node& node : graph.nodes) {
        if (node.outputs.empty()) throw Error(failure(kNoOutput).at(node.name));
        for (const std::string& name : node.reads()) {
            if (!defined.contains(name)) throw Error(failure(kUndefinedTensor, name).at(node.name));
        }
        for (const std::string& name : node.outputs) {
            if (!name.empty() && !defined.insert(name).second) throw Error(failure(kDefinedTwice, name).at(node.name));
        }
    }
    for (const ValueInfo& output : graph.outputs) {
        if (!defined.contains(output.name)) throw Error(failure(kUndefinedTensor, output.name));
    }
}

void markExternal(onnx::TensorProto& proto, const std::string& location, uint64_t offset, uint64_t length) {
    proto.set_data_location(onnx::TensorProto::EXTERNAL);
    for (const auto& [key, value] : std::map<std::string, std::string>{
             {"location", location}, {"offset", std::to_string(offset)}, {"length", std::to_string(length)}}) {
        auto& entry = *proto.add_external_data();
        entry.set_key(key);
        entry.set_value(value);
    }
}

/// A weight that could be fed cannot be quantized, so it becomes a constant. Some exporters list every initializer as
/// an input. None of those is meant to be fed, and each would stand in the way of folding.
Names fixListedWeights(Graph& graph) {
    NameSet weights;
    anyNode(graph, [&](const Node& node) {
        if (isWeightedOp(node)) weights.insert(node.input(1));
        return false;
    });
    const GraphIndex index(graph);
    for (const std::string& weight : NameSet(weights)) {
        for (const Node* step = index.producer(weight); step != nullptr && step->is({"Transpose", "Cast", "Identity"});
             step = index.producer(step->input(0))) {
            if (!weights.insert(step->input(0)).second) break;
        }
    }
    const auto hasDefault = [](const ValueInfo& input) { return !input.fallback.isNull(); };
    const auto isWeight = [&](const ValueInfo& input) { return hasDefault(input) && weights.contains(input.name); };
    const bool listsAll = std::ranges::any_of(graph.inputs, isWeight) &&
                          size_t(std::ranges::count_if(graph.inputs, hasDefault)) > graph.constants.size();
    Names fixed;
    std::erase_if(graph.inputs, [&](const ValueInfo& input) {
        if (!(listsAll ? hasDefault(input) : isWeight(input))) return false;
        graph.constants[input.name] = input.fallback;
        fixed.push_back(input.name);
        return true;
    });
    return fixed;
}

/// Download caches link both the model and its data into one store, so the folder that the model leads to counts too.
void requireNoLinkOutside(const ProtoReader& reader, const Path& file) {
    namespace fs = std::filesystem;
    for (const auto& [data, bytes] : reader.externalFiles()) {
        const Path real = fs::canonical(data);
        if (!liesInside(real, fs::canonical(fs::absolute(file).parent_path())) &&
            !liesInside(real, fs::canonical(file).parent_path()))
            throw Error(failure(kLinkOutside, data.filename().string(), real.string()));
    }
}

LoadedModel readModelFile(const Path& file, ExternalData external) {
    onnx::ModelProto model;
    if (const Bytes bytes = File::open(file).map();
        !parse(bytes.view, model) || model.graph().output_size() == 0 || model.opset_import_size() == 0) {
        explainUnreadable(bytes.view, file);
    }
    inlineFunctions(model);
    ProtoReader reader(file.parent_path(), external);
    LoadedModel loaded{reader.readModel(model), {file}};
    requireNoLinkOutside(reader, file);
    for (const auto& [path, bytes] : reader.externalFiles()) loaded.files.push_back(path);
    Graph& graph = loaded.graph;
    graph.file = file;
    loaded.fixedInputs = fixListedWeights(graph);
    // Before version 4, every initializer had to be listed as an input too.
    graph.irVersion = std::clamp<int64_t>(graph.irVersion, 4, kNewestIrVersion);
    NameSource names(graph);
    std::unordered_set<std::string> seen;
    nameNodes(graph, names, seen);
    graph.sort();
    requireWellFormed(graph);
    inferShapes(graph);
    return loaded;
}

}  // namespace

LoadedModel loadModel(const Path& file, ExternalData external) {
    return blaming(file, [&] { return readModelFile(file, external); });
}

std::map<std::string, std::string> loadMetadata(const Path& file) {
    if (isSafetensors(file)) return {};
    using google::protobuf::internal::WireFormatLite;
    const Bytes bytes = File::open(file).map();
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(bytes.view.data()),
                                                  int(std::min<size_t>(bytes.view.size(), INT_MAX)));
    const uint32_t wanted =
        WireFormatLite::MakeTag(onnx::ModelProto::kMetadataPropsFieldNumber, WireFormatLite::WIRETYPE_LENGTH_DELIMITED);
    std::map<std::string, std::string> metadata;
    std::string field;
    for (uint32_t tag = stream.ReadTag(); tag != 0; tag = stream.ReadTag()) {
        if (!(tag == wanted ? WireFormatLite::ReadBytes(&stream, &field) : WireFormatLite::SkipField(&stream, tag)))
            break;
        if (onnx::StringStringEntryProto entry; tag == wanted && parse(field, entry))
            metadata[entry.key()] = entry.value();
    }
    return metadata;
}

std::vector<Node> loadNodes(const Path& file) {
    onnx::ModelProto model;
    if (!parse(File::open(file).map().view, model)) throw Error(failure(kNotOnnx).in(file));
    std::vector<Node> nodes;
    for (const auto& node : model.graph().node()) {
        nodes.push_back({node.name(),
                         node.op_type(),
                         {node.input().begin(), node.input().end()},
                         {node.output().begin(), node.output().end()}});
    }
    return nodes;
}

uint64_t weightBytesOf(const Graph& model) {
    uint64_t bytes = 0;
    for (const auto& [name, value] : model.constants) bytes += value.byteSize();
    return bytes;
}

std::vector<Path> saveModel(const Graph& graph, const Path& file, const SaveOptions& options) {
    const uint64_t weightBytes = weightBytesOf(graph);
    // Protobuf would hold them all at once, and twice.
    constexpr uint64_t kMostDeferredInline = 400'000'000;
    const bool defers = std::ranges::any_of(graph.constants | std::views::values, &Tensor::isDeferred);
    if (weightBytes <= (defers ? std::min(options.externalAbove, kMostDeferredInline) : options.externalAbove)) {
        writeFile(file, toProto(graph).SerializeAsString());
        return {file};
    }
    const Path dataPath = externalDataOf(file);
    AtomicFile data(dataPath);
    const onnx::ModelProto model = toProto(graph, [&](const Tensor& value, onnx::TensorProto& proto) {
        if (value.byteSize() < kPageSize) return false;
        data.append(std::string((kPageSize - data.size() % kPageSize) % kPageSize, '\0'));
        markExternal(proto, dataPath.filename().string(), data.size(), value.byteSize());
        data.append(value.loaded().bytes().view);
        return true;
    });
    data.commit();
    writeFile(file, model.SerializeAsString());
    return {dataPath, file};
}

void checkModelFile(const Path& file) {
    try {
        onnx::checker::check_model(file.string());
    } catch (const std::exception& error) {
        throw Error(failure(kCheckFailed, error.what()).in(file));
    }
}

std::pair<std::string, Tensor> loadTensorFile(const Path& file) {
    return blaming(file, [&] {
        onnx::TensorProto proto;
        if (!parse(readFile(file), proto) || proto.data_type() == 0) throw Error(failure(kNotTensor));
        ProtoReader reader(file.parent_path());
        Tensor tensor = reader.readTensor(proto);
        requireNoLinkOutside(reader, file);
        return std::pair(std::string(proto.name()), std::move(tensor));
    });
}

Skeleton toSkeleton(const Graph& graph, size_t largestInline) {
    Skeleton skeleton;
    skeleton.model = toProto(graph, [&](const Tensor& value, onnx::TensorProto& proto) {
                         if (value.byteSize() <= largestInline || bitsOf(value.type()) < 8) return false;
                         markExternal(proto, "supplied", 0, value.byteSize());
                         skeleton.constants[proto.name()] = value;
                         return true;
                     }).SerializeAsString();
    return skeleton;
}

Graph fromSkeleton(const Skeleton& skeleton) {
    onnx::ModelProto model;
    if (!parse(skeleton.model, model)) throw Error(failure(kNotOnnx));
    auto& initializers = *model.mutable_graph()->mutable_initializer();
    const auto isSupplied = [&](const onnx::TensorProto& proto) { return skeleton.constants.contains(proto.name()); };
    for (int i = initializers.size(); i-- > 0;) {
        if (isSupplied(initializers[i])) initializers.DeleteSubrange(i, 1);
    }
    Graph graph = ProtoReader().readModel(model);
    graph.constants.insert(skeleton.constants.begin(), skeleton.constants.end());
    return graph;
}

uint64_t totalSize(const std::vector<Path>& files) {
    uint64_t bytes = 0;
    for (const Path& file : files) bytes += File::open(file).size();
    return bytes;
}

}  // namespace equant
