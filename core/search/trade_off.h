#pragma once

#include "core/goals/goal.h"
#include "core/quant/plan.h"

// What the search for a goal finds.
namespace equant {

/// What one quantizer does to the model's output while all else is exact.
struct Sensitivity {
    std::string node;    ///< the layer whose weights are meant; for a tensor, the node that writes or first reads it
    std::string tensor;  ///< the id of a scale group; empty for weights
    double snrDb = 0;    ///< of the worst output: the lower, the more this quantizer matters

    void fields(auto& field) { field("node", node)("tensor", tensor)("snrDb", snrDb); }
};

/// More bits for a layer's weights or for a tensor. A node with Precision::Float is not quantized at all.
struct Widening {
    std::string node;
    std::string tensor;  ///< one of the two is empty
    Precision precision = Precision::Float;
    bool keepsWeights = false;  ///< its weights stay as they are, and it computes in Float or takes Dynamic ranges

    bool operator==(const Widening&) const = default;
    void fields(auto& field) {
        field("node", node)("tensor", tensor)("precision", precision)("keepsWeights", keepsWeights);
    }
};

/// A variant of the model that the search has run.
struct TradeOff {
    std::vector<Widening> widenings;
    double cost = 0;                  ///< bits moved and multiplied, as a share of the float model's
    std::optional<double> timeRatio;  ///< its measured time over the float model's, where the target's runtime is here
    double snrDb = 0;                 ///< of the worst output, on all calibration samples
    double snrError = 0;              ///< one standard error
    double heldOutSnrDb = 0;
    std::optional<double> drop;  ///< where the model's task has a metric
    double dropError = 0;
    size_t wideLayers = 0;  ///< weighted layers with an operand that is wider than the recipe's
    size_t floatLayers = 0;
    bool meetsGoal = false;  ///< with room for the uncertainty, and on the held-out samples too
    double missingDb = 0;    ///< by the bound that it is furthest from; only the running search needs it
    Diagnostics doubts;      ///< where there are too few samples for the verdict

    void fields(auto& field) {
        field("widenings", widenings)("cost", cost)("snrDb", snrDb)("snrError", snrError);
        field("heldOutSnrDb", heldOutSnrDb)("drop", drop)("dropError", dropError)("wideLayers", wideLayers);
        field("floatLayers", floatLayers)("meetsGoal", meetsGoal)("doubts", doubts)("timeRatio", timeRatio);
    }
};

struct GoalSearch {
    std::vector<TradeOff> points;   ///< by rising cost; the first widens nothing
    std::vector<Widening> adopted;  ///< those that the plan holds now
    size_t samples = 0;
    bool cutShort = false;                   ///< by the time limit or by the user
    std::shared_ptr<const Plan> narrowPlan;  ///< before any widening, so that one can be taken back exactly

    /// Null if an edit has adopted widenings that the search never ran.
    [[nodiscard]] const TradeOff* adoptedPoint() const {
        const auto found = std::ranges::find(points, adopted, &TradeOff::widenings);
        return found == points.end() ? nullptr : &*found;
    }
    void fields(auto& field) {
        field("points", points)("adopted", adopted)("samples", samples)("cutShort", cutShort)("narrowPlan", narrowPlan);
    }
};

}  // namespace equant
