#pragma once

#include "core/pipeline/document.h"

namespace equant {

/// What a user should know about a document's evaluation, in plain words.
std::vector<Diagnostic> interpretEvaluation(const Document& document, const Samples& measured);

}  // namespace equant
