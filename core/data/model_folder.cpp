#include "core/data/model_folder.h"

#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kNoModelInFolder{"no-model-in-folder",
                                   "This folder holds no model that Optimum would export, such as model.onnx.",
                                   "Give the .onnx file itself."};
constexpr Message kBadPreprocessorConfig{"bad-preprocessor-config", "It does not describe images in a known way: %1",
                                         "Correct it, or move it away and give the preprocessing as options."};
constexpr uint64_t kLargestSettings = 16 << 20;
constexpr const char* kPreprocessorFile = "preprocessor_config.json";

/// Width and height, from a number or from one of the forms of `size`.
std::array<int, 2> sidesOf(const Json& size) {
    if (size.is_number()) return {size.get<int>(), size.get<int>()};
    const int shortest = size.value("shortest_edge", 0);
    return {size.value("width", shortest), size.value("height", shortest)};
}

std::vector<float> scaledList(const Json& values, float factor) {
    std::vector<float> list = values.is_array() ? values.get<std::vector<float>>() : std::vector{values.get<float>()};
    for (float& value : list) value *= factor;
    return list;
}

Preprocessing preprocessingIn(const Json& config) {
    constexpr int kBicubic = 3;
    // ConvNeXt's processor crops only below this size.
    constexpr int kUncroppedSide = 384;
    Preprocessing options{.interpolation = config.value("resample", 2) == kBicubic ? Interpolation::Bicubic
                                                                                   : Interpolation::Bilinear};
    const Json size = config.value("size", Json::object());
    if (config.value("do_resize", true)) std::tie(options.width, options.height) = std::tuple_cat(sidesOf(size));
    if (config.value("do_center_crop", false) && config.contains("crop_size")) {
        const int resized = std::min(options.width, options.height);
        std::tie(options.width, options.height) = std::tuple_cat(sidesOf(config["crop_size"]));
        options.fit = Fit::Crop;
        options.crop = resized > 0 ? std::min(1.0, double(std::min(options.width, options.height)) / resized) : 1;
    } else if (config.contains("crop_pct") && options.width < kUncroppedSide) {
        options.fit = Fit::Crop;
        options.crop = config["crop_pct"].get<double>();
    }
    const float white = config.value("do_rescale", true) ? float(1 / config.value("rescale_factor", 1 / 255.0)) : 1;
    options.deviation = {white};
    if (config.value("do_normalize", true) && config.contains("image_mean")) {
        options.mean = scaledList(config["image_mean"], white);
        options.deviation = scaledList(config.at("image_std"), white);
    }
    return options;
}

}  // namespace

Path fileAround(const Path& model, const std::string& name) {
    if (model.empty()) return {};
    const Path folder = std::filesystem::absolute(model).lexically_normal().parent_path();
    for (const Path& file : {folder / name, folder.parent_path() / name}) {
        if (std::error_code unreadable; std::filesystem::is_regular_file(file, unreadable)) return file;
    }
    return {};
}

Json settingsAround(const Path& model, const std::string& name) {
    const Path file = fileAround(model, name);
    const Json read =
        file.empty() ? Json() : blaming(file, [&] { return parseJson(readTextFile(file, kLargestSettings)); });
    Json settings = Json::object();
    // A null stands for the default.
    for (const auto& [key, value] : read.items()) {
        if (read.is_object() && !value.is_null()) settings[key] = value;
    }
    return settings;
}

std::vector<Path> modelsIn(const Path& folder) {
    for (const Path& place : {folder, folder / "onnx"}) {
        std::vector<Path> models;
        for (const char* name : {kEncoderFile, "decoder_with_past_model.onnx", "decoder_model.onnx",
                                 "decoder_model_merged.onnx", "model.onnx"}) {
            if (std::filesystem::exists(place / name)) models.push_back(place / name);
        }
        if (!models.empty()) return models;
    }
    throw Error(failure(kNoModelInFolder).in(folder));
}

Path mainModelOf(const Path& fileOrFolder) {
    std::error_code unreadable;
    return std::filesystem::is_directory(fileOrFolder, unreadable) ? modelsIn(fileOrFolder).back() : fileOrFolder;
}

std::optional<Preprocessing> preprocessingAround(const Path& model) {
    const Json config = settingsAround(model, kPreprocessorFile);
    if (!config.contains("image_mean") && !config.contains("do_resize")) return {};
    try {
        return preprocessingIn(config);
    } catch (const Json::exception& error) {
        throw Error(failure(kBadPreprocessorConfig, error.what()).in(fileAround(model, kPreprocessorFile)));
    }
}

}  // namespace equant
