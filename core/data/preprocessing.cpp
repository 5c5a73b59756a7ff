#include "core/data/preprocessing.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kUnknownPreset{"unknown-preprocessing", "There is no preprocessing preset named '%1'.",
                                 "Choose one of: %2."};

}  // namespace

const std::map<std::string, Preprocessing>& preprocessingPresets() {
    static const std::map<std::string, Preprocessing> presets{
        {"unit", {}},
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
        {"yolo", {.fit = Fit::Pad, .interpolation = Interpolation::OpenCvLinear, .usualSize = 640}},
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

}  // namespace equant
