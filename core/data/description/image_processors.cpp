#include "core/base/json.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/data/description/readers.h"

namespace equant::describing {
namespace {

constexpr std::string_view kHonouredImageKeys =
    "do_resize size max_size resample do_center_crop crop_size crop_pct keep_aspect_ratio ensure_multiple_of "
    "size_divisor "
    "do_pad pad_size do_rescale rescale_factor rescale_offset do_normalize image_mean image_std include_top "
    "do_flip_channel_order do_reduce_labels reduce_labels default_to_square";
/// They describe training, annotations or the processor itself.
constexpr std::string_view kHarmlessImageKeys =
    "image_processor_type feature_extractor_type processor_class auto_map transformers_version do_convert_rgb format "
    "do_convert_annotations ignore_index num_labels mask_size mask_pad_size data_format input_data_format device "
    "return_tensors disable_grouping use_fast backend model_input_names image_seq_length";

constexpr int64_t kLargestSide = 16384;
/// From this size on, ConvNeXt's processor stretches.
constexpr int kUncroppedSide = 384;

/// Such as "ViT", for ViTImageProcessorFast or ViTFeatureExtractor.
std::string familyOf(const Settings& written) {
    const auto type = written.get("image_processor_type", written.get<std::string>("feature_extractor_type"));
    return type.substr(0, std::min(type.find("ImageProcessor"), type.find("FeatureExtractor")));
}

Settings defaultsOf(const std::string& family) {
    static const Settings kAll(nlohmann::json::parse(strictJson(resources().at("image-processors.json"))), {});
    for (const Settings& entry : kAll.elements()) {
        if (contains(entry.list<std::string>("for"), family)) return entry;
    }
    return {};
}

struct Sides {
    int width = 0;
    int height = 0;
    int shortest = 0;
    int longest = 0;
    bool areBounds = false;  ///< `width` and `height` are the most
};

Sides sidesOf(const Settings& settings, const char* key, bool isSquare) {
    const auto side = [](const Settings& from, const char* name) { return int(from.count(name, 0, 0, kLargestSide)); };
    if (settings.at(key).is_number())
        return isSquare ? Sides{side(settings, key), side(settings, key)}
                        : Sides{.shortest = side(settings, key), .longest = side(settings, "max_size")};
    if (settings.at(key).is_array()) {
        const auto pair = settings.list<int>(key);
        if (pair.size() != 2 || std::ranges::min(pair) < 1 || std::ranges::max(pair) > kLargestSide)
            settings.refuse(key);
        return {pair[1], pair[0]};
    }
    const Settings size = settings.part(key);
    size.refuseOthersThan("width height shortest_edge longest_edge max_width max_height", "");
    if (size.has("max_width"))
        return {.width = side(size, "max_width"), .height = side(size, "max_height"), .areBounds = true};
    return {side(size, "width"), side(size, "height"), side(size, "shortest_edge"), side(size, "longest_edge")};
}

void readCrop(Preprocessing& pixels, const Settings& settings, Sides size) {
    const bool cropsAfter = settings.get("do_center_crop", false);
    const Sides kept = cropsAfter ? sidesOf(settings, "crop_size", true) : Sides{size.shortest, size.shortest};
    if (settings.has("crop_pct")) {
        const auto share = settings.get<double>("crop_pct");
        if (share < 0.01 || share > 1 || size.width != size.height) settings.refuse("crop_pct");
        size = {.shortest = int(std::max(size.shortest, size.width) / share)};
    }
    const int across = std::max(size.shortest, size.width);
    const int down = std::max(size.shortest, size.height);
    if (kept.width < 1 || kept.width > across || int64_t(kept.width) * down != int64_t(kept.height) * across ||
        size.longest > 0 || size.areBounds)
        settings.refuse(cropsAfter ? "crop_size" : "crop_pct");
    pixels.width = kept.width;
    pixels.height = kept.height;
    pixels.fit = size.shortest > 0 ? Fit::Crop : Fit::StretchCrop;
    pixels.crop = double(kept.width) / across;
    pixels.rounding = SizeRounding::Down;
}

/// The image is made to fit into a field, at its top left.
void readField(Preprocessing& pixels, const Settings& settings, const Sides& size) {
    const Sides field = sidesOf(settings, "pad_size", true);
    pixels.width = size.areBounds ? size.width : size.longest;
    pixels.height = size.areBounds ? size.height : size.longest;
    if (!settings.get("do_pad", settings.get("pads", false)) || field.width != pixels.width ||
        field.height != pixels.height)
        settings.refuse(settings.has("pad_size") ? "pad_size" : "size");
    pixels.fit = Fit::Corner;
    pixels.fill = Fill::Zero;
    pixels.rounding = size.areBounds ? SizeRounding::Down : SizeRounding::Nearest;
}

void readGeometry(Preprocessing& pixels, const Settings& settings) {
    const bool resizes = settings.get("do_resize", true);
    const bool crops = settings.get("do_center_crop", false);
    const bool isSquare = settings.get(
        "default_to_square", settings.get("square", settings.has("for") || !(crops || settings.has("crop_pct"))));
    const Sides size = resizes ? sidesOf(settings, "size", isSquare) : Sides();
    if (size.areBounds || (size.longest > 0 && size.shortest == 0)) return readField(pixels, settings, size);
    if (settings.get("do_pad", false) && (!settings.get("pads", false) || settings.has("pad_size")))
        settings.refuse("do_pad");
    const bool cropsByShare = resizes && settings.has("crop_pct");
    if (crops || (cropsByShare && size.shortest < kUncroppedSide)) return readCrop(pixels, settings, size);

    pixels.width = std::max(size.shortest, size.width);
    pixels.height = std::max(size.shortest, size.height);
    pixels.longest = size.longest;
    if (size.shortest > 0 && !cropsByShare) pixels.fit = Fit::Shortest;
    if (!resizes) return;
    if (settings.get("keep_aspect_ratio", false)) pixels.fit = Fit::Closest;
    pixels.multiple = int(settings.count("ensure_multiple_of", 1, 1, kLargestSide));
    if (!settings.has("size_divisor")) return;
    if (!settings.has("rounding")) settings.refuse("size_divisor");
    pixels.multiple = std::max(int(settings.count("size_divisor", 1, 0, kLargestSide)), 1);
    pixels.rounding = parseEnum<SizeRounding>(settings.get<std::string>("rounding")).value();
}

std::vector<float> scaledBy(std::vector<float> values, float factor) {
    for (float& value : values) value *= factor;
    return values;
}

void readValues(Preprocessing& pixels, const Settings& settings) {
    const double factor = settings.get("do_rescale", true) ? settings.get("rescale_factor", 1 / 255.0) : 1;
    if (!std::isnormal(float(factor))) settings.refuse("rescale_factor");
    const auto unit = float(1 / factor);
    std::vector<float> mean = settings.list<float>("image_mean");
    std::vector<float> deviation = settings.list<float>("image_std");
    if (settings.has("values")) {
        const Preprocessing usual = preprocessingPreset(settings.get<std::string>("values"));
        if (mean.empty()) mean = scaledBy(usual.mean, 1 / 255.F);
        if (deviation.empty()) deviation = scaledBy(usual.deviation, 1 / 255.F);
    }
    const bool normalizes = settings.get("do_normalize", !mean.empty());
    // EfficientNet's processor divides by the deviation once more.
    const int divisions = (normalizes ? 1 : 0) + (settings.get("include_top", false) ? 1 : 0);
    if (normalizes && mean.empty()) settings.refuse("image_mean");
    if (divisions > 0 && (deviation.empty() || contains(deviation, 0.F))) settings.refuse("image_std");
    pixels.mean = normalizes ? mean : std::vector{0.F};
    pixels.deviation = divisions > 0 ? deviation : std::vector{1.F};
    for (float& value : pixels.mean) value = (value + (settings.get("rescale_offset", false) ? 1.F : 0.F)) * unit;
    for (float& value : pixels.deviation) value = std::pow(value, float(divisions)) * unit;
    if (!settings.get("do_flip_channel_order", false)) return;
    pixels.channelOrder = ChannelOrder::Bgr;
    std::ranges::reverse(pixels.mean);
    std::ranges::reverse(pixels.deviation);
}

}  // namespace

std::optional<Preprocessing> pixelsOfProcessor(const Settings& written) {
    const Settings defaults = defaultsOf(familyOf(written));
    if (defaults.empty() && !written.has("image_processor_type") && !written.has("image_mean") &&
        !written.has("do_resize"))
        return {};
    written.refuseOthersThan(kHonouredImageKeys, kHarmlessImageKeys);
    const Settings settings = written.over(defaults);
    // By Pillow's numbers.
    constexpr std::array kFilters{Interpolation::Nearest, Interpolation::Lanczos, Interpolation::Bilinear,
                                  Interpolation::Bicubic};
    Preprocessing pixels{.interpolation = kFilters.at(settings.count("resample", 2, 0, kFilters.size() - 1))};
    readGeometry(pixels, settings);
    readValues(pixels, settings);
    return pixels;
}

std::optional<Preprocessing> pixelsOfTimm(const Settings& config) {
    if (!config.has("input_size") || !config.has("mean") || !config.has("std")) return {};
    const auto size = config.list<int>("input_size");
    if (size.size() != 3 || std::ranges::min(size) < 1 || std::ranges::max(size) > kLargestSide)
        config.refuse("input_size");
    const auto mode = config.get<std::string>("crop_mode", "center");
    if (mode != "center" && mode != "squash") config.refuse("crop_mode");
    if (config.get("crop_border_pixels", 0) != 0) config.refuse("crop_border_pixels");
    const double crop = config.get("crop_pct", 0.875);
    if (crop <= 0 || crop > 1) config.refuse("crop_pct");
    const auto filter = parseEnum<Interpolation>(config.get<std::string>("interpolation", "bicubic"));
    if (!filter) config.refuse("interpolation");
    if (config.list<float>("std").empty() || contains(config.list<float>("std"), 0.F)) config.refuse("std");
    return Preprocessing{.width = size[2],
                         .height = size[1],
                         .fit = mode == "squash" ? Fit::StretchCrop : Fit::Crop,
                         .crop = crop,
                         .interpolation = *filter,
                         .mean = scaledBy(config.list<float>("mean"), 255),
                         .deviation = scaledBy(config.list<float>("std"), 255)};
}

}  // namespace equant::describing
