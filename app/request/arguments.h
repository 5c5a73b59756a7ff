#pragma once

#include "app/request/flags.h"
#include "app/request/request.h"

namespace equant::cli {

/// The commands and their flags. One object parses once.
class Arguments {
public:
    Arguments();

    /// Throws a CLI::ParseError for wrong usage, and when help is asked for.
    Request parse(Names words);
    [[nodiscard]] const CLI::App& app() const { return m_app; }

private:
    CLI::App& addCommand(const std::string& name, const std::string& help);
    CLI::Option* addOutput(CLI::App& command);
    void addReport(CLI::App& command);
    void addRecipeFile(CLI::App& command);
    void addResources(CLI::App& command);
    void addQuantizing(CLI::App& command);
    void addCollecting(CLI::App& command);
    void addNcnnTable(CLI::App& command);
    void buildRecipe();

    CLI::App m_app{"Equant quantizes ONNX models, repairs what that breaks, and measures the result.", "equant"};
    RecipeFlags m_flags;
    Request m_request;
};

}  // namespace equant::cli
