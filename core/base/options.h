#pragma once

#include "core/base/option_traits.h"

#include <charconv>
#include <functional>

// The options that a `fields()` declares, as plain data.
namespace equant {

struct Option {
    enum class Kind { Switch, Count, Whole, Number, Text, File };

    std::string key;  ///< with its groups, as in "equalize.rounds"
    Kind kind = Kind::Text;
    bool isList = false;
    bool isOptional = false;
    std::vector<std::string> value;  ///< as it would be typed; an optional one that is not set has no element
    Label label;
    std::optional<Limits> limits;
    std::vector<std::string> choices;
    bool allowsOthers = false;
    const Message* idle = nullptr;  ///< why it has no effect, as things stand

    /// What comes before the first dot; for a key without one, all of it.
    [[nodiscard]] std::string group() const { return key.substr(0, key.find('.')); }
    /// Throws an error that names the key, if the value is outside the limits or the choices.
    void check() const;
    [[noreturn]] void refuse(const std::string& text) const;
};

/// Shows each option to `visit`, which may change its value.
struct OptionVisitor {
    std::function<void(Option&)> visit;
    std::string prefix;

    template <class T, class... Traits>
    OptionVisitor& operator()(const char* key, T& member, const Traits&... traits) {
        if constexpr ((std::is_same_v<Traits, Label> || ...)) {
            Option option{prefix + key};
            describe(option, member);
            (add(option, traits), ...);
            const std::vector<std::string> before = option.value;
            visit(option);
            if (option.value != before) assign(option, member);
        } else if constexpr (requires { member.fields(*this); }) {
            OptionVisitor inner{visit, prefix + key + "."};
            member.fields(inner);
        }
        return *this;
    }

private:
    static void add(Option& option, const Label& label) { option.label = label; }
    static void add(Option& option, const Limits& limits) { option.limits = limits; }
    static void add(Option& option, const IdleIf& idle) {
        if (idle.holds && option.idle == nullptr) option.idle = &idle.reason;
    }
    static void add(Option& option, const Choices& choices) {
        option.choices = choices.names();
        option.allowsOthers = choices.allowsOthers;
    }

    template <class T>
    static void describe(Option& option, const std::optional<T>& member) {
        describe(option, member.value_or(T()));
        option.isOptional = true;
        if (!member) option.value.clear();
    }
    template <class T>
    static void describe(Option& option, const std::vector<T>& member) {
        describe(option, T());
        option.isList = true;
        option.value.clear();
        for (const T& item : member) describe(option, item);
    }
    template <class T>
    static void describe(Option& option, const T& member) {
        using enum Option::Kind;
        if constexpr (NamedEnum<T>) {
            option.choices = allNames<T>();
            option.value.push_back(nameOf(member));
        } else if constexpr (std::is_arithmetic_v<T>) {
            const Option::Kind integer = std::is_unsigned_v<T> ? Count : Whole;
            const Option::Kind number = std::is_integral_v<T> ? integer : Number;
            option.kind = std::is_same_v<T, bool> ? Switch : number;
            option.value.push_back(fmt::to_string(member));
        } else if constexpr (std::is_same_v<T, std::string>) {
            option.kind = Text;
            option.value.push_back(member);
        } else {
            option.kind = File;
            option.value.push_back(member.string());
        }
    }

    template <class T>
    static void assign(const Option& option, std::optional<T>& member) {
        member = option.value.empty() ? std::nullopt : std::optional(parsed<T>(option, option.value[0]));
    }
    template <class T>
    static void assign(const Option& option, std::vector<T>& member) {
        std::vector<T> items;
        for (const std::string& text : option.value) items.push_back(parsed<T>(option, text));
        member = std::move(items);
    }
    template <class T>
    static void assign(const Option& option, T& member) {
        member = parsed<T>(option, option.value.empty() ? "" : option.value[0]);
    }

    template <class T>
    static T parsed(const Option& option, const std::string& text) {
        if constexpr (NamedEnum<T>) {
            if (const auto value = parseEnum<T>(text)) return *value;
            option.refuse(text);
        } else if constexpr (std::is_same_v<T, bool>) {
            return text == "true";
        } else if constexpr (std::is_arithmetic_v<T>) {
            T value{};
            const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
            if (error != std::errc() || end != text.data() + text.size()) option.refuse(text);
            return value;
        } else {
            return text;
        }
    }
};

void visitOptions(auto& owner, std::function<void(Option&)> visit, std::string prefix = {}) {
    OptionVisitor visitor{std::move(visit), std::move(prefix)};
    owner.fields(visitor);
}

}  // namespace equant
