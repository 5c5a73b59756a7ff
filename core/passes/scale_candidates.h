#pragma once

#include "core/quant/quantizer.h"

#include <span>
#include <string>
#include <vector>

namespace equant {

struct ScaleCandidate {
    std::string name;
    std::vector<float> scales;
};

/// `sqrt(last / first)` within 0.1 to 10, which makes both layers' weight ranges equal.
std::vector<float> dfqScales(std::span<const float> first, std::span<const float> last);

/// The candidates "dfq", "ssd1", "ssd2" and "ssd3", from the two layers' weight ranges and the activations' peaks.
std::vector<ScaleCandidate> standardCandidates(std::span<const float> first, std::span<const float> last,
                                               std::span<const float> peaks, double channelRatio);

/// Scales with which every channel's activations fill one common range. Its share below zero is the one that puts the
/// least noise through the `last` weights. Frozen channels must fit into it as they are.
std::vector<float> evenScales(std::span<const Range> reach, std::span<const float> last,
                              const std::vector<bool>& frozen);

}  // namespace equant
