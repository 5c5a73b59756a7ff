#pragma once

#include "core/document/document.h"

namespace equant {

/// A change to the recipe that answers a finding. Run the recipe to apply it.
struct Fix {
    Diagnostic title;
    Recipe recipe;
};
std::optional<Fix> fixFor(const Diagnostic& finding, const Document& document);

}  // namespace equant
