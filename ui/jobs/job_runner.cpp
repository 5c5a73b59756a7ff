#include "ui/jobs/job_runner.h"

namespace equant::ui {

struct JobRunner::Job {
    Work work;
    std::stop_source stop;
    std::stop_source finish;
    bool heedsFinish = false;
    Stopwatch clock;

    // Guarded by the runner's mutex.
    JobProgress progress;
    std::vector<Delivery> events;
    Delivery result;
    std::optional<Diagnostic> error;
    bool over = false;
};

JobRunner::JobRunner(QObject* parent) : QObject(parent) {
    m_poll.setInterval(10);
    connect(&m_poll, &QTimer::timeout, this, &JobRunner::collect);
    m_worker = std::jthread([this](const std::stop_token& quit) { serve(quit); });
}

JobRunner::~JobRunner() { cancel(); }

void JobRunner::start(const QString& title, Work work) {
    cancel();
    m_title = title;
    m_progress = {};
    m_current = std::make_shared<Job>();
    m_current->work = std::move(work);
    {
        const std::scoped_lock lock(m_mutex);
        m_next = m_current;
    }
    m_wake.notify_one();
    m_poll.start();
    Q_EMIT started();
}

void JobRunner::cancel() {
    if (m_current) m_current->stop.request_stop();
}

void JobRunner::allowFinishing() {
    if (!m_current) return;
    m_current->heedsFinish = true;
    Q_EMIT canFinishChanged();
}

void JobRunner::finish() {
    if (!canFinish()) return;
    m_current->finish.request_stop();
    Q_EMIT canFinishChanged();
}

bool JobRunner::canFinish() const { return m_current && m_current->heedsFinish && !isFinishing(); }
bool JobRunner::isFinishing() const { return m_current && m_current->finish.stop_requested(); }

void JobRunner::serve(const std::stop_token& quit) {
    while (true) {
        std::unique_lock lock(m_mutex);
        if (!m_wake.wait(lock, quit, [this] { return m_next != nullptr; })) return;
        const std::shared_ptr<Job> job = std::exchange(m_next, nullptr);
        lock.unlock();
        execute(*job);
    }
}

void JobRunner::execute(Job& job) {
    Context context;
    context.stop = job.stop.get_token();
    context.finish = job.finish.get_token();
    context.onProgress = [&](const Context::Progress& progress) {
        const std::scoped_lock lock(m_mutex);
        job.progress = {progress.fraction, std::string(progress.activity), std::string(progress.node)};
    };
    const Post post = [&](Delivery event) {
        const std::scoped_lock lock(m_mutex);
        job.events.push_back(std::move(event));
    };

    Delivery result;
    std::optional<Diagnostic> error;
    try {
        context.check();
        result = job.work(context, post);
    } catch (const Cancelled&) {
        job.stop.request_stop();
    } catch (const std::exception& exception) {
        error = diagnose(exception);
    }
    job.work = nullptr;  // what it captured may be large, so it is freed here

    const std::scoped_lock lock(m_mutex);
    job.result = std::move(result);
    job.error = std::move(error);
    job.over = true;
}

void JobRunner::collect() {
    const std::shared_ptr<Job> job = m_current;
    std::unique_lock lock(m_mutex);
    JobProgress progress = job->progress;
    const std::vector<Delivery> events = std::exchange(job->events, {});
    const bool over = job->over;
    lock.unlock();

    // Any receiver may cancel the job or start another.
    for (const Delivery& event : events) {
        if (!job->stop.stop_requested()) event();
    }
    if (job != m_current) return;

    if (!over) {
        const bool moved = std::abs(progress.fraction - m_progress.fraction) >= 0.002;
        if (!moved && progress.node == m_progress.node && progress.activity == m_progress.activity) return;
        // Earlier than this, an estimate would be noise.
        if (const double seconds = job->clock.seconds(); seconds > 1 && progress.fraction > 0.02) {
            progress.secondsLeft = seconds * (1 - progress.fraction) / progress.fraction;
        }
        m_progress = std::move(progress);
        Q_EMIT progressed();
        return;
    }

    m_poll.stop();
    m_current.reset();
    m_progress = {};
    if (job->stop.stop_requested()) {
        Q_EMIT ended(JobOutcome::Cancelled);
    } else if (job->error) {
        Q_EMIT failed(*job->error);
        Q_EMIT ended(JobOutcome::Failed);
    } else {
        if (job->result) job->result();
        Q_EMIT ended(JobOutcome::Done);
    }
}

}  // namespace equant::ui
