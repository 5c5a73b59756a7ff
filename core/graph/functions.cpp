#include "core/base/diagnostic.h"
#include "core/graph/proto.h"

#include <onnx/inliner/inliner.h>

namespace equant {
namespace {

constexpr Message kBadFunctions{"bad-functions", "Its local functions cannot be expanded: %1",
                                "Export the model without functions."};
constexpr Message kEndlessFunctions{"endless-functions",
                                    "Its local functions call themselves, nest more than %1 deep or expand to more "
                                    "than %2 nodes.",
                                    "Export the model without functions."};

constexpr int kDeepestCalls = 64;
constexpr uint64_t kMostExpandedNodes = 2'000'000;

using NodeProtos = google::protobuf::RepeatedPtrField<onnx::NodeProto>;

/// ONNX's inliner knows no default attributes. So each call gets a function of its own, in which every attribute has
/// its value already. That also counts the nodes before they are made: a few bytes of calls can describe billions.
class Specializer {
public:
    explicit Specializer(onnx::ModelProto& model) : m_model(model) {
        m_declared.Swap(model.mutable_functions());
        for (const auto& function : m_declared)
            m_functions[{function.domain(), function.name(), function.overload()}] = &function;
        count(model.graph().node(), 0);
        specialize(*model.mutable_graph()->mutable_node(), {});
    }

private:
    using Arguments = std::map<std::string, onnx::AttributeProto, std::less<>>;

    [[nodiscard]] const onnx::FunctionProto* calledBy(const onnx::NodeProto& node) const {
        const auto called = m_functions.find({node.domain(), node.op_type(), node.overload()});
        return called == m_functions.end() ? nullptr : called->second;
    }

    void count(const NodeProtos& nodes, int depth) {
        for (const auto& node : nodes) {
            if (depth > kDeepestCalls || ++m_nodes > kMostExpandedNodes)
                throw Error(failure(kEndlessFunctions, kDeepestCalls, kMostExpandedNodes));
            for (const auto& attribute : node.attribute()) count(attribute.g().node(), depth + 1);
            if (const auto* function = calledBy(node)) count(function->node(), depth + 1);
        }
    }

    void bind(onnx::NodeProto& node, const Arguments& arguments) {
        for (int i = node.attribute_size(); i-- > 0;) {
            onnx::AttributeProto& attribute = *node.mutable_attribute(i);
            if (attribute.has_g()) specialize(*attribute.mutable_g()->mutable_node(), arguments);
            if (attribute.ref_attr_name().empty()) continue;
            const std::string name(attribute.name());
            if (const auto given = arguments.find(attribute.ref_attr_name()); given != arguments.end()) {
                attribute = given->second;
                attribute.set_name(name);
            } else {
                node.mutable_attribute()->DeleteSubrange(i, 1);
            }
        }
    }

    void specialize(NodeProtos& nodes, const Arguments& arguments) {
        for (auto& node : nodes) {
            bind(node, arguments);
            const onnx::FunctionProto* declared = calledBy(node);
            if (declared == nullptr) continue;
            Arguments passed;
            for (const auto* list : {&declared->attribute_proto(), &node.attribute()}) {
                for (const auto& attribute : *list) passed[std::string(attribute.name())] = attribute;
            }
            onnx::FunctionProto function = *declared;
            specialize(*function.mutable_node(), passed);
            adoptModelOpsets(function);
            function.set_overload(fmt::format("call{}", m_model.functions_size()));
            node.set_overload(function.overload());
            node.clear_attribute();
            *m_model.add_functions() = std::move(function);
        }
    }

    /// ONNX lets a function import another version only where its operators mean the same in both.
    void adoptModelOpsets(onnx::FunctionProto& function) {
        for (auto& opset : *function.mutable_opset_import()) {
            const auto& imported = m_model.opset_import();
            const auto same =
                std::ranges::find_if(imported, [&](const auto& o) { return o.domain() == opset.domain(); });
            if (same == imported.end()) {
                *m_model.add_opset_import() = opset;
            } else {
                opset.set_version(same->version());
            }
        }
    }

    onnx::ModelProto& m_model;
    google::protobuf::RepeatedPtrField<onnx::FunctionProto> m_declared;
    std::map<std::array<std::string_view, 3>, const onnx::FunctionProto*> m_functions;
    uint64_t m_nodes = 0;
};

}  // namespace

void inlineFunctions(onnx::ModelProto& model) {
    if (model.functions_size() == 0) return;
    const Specializer specialized(model);
    try {
        onnx::inliner::InlineLocalFunctions(model, false);
    } catch (const std::exception& error) {
        throw Error(failure(kBadFunctions, error.what()));
    }
}

}  // namespace equant
