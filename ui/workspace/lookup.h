#pragma once

#include "core/document/document.h"
#include "core/quant/shipped_forms.h"

// Finds things in a document by the names that a selection holds.
namespace equant::ui {

/// What all views point at.
struct Selection {
    Names nodes;
    std::string tensor;
    std::string pair;

    [[nodiscard]] bool empty() const { return nodes.empty() && tensor.empty(); }
    bool operator==(const Selection&) const = default;
};

/// A graph, after the graphs whose control flow holds it.
struct Scope {
    std::vector<std::shared_ptr<const Graph>> graphs;

    [[nodiscard]] const Graph& graph() const { return *graphs.back(); }
    [[nodiscard]] const Tensor* constant(const std::string& name) const;
    [[nodiscard]] ValueInfo info(const std::string& tensor) const;
    [[nodiscard]] Scope entering(std::shared_ptr<const Graph> body) const;
    bool operator==(const Scope&) const = default;
};

/// The scope that holds a node or tensor of that name, in the model or any of its bodies.
std::optional<Scope> scopeOfNode(const Scope& outer, const std::string& node);
std::optional<Scope> scopeOfTensor(const Scope& outer, const std::string& tensor);

const PairInfo* findPair(const Document& document, const std::string& id);
/// The selected pair, or else the first that the selected tensor or node belongs to.
const PairInfo* pairOf(const Document& document, const Selection& selection);
Selection selectionOf(const PairInfo& pair);

/// The selected tensor, or else the nearest measured one that the selected node writes.
std::string tensorOf(const Document& document, const Selection& selection);

/// Such a model has no figures for single layers.
bool hasAllLayersInBodies(const Document& document);
/// The plan for the scope's innermost graph; null if that graph is not quantized now.
const Plan* planOf(const Document& document, const Scope& scope);

/// Each node, embedding table and If that can be dequantized and restored, and whether it is quantized now.
std::map<std::string, bool> switchesOf(const Plan& plan);

ShippedForms formsOf(const Document& document);
/// As they will be once this point of the document's frontier is adopted.
ShippedForms formsOfPoint(const Document& document, const Assignment& assignment);
/// In float throughout for a node that is not listed.
ShippedForm formIn(const ShippedForms& forms, const std::string& node);

/// The file's name, or for a checkpoint its folder's.
Path nameOfModel(const Document& document);

}  // namespace equant::ui
