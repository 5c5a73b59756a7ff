#include "core/train/autodiff/elementwise.h"

#include <algorithm>
#include <limits>

namespace equant::autodiff {
namespace {

/// Pairs the elements of a large array with those of a small one that broadcasts to it.
class Pairing {
public:
    Pairing(const Shape& largeShape, const Shape& smallShape, Layout layout) {
        const Shape large = inMemoryOrder(largeShape, layout);
        const Shape small = inMemoryOrder(smallShape, layout);
        size_t step = 1;
        for (size_t axis = large.size(); axis-- > 0;) {
            if (large[axis] == 1) continue;
            const bool repeats = small[axis] == 1;
            if (m_axes.empty() || repeats != (m_axes.back().step == 0)) m_axes.push_back({1, repeats ? 0 : step});
            m_axes.back().size *= large[axis];
            step *= small[axis];
        }
        if (m_axes.empty()) m_axes.push_back({1, 1});
    }

    void spread(const float* small, float* large) const {
        forEachRow([&](size_t at, size_t from, size_t length, bool repeats) {
            repeats ? std::fill_n(large + at, length, small[from]) : std::copy_n(small + from, length, large + at);
        });
    }

    void addUp(const float* large, float* small) const {
        forEachRow([&](size_t at, size_t to, size_t length, bool repeats) {
            if (!repeats) return addTo(small + to, large + at, length);
            small[to] += vectorSum(length, [row = large + at](size_t i) { return row[i]; });
        });
    }

    void keepLargest(const float* large, float* small) const {
        forEachRow([&](size_t at, size_t to, size_t length, bool repeats) {
            for (size_t i = 0; i < length; ++i) {
                float& largest = small[repeats ? to : to + i];
                largest = greater(largest, large[at + i]);
            }
        });
    }

private:
    struct Axis {
        size_t size;
        size_t step;  ///< in the small array
    };

    void forEachRow(const auto& visit) const {
        size_t at = 0;
        const auto descend = [&](const auto& self, size_t axis, size_t offset) -> void {
            if (axis == 0) {
                visit(at, offset, m_axes[0].size, m_axes[0].step == 0);
                at += m_axes[0].size;
                return;
            }
            for (size_t i = 0; i < m_axes[axis].size; ++i) self(self, axis - 1, offset + i * m_axes[axis].step);
        };
        descend(descend, m_axes.size() - 1, 0);
    }

    std::vector<Axis> m_axes;  ///< innermost first; neighbours that behave alike are merged
};

Shape withRank(Shape shape, size_t rank) {
    shape.insert(shape.begin(), rank - shape.size(), 1);
    return shape;
}

}  // namespace

Shape broadcastShape(const Shape& a, const Shape& b) {
    Shape result = withRank(a, std::max(a.size(), b.size()));
    const Shape other = withRank(b, result.size());
    for (size_t axis = 0; axis < result.size(); ++axis) {
        if (result[axis] == 1) result[axis] = other[axis];
        if (other[axis] != 1 && other[axis] != result[axis]) {
            throw std::invalid_argument(formatShape(a) + " and " + formatShape(b) + " do not broadcast");
        }
    }
    return result;
}

Value& expanded(Tape& tape, Value& value, const Shape& shape, Layout layout) {
    Value& small = tape.inLayout(tape.reshaped(value, withRank(value.shape, shape.size())), layout);
    if (small.shape == shape) return small;
    const Fresh large = tape.fresh(shape, layout, small.differentiable);
    const Pairing pairing(shape, small.shape, layout);
    pairing.spread(small.data, large.data);
    tape.record(large.value, [=, &tape, &small](float* gradient) { pairing.addUp(gradient, tape.gradientOf(small)); });
    return large.value;
}

Value& summedTo(Tape& tape, Value& value, const Shape& shape) {
    const Fresh small = tape.fresh(shape, value.layout, value.differentiable);
    const Pairing pairing(value.shape, shape, value.layout);
    std::fill_n(small.data, small.value.size, 0.F);
    pairing.addUp(value.data, small.data);
    tape.record(small.value, [=, &tape, &value](float* gradient) {
        float* spread = tape.allocate(value.size);
        pairing.spread(gradient, spread);
        tape.handOver(spread, value);
    });
    return small.value;
}

Value& largestIn(Tape& tape, Value& value, const Shape& shape) {
    const Fresh small = tape.fresh(shape, value.layout, false);
    std::fill_n(small.data, small.value.size, std::numeric_limits<float>::lowest());
    Pairing(value.shape, shape, value.layout).keepLargest(value.data, small.data);
    return small.value;
}

}  // namespace equant::autodiff
