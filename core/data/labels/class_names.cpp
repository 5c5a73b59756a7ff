#include "core/data/labels/class_names.h"

#include "core/base/text.h"
#include "core/data/formats/yaml_text.h"

namespace equant {
namespace {

constexpr Message kNoClassNames{"no-class-names", "It holds no class names.",
                                "Give one name on each line, or a list under 'names'."};

constexpr uint64_t kLargestNameFile = 16 << 20;
constexpr int64_t kMostNamedClasses = 1'000'000;

std::string textOfName(const nlohmann::json& name) { return name.is_string() ? name.get<std::string>() : name.dump(); }

/// A line of one space is a name: the space of a vocabulary.
Names namesInLines(std::string_view text) {
    Names names = splitLines(text);
    for (std::string& name : names) name = name == " " ? name : std::string(trimmed(name));
    std::erase(names, "");
    return names;
}

}  // namespace

Names classNamesIn(const nlohmann::json& json) {
    for (const char* key : {"names", "id2label"}) {
        if (json.contains(key) && json[key].is_structured()) return classNamesIn(json[key]);
    }
    Names names;
    if (!json.is_structured()) return names;
    for (const auto& [key, value] : json.items()) {
        // A vocabulary maps each name to its number.
        const bool isReversed = json.is_object() && value.is_number_integer();
        const auto number = isReversed ? value.get<int64_t>() : parseInteger(key);
        if (!number || *number < 0 || *number >= kMostNamedClasses) return {};
        names.resize(std::max(names.size(), size_t(*number) + 1));
        names[*number] = isReversed ? key : textOfName(value.is_array() && !value.empty() ? value.back() : value);
    }
    return names;
}

Names classNamesInMetadata(const std::string& text) {
    const bool isLines = text.find('\n') != std::string::npos && !text.starts_with('{') && !text.starts_with("[\n");
    return isLines ? namesInLines(text) : classNamesIn(parseYaml(text));
}

Names readClassNames(const Path& file) {
    return blaming(file, [&] {
        const std::string text = readTextFile(file, kLargestNameFile);
        const bool isYaml = isOneOf(extensionOf(file), {".yaml", ".yml"});
        Names names = isYaml || extensionOf(file) == ".json" ? classNamesIn(isYaml ? parseYaml(text) : parseJson(text))
                                                             : namesInLines(text);
        if (names.empty()) throw Error(failure(kNoClassNames));
        return names;
    });
}

}  // namespace equant
