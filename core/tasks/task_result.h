#pragma once

#include "core/tasks/task.h"

namespace equant {

/// One metric of both models. NaN stands for what has no figure.
struct Figure {
    std::string metric;
    std::string unit;
    bool isLoss = false;
    bool isRelative = false;
    double ofFloat = NAN;
    double quantized = NAN;
    std::vector<double> interval;  ///< holds the change with 95% confidence; empty if there is none
    double error = 0;              ///< the standard error of the change

    /// A change as a goal counts it: above 0 for the worse.
    [[nodiscard]] double asDrop(double change) const {
        return (isLoss ? change : -change) * (isRelative ? 100 / ofFloat : 1);
    }
    [[nodiscard]] double drop() const { return asDrop(quantized - ofFloat); }
    /// Whether the interval lies on both sides of this drop.
    [[nodiscard]] bool leavesOpen(double bound) const {
        return !interval.empty() && (asDrop(interval[0]) > bound) != (asDrop(interval[1]) > bound);
    }
    /// With its unit; empty for NaN.
    [[nodiscard]] std::string text(double value) const;
    /// As in "-0.40 (-0.90 to +0.10)", with `to` for that word; empty if there is no change to give.
    [[nodiscard]] std::string changeText(std::string_view to = "to") const;

    void fields(auto& field) {
        field("metric", metric)("unit", unit)("isLoss", isLoss)("isRelative", isRelative)("float", ofFloat);
        field("quantized", quantized)("interval", interval)("error", error);
    }
};

struct ClassFigure {
    std::string name;
    double ofFloat = 0;
    double quantized = 0;

    void fields(auto& field) { field("name", name)("float", ofFloat)("quantized", quantized); }
};

struct TaskResult {
    std::string name;
    bool isLabelled = false;
    std::vector<Figure> figures;       ///< a goal bounds the first
    std::vector<ClassFigure> classes;  ///< that figure for each class that occurs, the largest loss first

    void fields(auto& field) { field("name", name)("labelled", isLabelled)("figures", figures)("classes", classes); }
};

/// The intervals come from a paired bootstrap: both models are scored on the same random draws of the samples.
TaskResult scoreTask(const Examiner& examiner, std::span<const Outcome> outcomes);

}  // namespace equant
