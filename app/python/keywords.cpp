#include "app/python/keywords.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

namespace equant::cli {
namespace {

constexpr Message kUnknownKeyword{"unknown-option", "%1() has no option '%2'.", "Did you mean '%3'?"};
constexpr Message kNeedsTrueOrFalse{"wrong-usage", "The option '%1' takes True or False."};
constexpr Message kNeedsValue{"wrong-usage", "The option '%1' takes a value, not True or False."};

std::string replaced(std::string text, char from, char to) {
    std::ranges::replace(text, from, to);
    return text;
}

std::string wordOf(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

/// A list repeats its flag, and a dict gives NAME=VALUE. The sizes of a shape are joined by x.
Names wordsOf(const Json& value) {
    if (!value.is_structured()) return {wordOf(value)};
    Names words;
    for (const auto& [key, item] : value.items())
        words.push_back((value.is_object() ? key + "=" : "") + joined(wordsOf(item), "x"));
    return words;
}

[[noreturn]] void refuseKeyword(const CLI::App& command, const std::string& keyword) {
    Names known;
    for (const CLI::Option* option : command.get_options()) {
        for (const std::string& name : option->get_lnames())
            known.push_back(replaced(name.starts_with("no-") ? name.substr(3) : name, '-', '_'));
    }
    throw Error(failure(kUnknownKeyword, command.get_name(), keyword, closestTo(keyword, known)));
}

}  // namespace

Names flagsOfKeywords(const CLI::App& command, const Json& keywords) {
    Names flags;
    for (const auto& [keyword, value] : keywords.items()) {
        const std::string name = replaced(keyword, '_', '-');
        const CLI::Option* option = command.get_option_no_throw("--" + name);
        const CLI::Option* opposite = command.get_option_no_throw("--no-" + name);
        if ((option == nullptr && opposite == nullptr) || name == "help") refuseKeyword(command, keyword);
        if (value.is_null()) continue;
        const bool isSwitch = option == nullptr || option->get_expected_min() == 0;
        if (isSwitch != value.is_boolean()) throw Error(failure(isSwitch ? kNeedsTrueOrFalse : kNeedsValue, keyword));
        if (isSwitch) {
            if (value == true && option != nullptr) flags.push_back("--" + name);
            if (value == false && opposite != nullptr) flags.push_back("--no-" + name);
            continue;
        }
        Names words = wordsOf(value);
        if (option->get_delimiter() != '\0') words = {joined(words, std::string(1, option->get_delimiter()))};
        for (const std::string& word : words) flags.insert(flags.end(), {"--" + name, word});
    }
    return flags;
}

}  // namespace equant::cli
