#include "ui/workspace/lookup.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/model_file.h"

namespace equant::ui {
namespace {

std::optional<Scope> findScope(const Scope& scope, const std::function<bool(const Graph&)>& holds) {
    if (holds(scope.graph())) return scope;
    for (const Node& node : scope.graph().nodes) {
        for (const auto& body : node.bodies()) {
            if (auto found = findScope(scope.entering(body), holds)) return found;
        }
    }
    return std::nullopt;
}

}  // namespace

const Tensor* Scope::constant(const std::string& name) const {
    for (size_t i = graphs.size(); i-- > 0;) {
        if (const Tensor* found = graphs[i]->constant(name)) return found;
    }
    return nullptr;
}

ValueInfo Scope::info(const std::string& tensor) const {
    for (size_t i = graphs.size(); i-- > 0;) {
        if (ValueInfo found = graphs[i]->info(tensor); found.type != DataType::Undefined) return found;
    }
    return {.name = tensor};
}

Scope Scope::entering(std::shared_ptr<const Graph> body) const {
    Scope inner = *this;
    inner.graphs.push_back(std::move(body));
    return inner;
}

std::optional<Scope> scopeOfNode(const Scope& outer, const std::string& node) {
    return findScope(outer, [&](const Graph& graph) { return graph.findNode(node) != nullptr; });
}

std::optional<Scope> scopeOfTensor(const Scope& outer, const std::string& tensor) {
    return findScope(outer, [&](const Graph& graph) {
        return graph.isInput(tensor) || graph.constant(tensor) != nullptr ||
               std::ranges::any_of(graph.nodes, [&](const Node& node) { return contains(node.outputs, tensor); });
    });
}

const PairInfo* findPair(const Document& document, const std::string& id) {
    const auto found = std::ranges::find(document.pairs, id, &PairInfo::id);
    return found == document.pairs.end() ? nullptr : &*found;
}

const PairInfo* pairOf(const Document& document, const Selection& selection) {
    if (!selection.pair.empty()) return findPair(document, selection.pair);
    const std::string& name = selection.nodes.empty() ? selection.tensor : selection.nodes.front();
    const auto roles = selection.nodes.empty()
                           ? std::vector{&PairInfo::tensors}
                           : std::vector{&PairInfo::producers, &PairInfo::relays, &PairInfo::consumers};
    for (const auto role : roles) {
        for (const PairInfo& pair : document.pairs) {
            if (contains(pair.*role, name)) return &pair;
        }
    }
    return nullptr;
}

Selection selectionOf(const PairInfo& pair) {
    Selection selection{.nodes = pair.producers, .pair = pair.id};
    selection.nodes.insert(selection.nodes.end(), pair.relays.begin(), pair.relays.end());
    selection.nodes.insert(selection.nodes.end(), pair.consumers.begin(), pair.consumers.end());
    return selection;
}

std::string tensorOf(const Document& document, const Selection& selection) {
    if (selection.nodes.empty()) return selection.tensor;
    const Node* node = document.graph->findNode(selection.nodes.front());
    if (node == nullptr || node->outputs.empty()) return {};
    if (const NodePlan* plan = document.plan ? document.plan->node(node->name) : nullptr) {
        if (!plan->outputs.empty()) return plan->outputs.front();
        if (const Node* last = plan->fused.empty() ? nullptr : document.graph->findNode(plan->fused.back())) {
            return last->output();
        }
    }
    return node->output();
}

bool hasAllLayersInBodies(const Document& document) {
    return std::ranges::none_of(document.graph->nodes, isWeightedOp);
}

const Plan* planOf(const Document& document, const Scope& scope) {
    const Plan* plan = document.plan ? &*document.plan : nullptr;
    for (size_t depth = 1; plan != nullptr && depth < scope.graphs.size(); ++depth) {
        const auto branch = std::ranges::find_if(plan->branches, [&](const BranchPlan& each) {
            const Node* node = scope.graphs[depth - 1]->findNode(each.node);
            return node != nullptr &&
                   node->attribute<std::shared_ptr<const Graph>>(each.attribute) == scope.graphs[depth];
        });
        plan = branch != plan->branches.end() && branch->active ? branch->plan.get() : nullptr;
    }
    return plan;
}

std::map<std::string, bool> switchesOf(const Plan& plan) {
    std::map<std::string, bool> switches = plan.storing;
    for (const auto& [name, node] : plan.nodes) switches[name] = node.active;
    for (const auto& [name, layer] : plan.packed) switches[name] = layer.active;
    for (const auto& [name, table] : plan.tables) switches[name] = table.active;
    for (const BranchPlan& branch : plan.branches) switches[branch.node] = branch.active;
    return switches;
}

ShippedForms formsOf(const Document& document) {
    return document.plan ? shippedFormsOf(*document.graph, *document.plan) : ShippedForms();
}

ShippedForms formsOfPoint(const Document& document, const Assignment& assignment) {
    const Frontier& frontier = document.search.value();
    ShippedForms forms =
        shippedFormsOf(frontier.narrowGraph ? *frontier.narrowGraph : *document.graph,
                       frontier.narrowPlan ? *frontier.narrowPlan : *document.plan, assignment.widenings);
    for (auto& [node, form] : forms) form.arithmetic = assignment.dropsRepairs ? Precision::Float : form.arithmetic;
    return forms;
}

ShippedForm formIn(const ShippedForms& forms, const std::string& node) {
    const auto found = forms.find(node);
    return found == forms.end() ? ShippedForm() : found->second;
}

Path nameOfModel(const Document& document) {
    const Path& file = document.source.file;
    return (isSafetensors(file) ? file.parent_path() : file).filename();
}

}  // namespace equant::ui
