#include "core/base/diagnostic.h"
#include "core/base/text.h"
#include "core/graph/proto.h"

namespace equant {
namespace {

constexpr Message kExternalOutside{"external-data-outside",
                                   "The weight '%1' is stored at '%2', outside the model's folder.",
                                   "Move the data file beside the model and save the model again."};
constexpr Message kExternalMissing{"external-data-missing", "The weight '%1' is stored in '%2', which is missing.",
                                   "Copy that file beside the model."};
constexpr Message kExternalShort{"external-data-short", "The weight '%1' lies beyond the end of '%2'.",
                                 "Copy or download that file again."};
constexpr Message kStoredSize{"size-mismatch", "The weight '%1' has the shape %2, which disagrees with its data.",
                              "The file is probably damaged; export it again."};

constexpr Message kHugeSparse{"huge-sparse", "The sparse weight '%1' would take %2 in full, above the limit of %3.",
                              "Export the model with dense weights."};

constexpr uint64_t kLargestDensified = 1'000'000'000;

/// Small types are stored one value to each entry of a wider list.
template <class Narrow>
Bytes narrowed(const auto& list) {
    std::vector<Narrow> values;
    values.reserve(list.size());
    for (const auto value : list) values.push_back(Narrow(value));
    return Tensor::adopt(std::move(values));
}

Bytes listedData(const onnx::TensorProto& proto) {
    const int bits = bitsOf(DataType(proto.data_type()));
    if (proto.float_data_size() > 0) return narrowed<float>(proto.float_data());
    if (proto.double_data_size() > 0) return narrowed<double>(proto.double_data());
    if (proto.int64_data_size() > 0) return narrowed<int64_t>(proto.int64_data());
    if (proto.uint64_data_size() > 0) {
        return bits == 32 ? narrowed<uint32_t>(proto.uint64_data()) : narrowed<uint64_t>(proto.uint64_data());
    }
    if (bits == 32) return narrowed<int32_t>(proto.int32_data());
    return bits == 16 ? narrowed<uint16_t>(proto.int32_data()) : narrowed<uint8_t>(proto.int32_data());
}

void requireSize(const onnx::TensorProto& proto, size_t stored, size_t needed) {
    if (stored != needed)
        throw Error(failure(kStoredSize, proto.name(), formatShape({proto.dims().begin(), proto.dims().end()})));
}

ValueInfo readDeclared(const onnx::ValueInfoProto& proto) {
    ValueInfo value = ProtoReader::readValue(proto);
    if (const auto& inner = proto.type().optional_type().elem_type(); proto.type().has_optional_type()) {
        onnx::ValueInfoProto unwrapped = proto;
        *unwrapped.mutable_type() = inner;
        value = ProtoReader::readValue(unwrapped);
        value.isTensor = false;
        value.isOptional = true;
    }
    value.declaration.bytes = proto.SerializeAsString();
    return value;
}

std::string standardDomain(const std::string& domain) { return domain == "ai.onnx" ? "" : domain; }

}  // namespace

Graph ProtoReader::readModel(onnx::ModelProto& model) {
    // Before IR version 4, every initializer had to be listed as an input too, and none could be fed.
    Graph graph = readGraph(*model.mutable_graph(), model.ir_version() >= 4);
    for (const auto& opset : model.opset_import()) graph.opsets[standardDomain(opset.domain())] = opset.version();
    for (const auto& entry : model.metadata_props()) graph.metadata[entry.key()] = entry.value();
    graph.irVersion = model.ir_version();
    model.clear_graph();
    model.clear_opset_import();
    model.clear_metadata_props();
    graph.envelope.bytes = model.SerializeAsString();
    return graph;
}

Graph ProtoReader::readGraph(onnx::GraphProto& proto, bool hasDefaults) {
    Graph graph;
    for (auto& initializer : *proto.mutable_initializer())
        graph.constants[initializer.name()] = readTensor(initializer);
    for (auto& sparse : *proto.mutable_sparse_initializer())
        graph.constants[sparse.values().name()] = readSparse(sparse);
    for (const auto& input : proto.input()) {
        if (graph.constants.contains(input.name()) && !hasDefaults) continue;
        graph.inputs.push_back(readDeclared(input));
        if (const auto given = graph.constants.extract(input.name())) graph.inputs.back().fallback = given.mapped();
    }
    for (const auto& output : proto.output()) graph.outputs.push_back(readDeclared(output));
    for (const auto& value : proto.value_info()) graph.values[value.name()] = readValue(value);
    for (auto& node : *proto.mutable_node()) graph.nodes.push_back(readNode(node));
    proto.clear_initializer();
    proto.clear_sparse_initializer();
    proto.clear_input();
    proto.clear_output();
    proto.clear_value_info();
    proto.clear_node();
    proto.clear_metadata_props();
    graph.rest.bytes = proto.SerializeAsString();
    return graph;
}

Node ProtoReader::readNode(onnx::NodeProto& proto) {
    Node node{.name = proto.name(),
              .op = proto.op_type(),
              .inputs = {proto.input().begin(), proto.input().end()},
              .outputs = {proto.output().begin(), proto.output().end()},
              .domain = standardDomain(proto.domain())};
    for (auto& attribute : *proto.mutable_attribute()) {
        if (node.is("Constant") && attribute.has_sparse_tensor()) {
            node.attributes["value"] = readSparse(*attribute.mutable_sparse_tensor());
        } else {
            node.attributes[attribute.name()] = readAttribute(attribute);
        }
    }
    proto.clear_name();
    proto.clear_op_type();
    proto.clear_input();
    proto.clear_output();
    proto.clear_domain();
    proto.clear_attribute();
    // Some exporters put a stack trace on every node, and no runtime reads it.
    proto.clear_doc_string();
    proto.clear_metadata_props();
    node.rest.bytes = proto.SerializeAsString();
    return node;
}

Attribute ProtoReader::readAttribute(onnx::AttributeProto& proto) {
    using Type = onnx::AttributeProto;
    switch (proto.type()) {
        case Type::INT: return proto.i();
        case Type::FLOAT: return proto.f();
        case Type::STRING: return proto.s();
        case Type::INTS: return std::vector<int64_t>(proto.ints().begin(), proto.ints().end());
        case Type::FLOATS: return std::vector<float>(proto.floats().begin(), proto.floats().end());
        case Type::STRINGS: return Names(proto.strings().begin(), proto.strings().end());
        case Type::TENSOR: return readTensor(*proto.mutable_t());
        case Type::GRAPH: return std::make_shared<const Graph>(readGraph(*proto.mutable_g()));
        default: return Opaque{proto.SerializeAsString()};
    }
}

ValueInfo ProtoReader::readValue(const onnx::ValueInfoProto& proto) {
    const auto& type = proto.type();
    ValueInfo value{.name = proto.name(), .type = DataType(type.tensor_type().elem_type())};
    value.isTensor = type.has_tensor_type() || type.value_case() == onnx::TypeProto::VALUE_NOT_SET;
    if (!type.tensor_type().has_shape()) return value;
    Shape shape;
    for (const auto& axis : type.tensor_type().shape().dim()) {
        shape.push_back(axis.has_dim_value() && axis.dim_value() >= 0 ? axis.dim_value() : kUnknownSize);
        value.axisNames.push_back(axis.dim_param());
    }
    value.shape = std::move(shape);
    return value;
}

Tensor ProtoReader::readTensor(onnx::TensorProto& proto) {
    const auto type = DataType(proto.data_type());
    const Shape shape(proto.dims().begin(), proto.dims().end());
    if (type == DataType::String) {
        requireSize(proto, proto.string_data_size(), elementCount(shape));
        return Tensor::ofStrings(shape, {proto.string_data().begin(), proto.string_data().end()});
    }
    if (proto.data_location() == onnx::TensorProto::EXTERNAL) {
        return {type, shape, readExternal(proto, byteCount(type, shape))};
    }
    Bytes data = proto.has_raw_data() ? Bytes::of(std::move(*proto.mutable_raw_data())) : listedData(proto);
    if (bitsOf(type) != 0) requireSize(proto, data.view.size(), byteCount(type, shape));
    return {type, shape, std::move(data)};
}

Tensor ProtoReader::readSparse(onnx::SparseTensorProto& proto) {
    const Shape shape(proto.dims().begin(), proto.dims().end());
    const std::string name(proto.values().name());
    const Tensor values = readTensor(*proto.mutable_values());
    const std::vector<int64_t> places =
        values.size() > 0 ? readTensor(*proto.mutable_indices()).toIntegers() : std::vector<int64_t>();
    const size_t bytes = byteCount(values.type(), shape);
    if (bytes > kLargestDensified)
        throw Error(failure(kHugeSparse, name, formatBytes(bytes), formatBytes(kLargestDensified)));
    const auto require = [&](bool holds) {
        if (!holds) throw Error(failure(kStoredSize, name, formatShape(shape)));
    };
    // A place is one position in the flattened tensor, or one coordinate for each axis.
    const Shape extents = places.size() == values.size() ? Shape{int64_t(elementCount(shape))} : shape;
    const size_t width = bitsOf(values.type()) / 8;
    require(width > 0 && places.size() == values.size() * extents.size());
    std::string dense(bytes, '\0');
    for (size_t i = 0; i < values.size(); ++i) {
        size_t position = 0;
        for (size_t axis = 0; axis < extents.size(); ++axis) {
            const int64_t coordinate = places[i * extents.size() + axis];
            require(coordinate >= 0 && coordinate < extents[axis]);
            position = position * extents[axis] + coordinate;
        }
        dense.replace(position * width, width, values.bytes().view.substr(i * width, width));
    }
    return {values.type(), shape, Bytes::of(std::move(dense))};
}

Bytes ProtoReader::readExternal(const onnx::TensorProto& proto, size_t needed) {
    std::map<std::string, std::string> keys;
    for (const auto& entry : proto.external_data()) keys[entry.key()] = entry.value();
    const std::string& location = keys["location"];
    const Path relative = Path(location).lexically_normal();
    if (relative.empty() || relative.has_root_path() || *relative.begin() == "..") {
        throw Error(failure(kExternalOutside, proto.name(), location));
    }
    // A length of 0 stands for one that was left out.
    if (const int64_t length = parseInteger(keys["length"]).value_or(0); length != 0)
        requireSize(proto, length, needed);
    const Path file = m_folder / relative;
    if (!m_files.contains(file)) {
        if (std::error_code unreadable; !std::filesystem::is_regular_file(file, unreadable))
            throw Error(failure(kExternalMissing, proto.name(), location));
        m_files[file] = m_external == ExternalData::Mapped ? File::open(file).map() : File::open(file).snapshot();
    }
    const Bytes& all = m_files[file];
    const auto offset = uint64_t(keys.contains("offset") ? parseInteger(keys["offset"]).value_or(-1) : 0);
    if (offset > all.view.size() || needed > all.view.size() - offset) {
        throw Error(failure(kExternalShort, proto.name(), location));
    }
    return all.slice(offset, needed);
}

}  // namespace equant
