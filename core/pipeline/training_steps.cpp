#include "core/pipeline/training_steps.h"

namespace equant {

PassReport runTrainingStep(Document&, Step, const Samples&, const Samples&, const Context&, const Observer&) {
    return {};
}

}  // namespace equant
