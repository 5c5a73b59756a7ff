#pragma once

#include "core/train/optimizer.h"

#include <algorithm>

namespace equant {

/// Moving averages of the largest magnitude, as Paddle's FakeQuanterWithAbsMaxObserver keeps them.
class MovingAverages {
public:
    /// `count` averages in Paddle's initial state.
    MovingAverages(size_t count, float rate) : m_rate(rate), m_state(Variable::zeros(count * kFields, 0)) {
        for (size_t i = 0; i < count; ++i) set(i, 1, 1, 0.001F);
    }

    /// Starts from a calibrated threshold instead.
    void startAt(size_t index, float threshold) { set(index, threshold, 1, threshold); }

    void observe(size_t index, float magnitude) {
        const float sum = m_rate * m_state.values[index * kFields] + magnitude;
        const float weight = m_rate * m_state.values[index * kFields + 1] + 1;
        set(index, sum, weight, sum / weight);
    }

    [[nodiscard]] size_t size() const { return m_state.values.size() / kFields; }
    [[nodiscard]] float threshold(size_t index) const { return m_state.values[index * kFields + 2]; }
    /// For checkpoints. No optimizer moves it.
    Variable& state() { return m_state; }

private:
    static constexpr size_t kFields = 3;

    void set(size_t index, float sum, float weight, float threshold) {
        std::ranges::copy(std::array{sum, weight, threshold}, &m_state.values[index * kFields]);
    }

    float m_rate;
    Variable m_state;
};

}  // namespace equant
