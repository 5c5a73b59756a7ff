#include "ui/workspace/recovery.h"

#include "core/store/project.h"
#include "ui/base/text.h"

#include <QDir>
#include <QStandardPaths>
#include <QUuid>

namespace equant::ui {
namespace {

QDir recoveryRoot() { return {QStandardPaths::writableLocation(QStandardPaths::AppDataLocation) + "/recovery"}; }

std::unique_ptr<QLockFile> lockOf(const Path& folder) {
    auto lock = std::make_unique<QLockFile>(fromPath(folder) + ".lock");
    lock->setStaleLockTime(0);  // only the owner's death frees it, however long it has run
    return lock;
}

void removeFolder(const Path& folder) {
    std::error_code ignored;
    std::filesystem::remove_all(folder, ignored);
}

}  // namespace

Recovery::Recovery()
    : m_folder(toPath(recoveryRoot().filePath(QUuid::createUuid().toString(QUuid::Id128)))),
      m_lock(lockOf(m_folder)),
      m_jobs(std::make_unique<JobRunner>()) {
    recoveryRoot().mkpath(".");
    m_lock->tryLock();
    m_delay.setSingleShot(true);
    m_delay.setInterval(1000);
    connect(&m_delay, &QTimer::timeout, this, &Recovery::write);
    connect(m_jobs.get(), &JobRunner::failed, this, &Recovery::failed);
}

Recovery::~Recovery() {
    m_jobs.reset();
    removeFolder(m_folder);
}

void Recovery::keep(Snapshot unsaved) {
    if (unsaved == m_unsaved) return;
    m_unsaved = std::move(unsaved);
    m_delay.start();
}

void Recovery::write() {
    m_jobs->start({}, [document = m_unsaved, folder = m_folder](const Context&, const Post&) {
        if (document) {
            std::filesystem::create_directories(folder);
            saveProject(*document, folder / document->source.file.filename().replace_extension(".equant"));
        } else {
            removeFolder(folder);
        }
        return Delivery();
    });
}

std::vector<Path> Recovery::orphans() {
    std::vector<Path> found;
    for (const QFileInfo& folder : recoveryRoot().entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time)) {
        const QFileInfoList files = QDir(folder.filePath()).entryInfoList({"*.equant"}, QDir::Files, QDir::Time);
        if (!files.isEmpty() && lockOf(toPath(folder.filePath()))->tryLock())
            found.push_back(toPath(files[0].filePath()));
    }
    return found;
}

void Recovery::discard(const Path& orphan) { removeFolder(orphan.parent_path()); }

void Recovery::adopt(const Path& orphan) {
    std::error_code error;
    std::filesystem::create_directories(m_folder, error);
    std::filesystem::rename(orphan, m_folder / orphan.filename(), error);
    if (!error) discard(orphan);
}

}  // namespace equant::ui
