#pragma once

#include "core/document/recipe.h"

#include <CLI/CLI.hpp>

namespace equant::cli {

/// Turns 512MB, 0.5GB or 2GiB into a number of bytes.
CLI::Validator sizeInBytes();

/// Declares a flag for each of a recipe's options, and collects what they say as changes, so that they apply on top of
/// a recipe file.
class RecipeFlags {
public:
    void addPreset(CLI::App& command);
    void addData(CLI::App& command, bool withEvaluation);
    void addStatistics(CLI::App& command);
    void addTask(CLI::App& command);
    void addGoal(CLI::App& command);
    /// Only those of the goal that bound accuracy.
    void addBounds(CLI::App& command);
    void addTiming(CLI::App& command);
    /// For commands that measure a file: the target, which then only picks the runtime.
    void addRuntime(CLI::App& command);
    /// Also takes every option that belongs to none of the other sections.
    void addQuantization(CLI::App& command);
    void addSteps(CLI::App& command, bool onlyRewrites);
    void addTraining(CLI::App& command);

    [[nodiscard]] Recipe appliedTo(Recipe recipe) const;
    /// By key, the flags that were given.
    [[nodiscard]] const std::map<std::string, std::string>& given() const { return m_given; }

private:
    using Change = std::function<void(Recipe&)>;

    CLI::Option* addOption(CLI::App& command, const Option& option);
    void addGroup(CLI::App& command, const std::string& group);
    CLI::Option* addSwitch(CLI::App& command, const std::string& name, const std::string& help, const Change& change);
    template <class T>
    CLI::Option* add(CLI::App& command, const std::string& name, const std::string& help,
                     const std::function<void(Recipe&, const T&)>& change);
    template <class T>
    CLI::Option* addTyped(CLI::App& command, const Option& option);
    void addSamples(CLI::App& command, const std::string& group, DataSpec Recipe::* data, const std::string& help);

    std::vector<Change> m_changes;
    std::map<std::string, std::string> m_given;
};

}  // namespace equant::cli
