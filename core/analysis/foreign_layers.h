#pragma once

#include "core/analysis/layer_errors.h"
#include "core/calibrate/statistics.h"
#include "core/foreign/matching.h"

namespace equant {

struct ForeignLayers {
    std::vector<LayerError> errors;
    std::vector<double> weightsDb;  ///< for each of them, with only its weights rounded
    Statistics statistics;          ///< what the other model's tensors would hold if all before them were exact
};

/// The errors of the layers of `other`, a folded model with the quantizers of `plan`, against those of `exact`.
ForeignLayers measureForeignLayers(const Graph& exact, const Graph& other, const Plan& plan,
                                   const std::vector<LayerMatch>& matches, const Samples& samples,
                                   const Context& context);

}  // namespace equant
