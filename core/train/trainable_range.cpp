#include "core/train/trainable_range.h"

#include <cmath>

namespace equant {

TrainableRange::TrainableRange(const ScaleGroup& group, QuantizerKind kind, size_t sites, Range limits,
                               float movingRate)
    : m_scheme(group.scheme),
      m_kind(kind),
      m_start(group.range),
      m_limits(limits.united(group.range)),
      m_stretch(Variable::zeros(2, kind == QuantizerKind::LearnedStep ? 1 : 0)),
      m_averages(sites, movingRate) {
    for (size_t site = 0; site < sites && !m_start.empty(); ++site) m_averages.startAt(site, m_start.magnitude());
}

Range TrainableRange::range() const {
    if (m_kind != QuantizerKind::MovingAverage) {
        const Range start = m_start.withZero();
        return Range{start.min * std::exp(m_stretch.values[0]), start.max * std::exp(m_stretch.values[1])}.clampedTo(
            m_limits);
    }
    float threshold = 0;
    for (size_t site = 0; site < m_averages.size(); ++site) threshold = std::max(threshold, m_averages.threshold(site));
    // An asymmetric grid need not spend half of its codes on a sign that never occurs.
    const bool isOneSided = !m_scheme.symmetric && !m_start.empty() && m_start.min >= 0;
    return {isOneSided ? 0 : -threshold, threshold};
}

void TrainableRange::takeGradient(std::span<const float> ends) {
    const Range grid = quantizer().range();
    const float lower = ends[0] * grid.min;
    const float upper = ends[1] * grid.max;
    m_stretch.gradient = m_scheme.symmetric ? std::vector(2, lower + upper) : std::vector{lower, upper};
}

}  // namespace equant
