#include "core/base/text.h"
#include "core/data/class_names.h"
#include "core/data/table_text.h"
#include "core/data/truths.h"
#include "core/data/yaml_text.h"

namespace equant {
namespace {

constexpr Message kBadYoloLine{
    "bad-yolo-line", "Line %1 is not a class number and a box or an outline.",
    "Write the class, the centre's x and y, the width and the height, with a point for decimals."};
constexpr Message kYoloNotShares{"bad-yolo-line",
                                 "Line %1 has values outside 0 to 1, so they are no shares of the photo.",
                                 "Divide them by the photo's width and height."};

constexpr int64_t kMostYoloClasses = 1'000'000;
/// Labelling tools let a box stand out a little.
constexpr float kShareSlack = 0.1F;

Box boxOfLine(const Names& words, size_t line) {
    const auto kind = parseInteger(words[0]);
    const bool isOutline = words.size() > 6;
    if (!kind || *kind < 0 || *kind >= kMostYoloClasses || words.size() < 5 || (isOutline && words.size() % 2 == 0))
        throw Error(failure(kBadYoloLine, line));
    std::array<std::vector<float>, 2> axes;
    for (size_t i = 1; i < words.size(); ++i) {
        const auto value = parseNumber(words[i]);
        if (!value) throw Error(failure(kBadYoloLine, line));
        if (*value < -kShareSlack || *value > 1 + kShareSlack) throw Error(failure(kYoloNotShares, line));
        axes[(i - 1) % 2].push_back(float(*value));
    }
    const auto& [x, y] = axes;
    if (isOutline)
        return {std::ranges::min(x), std::ranges::min(y), std::ranges::max(x), std::ranges::max(y), int32_t(*kind)};
    return {x[0] - x[1] / 2, y[0] - y[1] / 2, x[0] + x[1] / 2, y[0] + y[1] / 2, int32_t(*kind)};
}

}  // namespace

Truth parseYolo(std::string_view text) {
    Truth truth{.width = 1, .height = 1};
    for (size_t number = 1; const std::string& line : splitLines(text)) {
        const Names words = splitWords(normalized(line));
        if (!words.empty() && !words[0].starts_with('#')) truth.boxes.push_back(boxOfLine(words, number));
        ++number;
    }
    return truth;
}

YoloDataSet readYoloDataSet(const Path& file) {
    YoloDataSet set{readClassNames(file)};
    const Json description = blaming(file, [&] { return parseYaml(readTextFile(file)); });
    const auto pathOf = [&](const char* key) {
        const Json value = description.contains(key) ? description[key] : Json();
        std::string path = value.is_string() ? value.get<std::string>() : "";
        std::ranges::replace(path, '\\', '/');
        return path;
    };
    const std::string part = pathOf("val").empty() ? pathOf("train") : pathOf("val");
    // `path` is often that of another computer, and Roboflow writes a "../" that does not belong there.
    const Path folder = file.parent_path();
    for (const Path& images :
         {folder / pathOf("path") / part, folder / part, folder / part.substr(part.starts_with("../") ? 3 : 0)}) {
        if (std::error_code unreadable;
            !part.empty() && set.images.empty() && std::filesystem::exists(images, unreadable))
            set.images = images;
    }
    return set;
}

}  // namespace equant
