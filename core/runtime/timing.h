#pragma once

#include "core/base/option_traits.h"
#include "core/platform/process.h"
#include "core/runtime/session.h"

namespace equant {

/// What is timed.
struct TimingOptions {
    int threads = 1;
    Names shape;
    std::string runtime;  ///< no option: the target decides it. Empty for the backend's own

    [[nodiscard]] Backend on(Backend backend) const {
        backend.timingThreads = threads;
        if (!runtime.empty()) backend = {.runtime = runtime, .timingThreads = threads};
        return backend;
    }
    /// Whether a session that was loaded for other work can be timed as it is.
    [[nodiscard]] bool suitsAnySession() const { return threads == 1 && runtime.empty(); }

    bool operator==(const TimingOptions&) const = default;
    void fields(auto& field) {
        field("threads", threads, Label{"Timing threads", "How many cores one run of the model gets when it is timed."},
              Limits{1, 1024});
        field(
            "shape", shape,
            Label{"Timing shape", "The input to time, as in image=1x3x224x224. By default, the first sample's shape."});
    }
};

/// The input to time: the sample, cut or repeated to the shapes that the options give. For an input that the sample
/// lacks, it makes up values, and takes 1 for each open axis.
Feed timingFeed(const Graph& graph, Feed sample, const TimingOptions& options);
/// As in "image 1x3x224x224".
std::string shapesOf(const Graph& graph, const Feed& feed);

/// The times of one model, in rounds that it shared with others.
struct Timing {
    std::vector<double> roundsMs;

    /// The lower quartile, which other work on the machine disturbs little.
    [[nodiscard]] double ms() const;
    /// The median over the rounds that it shared with another model.
    [[nodiscard]] double shareOf(const Timing& other) const;
};

using platform::threadSeconds;

/// A run's results and its milliseconds. A model on one thread is timed by that thread's CPU time.
std::pair<Feed, double> timedRun(const Session& model, const Feed& feed, const std::stop_token& stop);

/// Runs the models in turn, for `fewestRounds` and then until they have taken `seconds`. Slow ones get three
/// rounds.
std::vector<Timing> timeInTurn(const std::vector<Session>& models, const Feed& feed, size_t fewestRounds,
                               double seconds, const Context& context);

}  // namespace equant
