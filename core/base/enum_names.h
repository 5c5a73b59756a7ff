#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// An enumeration that appears in files or flags declares `enumNames(E)`: its spellings, in the order of its values.
namespace equant {

constexpr auto namesOf(const auto&... names) { return std::array{std::string_view(names)...}; }

template <class E>
concept NamedEnum = requires(E value) { enumNames(value); };

template <NamedEnum E>
std::string nameOf(E value) {
    return std::string(enumNames(value).at(size_t(value)));
}

template <NamedEnum E>
std::vector<std::string> allNames() {
    constexpr auto names = enumNames(E{});
    return {names.begin(), names.end()};
}

template <NamedEnum E>
std::optional<E> parseEnum(std::string_view name) {
    constexpr auto names = enumNames(E{});
    for (size_t i = 0; i < names.size(); ++i) {
        if (names[i] == name) return E(i);
    }
    return std::nullopt;
}

}  // namespace equant
