#pragma once

#include "core/speed/speed_search.h"

namespace equant {

/// What the search for speed has chosen. With these in a recipe, no machine has to measure again.
struct SpeedOptions {
    static constexpr const char* kKey = "speed";

    bool remeasure = false;
    std::string basis;  ///< a hash of the model and the settings that the choices were made for; empty before a search
    std::string cpu;
    bool dropsRepairs = false;  ///< the model is the original graph in float, with only its weights quantized
    SpeedVariant choices;

    bool operator==(const SpeedOptions&) const = default;
    void fields(auto& field) {
        field(
            "remeasure", remeasure,
            Label{"Measure again", "Time the model anew, although the recipe holds the choices of an earlier search."});
        field("basis", basis)("cpu", cpu)("dropsRepairs", dropsRepairs)("choices", choices);
    }
};

}  // namespace equant
