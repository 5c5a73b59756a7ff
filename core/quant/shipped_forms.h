#pragma once

#include "core/quant/assignment.h"
#include "core/quant/plan.h"

// What a plan's export has, node by node. A plan remembers more than that.
namespace equant {

struct ShippedForm {
    Precision arithmetic = Precision::Float;  ///< Dynamic where it takes its input's ranges at run time
    Precision weights = Precision::Float;     ///< as they are stored

    /// As in "int8", "dyn8", "w4" or "float".
    [[nodiscard]] std::string text() const;
    bool operator==(const ShippedForm&) const = default;
};

/// By node, in branches too. A node that is not listed is in float throughout.
using ShippedForms = std::unordered_map<std::string, ShippedForm>;

/// An activation inside a layer's kernel has that layer's arithmetic, and an If the narrowest form in its branches.
ShippedForms shippedFormsOf(const Graph& graph, const Plan& plan);
/// A quick forecast for the plan with these widenings, which fits no weights.
ShippedForms shippedFormsOf(const Graph& graph, const Plan& plan, const std::vector<Widening>& widenings);

/// The tensors that get a quantizer.
NameSet quantizedTensorsOf(const Graph& graph, const Plan& plan);

}  // namespace equant
