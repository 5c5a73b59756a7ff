#pragma once

#include "ui/workspace/workspace.h"

#include <QMainWindow>

class QStackedWidget;

namespace equant::ui {

class Banner;
class EditActions;
class Workbench;

class MainWindow : public QMainWindow {
    Q_OBJECT
public:
    explicit MainWindow(Workspace& workspace);

    [[nodiscard]] Workbench* workbench() const { return m_workbench; }
    void saveLayout() const;

Q_SIGNALS:
    /// The window has to be built anew to speak it.
    void languageChanged();

protected:
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    /// When an action can be used. Rest is the absence of a job, which Model and Plan also need.
    enum class Needs { Nothing, Rest, Graph, Model, Plan };
    QAction* add(QMenu* menu, const QString& name, const QString& text, const QKeySequence& key, Needs needs,
                 std::function<void()> act);
    /// An action that asks for a file to write, named like the model with `suffix`.
    QAction* addWriter(QMenu* menu, const QString& name, const QString& text, const QKeySequence& key, Needs needs,
                       const QString& filter, const QString& suffix, std::function<void(const Path&)> write);
    void makeFileMenu();
    void makeEditMenu();
    void makeQuantizeMenu();
    void makeViewMenu();
    void makeToolBar();
    void listRecentFiles();
    QWidget* makeExportNotice();
    [[nodiscard]] QAction* named(const QString& name) const;

    void follow();
    void openFile(const Path& file);
    bool save(bool askForName);
    /// Runs `next` once unsaved work has been saved or given up.
    void afterSaving(std::function<void()> next);
    void exportModel(Path file);
    void chooseData();
    /// Asks for data where it is needed, and returns whether there is some.
    bool requireData(bool isNeeded);
    void findFixes();
    void compareFiles();
    QWidget* makeComparisonBar();
    void showAbout();
    bool mayRun(const QString& command);

    Workspace& m_workspace;
    Workbench* m_workbench;
    EditActions* m_edits;
    QStackedWidget* m_pages;
    Banner* m_problem;
    Banner* m_comparison;
    QMenu* m_recent = nullptr;
    std::vector<std::pair<QAction*, Needs>> m_actions;
    std::function<void()> m_afterJob;  ///< runs only if the job succeeds
    bool m_mayClose = false;
};

}  // namespace equant::ui
