#include "core/document/step_options.h"

#include "core/base/json.h"

namespace equant {

bool StepOptions::operator==(const StepOptions& other) const {
    return std::ranges::all_of(optionGroups(),
                               [&](const OptionGroup* group) { return group->equal(of(*group), other.of(*group)); });
}

Json StepOptions::Entry::asJson() const { return group.write(value); }

}  // namespace equant
