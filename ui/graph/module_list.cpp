#include "ui/graph/module_list.h"

#include "ui/base/text.h"

#include <QHeaderView>
#include <QScrollBar>

namespace equant::ui {

ModuleList::ModuleList() {
    setObjectName("moduleList");
    setAccessibleName(tr("Modules"));
    setHeaderLabels({tr("Module"), tr("Worst"), tr("Time")});
    header()->setStretchLastSection(false);
    header()->setSectionResizeMode(0, QHeaderView::Stretch);
    for (const int figure : {1, 2}) setColumnWidth(figure, fontMetrics().horizontalAdvance("0.000 ms") + 10);
    setUniformRowHeights(true);
    setIndentation(14);
    setFixedWidth(fontMetrics().averageCharWidth() * 42);
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Ignored);
    hide();
    connect(this, &QTreeWidget::itemExpanded, this,
            [this](const QTreeWidgetItem* item) { Q_EMIT folded(moduleOf(item).path, true); });
    connect(this, &QTreeWidget::itemCollapsed, this,
            [this](const QTreeWidgetItem* item) { Q_EMIT folded(moduleOf(item).path, false); });
    connect(this, &QTreeWidget::currentItemChanged, this, [this](const QTreeWidgetItem* item) {
        if (item != nullptr) Q_EMIT picked({.nodes = nodesOf(moduleOf(item))});
    });
}

const Module& ModuleList::moduleOf(const QTreeWidgetItem* item) const {
    return m_diagram->modules->modules().at(item->data(0, Qt::UserRole).toULongLong());
}

Names ModuleList::nodesOf(const Module& module) const {
    Names nodes;
    for (const size_t node : module.nodes) nodes.push_back(m_diagram->scope.graph().nodes[node].name);
    return nodes;
}

void ModuleList::list(std::shared_ptr<const Diagram> diagram, const Document& document) {
    const QSignalBlocker quiet(this);
    const std::string chosen = currentItem() != nullptr ? moduleOf(currentItem()).path : "";
    const int scrolled = verticalScrollBar()->value();
    clear();
    m_diagram = std::move(diagram);
    if (isHidden() || !m_diagram->modules) return;
    addChildren(invisibleRootItem(), m_diagram->modules->modules()[0], ModuleFigures(document, Overlay::LayerError),
                chosen);
    setColumnHidden(1, document.layerErrors.empty());
    setColumnHidden(2, document.layerTimes.empty());
    verticalScrollBar()->setValue(scrolled);
}

void ModuleList::addChildren(QTreeWidgetItem* parent, const Module& module, const ModuleFigures& figures,
                             const std::string& chosen) {
    for (const size_t place : module.children) {
        const Module& child = m_diagram->modules->modules()[place];
        const Names nodes = nodesOf(child);
        const auto db = figures.worstDb(nodes);
        const auto time = figures.time(nodes);
        auto* item = new QTreeWidgetItem(
            parent, {moduleTitle(child), db ? decibels(*db) : "", time ? millisecondsText(time->quantizedMs) : ""});
        item->setData(0, Qt::UserRole, qulonglong(place));
        item->setToolTip(0, plainTip(item->text(0)));
        item->setChildIndicatorPolicy(QTreeWidgetItem::ShowIndicator);
        if (child.path == chosen) setCurrentItem(item);
        if (!m_diagram->open.contains(child.path)) continue;
        addChildren(item, child, figures, chosen);
        item->setExpanded(true);
    }
}

}  // namespace equant::ui
