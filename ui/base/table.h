#pragma once

#include <QAbstractTableModel>
#include <QSortFilterProxyModel>
#include <QTreeView>
#include <optional>
#include <set>

namespace equant::ui {

/// Localized text to read, and the raw number to sort and export.
struct Cell {
    QString text;
    std::optional<double> number;
    QString brief;  ///< shown in place of a long name
};

/// An unmeasured figure sorts as the worst.
Cell decibelCell(double value);

struct TableRow {
    std::string key;  ///< what a click on the row selects
    std::vector<Cell> cells;
};

class TableModel : public QAbstractTableModel {
public:
    static constexpr int kSortRole = Qt::UserRole;
    static constexpr int kFullTextRole = Qt::UserRole + 1;
    using QAbstractTableModel::QAbstractTableModel;

    void reset(QStringList titles, std::vector<TableRow> rows);
    [[nodiscard]] const TableRow& at(int row) const { return m_rows.at(row); }

    int rowCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : int(m_rows.size()); }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : int(m_titles.size()); }
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QStringList m_titles;
    std::vector<TableRow> m_rows;
};

/// A read-only table that sorts, filters and copies.
class Table : public QTreeView {
    Q_OBJECT
public:
    /// The column `wide` takes the room that the others leave.
    explicit Table(const QString& name, int wide = 0);

    void setRows(QStringList titles, std::vector<TableRow> rows);
    void setFilter(const QString& text);
    /// Selects rows without emitting `picked`.
    void mark(const std::set<std::string>& keys);
    /// The rows as they are sorted and filtered now.
    [[nodiscard]] std::string csv() const;

Q_SIGNALS:
    void picked(const std::vector<std::string>& keys);

protected:
    void keyPressEvent(QKeyEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;

private:
    [[nodiscard]] const TableRow& shownRow(int row) const;
    void fitWideColumn();

    TableModel* m_rows;
    QSortFilterProxyModel* m_shown;
    int m_wide;
    int m_wideMinimum = 0;
    bool m_quiet = false;
};

}  // namespace equant::ui
