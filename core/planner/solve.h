#pragma once

#include "core/planner/sites.h"

namespace equant {

/// What a byte and a unit of noise are worth, in time.
struct Prices {
    double bytes = 0;
    double noise = 0;
    std::optional<Precision> widest;  ///< for weights that change their width; without one, none does
    /// These multiply the profiled times, to allow for what a profile cannot see.
    double conversions = 1;
    double integers = 1;
};

struct Prediction {
    double time = 0;
    double bytes = 0;
    double weightNoise = 0;
    double tensorNoise = 0;

    [[nodiscard]] double noise() const { return weightNoise + tensorNoise; }
};

/// The quantizers' noises are taken to add up.
Prediction predict(const Sites& sites, const Choice& choice, const Prices& prices = {});
/// The choice with the least time + bytes + noise, each at its price. With `like`, every site has that one's
/// arithmetic.
Choice solve(const Sites& sites, const Prices& prices, const Choice* like = nullptr);
/// The fastest choices that leave out ever more of the tensors' noise. Where noise is spread evenly and borders are
/// dear, no price finds these, since `solve` leaps from all narrow to all wide.
std::vector<Choice> partlyWide(const Sites& sites, const Prices& prices);

}  // namespace equant
