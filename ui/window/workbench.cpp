#include "ui/window/workbench.h"

#include "ui/base/names.h"
#include "ui/base/widgets.h"
#include "ui/graph/graph_panel.h"
#include "ui/panels/edits_panel.h"
#include "ui/panels/features_panel.h"
#include "ui/panels/figures.h"
#include "ui/panels/findings_panel.h"
#include "ui/panels/fixes_panel.h"
#include "ui/panels/frontier_panel.h"
#include "ui/panels/inspector.h"
#include "ui/panels/layers_panel.h"
#include "ui/panels/outputs_panel.h"
#include "ui/panels/pairs_panel.h"
#include "ui/panels/pipeline_panel.h"
#include "ui/panels/ranges_panel.h"
#include "ui/panels/time_panel.h"
#include "ui/panels/training_panel.h"
#include "ui/panels/weights_panel.h"

#include <QAction>
#include <QApplication>
#include <QDockWidget>
#include <QSettings>
#include <QTabWidget>

namespace equant::ui {

namespace {

QDockWidget* dockAround(QWidget* widget) {
    while (widget != nullptr && qobject_cast<QDockWidget*>(widget) == nullptr) widget = widget->parentWidget();
    return qobject_cast<QDockWidget*>(widget);
}

}  // namespace

Workbench::Workbench(Workspace& workspace)
    : m_graph(new GraphPanel(workspace)), m_pipeline(new PipelinePanel(workspace)) {
    setWindowFlags(Qt::Widget);
    setDockOptions(AllowTabbedDocks | AllowNestedDocks);
    setCorner(Qt::BottomLeftCorner, Qt::LeftDockWidgetArea);
    setCentralWidget(widgetOf(column({new Scoreboard(workspace), {m_graph, 1}})));
    centralWidget()->layout()->setSpacing(0);

    const auto addAlone = [this](Qt::DockWidgetArea area, const View& view) { addDock(view.title, area, {view}); };
    const Qt::DockWidgetArea below = Qt::BottomDockWidgetArea;
    addAlone(Qt::LeftDockWidgetArea, {"pipeline", tr("Pipeline"), m_pipeline});
    addAlone(Qt::RightDockWidgetArea, {"inspector", tr("Inspector"), new Inspector(workspace)});
    addAlone(Qt::RightDockWidgetArea, {"findings", tr("Findings"), new FindingsPanel(workspace)});
    addDock(tr("Which model to ship?"), below,
            {{"frontier", tr("Frontier"), new FrontierPanel(workspace), "quantized"}});
    addDock(tr("What is lost?"), below,
            {{"outputs", tr("Outputs"), new OutputsPanel(workspace), "image"},
             {"layers", tr("Layer errors"), new LayersPanel(workspace)}});
    addDock(tr("Why is it lost?"), below,
            {{"ranges", tr("Activation ranges"), new RangesPanel(workspace)},
             {"weights", tr("Weights"), new WeightsPanel(workspace), "values"},
             {"features", tr("Feature maps"), new FeaturesPanel(workspace), "image"}});
    addDock(tr("What do the repairs do?"), below,
            {{"pairs", tr("Pair losses"), new PairsPanel(workspace)},
             {"training", tr("Training"), new TrainingPanel(workspace)}});
    addDock(tr("Where does the time go?"), below, {{"time", tr("Time"), new TimePanel(workspace)}});
    addAlone(Qt::RightDockWidgetArea, {"fixes", tr("Fixes"), new FixesPanel(workspace)});
    addAlone(Qt::RightDockWidgetArea, {"edits", tr("Edits"), new EditsPanel(workspace)});
    nameForScreenReaders(*m_graph, tr("Graph"));
    stackDocks();  // side by side they would force the window wider

    // The view of what is going on comes to the front, unless the user has closed it.
    connect(&workspace, &Workspace::stepChanged, this, [this, &workspace] {
        const LiveRun& live = workspace.live();
        for (const auto& [plot, view] : {std::pair(Step::Plot::PairLosses, "pairs"),
                                         {Step::Plot::Curve, "training"},
                                         {Step::Plot::TradeOffs, "frontier"}}) {
            if (live.shows(plot) && !dockAround(m_views.at(view))->isHidden()) reveal(view);
        }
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

void Workbench::addDock(const QString& title, Qt::DockWidgetArea area, const std::vector<View>& views) {
    auto* dock = new QDockWidget(title, this);
    dock->setObjectName(views[0].name);
    auto* tabs = views.size() > 1 ? new QTabWidget : nullptr;
    dock->setWidget(tabs != nullptr ? tabs : views[0].content);
    if (tabs != nullptr) tabs->setDocumentMode(true);
    for (const View& view : views) {
        if (tabs != nullptr) tabs->addTab(view.content, view.title);
        nameForScreenReaders(*view.content, view.title);
        if (auto* panel = qobject_cast<Panel*>(view.content))
            connect(dock, &QDockWidget::visibilityChanged, panel, &Panel::catchUp);
        addViewAction(view);
    }
    addDockWidget(area, dock);
    m_docks.emplace_back(dock, area);
}

void Workbench::addViewAction(const View& view) {
    m_views[view.name] = view.content;
    auto* action = new QAction(icon(view.iconName.isEmpty() ? view.name : view.iconName), view.title, this);
    action->setShortcut(QString(m_views.size() > 10 ? "Ctrl+Alt+%1" : "Alt+%1").arg(m_views.size() % 10));
    connect(action, &QAction::triggered, this, [this, view] {
        reveal(view.name);
        focusFirstControl(*view.content);
    });
    m_viewActions << action;
}

void Workbench::reveal(const QString& view) {
    QWidget* content = m_views.at(view);
    QDockWidget* dock = dockAround(content);
    if (dock->isHidden() && !m_beforeMaximizing.isEmpty()) toggleMaximized();
    if (auto* tabs = qobject_cast<QTabWidget*>(dock->widget())) tabs->setCurrentWidget(content);
    dock->show();
    dock->raise();
}

void Workbench::toggleMaximized() {
    const QDockWidget* kept = dockAround(QApplication::focusWidget());
    const bool maximizes = m_beforeMaximizing.isEmpty();
    centralWidget()->setVisible(!maximizes || kept == nullptr);
    if (!maximizes) {
        restoreState(std::exchange(m_beforeMaximizing, {}));
        return;
    }
    m_beforeMaximizing = saveState();
    for (const auto& [dock, area] : m_docks) dock->setVisible(dock == kept);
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
    if (!m_beforeMaximizing.isEmpty()) toggleMaximized();
    auto firsts = stackDocks();
    const int side = std::max(fontMetrics().height() * 19, width() / 7);
    resizeDocks({firsts[Qt::LeftDockWidgetArea], firsts[Qt::RightDockWidgetArea]}, {side, side * 11 / 10},
                Qt::Horizontal);
    resizeDocks({firsts[Qt::BottomDockWidgetArea]}, {std::max(300, height() * 42 / 100)}, Qt::Vertical);
}

void Workbench::saveLayout() const {
    // A layout that was saved with fewer docks has no place for the others, so their number is its version.
    if (m_arranged && m_beforeMaximizing.isEmpty()) QSettings().setValue("docks", saveState(int(m_docks.size())));
}

void Workbench::showEvent(QShowEvent* /*event*/) {
    // Only now is the size known that the docks divide.
    if (std::exchange(m_arranged, true)) return;
    if (!restoreState(QSettings().value("docks").toByteArray(), int(m_docks.size()))) resetLayout();
}

}  // namespace equant::ui
