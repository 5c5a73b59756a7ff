#include "core/base/text.h"
#include "core/data/description/readers.h"
#include "core/data/formats/table.h"
#include "core/data/formats/yaml_text.h"

namespace equant::describing {
namespace {

constexpr int64_t kLargestImage = 16384;

Preprocessing pixelsFor(const std::string& task, bool hasQueries) {
    if (task == "classify") return {.fit = Fit::Crop, .deviation = {255}};
    return hasQueries ? Preprocessing{.interpolation = Interpolation::OpenCvLinear, .deviation = {255}}
                      : preprocessingPreset("yolo");
}

}  // namespace

void readUltralytics(const std::map<std::string, std::string>& metadata, ModelDescription& description) {
    const auto valueOf = [&](const char* key) { return metadata.contains(key) ? metadata.at(key) : ""; };
    const bool isTheirs = valueOf("author") == "Ultralytics";
    if (!isTheirs && !metadata.contains("names")) return;

    static const std::map<std::string, std::string> kTasks{
        {"detect", "detection"}, {"segment", "instance-segmentation"}, {"pose", "pose"},
        {"obb", "detection"},    {"classify", "classification"},       {"semantic", "segmentation"}};
    const std::string task = valueOf("task");
    if (kTasks.contains(task)) description.task = kTasks.at(task);

    // Older exports name no head, and only mention the model's file.
    const std::string name = plainHeading(valueOf("head") + valueOf("description"));
    const bool hasQueries = name.find("rtdetr") != std::string::npos;
    const Json arguments = parseYaml(valueOf("args"));
    const bool hasBoxes = valueOf("end2end") == "True" || (arguments.contains("nms") && arguments["nms"] == "True");
    Head& head = description.head;
    if (valueOf("end2end") == "False") head.rows = Head::Rows::OfCells;
    if (hasBoxes) head.rows = Head::Rows::OfBoxes;
    if (hasQueries) head.rows = Head::Rows::OfQueries;
    head.isTurned = task == "obb";
    head.hasPoints = task == "pose";
    if (const Json points = parseYaml(valueOf("kpt_shape")); points.is_array() && points.size() == 2)
        head.pointsHaveScores = points[1] != "2";
    if (!isTheirs) return;

    Preprocessing pixels = pixelsFor(task, hasQueries);
    const Json size = parseYaml(valueOf("imgsz"));
    const auto side = [&](size_t axis) {
        const bool isGiven = size.is_array() && size.size() == 2 && size[axis].is_string();
        return int(std::clamp<int64_t>(isGiven ? parseInteger(size[axis].get<std::string>()).value_or(0) : 0, 0,
                                       kLargestImage));
    };
    pixels.height = side(0);
    pixels.width = side(1);
    if (task == "classify" && pixels.width != pixels.height) pixels.fit = Fit::Stretch;
    description.pixels.value = pixels;
}

}  // namespace equant::describing
