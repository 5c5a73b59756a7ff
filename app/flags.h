#pragma once

#include "core/pipeline/recipe.h"

#include <CLI/CLI.hpp>

namespace equant::cli {

/// Collects what flags say as changes to a recipe, so that they apply on top of a recipe file.
class RecipeFlags {
public:
    /// Declares an option, and `change(recipe, value)` for when it is given.
    template <class T>
    CLI::Option* add(CLI::App& command, const std::string& name, const std::string& help,
                     const std::function<void(Recipe&, const T&)>& change) {
        if constexpr (NamedEnum<T>) {
            const auto parse = [change](Recipe& recipe, const std::string& text) {
                change(recipe, parseEnum<T>(text).value());
            };
            return add<std::string>(command, name, help, parse)->check(CLI::IsMember(allNames<T>()))->type_name("NAME");
        } else {
            return command.add_option_function<T>(
                name,
                [this, change](const T& value) {
                    m_changes.emplace_back([change, value](Recipe& recipe) { change(recipe, value); });
                },
                help);
        }
    }

    CLI::Option* addSwitch(CLI::App& command, const std::string& name, const std::string& help,
                           const std::function<void(Recipe&)>& change) {
        return command.add_flag_callback(name, [this, change] { m_changes.push_back(change); }, help);
    }

    void addData(CLI::App& command, bool withEvaluation);
    void addQuantization(CLI::App& command);
    void addPasses(CLI::App& command);
    void addGoal(CLI::App& command);
    void addStatistics(CLI::App& command);
    /// In train_command.cpp.
    void addTraining(CLI::App& command);

    [[nodiscard]] Recipe appliedTo(Recipe recipe) const;

private:
    std::vector<std::function<void(Recipe&)>> m_changes;
};

}  // namespace equant::cli
