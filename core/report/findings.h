#pragma once

#include "core/analysis/accuracy_findings.h"
#include "core/document/document.h"

namespace equant {

/// Below this, the error is more than a tenth of the output.
constexpr double kNoticeableDb = 20;

/// What a user should know about a document's evaluation, in plain words.
std::vector<Diagnostic> interpretEvaluation(const Document& document, const Samples& measured);

}  // namespace equant
