#include "core/search/goal_meter.h"

#include "core/analysis/estimates.h"

namespace equant {

void GoalMeter::measure(TradeOff& point, const Session& model, const Context& context) const {
    const std::vector<SampleErrors> samples = reference.errorsOf(model, context);
    Accuracy accuracy = reference.accuracyFrom(samples);
    accuracy.evaluator = evaluator;
    const Measurements measured{accuracy, samples, firstHeldOut};
    const SnrEstimate snr = estimateSnr(measured);
    point.snrDb = snr.db;
    point.snrError = snr.error;
    point.heldOutSnrDb = snr.heldOutDb;
    if (const auto drop = estimateDrop(measured)) {
        point.drop = drop->points;
        point.dropError = drop->error;
    }
    point.meetsGoal = true;
    point.missingDb = -kExactDb;
    point.doubts.clear();
    for (const auto& [metric, bound] : goal.bounds) {
        const Standing standing = metrics().at(metric).standing(measured, bound);
        point.meetsGoal &= standing.meets;
        point.missingDb = std::max(point.missingDb, standing.missingDb);
        if (standing.doubt) point.doubts.push_back(*standing.doubt);
    }
}

}  // namespace equant
