#include "core/base/diagnostic.h"

#include <new>
#include <system_error>

namespace equant {
namespace {

constexpr Message kOutOfMemory{"out-of-memory", "The computer ran out of memory.",
                               "Use fewer samples or threads, or lower the memory budget."};
constexpr Message kUnexpected{"unexpected", "The work failed unexpectedly: %1",
                              "This is probably a fault in Equant. Please report it, with the model if you can."};

}  // namespace

Diagnostic Diagnostic::in(std::filesystem::path where) const {
    Diagnostic copy = *this;
    copy.file = std::move(where);
    return copy;
}

Diagnostic Diagnostic::at(std::string nodeName) const {
    Diagnostic copy = *this;
    copy.node = std::move(nodeName);
    return copy;
}

std::string Diagnostic::text() const {
    std::string result;
    if (!file.empty()) result += file.string() + ": ";
    if (!node.empty()) result += "node '" + node + "': ";
    result += substitute(problem, arguments);
    if (!remedy.empty()) result += " " + substitute(remedy, arguments);
    return result;
}

std::string substitute(std::string_view pattern, const std::vector<std::string>& arguments) {
    std::string result;
    for (size_t i = 0; i < pattern.size(); ++i) {
        const size_t slot = pattern[i] == '%' && i + 1 < pattern.size() ? size_t(pattern[i + 1] - '1') : SIZE_MAX;
        if (slot < arguments.size()) {
            result += arguments[slot];
            ++i;
        } else {
            result += pattern[i];
        }
    }
    return result;
}

Diagnostic makeDiagnostic(Severity severity, const Message& message, std::vector<std::string> arguments) {
    return {.severity = severity,
            .code = std::string(message.code),
            .problem = std::string(message.problem),
            .remedy = std::string(message.remedy),
            .arguments = std::move(arguments)};
}

bool isOutOfMemory(const std::exception& exception) {
    // A thread that gets no stack fails with EAGAIN, and libraries pass a failed allocation on as text.
    const auto* system = dynamic_cast<const std::system_error*>(&exception);
    const std::string_view text = exception.what();
    return dynamic_cast<const std::bad_alloc*>(&exception) != nullptr ||
           (system != nullptr && (system->code() == std::errc::resource_unavailable_try_again ||
                                  system->code() == std::errc::not_enough_memory)) ||
           text.find("bad_alloc") != std::string_view::npos ||
           text.find("Failed to allocate memory") != std::string_view::npos;
}

Diagnostic diagnose(const std::exception& exception) {
    if (const auto* error = dynamic_cast<const Error*>(&exception)) return error->diagnostic();
    if (isOutOfMemory(exception)) return failure(kOutOfMemory);
    return failure(kUnexpected, exception.what());
}

}  // namespace equant
