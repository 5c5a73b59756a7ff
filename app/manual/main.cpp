// Prints the manual page of equant, or with "completion" its completion for bash.
#include "app/request/arguments.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/spelling/spellings.h"
#include "core/steps/step.h"

namespace equant::cli {
namespace {

std::string roff(std::string_view text) {
    std::string safe = "\\&";
    for (const char c : text)
        safe += c == '-' ? "\\-" : c == '\\' ? "\\e" : c == '\n' ? "\n.br\n\\&" : std::string(1, c);
    return safe;
}

Names spellingsOf(const CLI::Option& option) {
    Names names;
    for (const std::string& name : option.get_snames()) names.push_back("-" + name);
    for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
    return names;
}

void printManualPage(const CLI::App& app) {
    fmt::print(".TH EQUANT 1 \"\" \"Equant {}\" \"User Commands\"\n.SH NAME\nequant \\- quantize ONNX models\n",
               version());
    fmt::print(".SH SYNOPSIS\n.B equant\n.I COMMAND\n[\\fIOPTIONS\\fR]\n.SH DESCRIPTION\n{}\n.PP\n{}\n",
               roff(app.get_description()), roff(app.get_footer()));
    for (const CLI::App* command : app.get_subcommands({})) {
        fmt::print(".SH \"equant {}\"\n{}.\n", command->get_name(), roff(command->get_description()));
        for (const CLI::Option* option : command->get_options()) {
            const std::string name = option->get_positional() ? option->get_name() : joined(spellingsOf(*option));
            const std::string type = option->get_expected_min() > 0 ? option->get_type_name() : "";
            fmt::print(".TP\n\\fB{}\\fR {}\n{}\n", roff(name), roff(type.substr(0, type.find(':'))),
                       roff(option->get_description()));
            if (const size_t choices = type.find(":{"); choices != std::string::npos)
                fmt::print(
                    "{}\n",
                    roff("One of: " + joined(splitList(type.substr(choices + 2, type.find('}') - choices - 2))) + "."));
        }
    }
    fmt::print(".SH SEE ALSO\n.BR equant-studio (1),\nand the manual in\n.IR /usr/share/doc/equant .\n");
}

void printCompletion(const CLI::App& app) {
    Names commands;
    std::string flags;
    for (const CLI::App* command : app.get_subcommands({})) {
        commands.push_back(command->get_name());
        Names all;
        for (const CLI::Option* option : command->get_options())
            std::ranges::copy(spellingsOf(*option), std::back_inserter(all));
        flags += fmt::format("        {}) words='{}' ;;\n", command->get_name(), joined(all, " "));
    }
    std::string values;
    for (const Option& option : optionsOf({})) {
        if (!option.choices.empty() && !flagOf(option.key).empty())
            values += fmt::format("        {}) words='{}' ;;\n", flagOf(option.key), joined(option.choices, " "));
    }
    fmt::print(R"(_equant() {{
    local word=$2 words=
    ((COMP_CWORD > 1)) || words='{} --help --version'
    [[ $word != -* ]] || case ${{COMP_WORDS[1]}} in
{}    esac
    case $3 in
{}    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word")
}}
complete -o default -F _equant equant
)",
               joined(commands, " "), flags, values);
}

}  // namespace
}  // namespace equant::cli

int main(int argc, char** argv) {
    const equant::cli::Arguments arguments;
    if (argc > 1 && std::string_view(argv[1]) == "completion") {
        equant::cli::printCompletion(arguments.app());
    } else {
        equant::cli::printManualPage(arguments.app());
    }
}
