#pragma once

#include "core/packing/input_moments.h"
#include "core/quant/packed.h"

namespace equant {

struct PackingRules {
    int64_t blockSize = 32;  ///< at 4 bits
    bool isSigned = true;    ///< these two for Precision::Dynamic
    bool boundsPairs = false;

    [[nodiscard]] size_t blockFor(Precision precision, size_t inputs) const;
};

/// Sees the weights of some outputs as they were rounded, each input's still divided by its factor.
using RoundedVisitor = std::function<void(size_t firstOutput, autodiff::MatrixView rounded)>;

/// `weights` are inputs by outputs, and `factors` may be empty. With moments that allow it, the weights of one input
/// after another are rounded, and those that are left make up for the error (GPTQ). The form's noise is the weights'.
PackedForm packWeights(autodiff::MatrixView weights, Precision precision, const PackingRules& rules,
                       std::vector<float> factors, const InputMoments* moments, const Context& context,
                       const RoundedVisitor& visit = {});

}  // namespace equant
