#pragma once

#include "core/planner/meter.h"
#include "core/planner/policy.h"
#include "core/planner/solve.h"

#include <limits>

namespace equant {

struct PlannerOptions {
    Policy policy;
    Prices prices;  ///< only its weights on the profiled times count
    Names rewrites;
    bool hasRepairs = false;     ///< so a model all in float is better off on the original graph
    bool isLazy = false;         ///< it takes the plan as it is, if that meets the goal
    double weightNoise = 1;      ///< the share that is left of it once the rounding is fitted
    double mostFloatLayers = 1;  ///< as a share
    size_t mostRuns = 8;
    /// In seconds. Once the runs have taken so long and one has met the goal, it looks for no better point.
    double patience = std::numeric_limits<double>::infinity();
};

/// Predicts a frontier, measures the point that the policy would pick, corrects its predictions and picks again.
class Planner {
public:
    Planner(Meter& meter, PlannerOptions options) : m_meter(meter), m_options(std::move(options)) {}

    /// What was measured stays in `result()`, also when this throws Cancelled.
    void run(const Context& context);
    /// It adopts the policy's pick among the measured points, if there are any.
    [[nodiscard]] Frontier result() const;

private:
    struct Candidate {
        Choice choice;
        Prediction predicted;
        TradeOff point;
        bool isTimed = false;

        [[nodiscard]] double predictedDb() const;
    };

    void sweep(const Context& context);
    bool add(const Choice& choice);
    void time(Candidate& candidate, const Context& context);
    /// With all that have the same kernels: weights that are expanded as the model loads take no time at any width.
    void shareTime(Candidate& candidate, double cost);
    void measure(Candidate& candidate, const Context& context);
    /// Each point as it was measured, or as those that were measured suggest.
    [[nodiscard]] std::vector<TradeOff> estimates() const;
    void confirm(const Context& context);

    Meter& m_meter;
    PlannerOptions m_options;
    Sites m_sites;
    std::vector<Candidate> m_candidates;
    std::map<Choice, bool> m_seen;  ///< and whether it became a candidate
};

}  // namespace equant
