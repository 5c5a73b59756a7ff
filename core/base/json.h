#pragma once

#include "core/base/diagnostic.h"
#include "core/base/files.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <limits>
#include <map>
#include <optional>

// A stored type lists its members once, in `void fields(auto& field)`. That list drives writing, reading and the check
// for misspelt keys. A key that a file lacks keeps its default, which is how older files stay readable.
namespace equant {

using Json = nlohmann::ordered_json;

/// Parses text as editors save it, with comments and trailing commas.
Json parseJson(std::string_view text);
/// The same text as strict JSON, for another reader.
std::string strictJson(std::string_view source);
[[noreturn]] void refuseJson(const std::exception& parseError);
std::string printJson(const Json& json);

/// Findings as other programs read them: severity, code, node and the finished text.
Json findingsAsJson(const std::vector<Diagnostic>& findings);

/// Takes the "version" key out of `json` and returns it. A file without one is of the newest version, and one
/// from a later release is refused.
int takeVersion(Json& json, int newestKnown);

namespace json {

[[noreturn]] void refuseType(const std::string& where, std::string_view expected, const Json& found);
[[noreturn]] void refuseChoice(const std::string& where, const Json& found, const std::vector<std::string>& choices);
void refuseUnknownKeys(const std::string& where, const Json& object, const std::vector<std::string>& known);

template <class T, template <class...> class Template>
constexpr bool kIs = false;
template <template <class...> class Template, class... Arguments>
constexpr bool kIs<Template<Arguments...>, Template> = true;

/// For types that need a place outside the JSON text, such as weights: `store(value)` and `load(json, value)`.
struct NoExtension {};

template <class Extension = NoExtension>
struct Writer {
    Extension* extension = nullptr;
    Json object = Json::object();

    Writer& operator()(const char* key, const auto& value, const auto&... /*traits*/) {
        // A figure that could not be measured is NaN. It keeps its key, and is null.
        const bool isFigure = std::is_floating_point_v<std::decay_t<decltype(value)>>;
        if (Json written = write(value); isFigure || !written.is_null()) object[key] = std::move(written);
        return *this;
    }

    template <class T>
    [[nodiscard]] Json write(const T& value) const {
        if constexpr (requires { extension->store(value); }) {
            return extension->store(value);
        } else if constexpr (requires { value.asJson(); }) {
            return value.asJson();
        } else if constexpr (NamedEnum<T>) {
            return nameOf(value);
        } else if constexpr (std::is_same_v<T, Path>) {
            return value.string();
        } else if constexpr (std::is_floating_point_v<T>) {
            if (std::isnan(value)) return {};
            return std::isfinite(value) ? Json(value) : Json(fmt::to_string(value));
        } else if constexpr (kIs<T, std::optional> || kIs<T, std::shared_ptr>) {
            return value ? write(*value) : Json();
        } else if constexpr (kIs<T, std::vector>) {
            Json array = Json::array();
            for (const auto& item : value) array.push_back(write(item));
            return array;
        } else if constexpr (kIs<T, std::map>) {
            Json members = Json::object();
            // A map's keys are unique already, and the ordered object's own insertion is a linear search.
            auto& list = members.get_ref<Json::object_t&>();
            list.reserve(value.size());
            for (const auto& [key, item] : value) list.emplace_back(key, write(item));
            return members;
        } else if constexpr (requires(T copy, Writer writer) { copy.fields(writer); }) {
            Writer inner{extension};
            const_cast<T&>(value).fields(inner);  // the writer only reads
            return std::move(inner.object);
        } else {
            return value;
        }
    }
};

template <class Extension = NoExtension>
struct Reader {
    Extension* extension = nullptr;
    const Json* object = nullptr;
    std::string prefix;
    std::vector<std::string> known;

    Reader& operator()(const char* key, auto& value, const auto&... /*traits*/) {
        known.emplace_back(key);
        if (const auto found = object->find(key); found != object->end()) read(*found, value, prefix + key);
        return *this;
    }

    template <class T>
    void read(const Json& json, T& value, const std::string& where) const {
        if constexpr (requires { extension->load(json, value); }) {
            extension->load(json, value);
        } else if constexpr (requires { value.readJson(json, where); }) {
            value.readJson(json, where);
        } else if constexpr (NamedEnum<T>) {
            const auto parsed = json.is_string() ? parseEnum<T>(json.get<std::string>()) : std::nullopt;
            if (!parsed) refuseChoice(where, json, allNames<T>());
            value = *parsed;
        } else if constexpr (kIs<T, std::optional>) {
            if (json.is_null()) return value.reset();
            read(json, value ? *value : value.emplace(), where);
        } else if constexpr (kIs<T, std::shared_ptr>) {
            auto fresh = std::make_shared<std::remove_const_t<typename T::element_type>>();
            read(json, *fresh, where);
            value = std::move(fresh);
        } else if constexpr (kIs<T, std::vector>) {
            if (!json.is_array()) refuseType(where, "[...]", json);
            value.assign(json.size(), {});
            for (size_t i = 0; i < json.size(); ++i) read(json[i], value[i], where);
        } else if constexpr (kIs<T, std::map>) {
            if (!json.is_object()) refuseType(where, "{...}", json);
            for (const auto& [key, item] : json.items()) read(item, value[key], fmt::format("{}.{}", where, key));
        } else if constexpr (requires(Reader reader) { value.fields(reader); }) {
            if (!json.is_object()) refuseType(where, "{...}", json);
            Reader inner{extension, &json, where.empty() ? "" : where + "."};
            value.fields(inner);
            refuseUnknownKeys(inner.prefix, json, inner.known);
        } else {
            value = scalar<T>(json, where);
        }
    }

    template <class T>
    static T scalar(const Json& json, const std::string& where) {
        if constexpr (std::is_same_v<T, bool>) {
            if (!json.is_boolean()) refuseType(where, "true | false", json);
        } else if constexpr (std::is_floating_point_v<T>) {
            if (json == "inf") return std::numeric_limits<T>::infinity();
            if (json == "-inf") return -std::numeric_limits<T>::infinity();
            if (json.is_null() || json == "nan" || json == "-nan") return std::numeric_limits<T>::quiet_NaN();
            if (!json.is_number()) refuseType(where, "1.5", json);
        } else if constexpr (std::is_unsigned_v<T>) {
            if (!json.is_number_unsigned()) refuseType(where, "0, 1, 2, ...", json);
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            if (!json.is_number_integer()) refuseType(where, "0, 1, 2, ...", json);
        } else if (!json.is_string()) {
            refuseType(where, "\"...\"", json);
        }
        return json.get<std::conditional_t<std::is_same_v<T, Path>, std::string, T>>();
    }
};

}  // namespace json

Json toJson(const auto& value) { return json::Writer<>().write(value); }

/// Overwrites those members of `value` that `source` names.
void fromJson(const Json& source, auto& value) { json::Reader<>().read(source, value, ""); }

}  // namespace equant
