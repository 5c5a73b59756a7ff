#include "core/data/formats/yaml_text.h"

#include <yaml-cpp/yaml.h>

#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kBadYaml{"bad-yaml", "It is not valid YAML: %1.", "Correct it there. Indent with spaces, not tabs."};
constexpr Message kHugeYaml{"huge-yaml", "It holds more than %1 values, or is nested more than %2 levels deep.",
                            "Check that it is the right file."};

/// An alias repeats a part, so a small file could otherwise grow without end.
constexpr size_t kMostYamlValues = 200'000;
constexpr int kDeepestYaml = 16;

Json jsonOfYaml(const YAML::Node& node, int depth, size_t& values) {
    if (++values > kMostYamlValues || depth > kDeepestYaml)
        throw Error(failure(kHugeYaml, kMostYamlValues, kDeepestYaml));
    if (!node.IsMap() && !node.IsSequence()) return node.Scalar();
    Json json = node.IsMap() ? Json::object() : Json::array();
    for (const auto& item : node) {
        if (node.IsMap()) {
            json.get_ref<Json::object_t&>().emplace_back(item.first.Scalar(),
                                                         jsonOfYaml(item.second, depth + 1, values));
        } else {
            json.push_back(jsonOfYaml(item, depth + 1, values));
        }
    }
    return json;
}

}  // namespace

Json parseYaml(const std::string& text) {
    try {
        size_t values = 0;
        return jsonOfYaml(YAML::Load(joined(splitLines(text), "\n")), 0, values);
    } catch (const YAML::Exception& error) {
        throw Error(failure(kBadYaml, fmt::format("{}, in line {}", error.msg, error.mark.line + 1)));
    }
}

}  // namespace equant
