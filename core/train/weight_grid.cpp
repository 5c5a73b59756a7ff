#include "core/train/weight_grid.h"
#include "core/quant/pairs.h"

namespace equant {

WeightGrid::WeightGrid(const Quantizer& quantizer, const Shape& shape) : unit{quantizer.scheme, {1}, {0}} {
    constexpr int kRoomyBits = 20;
    unit.scheme.isSigned = true;
    unit.scheme.usedBits = kRoomyBits;
    scaleIndex.resize(elementCount(shape));
    quantizer.forEachRun(shape, [&](size_t offset, size_t length, size_t index) {
        std::fill_n(&scaleIndex[offset], length, uint32_t(index));
    });
    const auto stepsTo = [&](int32_t code) {
        std::vector<float> steps;
        steps.reserve(quantizer.zeroPoints.size());
        for (const int32_t zero : quantizer.zeroPoints) steps.push_back(float(code - zero));
        return spread(steps);
    };
    lowest = stepsTo(quantizer.lowest());
    highest = stepsTo(quantizer.highest());
    if (!quantizer.pairAxis) return;
    for (size_t i = 0; i < scaleIndex.size(); ++i) partner.push_back(uint32_t(i));
    forEachPair(shape, *quantizer.pairAxis,
                [&](size_t first, size_t second, size_t) { std::swap(partner[first], partner[second]); });
}

void WeightGrid::boundPairs(std::span<float> steps) const {
    for (size_t i = 0; i < partner.size(); ++i) {
        if (partner[i] > i && std::abs(steps[i] + steps[partner[i]]) > kLargestPairSum - 1)
            boundPair(steps[i], steps[partner[i]], 1);
    }
}

std::vector<float> WeightGrid::spread(std::span<const float> perScale) const {
    std::vector<float> result(scaleIndex.size());
    for (size_t i = 0; i < result.size(); ++i) result[i] = perScale[scaleIndex[i]];
    return result;
}

}  // namespace equant
