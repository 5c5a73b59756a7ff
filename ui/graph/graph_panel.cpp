#include "ui/graph/graph_panel.h"

#include "ui/base/widgets.h"
#include "ui/graph/graph_search.h"
#include "ui/graph/module_list.h"

#include <QComboBox>
#include <QEvent>
#include <QMenu>
#include <QThreadPool>

namespace equant::ui {
namespace {

/// The nodes and attributes that lead from the model to the innermost graph.
QString trailOf(const Scope& scope) {
    QStringList steps;
    for (size_t depth = 1; depth < scope.graphs.size(); ++depth) {
        for (const Node& node : scope.graphs[depth - 1]->nodes) {
            for (const auto& [key, value] : node.attributes) {
                const auto* body = std::get_if<std::shared_ptr<const Graph>>(&value);
                if (body != nullptr && *body == scope.graphs[depth]) steps << qs(node.name) << qs(key);
            }
        }
    }
    return steps.join(" › ");
}

}  // namespace

GraphPanel::GraphPanel(Workspace& workspace)
    : m_workspace(workspace),
      m_view(new GraphView),
      m_search(new GraphSearch),
      m_modules(new ModuleList),
      m_overlay(new QComboBox),
      m_measure(button({}, "measureForOverlay", this,
                       [this] {
                           if (Overlay(m_overlay->currentIndex()) == Overlay::Time) return m_workspace.measureTimes();
                           m_workspace.measureSensitivity();
                       })),
      m_place(new ElidedLabel),
      m_legend(new QLabel) {
    m_options.font = font();
    m_overlay->setObjectName("overlay");
    m_overlay->setToolTip(tr("What the colours show"));
    m_overlay->addItems({tr("Operator kind"), tr("Precision"), tr("Layer error"), tr("Accumulated error"),
                         tr("Sensitivity"), tr("Time")});
    m_legend->setWordWrap(true);
    m_legend->setTextFormat(Qt::RichText);
    m_legend->setContentsMargins(6, 2, 6, 2);
    setLayout(column({makeTools(), {row({m_search, m_modules, {m_view, 1}}), 1}, m_legend}));
    layout()->setSpacing(1);

    connect(m_overlay, &QComboBox::currentIndexChanged, this, &GraphPanel::redress);
    connect(m_overlay, &QComboBox::currentIndexChanged, this, &GraphPanel::offerToMeasure);
    connect(&workspace, &Workspace::stateChanged, this, &GraphPanel::offerToMeasure);
    connect(m_view, &GraphView::picked, &workspace, &Workspace::select);
    connect(m_view, &GraphView::entered, this, &GraphPanel::enter);
    connect(m_search, &GraphSearch::picked, &workspace, &Workspace::select);
    connect(m_modules, &ModuleList::picked, &workspace, &Workspace::select);
    connect(m_modules, &ModuleList::folded, this, [this](const std::string& path, bool isOpen) {
        NameSet open = m_options.open.value_or(NameSet());
        if (isOpen) open.insert(path);
        if (!isOpen) open.erase(path);
        setOpen(open);
    });
    connect(&workspace, &Workspace::shownChanged, this, &GraphPanel::followDocument);
    connect(&m_layouts, &JobRunner::failed, &workspace, &Workspace::failed);
    connect(&workspace, &Workspace::opened, this, [this] {
        m_scope = {};
        m_layouts.cancel();
        present(std::make_shared<const Diagram>(), false);
    });
    connect(&workspace, &Workspace::documentChanged, this, &GraphPanel::followDocument);
    connect(&workspace, &Workspace::pickChanged, this, [this] {
        const QSignalBlocker quiet(m_overlay);
        if (m_workspace.live().picked) m_overlay->setCurrentIndex(int(Overlay::Precision));
        redress();
    });
    connect(&workspace, &Workspace::selectionChanged, this, &GraphPanel::followSelection);
    const auto followWork = [this] { m_view->setWorkingOn(m_workspace.jobs().progress().node); };
    connect(&workspace.jobs(), &JobRunner::progressed, this, followWork);
    connect(&workspace, &Workspace::stateChanged, this, followWork);
    followDocument();
    offerToMeasure();
}

void GraphPanel::setOverlay(Overlay overlay) { m_overlay->setCurrentIndex(int(overlay)); }

QLayout* GraphPanel::makeTools() {
    const auto add = [this](const QString& iconName, const QString& text, const QKeySequence& key, auto act) {
        auto* action = new QAction(iconName.isEmpty() ? QIcon() : icon(iconName), text, this);
        action->setObjectName(iconName);
        action->setShortcut(key);
        connect(action, &QAction::triggered, this, act);
        m_menuActions << action;
        return action;
    };
    QAction* find = add("search", tr("Find…"), QKeySequence::Find, [this] { m_search->begin(); });
    QAction* in = add("zoom-in", tr("Zoom in"), {"Shift+Up"}, [this] { m_view->zoomTo(m_view->zoom() * 1.25); });
    QAction* out = add("zoom-out", tr("Zoom out"), {"Shift+Down"}, [this] { m_view->zoomTo(m_view->zoom() / 1.25); });
    QAction* actual = add({}, tr("Actual size"), {"Shift+Backspace"}, [this] { m_view->zoomTo(1); });
    QAction* fit = add("fit", tr("Fit to window"), {"Ctrl+0"}, [this] { m_view->fit(); });
    QAction* modules = add("modules", tr("Show the modules"), {"Ctrl+T"}, [this](bool on) {
        m_modules->setVisible(on);
        redress();
        if (on) m_modules->setFocus();
    });
    modules->setCheckable(true);
    add({}, tr("Fold all modules"), {"Ctrl+-"}, [this] { setOpen({}); })->setObjectName("foldAll");
    add({}, tr("Unfold all modules"), {"Ctrl++"}, [this] {
        const auto& tree = m_view->picture().diagram->modules;
        NameSet open;
        for (const Module& module : tree ? std::span(tree->modules()) : std::span<const Module>())
            open.insert(module.path);
        setOpen(open);
    })->setObjectName("unfoldAll");
    QAction* source =
        add({}, tr("Show the file's own graph"), {"Ctrl+G"}, [this](bool on) { m_workspace.showSource(on); });
    source->setObjectName("showSource");
    source->setCheckable(true);
    for (const auto changed : {&Workspace::shownChanged, &Workspace::opened})
        connect(&m_workspace, changed, source, [this, source] { source->setChecked(m_workspace.showsSource()); });
    m_leave = add("back", tr("Fold this module, or leave this body"), {"Alt+Up"}, [this] { leave(); });
    m_leave->setEnabled(false);
    // Elsewhere in the window, tables need these keys to extend their selection.
    for (QAction* action : {in, out}) {
        action->setShortcutContext(Qt::WidgetShortcut);
        m_view->addAction(action);
    }
    const auto addSwitch = [&](const QString& text, const QKeySequence& key, bool DiagramOptions::* option) {
        QAction* action = add({}, text, key, [this, option](bool on) {
            m_options.*option = on;
            if (!m_scope.graphs.empty()) showScope(m_scope, true);
        });
        action->setCheckable(true);
        action->setChecked(m_options.*option);
    };
    addSwitch(tr("Show names"), {"Ctrl+U"}, &DiagramOptions::names);
    addSwitch(tr("Show weights"), {"Ctrl+I"}, &DiagramOptions::weights);
    addSwitch(tr("Show attributes"), {"Ctrl+D"}, &DiagramOptions::attributes);

    QToolButton* leave = toolButton(m_leave);
    leave->hide();
    connect(m_leave, &QAction::enabledChanged, leave, &QWidget::setVisible);
    QToolButton* level = toolButton(actual);
    level->setFixedWidth(fontMetrics().horizontalAdvance("0000%") + 8);
    connect(m_view, &GraphView::zoomChanged, this,
            [this, actual] { actual->setIconText(percent(m_view->zoom() * 100, m_view->zoom() < 0.1 ? 1 : 0)); });
    QBoxLayout* tools = row({toolButton(find),
                             toolButton(modules),
                             m_overlay,
                             m_measure,
                             leave,
                             {m_place, 1},
                             toolButton(out),
                             level,
                             toolButton(in),
                             toolButton(fit)},
                            2);
    tools->setSpacing(3);
    return tools;
}

void GraphPanel::followDocument() {
    const Snapshot document = m_workspace.shown();
    if (!document) return;
    redress();
    m_options.helpers = {document->helpers.begin(), document->helpers.end()};
    if (m_scope.graphs.empty() || m_scope.graphs.front() != document->graph) {
        showScope({{document->graph}}, m_scope.graphs.size() == 1);
    }
}

void GraphPanel::followSelection() {
    Selection selection = m_workspace.selection();
    if (m_scope.graphs.empty()) return m_view->setSelection(selection);
    // A weight is a row of the nodes that read it.
    if (m_scope.constant(selection.tensor) != nullptr) {
        for (const Node& node : m_scope.graph().nodes) {
            if (std::ranges::count(node.inputs, selection.tensor) > 0) selection.nodes.push_back(node.name);
        }
    }
    m_view->setSelection(selection);
    unfoldToSelection();
    if (selection.nodes.empty() || m_scope.graph().findNode(selection.nodes.front()) != nullptr) return;
    if (const auto scope = scopeOfNode({{m_scope.graphs.front()}}, selection.nodes.front())) showScope(*scope, false);
}

void GraphPanel::setOpen(NameSet open) {
    if (m_scope.graphs.empty() || open == m_options.open) return;
    m_options.open = std::move(open);
    showScope(m_scope, true);
}

void GraphPanel::unfoldToSelection() {
    const Diagram& diagram = *m_view->picture().diagram;
    const Selection& selection = m_workspace.selection();
    Names paths;
    const Node* node = diagram.scope == m_scope && diagram.modules && selection.nodes.size() == 1
                           ? m_scope.graph().findNode(selection.nodes[0])
                           : nullptr;
    if (node != nullptr) paths = diagram.modules->pathsAround(node - m_scope.graph().nodes.data());
    m_leave->setEnabled(diagram.scope.graphs.size() > 1 || !paths.empty());
    if (paths.empty() || !m_options.open) return;
    NameSet open = *m_options.open;
    open.insert(paths.begin(), paths.end());
    setOpen(open);
}

void GraphPanel::leave() {
    const Diagram& diagram = *m_view->picture().diagram;
    const Names& selected = m_workspace.selection().nodes;
    const Node* node = selected.empty() || !diagram.modules ? nullptr : diagram.scope.graph().findNode(selected[0]);
    const auto& all = diagram.scope.graphs.empty() ? std::span<const Node>() : std::span(diagram.scope.graph().nodes);
    Names paths = node != nullptr ? diagram.modules->pathsAround(node - all.data()) : Names();
    paths.erase(std::ranges::find_if(paths, [&](const std::string& path) { return !diagram.open.contains(path); }),
                paths.end());
    if (paths.empty()) {
        if (m_scope.graphs.size() > 1) showScope({{m_scope.graphs.begin(), m_scope.graphs.end() - 1}}, false);
        return;
    }
    Selection members;
    for (const size_t position : std::ranges::find(diagram.modules->modules(), paths.back(), &Module::path)->nodes)
        members.nodes.push_back(all[position].name);
    NameSet open = diagram.open;
    open.erase(paths.back());
    m_workspace.select(members);
    setOpen(open);
    m_leave->setEnabled(m_scope.graphs.size() > 1 || paths.size() > 1);
}

void GraphPanel::enter(const std::string& node) {
    const Diagram& diagram = *m_view->picture().diagram;
    const auto box = std::ranges::find(diagram.boxes, node, &Diagram::Box::name);
    if (box != diagram.boxes.end() && !box->members.empty()) {
        NameSet open = diagram.open;
        open.insert(node);
        m_leave->setEnabled(true);
        return setOpen(open);
    }
    const Node* found = m_scope.graphs.empty() ? nullptr : m_scope.graph().findNode(node);
    if (found == nullptr || found->bodies().empty()) return;
    if (found->bodies().size() == 1) return showScope(m_scope.entering(found->bodies().front()), false);
    auto* menu = new QMenu(this);
    menu->setObjectName("bodies");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    for (const auto& [key, value] : found->attributes) {
        if (const auto* body = std::get_if<std::shared_ptr<const Graph>>(&value)) {
            menu->addAction(qs(key), this, [this, inner = m_scope.entering(*body)] { showScope(inner, false); });
        }
    }
    menu->popup(m_view->mapToGlobal(m_view->placeOf(node).center().toPoint()));
}

void GraphPanel::showScope(const Scope& scope, bool keepPlace) {
    // An edit may give a new graph, in which the same modules stay open.
    if (!keepPlace) m_options.open.reset();
    m_scope = scope;
    m_place->setFullText(tr("Laying out…"));
    m_layouts.start({}, [this, scope, keepPlace, options = m_options](const Context& context, const Post&) {
        return [this, keepPlace, diagram = std::make_shared<const Diagram>(makeDiagram(scope, options, context))] {
            present(diagram, keepPlace);
            if (!keepPlace || m_workspace.selection().nodes.size() == 1) m_view->setSelection(m_workspace.selection());
            if (!keepPlace) unfoldToSelection();
        };
    });
}

void GraphPanel::present(const std::shared_ptr<const Diagram>& diagram, bool keepPlace) {
    std::shared_ptr<const Diagram> replaced = m_view->picture().diagram;
    m_view->setDiagram(diagram, dressingFor(*diagram), keepPlace);
    m_search->setDiagram(diagram);
    if (diagram->modules) m_options.open = diagram->open;
    m_modules->list(diagram, m_workspace.shown() ? *m_workspace.shown() : Document());
    m_place->setFullText(trailOf(diagram->scope));
    if (!keepPlace) m_leave->setEnabled(diagram->scope.graphs.size() > 1);
    // Freeing a large one would stall the window.
    QThreadPool::globalInstance()->start([last = std::move(replaced)]() mutable { last.reset(); });
}

void GraphPanel::redress() {
    m_view->setDressing(dressingFor(*m_view->picture().diagram));
    if (m_workspace.shown()) m_modules->list(m_view->picture().diagram, *m_workspace.shown());
}

void GraphPanel::offerToMeasure() {
    const auto overlay = Overlay(m_overlay->currentIndex());
    const Snapshot document = m_workspace.document();
    m_measure->setText(overlay == Overlay::Time ? tr("Time the layers") : tr("Measure the sensitivity"));
    m_measure->setVisible(m_workspace.canEdit() &&
                          ((overlay == Overlay::Sensitivity && document->sensitivities.empty()) ||
                           (overlay == Overlay::Time && document->layerTimes.empty())));
    m_measure->setEnabled(m_workspace.isReady());
}

Dressing GraphPanel::dressingFor(const Diagram& diagram) {
    const Snapshot document = m_workspace.shown();
    Dressing dressing = dress(diagram, document ? *document : Document(), Overlay(m_overlay->currentIndex()),
                              m_workspace.live().picked);
    QStringList entries;
    for (const auto& [swatch, text] : dressing.legend) entries << legendEntry("■", swatch, text);
    if (dressing.hasPairs) entries << legendEntry("◆", colour(Hue::Purple), tr("Equalization pair"));
    m_legend->setText(entries.join(' '));
    return dressing;
}

void GraphPanel::saveImage(const Path& file) {
    m_workspace.write(file, [picture = m_view->picture(), file] { savePicture(picture, file); });
}

void GraphPanel::changeEvent(QEvent* event) {
    if (event->type() == QEvent::PaletteChange) QTimer::singleShot(0, this, &GraphPanel::redress);
}

}  // namespace equant::ui
