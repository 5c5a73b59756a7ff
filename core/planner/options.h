#pragma once

#include "core/base/options.h"
#include "core/quant/assignment.h"

namespace equant {

/// What the planner has chosen. With these in a recipe, no machine has to measure again.
struct PlannerChoices {
    static constexpr const char* kKey = "speed";

    bool remeasure = false;
    // Hashes of what the choices were made for. Without the first there are none, and without the second any model
    // fits.
    std::string settings;
    std::string model;
    std::string cpu;
    Assignment fastest;  ///< the repairs are fitted to this placement
    Assignment chosen;   ///< on top of that

    bool operator==(const PlannerChoices&) const = default;

    void fields(auto& field) {
        field(
            "remeasure", remeasure,
            Label{"Measure again", "Time the model anew, although the recipe holds the choices of an earlier search."});
        field("settings", settings)("model", model)("cpu", cpu)("fastest", fastest)("chosen", chosen);
    }
};

}  // namespace equant
