#pragma once

#include "core/calibrate/statistics.h"
#include "core/passes/pass_report.h"
#include "core/quant/plan.h"

// Over many keys, most attention weights are smaller than one step of a quantizer that has to reach 1. Divided by their
// row's largest, they use the whole grid; the product with the values is multiplied by it again.
namespace equant {

/// For each attention whose second product is quantized, adds a node that finds the rows' largest weights. Returns
/// those tensors, by the product's name. Nothing reads them yet.
std::map<std::string, std::string> addRowPeaks(Graph& graph, const Plan& plan);

/// Rescales the rows wherever the statistics of `peaks` promise a gain that is worth three more operators.
PassReport rescaleAttentionRows(Graph& graph, const std::map<std::string, std::string>& peaks,
                                const Statistics& statistics);

}  // namespace equant
