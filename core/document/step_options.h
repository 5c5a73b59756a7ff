#pragma once

#include "core/base/options.h"

#include <nlohmann/json_fwd.hpp>

#include <any>
#include <map>

namespace equant {

/// How to store, list and compare the options of one step, whatever their type.
struct OptionGroup {
    std::string key;
    std::any defaults;
    nlohmann::ordered_json (*write)(const std::any&);
    void (*read)(const nlohmann::ordered_json&, std::any&, const std::string& where);
    void (*visit)(std::any&, OptionVisitor&);
    bool (*equal)(const std::any&, const std::any&);
};

/// Those of all steps. It is defined beside the list of steps, which is all that a recipe knows of them.
std::vector<const OptionGroup*> optionGroups();

/// The steps' own options. Each step has a type for them, with a `kKey` and a `fields()`.
class StepOptions {
public:
    StepOptions() = default;
    template <class T>
        requires requires { T::kKey; }
    StepOptions(T options) {
        edit<T>() = std::move(options);
    }

    template <class T>
    [[nodiscard]] T get() const {
        return m_values.contains(T::kKey) ? std::any_cast<T>(m_values.at(T::kKey)) : T();
    }
    template <class T>
    T& edit() {
        return std::any_cast<T&>(m_values.try_emplace(T::kKey, T()).first->second);
    }

    [[nodiscard]] const std::any& of(const OptionGroup& group) const {
        return m_values.contains(group.key) ? m_values.at(group.key) : group.defaults;
    }
    void set(const OptionGroup& group, std::any value) { m_values[group.key] = std::move(value); }

    bool operator==(const StepOptions& other) const;
    /// Each group is a key of the recipe itself.
    void fields(auto& field) {
        for (const OptionGroup* group : optionGroups()) {
            Entry entry{*group, of(*group)};
            field(group->key.c_str(), entry);
            // Writing a recipe must not touch it, since other threads may be reading.
            if (!group->equal(entry.value, of(*group))) set(*group, std::move(entry.value));
        }
    }

private:
    struct Entry {
        const OptionGroup& group;
        std::any value;

        [[nodiscard]] nlohmann::ordered_json asJson() const;
        void readJson(const nlohmann::ordered_json& json, const std::string& where) { group.read(json, value, where); }
        void fields(OptionVisitor& visitor) { group.visit(value, visitor); }
    };

    std::map<std::string, std::any> m_values;
};

}  // namespace equant
