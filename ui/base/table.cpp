#include "ui/base/table.h"

#include "ui/base/names.h"
#include "ui/base/text.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHeaderView>
#include <QKeyEvent>
#include <QScopedValueRollback>
#include <QTimer>

namespace equant::ui {
namespace {

QString csvField(QString text) {
    // A spreadsheet would run a name that starts like a formula.
    if (!text.isEmpty() && QString("=+-@").contains(text.front())) text.prepend('\'');
    return '"' + text.replace('"', "\"\"") + '"';
}

}  // namespace

void TableModel::reset(QStringList titles, std::vector<TableRow> rows) {
    beginResetModel();
    m_titles = std::move(titles);
    m_rows = std::move(rows);
    endResetModel();
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    if (!index.isValid()) return {};
    const Cell& cell = at(index.row()).cells.at(index.column());
    switch (role) {
        case Qt::DisplayRole: return cell.brief.isEmpty() ? cell.text : cell.brief;
        case Qt::AccessibleTextRole:
        case kFullTextRole: return cell.text;
        case Qt::ToolTipRole: return plainTip(cell.text);
        case Qt::TextAlignmentRole:
            return int(Qt::AlignVCenter | (cell.number && index.column() > 0 ? Qt::AlignRight : Qt::AlignLeft));
        case kSortRole: return cell.number ? QVariant(*cell.number) : QVariant(cell.text);
        default: return {};
    }
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? m_titles.value(section) : QVariant();
}

Table::Table(const QString& name, int wide)
    : m_rows(new TableModel(this)), m_shown(new QSortFilterProxyModel(this)), m_wide(wide) {
    setObjectName(name);
    m_shown->setSourceModel(m_rows);
    m_shown->setSortRole(TableModel::kSortRole);
    m_shown->setFilterKeyColumn(-1);
    m_shown->setFilterRole(TableModel::kFullTextRole);
    m_shown->setFilterCaseSensitivity(Qt::CaseInsensitive);
    QTreeView::setModel(m_shown);
    setRootIsDecorated(false);
    setUniformRowHeights(true);
    setAlternatingRowColors(true);
    setTextElideMode(Qt::ElideMiddle);
    setSelectionMode(ExtendedSelection);
    header()->setStretchLastSection(false);
    header()->setResizeContentsPrecision(30);
    header()->setSortIndicator(-1, Qt::AscendingOrder);
    setSortingEnabled(true);
}

void Table::setRows(QStringList titles, std::vector<TableRow> rows) {
    constexpr int kWideColumnFloor = 150;
    const QScopedValueRollback quiet(m_quiet, true);
    QStringList names;
    for (const TableRow& each : rows) names << each.cells.at(m_wide).text;
    for (size_t i = 0; const QString& brief : withoutCommonParts(names)) rows[i++].cells[m_wide].brief = brief;
    m_rows->reset(std::move(titles), std::move(rows));
    header()->resizeSections(QHeaderView::ResizeToContents);
    m_wideMinimum = std::min(columnWidth(m_wide), kWideColumnFloor);
    fitWideColumn();
}

void Table::fitWideColumn() {
    const int others = header()->length() - columnWidth(m_wide);
    setColumnWidth(m_wide, std::max(m_wideMinimum, viewport()->width() - others));
}

void Table::setFilter(const QString& text) {
    const QScopedValueRollback quiet(m_quiet, true);
    m_shown->setFilterFixedString(text);
}

const TableRow& Table::shownRow(int row) const {
    return m_rows->at(m_shown->mapToSource(m_shown->index(row, 0)).row());
}

void Table::mark(const std::set<std::string>& keys) {
    const QScopedValueRollback quiet(m_quiet, true);
    QItemSelection wanted;
    for (int i = 0; i < m_shown->rowCount(); ++i) {
        if (keys.contains(shownRow(i).key)) wanted.select(m_shown->index(i, 0), m_shown->index(i, 0));
    }
    selectionModel()->select(wanted, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    if (wanted.isEmpty()) return;
    // The arrow keys go on from a marked row.
    if (!selectionModel()->isSelected(currentIndex()))
        selectionModel()->setCurrentIndex(wanted.first().topLeft(), QItemSelectionModel::NoUpdate);
    if (hasFocus()) return;
    // The table may not have its size yet.
    QTimer::singleShot(0, this, [this, first = QPersistentModelIndex(wanted.first().topLeft())] { scrollTo(first); });
}

std::string Table::csv() const {
    QStringList fields;
    for (int i = 0; i < m_shown->columnCount(); ++i) {
        fields << csvField(m_shown->headerData(i, Qt::Horizontal).toString());
    }
    QString text = fields.join(',') + '\n';
    for (int i = 0; i < m_shown->rowCount(); ++i) {
        fields.clear();
        for (const Cell& cell : shownRow(i).cells) {
            fields << (cell.number ? QString::number(*cell.number) : csvField(cell.text));
        }
        text += fields.join(',') + '\n';
    }
    return text.toStdString();
}

void Table::keyPressEvent(QKeyEvent* event) {
    if (!event->matches(QKeySequence::Copy)) return QTreeView::keyPressEvent(event);
    QStringList lines;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        QStringList fields;
        for (const Cell& cell : shownRow(index.row()).cells) fields << cell.text;
        lines << fields.join('\t');
    }
    QGuiApplication::clipboard()->setText(lines.join('\n'));
}

void Table::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    fitWideColumn();
}

void Table::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    QTreeView::selectionChanged(selected, deselected);
    if (m_quiet) return;
    std::vector<std::string> keys;
    for (const QModelIndex& index : selectionModel()->selectedRows()) keys.push_back(shownRow(index.row()).key);
    Q_EMIT picked(keys);
}

Cell decibelCell(double value) { return {decibels(value), std::isnan(value) ? -HUGE_VAL : value}; }

}  // namespace equant::ui
