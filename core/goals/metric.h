#pragma once

#include "core/base/option_traits.h"
#include "core/base/registry.h"

#include <functional>

namespace equant {

struct Accuracy;

constexpr const char* kMinSnr = "minSnr";
constexpr const char* kMaxDrop = "maxDrop";

/// The verdict that a figure has to hold up in.
struct Prospect {
    double samples = 0;  ///< on which it is given
    double spare = 0;    ///< further standard errors, where those are other samples than the figure's own
};

/// How a model stands against a bound.
struct Standing {
    bool meets = false;    ///< with room for the uncertainty
    double missingDb = 0;  ///< how much less noise it would take; the planner aims by this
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
    std::function<Standing(const Accuracy&, double bound, const Prospect&)> standing;
    /// Throws if no variant of the model could have this figure.
    std::function<void(const Accuracy&)> check;

    [[nodiscard]] bool isWithin(double value, double bound) const {
        // Percentages of whole counts are not exact.
        return isLowerBound ? value >= bound : value <= bound + 1e-9;
    }
};

/// The first is the one that a goal starts with.
Registry<Metric>& metrics();

}  // namespace equant
