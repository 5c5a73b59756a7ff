#include "ui/workspace/recovery.h"

#include "core/base/folder.h"
#include "core/base/json.h"
#include "core/data/description/settings.h"
#include "core/engine/opening.h"
#include "core/graph/model_file.h"
#include "core/store/project.h"
#include "core/store/recipe_file.h"
#include "ui/base/text.h"
#include "ui/workspace/lookup.h"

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

constexpr const char* kSettingsFile = "settings.json";

/// None for a copy that an earlier version left.
Settings settingsBeside(const Path& copy) try {
    return Settings::read(copy.parent_path() / kSettingsFile);
} catch (const Error&) {
    return {};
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

void Recovery::keep(Work unsaved) {
    if (unsaved == m_unsaved) return;
    m_unsaved = std::move(unsaved);
    m_delay.start();
}

void Recovery::write() {
    const bool isNew = m_written.lock() != m_unsaved.document;
    m_jobs->start({}, [this, isNew, work = m_unsaved, folder = m_folder](const Context&, const Post&) {
        const Delivery note = [this, document = work.document] { m_written = document; };
        if (!work.document) {
            removeFolder(folder);
            return note;
        }
        std::filesystem::create_directories(folder);
        const Path copy =
            folder /
            (work.project.empty() ? nameOfModel(*work.document) : work.project.filename()).replace_extension(".equant");
        const auto asText = [](const Path& path) { return fromPath(path).toStdString(); };
        writeFile(folder / kSettingsFile, printJson({{"copy", asText(copy.filename())},
                                                     {"model", asText(work.document->source.file)},
                                                     {"project", asText(work.project)},
                                                     {"recipe", recipeText(withAbsolutePaths(work.draft))}}));
        if (weightBytesOf(*work.document->original) > Context().largeModelBytes) {
            std::filesystem::remove(copy);
        } else if (isNew || !isFile(copy)) {
            saveProject(*work.document, copy);
        }
        return note;
    });
}

Document Recovery::open(const Path& orphan, const Context& context) {
    const Settings settings = settingsBeside(orphan);
    const Path saved = isFile(orphan) ? orphan : projectOf(orphan);
    Document document = isFile(saved) ? loadProject(saved) : openModel(settings.get<std::string>("model"), context);
    if (settings.has("recipe")) document.draft = parseRecipe(settings.get<std::string>("recipe"));
    return document;
}

Path Recovery::projectOf(const Path& orphan) { return settingsBeside(orphan).get<std::string>("project"); }

std::vector<Path> Recovery::orphans() {
    std::vector<Path> found;
    for (const QFileInfo& folder : recoveryRoot().entryInfoList(QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time)) {
        const Path place = toPath(folder.filePath());
        const QFileInfoList files = QDir(folder.filePath()).entryInfoList({"*.equant"}, QDir::Files, QDir::Time);
        const Path name = settingsBeside(place / kSettingsFile)
                              .get<std::string>("copy", files.isEmpty() ? "" : files[0].fileName().toStdString());
        if (!name.empty() && lockOf(place)->tryLock()) found.push_back(place / name.filename());
    }
    return found;
}

void Recovery::discard(const Path& orphan) { removeFolder(orphan.parent_path()); }

void Recovery::adopt(const Path& orphan) {
    std::error_code error;
    removeFolder(m_folder);
    std::filesystem::rename(orphan.parent_path(), m_folder, error);
}

}  // namespace equant::ui
