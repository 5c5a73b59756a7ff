#pragma once

#include "core/planner/meter.h"
#include "core/planner/solve.h"

namespace equant {

struct Fastest {
    Assignment assignment;
    double integerTime = 1;  ///< with every site narrow
    Prices prices;           ///< with the weights on profiled times that found it
};

/// Which sites compute how, for the least time. Profiles say what to try, and only runs of the whole model decide.
/// `rewrites` are those that apply. It races about `mostVariants`; with 0, it trusts the profiles.
Fastest findFastest(Meter& meter, const Names& rewrites, size_t mostVariants, const Context& context);

}  // namespace equant
