#pragma once

#include "core/quant/plan.h"
#include "core/train/moving_average.h"

namespace equant {

/// The range of one scale group while it is trained.
class TrainableRange {
public:
    /// `sites` counts the quantizers that share it. A learned range stays within `limits`.
    TrainableRange(const ScaleGroup& group, QuantizerKind kind, size_t sites, Range limits, float movingRate);

    [[nodiscard]] QuantizerKind kind() const { return m_kind; }
    [[nodiscard]] Range range() const;
    [[nodiscard]] Quantizer quantizer() const { return Quantizer::fit(m_scheme, range()); }
    [[nodiscard]] Variable& variable() {
        return m_kind == QuantizerKind::MovingAverage ? m_averages.state() : m_stretch;
    }

    void observe(size_t site, float magnitude) { m_averages.observe(site, magnitude); }
    /// Takes the gradient of the two ends of the grid.
    void takeGradient(std::span<const float> ends);

private:
    Scheme m_scheme;
    QuantizerKind m_kind;
    Range m_start;
    Range m_limits;
    Variable m_stretch;  ///< the logarithm of each end's factor
    MovingAverages m_averages;
};

}  // namespace equant
