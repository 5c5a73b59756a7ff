#pragma once

// What the planner finds.

#include "core/quant/assignment.h"
#include "core/quant/plan.h"

#include <cmath>

namespace equant {

/// What one quantizer does to the model's output while all else is exact.
struct Sensitivity {
    std::string node;    ///< the layer whose weights are meant; for a tensor, the node that writes or first reads it
    std::string tensor;  ///< the id of a scale group; empty for weights
    double snrDb = 0;    ///< of the worst output: the lower, the more this quantizer matters

    void fields(auto& field) { field("node", node)("tensor", tensor)("snrDb", snrDb); }
};

/// A variant of the model, with its time, its size and its accuracy.
struct TradeOff {
    Assignment assignment;
    bool isMeasured = true;  ///< otherwise its figures are predicted
    /// What the planner minimizes, as a share of the float model's: the time, or else the bits moved and multiplied.
    double cost = 0;
    std::optional<double> timeRatio;  ///< where the target's runtime is here
    uint64_t bytes = 0;
    double snrDb = 0;     ///< of the worst output: on all calibration samples, or on the held-out ones if that is lower
    double snrError = 0;  ///< one standard error
    double heldOutSnrDb = 0;
    std::optional<double> divergence;  ///< a language model's KL, which then counts in place of the SNR
    std::optional<double> drop;        ///< where the model's task has a metric
    double dropError = 0;
    size_t wideLayers = 0;   ///< weighted layers with an operand that is wider than the recipe's
    size_t floatLayers = 0;  ///< those that compute in float
    bool meetsGoal = false;  ///< and the floor, with room for the uncertainty
    Diagnostics doubts;
    // Only the running planner needs these two.
    double missingDb = 0;      ///< by the bound that it is furthest from
    bool runsAsFloat = false;  ///< once it is loaded, it has the float model's own kernels

    /// The higher, the more accurate.
    [[nodiscard]] double accuracyDb() const { return divergence ? -10 * std::log10(*divergence + 1e-12) : snrDb; }

    void fields(auto& field) {
        assignment.fields(field);
        field("divergence", divergence);
        field("measured", isMeasured)("cost", cost)("bytes", bytes)("snrDb", snrDb)("snrError", snrError);
        field("heldOutSnrDb", heldOutSnrDb)("drop", drop)("dropError", dropError)("wideLayers", wideLayers);
        field("floatLayers", floatLayers)("meetsGoal", meetsGoal)("doubts", doubts)("timeRatio", timeRatio);
    }
};

struct Frontier {
    std::vector<TradeOff> points;   ///< by rising cost: all that were measured, and the best of the others
    std::vector<Widening> adopted;  ///< those that the plan holds now
    size_t samples = 0;
    bool cutShort = false;  ///< by the time limit or by the user
    // What every point starts from. Without a graph, that is the document's.
    std::shared_ptr<const Plan> narrowPlan;
    std::shared_ptr<const Graph> narrowGraph;

    /// Null if an edit has adopted widenings that the planner never saw.
    [[nodiscard]] const TradeOff* adoptedPoint() const {
        const auto found =
            std::ranges::find_if(points, [&](const TradeOff& point) { return point.assignment.widenings == adopted; });
        return found == points.end() ? nullptr : &*found;
    }

    void fields(auto& field) {
        field("points", points)("adopted", adopted)("samples", samples)("cutShort", cutShort)("narrowPlan", narrowPlan);
        field("narrowGraph", narrowGraph);
    }
};

/// Whether another point is at least as good in cost, size and accuracy, and better in one.
inline bool isBeaten(const TradeOff& point, std::span<const TradeOff> others) {
    return std::ranges::any_of(others, [&](const TradeOff& other) {
        return other.cost <= point.cost && other.bytes <= point.bytes && other.accuracyDb() >= point.accuracyDb() &&
               (other.cost < point.cost || other.bytes < point.bytes || other.accuracyDb() > point.accuracyDb());
    });
}

}  // namespace equant
