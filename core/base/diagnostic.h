#pragma once

#include "core/base/enum_names.h"

#include <fmt/format.h>

#include <exception>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace equant {

/// A kind of error or finding. Its texts take %1, %2, ... and are the keys that translations use.
struct Message {
    std::string_view code;
    std::string_view problem;
    std::string_view remedy = {};
};

enum class Severity { Note, Warning, Error };
constexpr auto enumNames(Severity) { return namesOf("note", "warning", "error"); }

/// A message with its parts kept apart, so that a window can translate it and select the node.
struct Diagnostic {
    Severity severity = Severity::Note;
    std::string code;
    std::string problem;
    std::string remedy;
    std::vector<std::string> arguments;
    std::filesystem::path file;
    std::string node;

    [[nodiscard]] Diagnostic in(std::filesystem::path where) const;
    [[nodiscard]] Diagnostic at(std::string nodeName) const;
    [[nodiscard]] Diagnostic asError() const {
        Diagnostic copy = *this;
        copy.severity = Severity::Error;
        return copy;
    }
    /// The whole message in English: file, node, problem and remedy.
    [[nodiscard]] std::string text() const;

    void fields(auto& field) {
        field("severity", severity)("code", code)("problem", problem)("remedy", remedy);
        field("arguments", arguments)("file", file)("node", node);
    }
};

/// Fills in %1 to %9 in one sweep, so an argument that itself holds "%2" stays as it is.
std::string substitute(std::string_view pattern, const std::vector<std::string>& arguments);

Diagnostic makeDiagnostic(Severity severity, const Message& message, std::vector<std::string> arguments);

Diagnostic note(const Message& message, const auto&... arguments) {
    return makeDiagnostic(Severity::Note, message, {fmt::to_string(arguments)...});
}
Diagnostic warning(const Message& message, const auto&... arguments) {
    return makeDiagnostic(Severity::Warning, message, {fmt::to_string(arguments)...});
}
Diagnostic failure(const Message& message, const auto&... arguments) {
    return makeDiagnostic(Severity::Error, message, {fmt::to_string(arguments)...});
}

class Error : public std::exception {
public:
    explicit Error(Diagnostic diagnostic) : m_diagnostic(std::move(diagnostic)), m_text(m_diagnostic.text()) {}
    [[nodiscard]] const Diagnostic& diagnostic() const { return m_diagnostic; }
    [[nodiscard]] const char* what() const noexcept override { return m_text.c_str(); }

private:
    Diagnostic m_diagnostic;
    std::string m_text;
};

/// Unwinds work that the user stopped. It is no failure, so it is no Error.
class Cancelled : public std::exception {
public:
    [[nodiscard]] const char* what() const noexcept override { return "Cancelled."; }
};

bool isOutOfMemory(const std::exception& exception);
Diagnostic diagnose(const std::exception& exception);

using Diagnostics = std::vector<Diagnostic>;

/// Runs `work`, and names `file` in any error that names no file yet.
auto blaming(const std::filesystem::path& file, const auto& work) {
    try {
        return work();
    } catch (const Error& error) {
        throw error.diagnostic().file.empty() ? Error(error.diagnostic().in(file)) : error;
    }
}

}  // namespace equant
