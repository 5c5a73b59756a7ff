#include "core/tasks/box_layout.h"

#include "core/base/json.h"
#include "core/base/registry.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/tasks/task_options.h"

namespace equant {
namespace {

constexpr Message kBadLayout{"bad-layout", "The layout's '%1' is out of range.",
                             "Strides and powers are above 0, and the overlap and the confidence run from 0 to 1."};
constexpr std::string_view kLayoutFolder = "detectors/";
constexpr int kLayoutVersion = 1;
constexpr uint64_t kLargestLayoutFile = 1 << 20;

}  // namespace

BoxLayout parseBoxLayout(std::string_view text) {
    Json json = parseJson(text);
    takeVersion(json, kLayoutVersion);
    BoxLayout layout;
    fromJson(json, layout);
    const auto require = [](bool holds, const char* key) {
        if (!holds) throw Error(failure(kBadLayout, key));
    };
    require(!layout.grid || std::ranges::all_of(layout.grid->strides, [](int stride) { return stride > 0; }),
            "grid.strides");
    require(layout.objectnessPower > 0, "objectnessPower");
    require(layout.classPower > 0, "classPower");
    require(layout.confidence >= 0 && layout.confidence <= 1, "confidence");
    require(layout.overlap.value_or(0) >= 0 && layout.overlap.value_or(0) <= 1, "overlap");
    require(layout.most > 0, "most");
    return layout;
}

BoxLayout loadBoxLayout(const std::string& nameOrFile) {
    if (extensionOf(nameOrFile) == ".json")
        return blaming(nameOrFile, [&] { return parseBoxLayout(readTextFile(nameOrFile, kLargestLayoutFile)); });
    const auto found = resources().find(fmt::format("{}{}.json", kLayoutFolder, nameOrFile));
    if (found == resources().end()) refuseName("decode", nameOrFile, decodingNames());
    return parseBoxLayout(found->second);
}

std::vector<std::string> decodingNames() {
    Names names{kAutomatic};
    for (const auto& [path, text] : resources()) {
        if (path.starts_with(kLayoutFolder)) names.push_back(Path(path).stem().string());
    }
    return names;
}

}  // namespace equant
