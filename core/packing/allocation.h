#pragma once

#include "core/packing/rounding.h"
#include "core/packing/stages.h"
#include "core/quant/assignment.h"
#include "core/runtime/timing.h"

#include <cmath>

// Shares out the forms among a packed model's layers.
namespace equant {

/// What a form, or a whole choice of them, is expected to cost.
struct PackedCosts {
    double divergence = 0;
    double bytes = 0;
    double time = 0;  ///< as a share of the time of all these layers in float; a prompt and a token count alike
};

/// Layers that get one form together: those that read one tensor, with a table that is tied to them.
struct PackedSite {
    Names layers;
    std::map<Precision, PackedCosts> forms;
};

/// Times each kind of layer in each form on this computer. Float is a form too, except where a table is tied.
std::vector<PackedSite> sitesOf(const Graph& graph, const PackedLayers& layers, const PackingRules& rules,
                                const TimingOptions& timing, const Context& context);

/// A form for each site.
using Allocation = std::vector<Precision>;
PackedCosts costsOf(std::span<const PackedSite> sites, const Allocation& allocation);

/// From the cheapest allocation to the most accurate one that costs at most `limit`. Each changes the one form that
/// saves most KL for its price.
std::vector<Allocation> sweep(std::span<const PackedSite> sites, const std::function<double(const PackedCosts&)>& price,
                              double limit = INFINITY);

Assignment assignmentOf(std::span<const PackedSite> sites, const Allocation& allocation, const PackedLayers& layers);
/// The layers that the widenings do not name get their first form.
void assignForms(PackedLayers& layers, const std::vector<Widening>& widenings);

}  // namespace equant
