#pragma once

#include "core/passes/pass_report.h"
#include "core/pipeline/pipeline.h"

namespace equant {

/// Runs Step::LearnRounding or Step::Train on a calibrated draft. It fits to `fit` and validates on `heldOut`.
PassReport runTrainingStep(Document& draft, Step step, const Samples& fit, const Samples& heldOut,
                           const Context& context, const Observer& observer);

}  // namespace equant
