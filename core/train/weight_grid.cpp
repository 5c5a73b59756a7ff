#include "core/train/weight_grid.h"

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
}

std::vector<float> WeightGrid::spread(std::span<const float> perScale) const {
    std::vector<float> result(scaleIndex.size());
    for (size_t i = 0; i < result.size(); ++i) result[i] = perScale[scaleIndex[i]];
    return result;
}

}  // namespace equant
