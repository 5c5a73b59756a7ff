#pragma once

#include "core/document/document.h"

namespace equant {

/// Fills in `remedies`: for each of the quantizers that harm the output most, its cause and the edit that does best.
/// Each edit is measured on the held-out samples, and timed where the target's runtime is here.
Document suggestRemedies(const Document& document, const Context& context = {});

}  // namespace equant
