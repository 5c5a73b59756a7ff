#include "core/data/class_names.h"

#include "core/base/text.h"
#include "core/data/yaml_text.h"

namespace equant {
namespace {

constexpr Message kNoClassNames{"no-class-names", "It holds no class names.",
                                "Give one name on each line, or a list under 'names'."};

constexpr uint64_t kLargestNameFile = 16 << 20;
constexpr int64_t kMostNamedClasses = 1'000'000;

std::string textOfName(const Json& name) { return name.is_string() ? name.get<std::string>() : name.dump(); }

Names namesInJson(const Json& json) {
    for (const char* key : {"names", "id2label"}) {
        if (json.contains(key) && json[key].is_structured()) return namesInJson(json[key]);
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

/// A line of one space is a name: the space of a vocabulary.
Names namesInLines(std::string_view text) {
    Names names = splitLines(text);
    for (std::string& name : names) name = name == " " ? name : std::string(trimmed(name));
    std::erase(names, "");
    return names;
}

}  // namespace

Names readClassNames(const Path& file) {
    return blaming(file, [&] {
        const std::string text = readTextFile(file, kLargestNameFile);
        const bool isYaml = isOneOf(extensionOf(file), {".yaml", ".yml"});
        Names names = isYaml || extensionOf(file) == ".json" ? namesInJson(isYaml ? parseYaml(text) : parseJson(text))
                                                             : namesInLines(text);
        if (names.empty()) throw Error(failure(kNoClassNames));
        return names;
    });
}

Names classNamesOf(const Graph& model, const Path& file) {
    std::vector<std::function<Names()>> sources;
    for (const char* key : {"names", "labels", "classes", "class_names", "id2label", "character"}) {
        if (!model.metadata.contains(key)) continue;
        sources.emplace_back([&text = model.metadata.at(key)] {
            return text.find('\n') != std::string::npos && !text.starts_with('{') && !text.starts_with("[\n")
                       ? namesInLines(text)
                       : namesInJson(parseYaml(text));
        });
    }
    // A text model's vocab.json holds its input's tokens.
    const bool takesTokens = model.isInput("input_ids");
    for (const char* name : {"config.json", "vocab.json"}) {
        if (!file.empty() && (!takesTokens || name[0] == 'c'))
            sources.emplace_back([=] { return readClassNames(file.parent_path() / name); });
    }
    for (const auto& source : sources) {
        try {
            if (Names names = source(); !names.empty()) return names;
        } catch (const Error&) {
            continue;  // nobody asked for it, and it may hold something else
        }
    }
    return {};
}

}  // namespace equant
