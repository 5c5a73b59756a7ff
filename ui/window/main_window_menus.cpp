#include "ui/base/preferences.h"
#include "ui/base/widgets.h"
#include "ui/graph/diagram_painter.h"
#include "ui/graph/graph_panel.h"
#include "ui/window/edit_actions.h"
#include "ui/window/main_window.h"
#include "ui/window/workbench.h"
#include "ui/wizard/wizard.h"

#include <QActionGroup>
#include <QFileInfo>
#include <QMenuBar>
#include <QToolBar>

namespace equant::ui {
namespace {

void addChoices(QMenu* menu, const QStringList& texts, qsizetype current, const std::function<void(int)>& choose) {
    auto* group = new QActionGroup(menu);
    for (int i = 0; i < texts.size(); ++i) {
        QAction* action = group->addAction(menu->addAction(texts[i], menu, [choose, i] { choose(i); }));
        action->setCheckable(true);
        action->setChecked(i == current);
    }
}

}  // namespace

QAction* MainWindow::add(QMenu* menu, const QString& name, const QString& text, const QKeySequence& key, Needs needs,
                         std::function<void()> act) {
    QAction* action = menu->addAction(text, key, this, std::move(act));
    action->setObjectName(name);
    if (QFileInfo::exists(":/icons/" + name)) action->setIcon(icon(name));
    m_actions.emplace_back(action, needs);
    return action;
}

QAction* MainWindow::addWriter(QMenu* menu, const QString& name, const QString& text, const QKeySequence& key,
                               Needs needs, const QString& filter, const QString& suffix,
                               std::function<void(const Path&)> write) {
    return add(menu, name, text, key, needs, [=, this, write = std::move(write)] {
        const QString suggestion = fromPath(nameOfModel(*m_workspace.document()).stem()) + suffix;
        const Path file = askSaveFile(this, QString(text).remove(u'…'), filter, suggestion);
        if (!file.empty()) write(file);
    });
}

QAction* MainWindow::named(const QString& name) const {
    return std::ranges::find(m_actions, name, [](const auto& entry) { return entry.first->objectName(); })->first;
}

void MainWindow::makeFileMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    QAction* open = add(menu, "open", tr("Open…"), QKeySequence::Open, Needs::Rest, [this] {
        openFile(askOpenFile(this, tr("Open a model or a project"),
                             tr("Models and projects (*.onnx *.equant *.safetensors *.index.json)")));
    });
    open->setIconText(tr("Open"));
    open->setStatusTip(tr("Inspect an ONNX model, or go on with a saved project."));
    add(menu, "compare", tr("Compare two models…"), {"Ctrl+Shift+O"}, Needs::Rest, [this] { compareFiles(); });
    m_recent = menu->addMenu(tr("Open recent"));
    m_actions.emplace_back(m_recent->menuAction(), Needs::Rest);
    connect(&m_workspace, &Workspace::documentChanged, this, &MainWindow::listRecentFiles);
    connect(menu, &QMenu::aboutToShow, this, &MainWindow::listRecentFiles);
    listRecentFiles();
    QAction* demo = add(menu, "demo", tr("Open the demo"), {}, Needs::Rest,
                        [this] { afterSaving([this] { m_workspace.openDemo(); }); });
    demo->setIcon(icon("graph"));
    demo->setStatusTip(tr("Watch a small built-in image classifier being quantized."));
    add(menu, "reload", tr("Reload"), QKeySequence::Refresh, Needs::Model, [this] {
        if (const Snapshot open = m_workspace.document(); m_workspace.isPair() && m_workspace.projectFile().empty())
            return m_workspace.openPair(open->source.file, open->foreign, m_workspace.draft().data.path);
        openFile(m_workspace.projectFile().empty() ? m_workspace.document()->source.file : m_workspace.projectFile());
    });
    menu->addSeparator();
    add(menu, "save", tr("Save"), QKeySequence::Save, Needs::Model, [this] { save(false); });
    add(menu, "saveAs", tr("Save as…"), {"Ctrl+Shift+S"}, Needs::Model, [this] { save(true); });
    menu->addSeparator();
    addWriter(menu, "export", tr("Export the model…"), {"Ctrl+E"}, Needs::Plan, tr("ONNX model (*.onnx)"),
              ".quantized.onnx", [this](const Path& file) { exportModel(file); })
        ->setIconText(tr("Export"));
    addWriter(menu, "report", tr("Export a report…"), {}, Needs::Plan, tr("Web page (*.html);;JSON (*.json)"), ".html",
              [this](const Path& file) { m_workspace.saveReport(file); })
        ->setIconText(tr("Report"));
    addWriter(menu, "image", tr("Export the graph as an image…"), {"Ctrl+Shift+E"}, Needs::Model,
              kWritesSvg ? tr("SVG image (*.svg);;PNG image (*.png)") : tr("PNG image (*.png)"),
              kWritesSvg ? ".svg" : ".png", [this](const Path& file) { m_workbench->graph()->saveImage(file); });
    menu->addSeparator();
    addWriter(menu, "saveRecipe", tr("Save the recipe…"), {}, Needs::Model, tr("Recipe (*.json)"), ".recipe.json",
              [this](const Path& file) { m_workspace.saveRecipe(file); });
    add(menu, "loadRecipe", tr("Load a recipe…"), {}, Needs::Model, [this] {
        const Path file = askOpenFile(this, tr("Load a recipe"), tr("Recipe (*.json)"));
        if (!file.empty()) m_workspace.loadRecipe(file);
    });
    menu->addSeparator();
    add(menu, "close", tr("Close"), {"Ctrl+W"}, Needs::Model, [this] { afterSaving([this] { m_workspace.close(); }); });
    add(menu, "quit", tr("Quit"), {"Ctrl+Q"}, Needs::Nothing, [this] { close(); });
}

void MainWindow::listRecentFiles() {
    for (QAction* action : m_recent->actions()) {
        m_recent->removeAction(action);
        action->deleteLater();
    }
    for (const QString& file : recentFiles()) {
        const QKeySequence key(QString("Ctrl+%1").arg(m_recent->actions().size() + 1));
        m_recent->addAction(QString(file).replace('&', "&&"), key, this, [this, file] { openFile(toPath(file)); });
    }
    if (m_recent->isEmpty()) m_recent->addAction(tr("None yet"))->setEnabled(false);
}

void MainWindow::makeEditMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    add(menu, "undo", tr("Undo"), QKeySequence::Undo, Needs::Model, [this] { m_workspace.undo(); });
    add(menu, "redo", tr("Redo"), {"Ctrl+Shift+Z"}, Needs::Model, [this] { m_workspace.redo(); });
    menu->addSeparator();
    menu->addActions(m_edits->forSelection());
    menu->addSeparator();
    menu->addActions(m_edits->forWholeGraph());
}

void MainWindow::makeQuantizeMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&Quantize"));
    QAction* wizard = add(menu, "wizard", tr("Wizard…"), QKeySequence::New, Needs::Rest, [this] {
        auto* dialog = new Wizard(m_workspace, this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &Wizard::openWanted, this, &MainWindow::openFile);
        connect(dialog, &Wizard::demoWanted, this, [this] { afterSaving([this] { m_workspace.openDemo(false); }); });
        dialog->open();
    });
    wizard->setIconText(tr("Wizard"));
    wizard->setStatusTip(tr("From a model and some samples to a file that you can deploy, step by step."));
    add(menu, "data", tr("Choose data…"), {}, Needs::Model, [this] { chooseData(); });
    menu->addSeparator();
    QAction* run = add(menu, "run", tr("Run"), {"Ctrl+R"}, Needs::Model, [this] {
        if (requireData(m_workspace.needsData())) m_workspace.run();
    });
    run->setIcon(icon("run", Hue::Green));
    add(menu, "stop", tr("Stop"), Qt::Key_Escape, Needs::Nothing, [this] { m_workspace.jobs().cancel(); });
    add(menu, "finish", tr("Stop and keep the best so far"), {"Shift+Esc"}, Needs::Nothing,
        [this] { m_workspace.jobs().finish(); });
    menu->addSeparator();
    add(menu, "fixes", tr("Find fixes"), {"Ctrl+Shift+R"}, Needs::Model, [this] { findFixes(); });
    add(menu, "verify", tr("Verify and measure latency"), {}, Needs::Plan, [this] { m_workspace.verify(); });
    add(menu, "layers", tr("Measure the layers"), {}, Needs::Plan, [this] { m_workspace.measureLayers(); });
    add(menu, "rankQuantizers", tr("Measure the sensitivity"), {}, Needs::Plan, [this] {
        m_workbench->graph()->setOverlay(Overlay::Sensitivity);
        m_workspace.measureSensitivity();
    });
    add(menu, "timeLayers", tr("Time the layers"), {}, Needs::Plan, [this] {
        m_workbench->reveal("time");
        m_workspace.measureTimes();
    });
    add(menu, "split", tr("Look for layers to split"), {}, Needs::Plan, [this] { m_workspace.suggestSplits(); });
}

void MainWindow::makeViewMenu() {
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    const auto addViewActions = [&](const QList<QAction*>& actions) {
        menu->addActions(actions);
        for (QAction* action : actions) {
            if (action->isEnabled()) m_actions.emplace_back(action, Needs::Graph);  // the others look after themselves
        }
        menu->addSeparator();
    };
    addViewActions(m_workbench->graph()->menuActions());
    addViewActions(m_workbench->viewActions());
    add(menu, "maximize", tr("Maximize this view, or restore it"), Qt::Key_F11, Needs::Graph,
        [this] { m_workbench->toggleMaximized(); });
    add(menu, "resetLayout", tr("Restore the default layout"), {}, Needs::Graph,
        [this] { m_workbench->resetLayout(); });

    addChoices(menu->addMenu(tr("Theme")), {tr("As the system"), tr("Light"), tr("Dark")}, int(savedTheme()),
               [](int index) {
                   saveTheme(Theme(index));
                   applyTheme(Theme(index));
               });
    const QStringList languages = QStringList{QString()} + availableLanguages();
    QStringList names{tr("As the system"), "English"};
    for (const QString& language : languages.mid(names.size())) names << QLocale(language).nativeLanguageName();
    QMenu* languageMenu = menu->addMenu(tr("Language"));
    languageMenu->setObjectName("languages");
    m_actions.emplace_back(languageMenu->menuAction(), Needs::Rest);
    addChoices(languageMenu, names, languages.indexOf(savedLanguage()), [this, languages](int index) {
        saveLanguage(languages[index]);
        Q_EMIT languageChanged();
    });

    add(menuBar()->addMenu(tr("&Help")), "about", tr("About Equant"), {}, Needs::Nothing, [this] { showAbout(); });
}

void MainWindow::makeToolBar() {
    QToolBar* bar = addToolBar(tr("Tools"));
    bar->setMovable(false);
    bar->setIconSize({18, 18});
    bar->toggleViewAction()->setVisible(false);
    bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
    for (QAction* action : {named("undo"), named("redo"), named("save")}) action->setPriority(QAction::LowPriority);
    for (const QList<QAction*>& group : {QList{named("open"), named("save")}, QList{named("undo"), named("redo")},
                                         QList{named("wizard"), named("run"), named("stop"), named("fixes")},
                                         m_edits->forToolBar(), QList{named("export"), named("report")}}) {
        if (!bar->actions().isEmpty()) bar->addSeparator();
        bar->addActions(group);
    }
}

}  // namespace equant::ui
