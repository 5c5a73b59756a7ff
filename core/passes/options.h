#pragma once

#include "core/base/enum_names.h"
#include "core/graph/graph.h"

namespace equant {

enum class EqualizeMethod { Off, Dfq, Ssd };
constexpr auto enumNames(EqualizeMethod) { return namesOf("off", "dfq", "ssd"); }

/// How equalization may cross a Clip(0, bound), such as ReLU6. The float output is kept in every case.
enum class BoundCrossing {
    Never,
    Fused,  ///< only with scales that let the quantizer's own clamp stand in for the bound
    Any,    ///< also where the per-channel bound then costs a Min operator
};
constexpr auto enumNames(BoundCrossing) { return namesOf("never", "fused", "any"); }

struct EqualizeOptions {
    EqualizeMethod method = EqualizeMethod::Ssd;
    size_t rounds = 3;
    double lossThreshold = 0.8;
    double channelRatio = 0.5;
    bool layerNorm = false;
    size_t samples = 0;                   ///< for the search; 0 chooses by the model's cost, up to 200
    std::optional<BoundCrossing> bounds;  ///< absent: Any with per-tensor weights, otherwise Fused
    bool addScales = true;                ///< may put a Mul beside an activation that no scale passes through

    bool operator==(const EqualizeOptions&) const = default;
    void fields(auto& field) {
        field("method", method)("rounds", rounds)("lossThreshold", lossThreshold)("channelRatio", channelRatio);
        field("layerNorm", layerNorm)("samples", samples)("bounds", bounds)("addScales", addScales);
    }
};

/// Layers that produce and layers that consume the same channels, and can be rescaled together. A plain pair has one
/// of each; residual sums, concatenations and fan-outs have more.
struct PairInfo {
    std::string id;  ///< the name of its first tensor
    Names producers;
    Names relays;
    Names consumers;
    Names tensors;
    std::vector<float> scales;  ///< all that was applied to each channel; empty if nothing was

    void fields(auto& field) {
        field("id", id)("producers", producers)("relays", relays)("consumers", consumers)("tensors", tensors);
        field("scales", scales);
    }
};

/// One measured loss of the equalization search. A pair's trials of one round arrive together, "standing" first.
struct PairTrial {
    size_t round = 0;  ///< from 0
    std::string pair;
    std::string candidate;  ///< "standing", "dfq", "ssd1", "ssd2", "ssd3", or one of ours: "even", "half"
    double loss = 0;
    double threshold = 0;  ///< the loss that a candidate has to beat
    bool accepted = false;

    void fields(auto& field) {
        field("round", round)("pair", pair)("candidate", candidate)("loss", loss)("threshold", threshold);
        field("accepted", accepted);
    }
};

struct SmoothOptions {
    /// The share of the channels' imbalance that moves into the weights; absent searches it for each tensor.
    std::optional<double> strength;

    bool operator==(const SmoothOptions&) const = default;
    void fields(auto& field) { field("strength", strength); }
};

enum class SplitMethod { Balance, Random };
constexpr auto enumNames(SplitMethod) { return namesOf("balance", "random"); }

struct SplitOptions {
    Names nodes;
    double threshold = 1;
    SplitMethod method = SplitMethod::Balance;

    bool operator==(const SplitOptions&) const = default;
    void fields(auto& field) { field("nodes", nodes)("threshold", threshold)("method", method); }
};

}  // namespace equant
