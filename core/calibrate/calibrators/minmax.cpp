#include "core/calibrate/calibrator.h"

namespace equant {

Calibrator minMaxCalibrator() {
    return {.name = kMinMax, .isRival = true, .needsHistogram = false, .propose = [](const RangeQuestion& asked) {
                return Proposal{asked.observed};
            }};
}

}  // namespace equant
