#include "app/commands.h"
#include "app/request/arguments.h"
#include "app/request/work.h"
#include "app/terminal.h"
#include "core/base/memory.h"
#include "core/platform/process.h"

namespace equant::cli {
namespace {

constexpr Message kCannotPrint{"cannot-print", "The results cannot be written to standard output: %1."};

ExitStatus run(const Names& words) {
    Arguments arguments;
    Request request;
    try {
        request = arguments.parse(words);
    } catch (const CLI::ParseError& error) {
        return arguments.app().exit(error) == 0 ? Done : WrongUsage;
    }
    const Interrupts interrupts = watchInterrupts(request.command == "quantize" || request.recipe.goal.isSet());
    request.context.stop = interrupts.stop;
    request.context.finish = interrupts.finish;
    for (const Diagnostic& finding : request.warnings) say(fmt::format("warning: {}\n", finding.text()));
    startProvider(request);
    return runCommand(request);
}

}  // namespace
}  // namespace equant::cli

int main(int argc, char** argv) {
    using namespace equant;
    keepFreedMemory();
    try {
        const int status = cli::run(platform::startCommandLine(argc, argv));
        if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return status;
        throw std::system_error(errno, std::generic_category());
    } catch (const Cancelled&) {
        std::fputs("Cancelled.\n", stderr);
    } catch (const std::exception& error) {
        const auto* system = std::ferror(stdout) != 0 ? dynamic_cast<const std::system_error*>(&error) : nullptr;
        const Diagnostic problem =
            system != nullptr ? failure(cli::kCannotPrint, system->code().message()) : diagnose(error);
        cli::say(fmt::format("error: {}\n", cli::printable(problem.text())));
    }
    return cli::Failed;
}
