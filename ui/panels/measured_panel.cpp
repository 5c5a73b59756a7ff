#include "ui/panels/measured_panel.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"

namespace equant::ui {

MeasuredPanel::MeasuredPanel(const QString& iconName, Workspace& workspace, Table* table)
    : Panel(iconName), m_workspace(workspace), m_table(table) {
    connect(&workspace, &Workspace::stateChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::selectionChanged, this, &Panel::invalidate);
}

void MeasuredPanel::arrange(QWidget* caption, QPushButton* measure, QPushButton* measureAgain) {
    m_measure = measure;
    m_measureAgain = measureAgain;
    caption->setForegroundRole(QPalette::PlaceholderText);
    setContent(column({row({{caption, 1}, m_measureAgain}), m_table}, 4));
    offerBelowHint(m_measure);
}

QString MeasuredPanel::refresh() {
    m_measure->setVisible(m_workspace.canEdit());
    m_measureAgain->setVisible(m_workspace.canEdit());
    for (QPushButton* each : {m_measure, m_measureAgain}) each->setEnabled(m_workspace.isReady());
    if (QString hint = whatIsMissing(); !hint.isEmpty()) return hint;
    const Snapshot document = m_workspace.document();
    if (m_listed.lock() != document) list(*document);
    m_listed = document;
    const Names& selected = m_workspace.selection().nodes;
    m_table->mark({selected.begin(), selected.end()});
    return {};
}

}  // namespace equant::ui
