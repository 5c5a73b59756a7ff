#pragma once

#include "core/quant/assignment.h"
#include "core/quant/plan.h"

namespace equant {

struct PlacementOptions {
    Precision weights = Precision::Int8;
    Precision activations = Precision::Int8;
    std::optional<Granularity> granularity;  ///< absent takes the target's finest
    int64_t blockSize = 32;                  ///< for weight-only int4 MatMul
    NameSet floatTensors;                    ///< never quantized, so the nodes that need them stay in float
    bool isDynamic = false;                  ///< with float activations: matrix layers quantize their input at run time
    bool wideEnds = false;                   ///< the first and the last layers have 8 bits in place of 4
    std::vector<Widening> widenings;         ///< of nodes
    NameSet unseenTensors;                   ///< the samples show nothing of their range
};

/// Decides from the graph's structure and the target's rules where quantizers go. Weights get min-max scales;
/// activation ranges are left to calibration.
Plan placeQuantizers(const Graph& graph, const Target& target, const PlacementOptions& options);

/// Whether the layer has a kernel that quantizes its input at run time, with these weights.
bool canBeDynamic(const Node& node, const std::optional<Quantizer>& weights);

/// The axis along which the target bounds a layer's 8-bit weights in pairs, if the layer's kernel could overflow.
std::optional<int> pairAxisFor(const Graph& graph, const Node& node, const Target& target);

/// The min-max quantizer that the target gives a layer's weights; none for Precision::Float.
std::optional<Quantizer> weightQuantizerFor(const Graph& graph, const Node& node, const Target& target,
                                            const PlacementOptions& options);

}  // namespace equant
