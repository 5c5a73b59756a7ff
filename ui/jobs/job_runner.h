#pragma once

#include "core/base/context.h"

#include <QObject>
#include <QTimer>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

namespace equant::ui {

/// Code that a job hands to the GUI thread.
using Delivery = std::function<void()>;
/// Delivers an event of a job that is still running. Safe from any thread.
using Post = std::function<void(Delivery)>;
/// Runs on the worker, on its own copies of what it needs, and returns the code that publishes its result.
using Work = std::function<Delivery(const Context&, const Post&)>;

struct JobProgress {
    double fraction = 0;
    std::string activity;
    std::string node;
    std::optional<double> secondsLeft;
};

enum class JobOutcome { Done, Cancelled, Failed };

/// Runs one job at a time on a thread of its own. The newest job wins: it stops the one before, waits for it to
/// unwind, and nothing of the older one is delivered any more.
class JobRunner : public QObject {
    Q_OBJECT
public:
    explicit JobRunner(QObject* parent = nullptr);
    /// Stops the job and waits for it.
    ~JobRunner() override;

    void start(const QString& title, Work work);
    /// The job's result is dropped even if it is complete. `ended` follows once the worker has let go.
    void cancel();
    /// Says that the running job heeds Context::finish.
    void allowFinishing();
    /// Asks such a job to end early with the best result that it has.
    void finish();

    [[nodiscard]] bool canFinish() const;
    [[nodiscard]] bool isFinishing() const;
    [[nodiscard]] bool busy() const { return m_current != nullptr; }
    [[nodiscard]] const QString& title() const { return m_title; }
    [[nodiscard]] const JobProgress& progress() const { return m_progress; }

Q_SIGNALS:
    void started();
    void progressed();
    void canFinishChanged();
    void failed(const equant::Diagnostic& diagnostic);
    void ended(equant::ui::JobOutcome outcome);

private:
    struct Job;
    void serve(const std::stop_token& quit);
    void execute(Job& job);
    void collect();

    QString m_title;
    JobProgress m_progress;
    std::shared_ptr<Job> m_current;
    // The GUI thread polls instead of being signalled. That throttles progress, and leaves one mutex as the only
    // link between the threads, which ThreadSanitizer can follow.
    QTimer m_poll;

    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::shared_ptr<Job> m_next;
    std::jthread m_worker;  ///< last, so that it is joined before the rest goes
};

}  // namespace equant::ui
