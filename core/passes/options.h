#pragma once

#include "core/base/enum_names.h"
#include "core/base/option_traits.h"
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

constexpr Message kOnlyInSearch{"idle-setting", "'%1' has no effect, since only the method 'ssd' uses it."};

struct EqualizeOptions {
    static constexpr const char* kKey = "equalize";

    EqualizeMethod method = EqualizeMethod::Ssd;
    size_t rounds = 3;
    double lossThreshold = 0.8;
    double channelRatio = 0.5;
    bool layerNorm = false;
    size_t samples = 0;
    std::optional<BoundCrossing> bounds;
    bool addScales = true;

    bool operator==(const EqualizeOptions&) const = default;
    void fields(auto& field) {
        const IdleIf withoutSearch{method != EqualizeMethod::Ssd, kOnlyInSearch};
        field("method", method, Label{"Method", "dfq needs no data; ssd measures the loss of each candidate."});
        field("rounds", rounds, Label{"Rounds", "How often each pair is visited."}, Limits{1, 100});
        field("lossThreshold", lossThreshold,
              Label{"Loss threshold", "A candidate must get below this share of the loss."}, Limits::above(0, 1),
              withoutSearch);
        field("channelRatio", channelRatio,
              Label{"Channel ratio", "The floor of a channel's range, as a share of the largest."}, Limits{0, 1},
              withoutSearch);
        field("layerNorm", layerNorm,
              Label{"Layer norm", "First give both layers of each pair the same largest weight."});
        field("samples", samples, Label{"Samples", "For the search. 0 takes 6 to 200, by the model's cost."},
              withoutSearch);
        field("bounds", bounds,
              Label{"Cross ReLU6",
                    "'any' may add a Min operator. It is the default with one weight scale for each tensor."});
        field("addScales", addScales, Label{"May add Mul", "A Mul beside an activation lets a scale get past it."},
              withoutSearch);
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
    static constexpr const char* kKey = "smooth";

    std::optional<double> strength;

    bool operator==(const SmoothOptions&) const = default;
    void fields(auto& field) {
        field(
            "strength", strength,
            Label{"Strength",
                  "The share of the imbalance that moves into the weights. By default it is searched for each tensor."},
            Limits{0, 1});
    }
};

enum class SplitMethod { Balance, Random };
constexpr auto enumNames(SplitMethod) { return namesOf("balance", "random"); }

struct SplitOptions {
    static constexpr const char* kKey = "split";

    Names nodes;
    double threshold = 1;
    SplitMethod method = SplitMethod::Balance;

    bool operator==(const SplitOptions&) const = default;
    void fields(auto& field) {
        field("nodes", nodes, Label{"Nodes", "The layers to run as two halves."});
        field("threshold", threshold, Label{"Threshold", "Weights above this are shared out."}, Limits{0});
        field("method", method, Label{"Method", "How a weight is shared between the halves."});
    }
};

}  // namespace equant
