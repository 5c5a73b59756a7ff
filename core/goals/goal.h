#pragma once

#include "core/goals/metric.h"

#include <map>

namespace equant {

/// Bounds on metrics, which must all hold.
struct Goal {
    std::map<std::string, double> bounds;  ///< by the metric's name
    std::optional<double> timeLimit;       ///< in seconds, for the steps; writing and verifying the model come on top

    static Goal of(const std::string& metric, double bound) { return {{{metric, bound}}}; }

    [[nodiscard]] bool isSet() const { return !bounds.empty(); }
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
    [[nodiscard]] bool isMetBy(const Accuracy& accuracy) const {
        return std::ranges::all_of(bounds, [&](const auto& entry) {
            const Metric& metric = metrics().at(entry.first);
            return metric.isWithin(metric.figure(accuracy), entry.second);
        });
    }

    bool operator==(const Goal&) const = default;
    void fields(auto& field) {
        for (const Metric& metric : metrics()) {
            std::optional<double> value = bound(metric.name);
            field(metric.name.c_str(), value, metric.label, metric.limits);
            if (value != bound(metric.name)) set(metric.name, value);
        }
        field("timeLimit", timeLimit,
              Label{"Time limit",
                    "In seconds. When it is over, the best model so far is kept. Verifying it comes on top."},
              Limits::above(0));
    }
};

}  // namespace equant
