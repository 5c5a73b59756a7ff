#pragma once

#include "app/request/request.h"
#include "core/base/json.h"
#include "core/document/run_files.h"
#include "core/engine/profiling.h"

// The work of the commands that Python has too. It writes their files, and prints nothing.
namespace equant::cli {

/// Puts the provider that was asked for into the context. It may start threads.
void startProvider(Request& request);

/// Calls a setting by the flag that the user typed for it.
Diagnostics spelledAsGiven(Diagnostics findings, const Request& request);

/// What any command reads and writes, apart from its output.
RunFiles filesOf(const Request& request);

struct Quantized {
    Document document;
    double seconds = 0;
};

/// One result for each model of a folder, the main one last.
std::vector<Quantized> quantizeAll(const Request& request, const Context& context);

struct Comparison {
    Evaluation evaluation;
    std::optional<Document> detail;  ///< if the layers were asked for
};

Comparison comparisonFor(const Request& request, const Context& context);
ModelProfile profileFor(const Request& request, const Context& context);

struct Collected {
    size_t tensors = 0;
    size_t samples = 0;
    double seconds = 0;
    Diagnostics findings;
};

Collected collectFor(const Request& request, const Context& context);

Json jsonOf(const Comparison& comparison);
Json jsonOf(const ModelProfile& profile);

}  // namespace equant::cli
