#pragma once

#include "app/request/request.h"
#include "core/base/json.h"
#include "core/data/samples/spool.h"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace equant::cli {

/// One call from Python. The work runs on a thread of its own and never calls back. Python waits for its events, so
/// that the user's code runs on the user's thread, and Ctrl+C reaches it.
class PythonJob {
public:
    /// `call` has the command, its files, its keywords, the folders that arrays will fill, and whether Python
    /// evaluates.
    void start(const Json& call);
    /// Adds an array to the batch for that folder. A null tensor ends the batch.
    void feed(const Path& folder, const std::string& name, const Tensor& array);
    void run();
    /// The next event, or the progress if there is none within `seconds`.
    Json wait(double seconds);
    void answer(double figure);

private:
    [[nodiscard]] Json work() const;
    void post(Json event);
    double evaluate(const Path& model, const std::stop_token& stop);

    Request m_request;
    Path m_recipeFile;
    std::map<Path, Spool> m_spools;
    NamedArrays m_batch;
    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    std::deque<Json> m_events;
    Json m_progress = {{"event", "progress"}, {"done", 0.0}, {"activity", ""}};
    std::optional<double> m_answer;
    std::jthread m_worker;  ///< last, so that it is stopped and joined before the rest goes
};

/// The event for the exception that is being handled.
Json failureEvent();

}  // namespace equant::cli
