#include "core/data/image/preprocessing.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kUnknownPreset{"unknown-preprocessing", "There is no preprocessing preset named '%1'.",
                                 "Choose one of: %2."};
constexpr Message kMixedUnits{"mixed-units",
                              "The mean is for pixels from 0 to 255, but the deviation for pixels from 0 to 1.",
                              "Give both for the same range. The pixels are divided by the deviation, not multiplied."};

}  // namespace

const std::map<std::string, Preprocessing>& preprocessingPresets() {
    static const std::map<std::string, Preprocessing> presets{
        {"unit", {.deviation = {255}}},
        {"signed", {.mean = {127.5F}, .deviation = {127.5F}}},
        {"raw", {.deviation = {1}}},
        {"imagenet",
         {.fit = Fit::Crop,
          .crop = 0.875,
          .mean = {123.675F, 116.28F, 103.53F},
          .deviation = {58.395F, 57.12F, 57.375F},
          .usualSize = 224}},
        {"inception", {.fit = Fit::Crop, .crop = 0.875, .mean = {127.5F}, .deviation = {127.5F}, .usualSize = 299}},
        {"caffe",
         {.fit = Fit::Crop,
          .crop = 0.875,
          .channelOrder = ChannelOrder::Bgr,
          .mean = {103.939F, 116.779F, 123.68F},
          .deviation = {1},
          .usualSize = 224}},
        {"clip",
         {.fit = Fit::Crop,
          .interpolation = Interpolation::Bicubic,
          .mean = {122.771F, 116.746F, 104.094F},
          .deviation = {68.5F, 66.632F, 70.323F},
          .usualSize = 224}},
        {"yolo", {.fit = Fit::Pad, .interpolation = Interpolation::OpenCvLinear, .deviation = {255}, .usualSize = 640}},
        {"yolox",
         {.fit = Fit::Corner,
          .interpolation = Interpolation::OpenCvLinear,
          .channelOrder = ChannelOrder::Bgr,
          .deviation = {1},
          .usualSize = 640}},
        {"fashion-mnist", {.mean = {0.286F * 255}, .deviation = {0.353F * 255}}},
    };
    return presets;
}

Preprocessing preprocessingPreset(const std::string& name) {
    if (preprocessingPresets().contains(name)) return preprocessingPresets().at(name);
    std::vector<std::string> names;
    for (const auto& [known, preset] : preprocessingPresets()) names.push_back(known);
    throw Error(failure(kUnknownPreset, name, joined(names)));
}

Preprocessing inPixelUnits(Preprocessing preprocessing) {
    const auto largest = [](const std::vector<float>& values) {
        return values.empty() ? 0 : std::abs(std::ranges::max(values, {}, [](float value) { return std::abs(value); }));
    };
    const float mean = largest(preprocessing.mean);
    const float deviation = largest(preprocessing.deviation);
    const bool isMeanShare = mean > 0 && mean < 1;
    const bool isDeviationShare = preprocessing.isSaid() && (deviation < 1 || (deviation == 1 && isMeanShare));
    if (isDeviationShare && mean > 1) throw Error(failure(kMixedUnits));
    for (float& value : preprocessing.mean) value *= isMeanShare || isDeviationShare ? 255 : 1;
    for (float& value : preprocessing.deviation) value *= isDeviationShare ? 255 : 1;
    return preprocessing;
}

std::vector<Option> changesIn(Preprocessing preprocessing, Preprocessing base) {
    std::map<std::string, std::vector<std::string>> before;
    visitOptions(base, [&](const Option& option) { before[option.key] = option.value; });
    std::vector<Option> changes;
    visitOptions(preprocessing, [&](const Option& option) {
        if (option.value != before.at(option.key)) changes.push_back(option);
    });
    return changes;
}

std::string textOf(const Preprocessing& preprocessing) {
    std::vector<std::string> parts;
    for (Option& option : changesIn(preprocessing)) {
        for (std::string& value : option.value)
            value = parseNumber(value) ? fmt::format("{:g}", *parseNumber(value)) : value;
        parts.push_back(option.key + " " + joined(option.value));
    }
    for (const auto& [name, preset] : preprocessingPresets()) {
        if (preset == preprocessing) return fmt::format("{} ({})", name, joined(parts, "; "));
    }
    return joined(parts, "; ");
}

}  // namespace equant
