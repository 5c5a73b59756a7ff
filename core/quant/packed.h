#pragma once

#include "core/quant/quantizer.h"

#include <map>

// A language model's weights are rounded once into each form that may be chosen, and kept as the kernels read them.
namespace equant {

/// Int4 and Int8 are in blocks, for MatMulNBits. Dynamic has 8 bits and a scale for each output, for a kernel that
/// takes each token's range at run time.
struct PackedForm {
    Precision precision = Precision::Int8;
    Tensor codes;       ///< outputs by blocks by bytes; for Dynamic, inputs by outputs
    Tensor scales;      ///< float16, outputs by blocks; for Dynamic, float32
    Tensor zeroPoints;  ///< for Int4, packed like the codes
    Tensor factors;     ///< each input is multiplied by one, and its weights are divided by it; null for none
    double noise = 0;   ///< its share of the result's energy; of the weights', if no samples have run

    [[nodiscard]] uint64_t bytes() const {
        return codes.byteSize() + scales.byteSize() + zeroPoints.byteSize() + factors.byteSize();
    }
    void fields(auto& field) {
        field("precision", precision)("codes", codes)("scales", scales)("zeroPoints", zeroPoints)("factors", factors);
        field("noise", noise);
    }
};

/// A matrix layer, or the Gather that looks tokens up.
struct PackedLayer {
    bool active = true;
    Precision precision = Precision::Int8;  ///< of the form in use; Float for none
    std::vector<PackedForm> forms;          ///< the noisiest first
    std::string tiedTo;                     ///< the layer whose codes a table reads, while that is packed
    std::optional<double> divergence;       ///< the KL that its first form causes by itself

    [[nodiscard]] const PackedForm* form(Precision wanted) const {
        const auto found = std::ranges::find(forms, wanted, &PackedForm::precision);
        return found == forms.end() ? nullptr : &*found;
    }
    /// Null while it stays in float.
    [[nodiscard]] const PackedForm* inUse() const { return active ? form(precision) : nullptr; }

    void fields(auto& field) {
        field("active", active)("precision", precision)("forms", forms)("tiedTo", tiedTo)("divergence", divergence);
    }
};

using PackedLayers = std::map<std::string, PackedLayer>;

struct Graph;
/// What a node is exported with: for a tied table, its layer's form. Null for float.
const PackedForm* shippedForm(const PackedLayers& layers, const std::string& node);
Graph lowerPacked(const Graph& graph, const PackedLayers& layers);

}  // namespace equant
