#pragma once

#include "core/analysis/accuracy_findings.h"
#include "core/document/document.h"

namespace equant {

/// Below this, the error is more than a tenth of the output.
constexpr double kNoticeableDb = 20;

/// Gives a document's evaluation its verdict, and its findings in plain words.
void concludeEvaluation(Document& document, const Samples& measured);

}  // namespace equant
