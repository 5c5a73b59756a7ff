#include "core/graph/proto.h"

namespace equant {
namespace {

using AttributeType = onnx::AttributeProto;

void writeGraph(const Graph& graph, onnx::GraphProto& proto, const ConstantSink& sink);

void restore(const Opaque& opaque, google::protobuf::MessageLite& message) {
    if (!message.ParseFromString(opaque.bytes)) throw std::logic_error("a stored ONNX message does not parse");
}

void writeTensor(const Tensor& tensor, onnx::TensorProto& proto, const ConstantSink& sink) {
    proto.set_data_type(int32_t(tensor.type()));
    proto.mutable_dims()->Add(tensor.shape().begin(), tensor.shape().end());
    if (tensor.type() == DataType::String) {
        for (const std::string& text : tensor.strings()) proto.add_string_data(text);
    } else if (!sink || !sink(tensor, proto)) {
        proto.mutable_raw_data()->assign(tensor.loaded().bytes().view);
    }
}

void writeValue(const ValueInfo& value, onnx::ValueInfoProto& proto) {
    restore(value.declaration, proto);
    proto.set_name(value.name);
    if (proto.has_type() || value.type == DataType::Undefined) return;
    auto& type = *proto.mutable_type()->mutable_tensor_type();
    type.set_elem_type(int32_t(value.type));
    if (!value.shape) return;
    auto& shape = *type.mutable_shape();
    for (size_t i = 0; i < value.shape->size(); ++i) {
        auto& axis = *shape.add_dim();
        if ((*value.shape)[i] >= 0) {
            axis.set_dim_value((*value.shape)[i]);
        } else if (i < value.axisNames.size() && !value.axisNames[i].empty()) {
            axis.set_dim_param(value.axisNames[i]);
        }
    }
}

struct AttributeWriter {
    onnx::AttributeProto& proto;

    [[nodiscard]] onnx::AttributeProto& as(AttributeType::AttributeType type) const {
        proto.set_type(type);
        return proto;
    }
    void operator()(int64_t value) const { as(AttributeType::INT).set_i(value); }
    void operator()(float value) const { as(AttributeType::FLOAT).set_f(value); }
    void operator()(const std::string& value) const { as(AttributeType::STRING).set_s(value); }
    void operator()(const std::vector<int64_t>& list) const {
        as(AttributeType::INTS).mutable_ints()->Add(list.begin(), list.end());
    }
    void operator()(const std::vector<float>& list) const {
        as(AttributeType::FLOATS).mutable_floats()->Add(list.begin(), list.end());
    }
    void operator()(const Names& list) const {
        as(AttributeType::STRINGS).mutable_strings()->Add(list.begin(), list.end());
    }
    void operator()(const Tensor& value) const { writeTensor(value, *as(AttributeType::TENSOR).mutable_t(), {}); }
    void operator()(const std::shared_ptr<const Graph>& body) const {
        writeGraph(*body, *as(AttributeType::GRAPH).mutable_g(), {});
    }
    void operator()(const Opaque& opaque) const { restore(opaque, proto); }
};

void writeNode(const Node& node, onnx::NodeProto& proto) {
    restore(node.rest, proto);
    proto.set_name(node.name);
    proto.set_op_type(node.op);
    if (!node.domain.empty()) proto.set_domain(node.domain);
    for (const std::string& name : node.inputs) proto.add_input(name);
    for (const std::string& name : node.outputs) proto.add_output(name);
    for (const auto& [key, value] : node.attributes) {
        auto& attribute = *proto.add_attribute();
        std::visit(AttributeWriter{attribute}, value);
        attribute.set_name(key);
    }
}

void writeGraph(const Graph& graph, onnx::GraphProto& proto, const ConstantSink& sink) {
    restore(graph.rest, proto);
    if (proto.name().empty()) proto.set_name("graph");
    for (const Node& node : graph.nodes) writeNode(node, *proto.add_node());
    for (const ValueInfo& value : graph.inputs) {
        writeValue(value, *proto.add_input());
        if (value.fallback.isNull()) continue;
        auto& initializer = *proto.add_initializer();
        initializer.set_name(value.name);
        writeTensor(value.fallback, initializer, {});
    }
    for (const ValueInfo& value : graph.outputs) writeValue(value, *proto.add_output());
    for (const auto& [name, value] : graph.values) {
        if (value.type != DataType::Undefined && !graph.isOutput(name)) writeValue(value, *proto.add_value_info());
    }
    for (const auto& [name, value] : graph.constants) {
        auto& initializer = *proto.add_initializer();
        initializer.set_name(name);
        writeTensor(value, initializer, sink);
    }
}

}  // namespace

onnx::ModelProto toProto(const Graph& graph, const ConstantSink& sink) {
    onnx::ModelProto model;
    restore(graph.envelope, model);
    model.set_ir_version(graph.irVersion);
    for (const auto& [domain, version] : graph.opsets) {
        auto& opset = *model.add_opset_import();
        opset.set_domain(domain);
        opset.set_version(version);
    }
    for (const auto& [key, value] : graph.metadata) {
        auto& entry = *model.add_metadata_props();
        entry.set_key(key);
        entry.set_value(value);
    }
    writeGraph(graph, *model.mutable_graph(), sink);
    return model;
}

}  // namespace equant
