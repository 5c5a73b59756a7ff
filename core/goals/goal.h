#pragma once

#include "core/goals/metric.h"

#include <map>

namespace equant {

/// Bounds on metrics, which must all hold.
struct Goal {
    std::map<std::string, double> bounds;  ///< by the metric's name
    std::optional<double> timeLimit;       ///< in seconds, for the steps; writing and verifying the model come on top
    std::optional<double> maxSize;         ///< in bytes
    std::optional<double> maxTime;         ///< as a share of the float model's

    static Goal of(const std::string& metric, double bound) { return {{{metric, bound}}}; }

    [[nodiscard]] bool isSet() const { return !bounds.empty() || maxSize || maxTime; }
    [[nodiscard]] std::optional<double> bound(const std::string& metric) const {
        return bounds.contains(metric) ? std::optional(bounds.at(metric)) : std::nullopt;
    }
    void set(const std::string& metric, std::optional<double> bound) {
        bounds.erase(metric);
        if (bound) bounds[metric] = *bound;
    }
    [[nodiscard]] bool needsTask() const {
        return std::ranges::any_of(bounds, [](const auto& entry) { return metrics().at(entry.first).needsTask; });
    }

    bool operator==(const Goal&) const = default;
    void fields(auto& field) {
        for (const Metric& metric : metrics()) {
            std::optional<double> value = bound(metric.name);
            field(metric.name.c_str(), value, metric.label, metric.limits);
            if (value != bound(metric.name)) set(metric.name, value);
        }
        field("maxSize", maxSize,
              Label{"Size at most", "In bytes, with external data. It gives the most accurate model within that."},
              Limits::above(0));
        field("maxTime", maxTime,
              Label{"Run time at most",
                    "As a share of the float model's, such as 0.5. It gives the most accurate model within that."},
              Limits::above(0));
        field("timeLimit", timeLimit,
              Label{"Time limit",
                    "In seconds. When it is over, the best model so far is kept. Verifying it comes on top."},
              Limits::above(0));
    }
};

}  // namespace equant
