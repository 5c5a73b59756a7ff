#pragma once

#include "core/base/diagnostic.h"

#include <chrono>
#include <functional>
#include <stop_token>

namespace equant {

/// What runs the models: a runtime by its name, and one of its providers.
struct Backend {
    std::string runtime = "onnxruntime";
    std::string provider = "CPU";
    int timingThreads = 0;  ///< above 0, a model is loaded as a user would load it, and one run uses that many cores

    bool operator==(const Backend&) const = default;
};

/// What long work needs from its caller: a backend, cores, memory, a way to report progress and a way to be stopped.
class Context {
public:
    struct Progress {
        double fraction;            ///< of the whole job
        std::string_view activity;  ///< an English phrase that translations know
        std::string_view node;      ///< the node being worked on, if any
    };

    /// Bounds the samples that work holds where their number decides its result. So the budget changes no result.
    static constexpr uint64_t kWorkingMemory = uint64_t(2) << 30;

    int threads = 0;                         ///< at most; 0 uses every core
    uint64_t memoryBudget = kWorkingMemory;  ///< for what can spill to disk
    /// Beyond this, weights are not held twice, and a language model is never loaded whole.
    uint64_t largeModelBytes = uint64_t(1) << 30;
    Backend backend;
    std::stop_token stop;
    /// Unlike `stop`, it ends a run with a result: the steps that are left are skipped, and the best so far is kept.
    std::stop_token finish;
    /// Where a long run notes how far it has come, to go on there after a kill. Empty for nowhere.
    std::filesystem::path resumeFolder;
    /// Called from worker threads, but never from two at once.
    std::function<void(const Progress&)> onProgress;

    /// The user's own metric of a model file, higher being better. It is here and in no document, so that only the
    /// caller can have it run.
    std::function<double(const std::filesystem::path& model, const std::stop_token& stop)> evaluator;

    /// The same context for the share of the work between two fractions.
    [[nodiscard]] Context part(double from, double to) const;
    [[nodiscard]] Context part(double from, double to, const Message& activity) const;
    [[nodiscard]] Context nth(size_t index, size_t count) const;
    [[nodiscard]] Context at(std::string node) const;
    /// The same context without progress, for inner loops.
    [[nodiscard]] Context quiet() const;

    /// Throws Cancelled if a stop was requested.
    void check() const;
    void report(double fraction) const;
    [[nodiscard]] size_t workers() const;

    /// Calls `work(index, worker)` for each index on all workers, reporting progress. Rethrows the error of the
    /// lowest index that failed.
    void forEach(size_t count, const std::function<void(size_t index, size_t worker)>& work) const;

private:
    double m_from = 0;
    double m_to = 1;
    std::string_view m_activity;
    std::string m_node;
};

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - m_start).count();
    }

private:
    std::chrono::steady_clock::time_point m_start = std::chrono::steady_clock::now();
};

}  // namespace equant
