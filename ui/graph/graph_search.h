#pragma once

#include "ui/graph/diagram.h"

#include <QWidget>

class QCheckBox;
class QLineEdit;

namespace equant::ui {

class Table;

/// A list of the nodes, tensors and weights that match some words.
class GraphSearch : public QWidget {
    Q_OBJECT
public:
    GraphSearch();
    void setDiagram(std::shared_ptr<const Diagram> diagram);
    void begin();

Q_SIGNALS:
    void picked(const equant::ui::Selection& selection);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void find();

    std::shared_ptr<const Diagram> m_diagram;
    std::vector<Diagram::Entry> m_found;
    QLineEdit* m_query;
    std::array<QCheckBox*, 3> m_kinds;
    Table* m_results;
};

}  // namespace equant::ui
