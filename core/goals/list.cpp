#include "core/goals/metric.h"

namespace equant {

Registry<Metric>& metrics() {
    static Registry<Metric> list("goal", {
                                             EQUANT_LISTED(Metric, snrMetric),
                                             EQUANT_LISTED(Metric, dropMetric),
                                         });
    return list;
}

}  // namespace equant
