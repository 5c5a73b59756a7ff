#include "core/engine/evaluator.h"

#include "core/base/command.h"
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kEvaluating{"evaluating", "Running your evaluator"};
constexpr Message kEvaluatorFailed{"evaluator-failed", "The evaluator '%1' ended with the status %2. Its output: %3",
                                   "Run it yourself with a model's path as its last argument."};
constexpr Message kEvaluatorTimedOut{"evaluator-timed-out",
                                     "The evaluator '%1' did not end within %2 s. Its output: %3",
                                     "Allow it more time with --evaluator-timeout."};
constexpr Message kEvaluatorSilent{"evaluator-no-number",
                                   "The output of the evaluator '%1' does not end with a line of one number: %2",
                                   "Print the figure last, on a line of its own."};
constexpr Message kEvaluatorNotFinite{"evaluator-no-number", "The evaluator gave %1, which is no figure.",
                                      "Make it return a finite number."};
constexpr Message kEvaluatorNotRun{
    "evaluator-not-run", "The recipe names the evaluator '%1', which was not run, since a file cannot ask for that.",
    "If you trust it, give it with --evaluator, or allow it in the studio."};

/// The last lines, on one line.
std::string endOf(const CommandResult& result) {
    constexpr size_t kLinesShown = 12;
    Names shown;
    for (const std::string* stream : {&result.output, &result.errors}) {
        const Names lines = splitLines(trimmed(*stream));
        shown.insert(shown.end(), lines.end() - ptrdiff_t(std::min(lines.size(), kLinesShown)), lines.end());
    }
    std::erase(shown, "");
    return "“" + joined(shown, " ⏎ ") + "”";
}

}  // namespace

decltype(Context::evaluator) evaluatorOf(const Recipe& recipe) {
    if (recipe.evaluator.empty()) return {};
    return [command = recipe.evaluator, seconds = recipe.evaluatorTimeout](const Path& model,
                                                                           const std::stop_token& stop) {
        const CommandResult result = runCommand(command, std::filesystem::absolute(model).string(), seconds, stop);
        if (!result.status) throw Error(failure(kEvaluatorTimedOut, command, seconds, endOf(result)));
        if (*result.status != 0) throw Error(failure(kEvaluatorFailed, command, *result.status, endOf(result)));
        const Names lines = splitLines(trimmed(result.output));
        const auto figure = lines.empty() ? std::nullopt : parseNumber(trimmed(lines.back()));
        if (!figure) throw Error(failure(kEvaluatorSilent, command, endOf(result)));
        return *figure;
    };
}

Diagnostics checkEvaluator(const Recipe& recipe, const Context& context) {
    if (recipe.evaluator.empty() || context.evaluator) return {};
    if (recipe.goal.needsTask()) throw Error(failure(kEvaluatorNotRun, recipe.evaluator));
    return {warning(kEvaluatorNotRun, recipe.evaluator)};
}

double callEvaluator(const Path& model, const Context& context) {
    context.part(0, 1, kEvaluating).check();
    const double figure = context.evaluator(model, context.stop);
    if (!std::isfinite(figure)) throw Error(failure(kEvaluatorNotFinite, figure));
    return figure;
}

}  // namespace equant
