#pragma once

#include <algorithm>
#include <list>
#include <string>
#include <string_view>
#include <vector>

namespace equant {

/// Throws an error that says which names `key` may have instead.
[[noreturn]] void refuseName(std::string_view key, std::string_view name, const std::vector<std::string>& known);

/// An explicit, ordered list of named things, such as the steps or the export formats.
template <class T>
class Registry {
public:
    /// Lists one more entry for as long as it lives. No job may run while one is made or destroyed.
    class Addition {
    public:
        /// It goes before the entry named `before`; without one, last.
        Addition(Registry& registry, T entry, std::string_view before = {})
            : m_entries(registry.m_entries),
              m_position(m_entries.insert(std::ranges::find(m_entries, before, &T::name), std::move(entry))) {}
        Addition(const Addition&) = delete;
        Addition& operator=(const Addition&) = delete;
        ~Addition() { m_entries.erase(m_position); }

    private:
        std::list<T>& m_entries;
        typename std::list<T>::iterator m_position;
    };

    /// `key` is what errors call an entry.
    Registry(std::string_view key, std::list<T> entries) : m_key(key), m_entries(std::move(entries)) {}

    [[nodiscard]] auto begin() const { return m_entries.begin(); }
    [[nodiscard]] auto end() const { return m_entries.end(); }

    [[nodiscard]] const T* find(std::string_view name) const {
        const auto found = std::ranges::find(m_entries, name, &T::name);
        return found == end() ? nullptr : &*found;
    }
    [[nodiscard]] const T& at(std::string_view name) const {
        if (const T* found = find(name)) return *found;
        refuseName(m_key, name, names());
    }
    [[nodiscard]] std::vector<std::string> names() const {
        std::vector<std::string> all;
        for (const T& entry : m_entries) all.push_back(entry.name);
        return all;
    }

private:
    std::string_view m_key;
    std::list<T> m_entries;
};

}  // namespace equant

/// Declares and calls the function that makes an entry, so that the entry needs no header.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and a name
#define EQUANT_LISTED(Type, make) \
    [] {                          \
        extern Type make();       \
        return make();            \
    }()
// NOLINTEND(bugprone-macro-parentheses)
