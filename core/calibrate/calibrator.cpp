#include "core/calibrate/calibrator.h"

namespace equant {

Registry<Calibrator>& calibrators() {
    static Registry<Calibrator> list("calibrator", {
                                                       EQUANT_LISTED(Calibrator, automaticCalibrator),
                                                       EQUANT_LISTED(Calibrator, minMaxCalibrator),
                                                       EQUANT_LISTED(Calibrator, percentileCalibrator),
                                                       EQUANT_LISTED(Calibrator, mseCalibrator),
                                                       EQUANT_LISTED(Calibrator, klCalibrator),
                                                   });
    return list;
}

Proposal proposeRange(const TensorStatistics& statistics, const Scheme& scheme, const CalibrationOptions& options,
                      Range useful) {
    const Calibrator& calibrator = calibrators().at(options.calibrator);
    const Range observed = statistics.range.withZero().clampedTo(useful.withZero());
    if (calibrator.needsHistogram && statistics.histogram.counts.empty()) return {observed, kMinMax};
    Proposal proposal = calibrator.propose({statistics, scheme, observed, useful.withZero(), options.percentile});
    if (proposal.calibrator.empty()) proposal.calibrator = calibrator.name;
    return proposal;
}

}  // namespace equant
