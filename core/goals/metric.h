#pragma once

#include "core/base/option_traits.h"
#include "core/base/registry.h"

#include <functional>

namespace equant {

struct Accuracy;
struct Measurements;

constexpr const char* kMinSnr = "minSnr";
constexpr const char* kMaxDrop = "maxDrop";

/// How a variant that the search has run stands against a bound.
struct Standing {
    bool meets = false;    ///< with room for the uncertainty
    double missingDb = 0;  ///< how much less noise it would take; the search aims by this
    std::optional<Diagnostic> doubt;
};

/// A figure of how well a model does its task, which a goal can bound.
struct Metric {
    std::string name;  ///< its key in a recipe's goal
    Label label;
    std::string_view unit;
    int decimals = 1;
    Limits limits;
    double usualBound = 0;
    bool isLowerBound = true;
    bool needsTask = false;  ///< so it also means nothing for a part of a model
    Message phrase;          ///< these take the bound
    Message unmeasured;
    Message missed;  ///< takes the bound and the figure

    /// NaN where it cannot be measured.
    std::function<double(const Accuracy&)> figure;
    std::function<Standing(const Measurements&, double bound)> standing;

    [[nodiscard]] bool isWithin(double value, double bound) const {
        // Percentages of whole counts are not exact.
        return isLowerBound ? value >= bound : value <= bound + 1e-9;
    }
};

/// The first is the one that a goal starts with.
Registry<Metric>& metrics();

}  // namespace equant
