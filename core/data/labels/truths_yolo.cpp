#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/data/formats/table.h"
#include "core/data/formats/yaml_text.h"
#include "core/data/labels/class_names.h"
#include "core/data/labels/truths.h"

namespace equant {
namespace {

constexpr Message kBadYoloLine{
    "bad-yolo-line", "Line %1 is not a class number and a box or an outline.",
    "Write the class, the centre's x and y, the width and the height, with a point for decimals."};
constexpr Message kYoloNotShares{"bad-yolo-line",
                                 "Line %1 has values outside 0 to 1, so they are no shares of the photo.",
                                 "Divide them by the photo's width and height."};

constexpr Message kBadYoloPoints{"bad-yolo-line",
                                 "In line %1, the box is not followed by %2 numbers for each key point.",
                                 "Check kpt_shape in the data.yaml."};

constexpr int64_t kMostYoloClasses = 1'000'000;
/// Labelling tools let a box stand out a little.
constexpr float kShareSlack = 0.1F;

/// Takes them off the line's end.
std::vector<float> takePoints(Names& words, size_t line, size_t width) {
    if (words.size() <= 5) return {};
    if ((words.size() - 5) % width != 0) throw Error(failure(kBadYoloPoints, line, width));
    std::vector<float> points;
    for (size_t i = 5; i < words.size(); ++i) {
        const auto value = parseNumber(words[i]);
        if (!value || std::abs(*value) > 1e6) throw Error(failure(kBadYoloPoints, line, width));
        points.push_back(float(*value));
        if (width == 2 && points.size() % 3 == 2) points.push_back(*value < 0 || points[points.size() - 2] < 0 ? 0 : 1);
    }
    words.resize(5);
    return points;
}

void addLine(Truth& truth, Names words, size_t line, size_t pointWidth) {
    Outline outline{.points = pointWidth > 0 ? takePoints(words, line, pointWidth) : std::vector<float>()};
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
    for (size_t i = 0; isOutline && i < x.size(); ++i) {
        outline.polygons.resize(1);
        outline.polygons[0].insert(outline.polygons[0].end(), {x[i], y[i]});
    }
    if (isOutline || !outline.points.empty()) truth.outlines[truth.boxes.size()] = std::move(outline);
    truth.boxes.push_back(
        isOutline
            ? Box{std::ranges::min(x), std::ranges::min(y), std::ranges::max(x), std::ranges::max(y), int32_t(*kind)}
            : Box{x[0] - x[1] / 2, y[0] - y[1] / 2, x[0] + x[1] / 2, y[0] + y[1] / 2, int32_t(*kind)});
}

/// The one path of a key, or its list.
Names pathsUnder(const Json& description, const char* key) {
    const Json value = description.contains(key) ? description[key] : Json();
    Names paths;
    for (const Json& item : value.is_array() ? value : Json::array({value})) {
        if (item.is_string() && !item.get<std::string>().empty())
            std::ranges::replace(paths.emplace_back(item), '\\', '/');
    }
    return paths;
}

}  // namespace

Truth parseYolo(std::string_view text, size_t pointWidth) {
    Truth truth{.width = 1, .height = 1};
    for (size_t number = 1; const std::string& line : splitLines(text)) {
        const Names words = splitWords(normalized(line));
        if (!words.empty() && !words[0].starts_with('#')) addLine(truth, words, number, pointWidth);
        ++number;
    }
    return truth;
}

Path yoloLabelsOf(const Path& photo) {
    std::string path = std::filesystem::absolute(photo).lexically_normal().replace_extension(".txt").generic_string();
    if (const size_t at = path.rfind("/images/"); at != std::string::npos) path.replace(at, 8, "/labels/");
    return path;
}

YoloDataSet readYoloDataSet(const Path& file) {
    const Json description = blaming(file, [&] { return parseYaml(readTextFile(file)); });
    YoloDataSet set{.classNames = description.contains("names") ? classNamesIn(description["names"]) : Names(),
                    .isTraining = pathsUnder(description, "val").empty()};
    if (const Names points = pathsUnder(description, "kpt_shape"); !points.empty())
        set.pointWidth = points.back() == "2" ? 2 : 3;
    const Path folder = file.parent_path();
    const Path root = folder / joined(pathsUnder(description, "path"));
    for (const std::string& part : pathsUnder(description, set.isTraining ? "train" : "val")) {
        // `path` is often that of another computer, and Roboflow writes a "../" that does not belong there.
        const std::array places{root / part, folder / part, folder / part.substr(part.starts_with("../") ? 3 : 0)};
        const auto* const found =
            std::ranges::find_if(places, [](const Path& place) { return isFolder(place) || isFile(place); });
        if (found == places.end()) {
            set.images.clear();
            break;
        }
        set.images.push_back(*found);
    }
    return set;
}

}  // namespace equant
