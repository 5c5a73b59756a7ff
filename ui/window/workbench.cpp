#include "ui/window/workbench.h"

#include "ui/base/names.h"
#include "ui/base/widgets.h"
#include "ui/graph/graph_panel.h"
#include "ui/panels/edits_panel.h"
#include "ui/panels/features_panel.h"
#include "ui/panels/figures.h"
#include "ui/panels/findings_panel.h"
#include "ui/panels/fixes_panel.h"
#include "ui/panels/inspector.h"
#include "ui/panels/layers_panel.h"
#include "ui/panels/outputs_panel.h"
#include "ui/panels/pairs_panel.h"
#include "ui/panels/pipeline_panel.h"
#include "ui/panels/ranges_panel.h"
#include "ui/panels/runs_panel.h"
#include "ui/panels/sensitivity_panel.h"
#include "ui/panels/time_panel.h"
#include "ui/panels/trade_off_panel.h"
#include "ui/panels/training_panel.h"
#include "ui/panels/weights_panel.h"

#include <QAction>
#include <QDockWidget>
#include <QSettings>

namespace equant::ui {

Workbench::Workbench(Workspace& workspace)
    : m_graph(new GraphPanel(workspace)), m_pipeline(new PipelinePanel(workspace)) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowTabbedDocks | AllowNestedDocks);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCentralWidget(widgetOf(column({new Scoreboard(workspace), {m_graph, 1}})));
    centralWidget()->layout()->setSpacing(0);

    addDock("pipeline", tr("Pipeline"), Qt::LeftDockWidgetArea, m_pipeline);
    addDock("inspector", tr("Inspector"), Qt::RightDockWidgetArea, new Inspector(workspace));
    addDock("findings", tr("Findings"), Qt::RightDockWidgetArea, new FindingsPanel(workspace));
    addDock("ranges", tr("Activation ranges"), Qt::BottomDockWidgetArea, new RangesPanel(workspace));
    addDock("pairs", tr("Pair losses"), Qt::BottomDockWidgetArea, new PairsPanel(workspace));
    addDock("layers", tr("Layer errors"), Qt::BottomDockWidgetArea, new LayersPanel(workspace));
    addDock("training", tr("Training"), Qt::BottomDockWidgetArea, new TrainingPanel(workspace));
    addDock("runs", tr("Runs"), Qt::BottomDockWidgetArea, new RunsPanel(workspace));
    addDock("trade-offs", tr("Trade-offs"), Qt::BottomDockWidgetArea, new TradeOffPanel(workspace), "quantized");
    addDock("sensitivity", tr("Sensitivity"), Qt::BottomDockWidgetArea, new SensitivityPanel(workspace), "search");
    addDock("time", tr("Time"), Qt::BottomDockWidgetArea, new TimePanel(workspace));
    addDock("outputs", tr("Outputs"), Qt::BottomDockWidgetArea, new OutputsPanel(workspace), "image");
    addDock("weights", tr("Weights"), Qt::BottomDockWidgetArea, new WeightsPanel(workspace), "values");
    addDock("features", tr("Feature maps"), Qt::BottomDockWidgetArea, new FeaturesPanel(workspace), "image");
    addDock("fixes", tr("Fixes"), Qt::RightDockWidgetArea, new FixesPanel(workspace));
    addDock("edits", tr("Edits"), Qt::RightDockWidgetArea, new EditsPanel(workspace));
    nameForScreenReaders(*m_graph, tr("Graph"));
    stackDocks();  // side by side they would force the window wider

    // The view of what is going on comes to the front, unless the user has closed it.
    connect(&workspace, &Workspace::stepChanged, this, [this, &workspace] {
        const LiveRun& live = workspace.live();
        if (live.shows(Step::Plot::PairLosses)) findChild<QDockWidget*>("pairs")->raise();
        if (live.shows(Step::Plot::Curve)) findChild<QDockWidget*>("training")->raise();
        if (live.shows(Step::Plot::TradeOffs) && live.goal.isSet()) findChild<QDockWidget*>("trade-offs")->raise();
    });
    const auto countFindings = [this, &workspace] {
        const Snapshot document = workspace.document();
        const auto count = document ? std::ranges::count_if(groupedFindings(document->findings()),
                                                            [](const auto& group) {
                                                                return group.first.severity != Severity::Note &&
                                                                       group.first.code != "already-quantized";
                                                            })
                                    : 0;
        findChild<QDockWidget*>("findings")
            ->setWindowTitle(count > 0 ? tr("Findings (%1)").arg(count) : tr("Findings"));
    };
    connect(&workspace, &Workspace::documentChanged, this, countFindings);
    countFindings();
}

void Workbench::addDock(const QString& name, const QString& title, Qt::DockWidgetArea area, QWidget* content,
                        const QString& iconName) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(name);
    dock->setWidget(content);
    nameForScreenReaders(*content, title);
    addDockWidget(area, dock);
    m_docks.emplace_back(dock, area);
    if (auto* panel = qobject_cast<Panel*>(content))
        connect(dock, &QDockWidget::visibilityChanged, panel, &Panel::catchUp);

    auto* action = new QAction(icon(iconName.isEmpty() ? name : iconName), title, this);
    action->setShortcut(QString(m_docks.size() > 10 ? "Ctrl+Alt+%1" : "Alt+%1").arg(m_docks.size() % 10));
    connect(action, &QAction::triggered, this, [this, content, name] {
        reveal(name);
        const auto controls = content->findChildren<QWidget*>();
        const auto first = std::ranges::find_if(controls, [&](const QWidget* control) {
            return (control->focusPolicy() & Qt::TabFocus) != 0 && control->isVisibleTo(content) &&
                   control->isEnabled();
        });
        if (first != controls.end()) (*first)->setFocus();
    });
    m_dockActions << action;
}

void Workbench::reveal(const QString& dockName) {
    auto* dock = findChild<QDockWidget*>(dockName);
    dock->show();
    dock->raise();
}

std::map<Qt::DockWidgetArea, QDockWidget*> Workbench::stackDocks() {
    std::map<Qt::DockWidgetArea, QDockWidget*> firsts;
    for (const auto& [dock, area] : m_docks) {
        dock->setFloating(false);
        addDockWidget(area, dock);
        dock->show();
        if (const auto [first, isFirst] = firsts.emplace(area, dock); !isFirst) tabifyDockWidget(first->second, dock);
    }
    for (const auto& [area, dock] : firsts) dock->raise();
    return firsts;
}

void Workbench::resetLayout() {
    auto firsts = stackDocks();
    const int side = std::max(fontMetrics().height() * 17, width() / 7);
    resizeDocks({firsts[Qt::LeftDockWidgetArea], firsts[Qt::RightDockWidgetArea]}, {side, side * 6 / 5},
                Qt::Horizontal);
    resizeDocks({firsts[Qt::BottomDockWidgetArea]}, {std::max(270, height() * 36 / 100)}, Qt::Vertical);
}

void Workbench::saveLayout() const {
    // A layout that was saved with fewer docks has no place for the others, so their number is its version.
    if (m_arranged) QSettings().setValue("docks", saveState(int(m_docks.size())));
}

void Workbench::showEvent(QShowEvent* /*event*/) {
    // Only now is the size known that the docks divide.
    if (std::exchange(m_arranged, true)) return;
    if (!restoreState(QSettings().value("docks").toByteArray(), int(m_docks.size()))) resetLayout();
}

}  // namespace equant::ui
