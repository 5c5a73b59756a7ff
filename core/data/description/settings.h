#pragma once

#include "core/base/diagnostic.h"
#include "core/base/files.h"

#include <nlohmann/json.hpp>

namespace equant {

/// An object of settings that another tool wrote. A null counts as a key that is left out.
class Settings {
public:
    Settings() = default;
    Settings(nlohmann::json values, Path file) : m_values(std::move(values)), m_file(std::move(file)) {}
    /// Empty if there is no such file.
    static Settings read(const Path& file);

    [[nodiscard]] bool empty() const { return m_values.empty(); }
    [[nodiscard]] const Path& file() const { return m_file; }
    [[nodiscard]] bool has(const char* key) const { return !at(key).is_null(); }
    [[nodiscard]] const nlohmann::json& at(const char* key) const;
    [[nodiscard]] Settings part(const char* key) const { return {at(key), m_file}; }
    /// Of a list.
    [[nodiscard]] std::vector<Settings> elements() const;
    /// These settings, with `defaults` for the keys that they lack.
    [[nodiscard]] Settings over(const Settings& defaults) const;

    template <class T>
    [[nodiscard]] T get(const char* key, T fallback = {}) const try {
        return has(key) ? at(key).get<T>() : std::move(fallback);
    } catch (const nlohmann::json::exception&) {
        refuse(key);
    }
    /// One value stands for a list of one.
    template <class T>
    [[nodiscard]] std::vector<T> list(const char* key) const {
        return !has(key) || at(key).is_array() ? get<std::vector<T>>(key) : std::vector{get<T>(key)};
    }
    /// Refuses a number outside these bounds.
    [[nodiscard]] int64_t count(const char* key, int64_t fallback, int64_t least, int64_t most) const;

    /// Throws an error that names the file, the key and its value.
    [[noreturn]] void refuse(const std::string& key) const;
    /// Refuses the first key that is turned on, and that stands in neither list of words.
    void refuseOthersThan(std::string_view honoured, std::string_view harmless) const;

private:
    nlohmann::json m_values;
    Path m_file;
};

}  // namespace equant
