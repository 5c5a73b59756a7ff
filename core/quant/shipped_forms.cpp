#include "core/quant/shipped_forms.h"

#include "core/graph/layer.h"

#include <fmt/format.h>

namespace equant {
namespace {

/// The nodes with their plans at work. One that only moves values has none unless its input is quantized anyway.
std::vector<std::pair<const Node*, const NodePlan*>> nodesAtWork(const Graph& graph, const Plan& plan) {
    NameSet inCodes;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned != nullptr && planned->role == Role::Weighted && !planned->inputs.empty())
            inCodes.insert(node.inputs.begin(), node.inputs.end());
    }
    std::vector<std::pair<const Node*, const NodePlan*>> found;
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned == nullptr || (planned->role == Role::Passive && !inCodes.contains(node.input(0)))) continue;
        found.emplace_back(&node, planned);
        if (!planned->outputs.empty() && plan.quantizer(planned->outputs[0]))
            inCodes.insert(planned->outputs.begin(), planned->outputs.end());
    }
    return found;
}

ShippedForm formOfPacked(const Node& node, Precision precision) {
    const bool multiplies = precision != Precision::Float && !node.is("Gather");
    return {multiplies && precision != Precision::Int4 ? Precision::Dynamic : Precision::Float,
            precision == Precision::Dynamic ? Precision::Int8 : precision};
}

ShippedForm formOfPlanned(const Node& node, const NodePlan& planned, const Plan& plan) {
    ShippedForm form{.weights = planned.weights ? planned.weights->scheme.precision : Precision::Float};
    for (const size_t slot : planned.inputs) {
        const ScaleGroup* group = plan.group(node.input(slot));
        const Precision own = group != nullptr ? group->scheme.precision : Precision::Float;
        if (slot == planned.inputs[0] || bitsOf(own) > bitsOf(form.arithmetic)) form.arithmetic = own;
    }
    if (planned.isDynamic) form.arithmetic = Precision::Dynamic;
    return form;
}

}  // namespace

std::string ShippedForm::text() const {
    if (arithmetic == Precision::Float)
        return weights == Precision::Float ? "float" : fmt::format("w{}", bitsOf(weights));
    if (arithmetic == Precision::Dynamic) return "dyn8";
    return weights == Precision::Float || weights == arithmetic
               ? nameOf(arithmetic)
               : fmt::format("w{}a{}", bitsOf(weights), bitsOf(arithmetic));
}

ShippedForms shippedFormsOf(const Graph& graph, const Plan& plan) {
    ShippedForms forms;
    for (const auto& [node, planned] : nodesAtWork(graph, plan)) {
        const ShippedForm form = forms[node->name] = formOfPlanned(*node, *planned, plan);
        for (const std::string& fused : planned->outputs.empty() ? Names() : planned->fused)
            forms[fused] = {form.arithmetic};
    }
    for (const Node& node : graph.nodes) {
        if (const PackedForm* packed = shippedForm(plan.packed, node.name))
            forms[node.name] = formOfPacked(node, packed->precision);
        if (plan.stores(node.name) && forms[node.name].weights == Precision::Float)
            forms[node.name].weights = Precision::Int8;
        if (plan.stores(node.name) && std::ranges::count(plan.dynamic, node.name) > 0)
            forms[node.name].arithmetic = Precision::Dynamic;
    }
    for (const auto& [gather, table] : plan.tables) {
        if (table.active) forms[gather].weights = table.quantizer.scheme.precision;
    }
    for (const BranchPlan& branch : plan.branches) {
        for (const auto& [name, form] : branch.active ? shippedFormsOf(*branch.graph, *branch.plan) : ShippedForms()) {
            ShippedForm& whole = forms[branch.node];
            if (bitsOf(form.weights) < bitsOf(whole.weights)) whole.weights = form.weights;
            if (whole.arithmetic == Precision::Float) whole.arithmetic = form.arithmetic;
            forms[name] = form;
        }
    }
    return forms;
}

ShippedForms shippedFormsOf(const Graph& graph, const Plan& plan, const std::vector<Widening>& widenings) {
    ShippedForms forms = shippedFormsOf(graph, plan);
    const GraphIndex index(graph);
    for (const auto& [name, layer] : plan.packed) {
        const auto wanted = std::ranges::find(widenings, name, &Widening::node);
        if (layer.active)
            forms[name] = formOfPacked(index.node(name),
                                       wanted != widenings.end() ? wanted->precision : layer.forms.at(0).precision);
    }
    for (const Widening& widening : plan.packed.empty() ? std::span(widenings) : std::span<const Widening>()) {
        const ScaleGroup* group = plan.group(widening.tensor);
        for (const std::string& tensor : group != nullptr ? group->members : Names()) {
            for (const Node* reader : index.consumers(tensor)) {
                if (forms.contains(reader->name)) forms[reader->name].arithmetic = widening.precision;
            }
        }
        if (!forms.contains(widening.node)) continue;
        ShippedForm& form = forms[widening.node];
        (widening.keepsWeights ? form.arithmetic : form.weights) = widening.precision;
        if (form.weights == Precision::Float) form.arithmetic = Precision::Float;
        const NodePlan* planned = plan.node(widening.node);
        for (const std::string& fused :
             planned != nullptr && (widening.keepsWeights || form.weights == Precision::Float) ? planned->fused
                                                                                               : Names())
            forms.erase(fused);
    }
    return forms;
}

NameSet quantizedTensorsOf(const Graph& graph, const Plan& plan) {
    NameSet tensors;
    for (const auto& [node, planned] : nodesAtWork(graph, plan)) {
        for (const std::string& tensor : planned->isDynamic ? Names() : planned->tensorsOf(*node)) {
            if (plan.quantizer(tensor)) tensors.insert(tensor);
        }
    }
    return tensors;
}

}  // namespace equant
