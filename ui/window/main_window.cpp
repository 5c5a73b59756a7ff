#include "ui/window/main_window.h"

#include "core/base/folder.h"
#include "core/base/resources.h"
#include "core/graph/model_file.h"
#include "core/report/usage.h"
#include "ui/base/widgets.h"
#include "ui/graph/graph_panel.h"
#include "ui/jobs/job_bar.h"
#include "ui/panels/fixes_panel.h"
#include "ui/panels/pipeline_panel.h"
#include "ui/window/edit_actions.h"
#include "ui/window/start_page.h"
#include "ui/window/workbench.h"
#include "ui/wizard/data_page.h"

#include <QApplication>
#include <QClipboard>
#include <QCloseEvent>
#include <QDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QMessageBox>
#include <QMimeData>
#include <QPointer>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QStatusBar>

namespace equant::ui {
namespace {

Path droppedFile(const QMimeData& content) {
    const Path file = content.urls().size() == 1 ? toPath(content.urls().front().toLocalFile()) : Path();
    return isOneOf(extensionOf(file), {".onnx", ".equant"}) || isSafetensors(file) ||
                   (!file.empty() && isFile(file / "config.json"))
               ? file
               : Path();
}

}  // namespace

MainWindow::MainWindow(Workspace& workspace)
    : m_workspace(workspace),
      m_workbench(new Workbench(workspace)),
      m_edits(new EditActions(workspace, this)),
      m_pages(new QStackedWidget),
      m_problem(new Banner),
      m_comparison(new Banner) {
    setWindowIcon(icon("equant"));
    setAcceptDrops(true);
    makeFileMenu();
    makeEditMenu();
    makeQuantizeMenu();
    makeViewMenu();
    makeToolBar();

    m_pages->addWidget(new StartPage(workspace, {named("wizard"), named("open"), named("demo")}));
    m_pages->addWidget(m_workbench);
    // Until it is first shown, it asks for the room of all its tabs side by side.
    m_workbench->setMinimumSize(960, 500);
    m_problem->setObjectName("problem");
    m_problem->addBeside(button(tr("Dismiss"), "dismiss", m_problem, [this] { m_problem->hide(); }));
    setCentralWidget(widgetOf(column({m_problem, makeComparisonBar(), makeExportNotice(), {m_pages, 1}})));
    auto* done = new ElidedLabel;
    statusBar()->addWidget(done, 1);
    statusBar()->addPermanentWidget(new JobBar(workspace.jobs()), 2);

    for (QWidget* widget :
         std::initializer_list<QWidget*>{m_workbench->graph()->view(), findChild<QWidget*>("layerTable")}) {
        widget->setContextMenuPolicy(Qt::CustomContextMenu);
        connect(widget, &QWidget::customContextMenuRequested, this, [this, widget](QPoint place) {
            QMenu::exec(m_workspace.selection().empty() ? m_edits->forWholeGraph() : m_edits->forSelection(),
                        widget->mapToGlobal(place));
        });
    }
    workspace.mayRun = [window = QPointer(this)](const QString& command) { return window && window->mayRun(command); };
    connect(m_workbench->pipeline(), &PipelinePanel::dataWanted, this, &MainWindow::chooseData);
    connect(&workspace, &Workspace::stateChanged, this, &MainWindow::follow);
    connect(&workspace, &Workspace::draftChanged, this, [this] { setWindowModified(m_workspace.isModified()); });
    connect(findChild<FixesPanel*>(), &FixesPanel::searchWanted, this, &MainWindow::findFixes);
    connect(&workspace, &Workspace::editWasIdle, this,
            [this] { m_problem->say(Severity::Note, tr("That edit would change nothing, so it was not made.")); });
    connect(&workspace.jobs(), &JobRunner::canFinishChanged, this, &MainWindow::follow);
    connect(&workspace, &Workspace::failed, this, [this](const Diagnostic& error) {
        m_problem->say(Severity::Error, sentenceOf(error));
        if (!error.node.empty() && m_workspace.document()) m_workspace.select({.nodes = {error.node}});
    });
    connect(&workspace, &Workspace::wrote, this,
            [done](const QString& file) { done->setFullText(tr("Wrote %1").arg(file)); });
    connect(&workspace.jobs(), &JobRunner::started, this, [this, done] {
        if (!m_workspace.busy()) return;
        m_problem->hide();
        done->setFullText({});
    });
    connect(&workspace.jobs(), &JobRunner::ended, this, [this](JobOutcome outcome) {
        if (const auto next = std::exchange(m_afterJob, nullptr); next && outcome == JobOutcome::Done) next();
    });
    connect(&workspace, &Workspace::splitsSuggested, this, [this] {
        if (!m_workspace.document()->splitSuggestions.empty()) return m_workbench->reveal("findings");
        m_problem->say(Severity::Note, tr("No layer gains enough from a split."));
    });
    connect(&workspace, &Workspace::opened, this, [this] {
        m_problem->hide();
        const Snapshot document = m_workspace.document();
        if (!document || !document->foreign.empty()) return;
        // A source model that has moved or changed, or one that cannot be quantized, is too important for a dock.
        const auto grave = std::ranges::find_if(
            document->modelFindings, [](const Diagnostic& finding) { return finding.severity != Severity::Note; });
        if (grave != document->modelFindings.end()) m_problem->say(grave->severity, sentenceOf(*grave));
    });

    if (!restoreGeometry(QSettings().value("geometry").toByteArray()))
        resize(QSize(1280, 800).boundedTo(screen()->availableSize() - QSize(20, 60)));
    follow();
}

QWidget* MainWindow::makeExportNotice() {
    auto* notice = new Banner;
    notice->setObjectName("exportNotice");
    const auto usage = [this] { return qs(usageOf(*m_workspace.document())); };
    notice->addBeside(
        button(tr("Copy the lines"), "copyUsage", notice, [usage] { QGuiApplication::clipboard()->setText(usage()); }));
    notice->addBeside(button(tr("Dismiss"), "dismissExport", notice, [notice] { notice->hide(); }));
    connect(&m_workspace, &Workspace::exported, notice, [this, notice, usage] {
        // The wizard has a page for it.
        if (QApplication::activeModalWidget() != nullptr) return;
        const std::vector<Path>& files = m_workspace.document()->exportedFiles;
        QStringList names;
        for (const Path& file : files) names << fromPath(file.filename());
        notice->say(Severity::Note, tr("Written to %1: %2").arg(fromPath(files.at(0).parent_path()), names.join(", ")) +
                                        '\n' + usage());
    });
    connect(&m_workspace, &Workspace::documentChanged, notice, [this, notice] {
        if (!m_workspace.document() || m_workspace.document()->exportedFiles.empty()) notice->hide();
    });
    return notice;
}

QWidget* MainWindow::makeComparisonBar() {
    m_comparison->setObjectName("comparison");
    m_comparison->addBeside(button(tr("Choose its float model…"), "chooseFloat", this, [this] {
        const Path file = askOpenFile(this, tr("Open the float model"), tr("ONNX model (*.onnx)"));
        if (!file.empty()) m_workspace.openPair(file, m_workspace.document()->foreign);
    }));
    m_comparison->addBeside(button(tr("Compare"), "comparePair", this, [this] {
        if (!requireData(true)) return;
        m_workspace.compare();
        m_afterJob = [this] {
            m_workbench->reveal("layers");
            m_workbench->reveal("findings");
        };
    }));
    m_comparison->addBeside(button(tr("Redo with Equant"), "redoPair", this, [this] { named("run")->trigger(); }));
    return m_comparison;
}

bool MainWindow::requireData(bool isNeeded) {
    if (isNeeded && m_workspace.draft().data.empty()) chooseData();
    return !isNeeded || !m_workspace.draft().data.empty();
}

void MainWindow::findFixes() {
    m_workbench->reveal("fixes");
    if (m_workspace.isUpToDate() && !m_workspace.draft().data.empty()) return m_workspace.suggestRemedies();
    if (!requireData(true)) return;
    m_workspace.run();
    m_afterJob = [this] { m_workspace.suggestRemedies(); };
}

void MainWindow::compareFiles() {
    const Path exact = askOpenFile(this, tr("Open the float model"), tr("ONNX model (*.onnx)"));
    const Path quantized =
        exact.empty() ? Path() : askOpenFile(this, tr("Open the quantized model"), tr("ONNX model (*.onnx)"));
    if (!quantized.empty()) afterSaving([=, this] { m_workspace.openPair(exact, quantized); });
}

void MainWindow::follow() {
    const Snapshot document = m_workspace.document();
    const History& history = m_workspace.history();
    const std::array met{true, !m_workspace.busy(), document != nullptr, m_workspace.isReady(),
                         m_workspace.isReady() && m_workspace.canEdit()};
    for (const auto& [action, needs] : m_actions) action->setEnabled(met.at(size_t(needs)));
    named("stop")->setEnabled(m_workspace.busy());
    named("finish")->setEnabled(m_workspace.jobs().canFinish());
    named("undo")->setEnabled(m_workspace.isReady() && history.canUndo());
    named("redo")->setEnabled(m_workspace.isReady() && history.canRedo());
    named("undo")->setText(history.canUndo() ? tr("Undo: %1").arg(history.undoLabel()) : tr("Undo"));
    named("redo")->setText(history.canRedo() ? tr("Redo: %1").arg(history.redoLabel()) : tr("Redo"));
    if (document && !document->layerErrors.empty()) named("layers")->setEnabled(false);

    m_pages->setCurrentIndex(document ? 1 : 0);
    const bool isPair = m_workspace.isPair();
    if (isPair && document->evaluation) named("report")->setEnabled(m_workspace.isReady());
    m_comparison->say(
        Severity::Note,
        isPair ? tr("%1 was quantized elsewhere, from %2.")
                     .arg(fromPath(document->foreign.filename()), fromPath(document->source.file.filename()))
               : tr("This model is quantized already. With its float model, Equant shows where it loses accuracy."));
    m_comparison->setVisible(m_workspace.hasPlan() && !m_workspace.canEdit());
    m_comparison->setEnabled(m_workspace.isReady());
    for (QPushButton* each : m_comparison->findChildren<QPushButton*>())
        each->setVisible(isPair != (each->objectName() == "chooseFloat"));
    const Path file =
        !document || !m_workspace.projectFile().empty() ? m_workspace.projectFile() : nameOfModel(*document);
    setWindowTitle(document ? fromPath(file.filename()) + "[*] — Equant" : "Equant[*]");
    setWindowModified(m_workspace.isModified());
}

void MainWindow::openFile(const Path& file) {
    if (!file.empty()) afterSaving([this, file] { m_workspace.open(file); });
}

bool MainWindow::save(bool askForName) {
    Path file = m_workspace.projectFile();
    if (file.empty() || askForName) {
        file = askSaveFile(this, tr("Save the project"), tr("Equant project (*.equant)"),
                           fromPath(nameOfModel(*m_workspace.document()).stem()) + ".equant");
    }
    if (!file.empty()) m_workspace.save(file);
    return !file.empty();
}

void MainWindow::afterSaving(std::function<void()> next) {
    if (!m_workspace.isModified()) return next();
    QMessageBox question(QMessageBox::Question, "Equant", tr("Save your work on this model first?"),
                         QMessageBox::NoButton, this);
    const QPushButton* keep = question.addButton(tr("Save"), QMessageBox::AcceptRole);
    const QPushButton* drop = question.addButton(tr("Discard"), QMessageBox::DestructiveRole);
    question.addButton(tr("Cancel"), QMessageBox::RejectRole);
    question.exec();
    if (question.clickedButton() == drop) next();
    if (question.clickedButton() == keep && save(false)) m_afterJob = std::move(next);
}

void MainWindow::exportModel(Path file) {
    // A checkpoint becomes a folder.
    if (isSafetensors(m_workspace.document()->source.file) && extensionOf(file) == ".onnx") file.replace_extension();
    if (!m_workspace.isStale()) return m_workspace.exportModel(file);
    QMessageBox question(QMessageBox::Question, "Equant", tr("The settings have changed since this model was made."),
                         QMessageBox::NoButton, this);
    const QPushButton* rerun = question.addButton(tr("Run again, then export"), QMessageBox::AcceptRole);
    const QPushButton* earlier = question.addButton(tr("Export the earlier model"), QMessageBox::ActionRole);
    question.addButton(tr("Cancel"), QMessageBox::RejectRole);
    question.exec();
    if (question.clickedButton() == earlier) m_workspace.exportModel(file);
    if (question.clickedButton() != rerun) return;
    m_workspace.run();
    m_afterJob = [this, file] { m_workspace.exportModel(file); };
}

void MainWindow::chooseData() {
    QDialog dialog(this);
    dialog.setWindowTitle(tr("Data"));
    auto* page = new DataPage(m_workspace);
    QPushButton* done = button(tr("Done"), "dataDone", &dialog, [&] { dialog.accept(); });
    dialog.setLayout(column({{page, 1}, row({Item::space(), done})}, 12));
    dialog.resize(860, 560);
    page->enter();
    dialog.exec();
}

bool MainWindow::mayRun(const QString& command) {
    QMessageBox question(
        QMessageBox::Warning, "Equant",
        tr("The recipe names an evaluator. It can do all that you can do on this computer. Run this command?") +
            "\n\n" + command,
        QMessageBox::NoButton, this);
    question.setTextFormat(Qt::PlainText);
    const QPushButton* allow = question.addButton(tr("Run it"), QMessageBox::AcceptRole);
    question.setDefaultButton(question.addButton(tr("Go on without it"), QMessageBox::RejectRole));
    question.exec();
    return question.clickedButton() == allow;
}

void MainWindow::showAbout() {
    QMessageBox::about(
        this, tr("About Equant"),
        tr("Equant %1, a studio that quantizes ONNX models.\n\nIt uses Qt %2, ONNX Runtime and QCustomPlot. "
           "QCustomPlot is under the GPL, and so is this program, which links it.")
            .arg(qs(version()), qVersion()));
}

void MainWindow::saveLayout() const {
    QSettings().setValue("geometry", saveGeometry());
    m_workbench->saveLayout();
}

void MainWindow::closeEvent(QCloseEvent* event) {
    if (m_mayClose || !m_workspace.isModified()) {
        m_workspace.jobs().cancel();
        saveLayout();
        return;
    }
    event->ignore();
    afterSaving([this] {
        m_mayClose = true;
        QTimer::singleShot(0, this, &QWidget::close);
    });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    if (!droppedFile(*event->mimeData()).empty() && !m_workspace.busy()) event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent* event) {
    // A question asked from within the drop would hold up the program that the file came from.
    QTimer::singleShot(0, this, [this, file = droppedFile(*event->mimeData())] { openFile(file); });
}

}  // namespace equant::ui
