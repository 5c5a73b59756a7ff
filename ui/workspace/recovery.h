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

    struct Work {
        Snapshot document;  ///< null if there is nothing unsaved
        Recipe draft;
        Path project;

        bool operator==(const Work&) const = default;
    };
    /// Of a model beyond a gigabyte, it keeps only the settings.
    void keep(Work unsaved);

    /// The copies that crashed studios left, the newest first.
    static std::vector<Path> orphans();
    /// With its draft.
    static Document open(const Path& orphan, const Context& context);
    static Path projectOf(const Path& orphan);
    static void discard(const Path& orphan);
    /// Takes over an orphan's file as this studio's own copy.
    void adopt(const Path& orphan);

Q_SIGNALS:
    void failed(const equant::Diagnostic& diagnostic);

private:
    void write();

    Path m_folder;
    std::unique_ptr<QLockFile> m_lock;
    Work m_unsaved;
    std::weak_ptr<const Document> m_written;
    QTimer m_delay;
    std::unique_ptr<JobRunner> m_jobs;
};

}  // namespace equant::ui
