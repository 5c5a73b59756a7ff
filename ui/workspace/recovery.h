#pragma once

#include "ui/jobs/job_runner.h"
#include "ui/workspace/history.h"

#include <QLockFile>

namespace equant::ui {

/// Keeps a copy of unsaved work on disk. A clean exit removes it, so a copy whose owner is gone means a crash.
class Recovery : public QObject {
    Q_OBJECT
public:
    Recovery();
    ~Recovery() override;

    /// Null says that there is nothing unsaved.
    void keep(Snapshot unsaved);

    /// The copies that crashed studios left, the newest first.
    static std::vector<Path> orphans();
    static void discard(const Path& orphan);
    /// Takes over an orphan's file as this studio's own copy.
    void adopt(const Path& orphan);

Q_SIGNALS:
    void failed(const equant::Diagnostic& diagnostic);

private:
    void write();

    Path m_folder;
    std::unique_ptr<QLockFile> m_lock;
    Snapshot m_unsaved;
    QTimer m_delay;
    std::unique_ptr<JobRunner> m_jobs;
};

}  // namespace equant::ui
