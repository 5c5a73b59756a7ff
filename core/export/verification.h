#pragma once

#include "core/analysis/accuracy.h"
#include "core/data/samples/samples.h"
#include "core/runtime/timing.h"

namespace equant {

/// Times of single runs, taken in turn.
struct Latency {
    double floatMs = 0;  ///< of the faster form of the float model
    double quantizedMs = 0;
    std::string cpu;  ///< empty in a project of version 1
    int threads = 1;
    std::string shapes;
    std::optional<double> floatTokenMs;  ///< for a decoder, whose figures above are those of its prompt
    std::optional<double> quantizedTokenMs;

    std::optional<double> noise;  ///< how far `ratio` moved between the rounds, as one standard error

    /// Over the float model's; a prompt and a token count alike.
    [[nodiscard]] double ratio() const {
        const double first = quantizedMs / floatMs;
        return floatTokenMs && quantizedTokenMs ? (first + *quantizedTokenMs / *floatTokenMs) / 2 : first;
    }
    /// Where and how it was timed, in words.
    [[nodiscard]] Diagnostic conditions() const;

    void fields(auto& field) {
        field("floatMs", floatMs)("quantizedMs", quantizedMs)("cpu", cpu)("threads", threads)("shapes", shapes);
        field("floatTokenMs", floatTokenMs)("quantizedTokenMs", quantizedTokenMs)("noise", noise);
    }
};

/// Long enough for a quick model to get a steady figure, and too short for anyone to notice.
constexpr double kTimingSeconds = 0.2;

/// The first run for the first sample, and after a prompt also a run for one token.
std::vector<Feed> stepsToTime(const Samples& samples, const Session& floatModel, const Context& context);
/// `models` are the forms of the float model, and then the quantized one.
Latency measureLatency(const std::vector<Session>& models, const Graph& graph, const std::vector<Feed>& steps,
                       const TimingOptions& timing, double seconds, const Context& context);

struct KernelCount {
    size_t integer = 0;  ///< weighted layers that ONNX Runtime runs as integer kernels
    Names inFloat;       ///< and those that it does not

    void fields(auto& field) { field("integer", integer)("inFloat", inFloat); }
};

KernelCount countKernels(const Path& file);

/// Runs a QDQ graph fused and literally. If they differ by more than rounding explains, names the first layer that
/// does.
std::optional<Diagnostic> compareWithLiteralRun(const Graph& quantized, const Session& fused, const Feed& feed,
                                                const Context& context);

}  // namespace equant
