#include "ui/graph/graph_search.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"

#include <QAction>
#include <QCheckBox>
#include <QKeyEvent>

namespace equant::ui {

GraphSearch::GraphSearch()
    : m_query(new QLineEdit),
      m_kinds{new QCheckBox(tr("Nodes")), new QCheckBox(tr("Tensors")), new QCheckBox(tr("Weights"))},
      m_results(new Table("searchResults")) {
    m_query->setObjectName("searchQuery");
    m_query->setPlaceholderText(tr("Name, type or shape"));
    m_query->setClearButtonEnabled(true);
    connect(m_query, &QLineEdit::textChanged, this, &GraphSearch::find);
    for (QCheckBox* kind : m_kinds) {
        kind->setChecked(true);
        connect(kind, &QCheckBox::toggled, this, &GraphSearch::find);
    }
    m_results->setSelectionMode(QAbstractItemView::SingleSelection);
    connect(m_results, &Table::picked, this, [this](const Names& keys) {
        if (keys.empty()) return;
        const Diagram::Entry& entry = m_found.at(std::stoul(keys.front()));
        const std::string name = entry.name.toStdString();
        Q_EMIT picked(entry.kind == Diagram::Entry::Kind::Node ? Selection{.nodes = {name}}
                                                               : Selection{.tensor = name});
    });
    auto* close = new QAction(icon("close"), tr("Close"), this);
    connect(close, &QAction::triggered, this, &QWidget::hide);
    setLayout(column({row({m_query, toolButton(close)}), row({m_kinds[0], m_kinds[1], m_kinds[2]}), m_results}, 4));
    setSizePolicy(QSizePolicy::Fixed, QSizePolicy::Ignored);
    hide();
}

void GraphSearch::setDiagram(std::shared_ptr<const Diagram> diagram) {
    m_diagram = std::move(diagram);
    if (isVisible()) find();
}

void GraphSearch::begin() {
    show();
    m_query->setFocus();
    m_query->selectAll();
    find();
}

void GraphSearch::find() {
    if (!m_diagram) return;
    std::set<Diagram::Entry::Kind> kinds;
    for (size_t i = 0; i < m_kinds.size(); ++i) {
        if (m_kinds.at(i)->isChecked()) kinds.insert(Diagram::Entry::Kind(i));
    }
    m_found = search(*m_diagram, m_query->text(), kinds, 500);
    std::vector<TableRow> rows;
    rows.reserve(m_found.size());
    for (const Diagram::Entry& entry : m_found) {
        rows.push_back({std::to_string(rows.size()), {{entry.name}, {entry.detail}}});
    }
    m_results->setRows({tr("Name"), tr("Type")}, std::move(rows));
}

void GraphSearch::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Escape) return hide();
    if (event->key() != Qt::Key_Return && event->key() != Qt::Key_Enter && event->key() != Qt::Key_Down) return;
    if (m_found.empty()) return;
    const int next = (m_results->currentIndex().row() + 1) % int(m_found.size());
    m_results->setCurrentIndex(m_results->model()->index(next, 0));
}

}  // namespace equant::ui
