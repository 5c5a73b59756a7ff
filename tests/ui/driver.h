#pragma once

#include "core/store/demo.h"
#include "ui/base/text.h"
#include "ui/window/studio.h"
#include "ui/wizard/wizard.h"

#include <QTemporaryDir>

class QDialog;

namespace equant::test {

/// Points settings, caches and recovery files at a folder of their own. Make it before the QApplication.
class PrivateHome {
public:
    PrivateHome();

private:
    QTemporaryDir m_folder;
};

/// Handles events until `done` holds. Throws after `seconds`.
void waitUntil(const std::function<bool()>& done, int seconds = 120);
/// Handles events for a while, so that panels catch up.
void letEventsRun(int milliseconds = 60);
/// Calls `answer` with the next modal dialog, from within its event loop.
void onNextDialog(std::function<void(QDialog&)> answer);
void chooseFileIn(QDialog& dialog, const Path& file);
void chooseFileNext(const Path& file);
void pressNext(const QString& buttonText);

/// The demo, unpacked once, with few enough samples for a test.
const Demo& quickDemo();

/// Works a real studio window, as a user would.
class Driver {
public:
    Driver();

    [[nodiscard]] ui::Workspace& workspace() { return m_studio.workspace(); }
    [[nodiscard]] ui::MainWindow& window() { return m_studio.window(); }
    [[nodiscard]] ui::Snapshot document() { return workspace().document(); }
    [[nodiscard]] Path file(const QString& name) const { return ui::toPath(m_folder.filePath(name)); }

    template <class T>
    T& find(const QString& name = {}) {
        if (T* found = window().findChild<T*>(name)) return *found;
        throw std::runtime_error("the window has no " + name.toStdString());
    }

    /// These throw if the thing is disabled.
    void trigger(const QString& action);
    void click(const QString& button);
    void type(const QString& field, const QString& text);

    /// Waits for all jobs, those in the background too.
    void settle();
    /// Opens a model and waits until its graph is on screen.
    void open(const Path& model);
    void run(const Path& model, const Recipe& recipe);
    ui::Wizard& startWizard();
    /// Waits for Next to be enabled, and presses it.
    void next();

private:
    QTemporaryDir m_folder;
    ui::Studio m_studio;
};

}  // namespace equant::test
