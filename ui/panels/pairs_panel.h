#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QCheckBox;
class QComboBox;

namespace equant::ui {

class Chart;
class ElidedLabel;
class Table;

/// The losses of the equalization search as they come in, and the scales of the selected pair.
class PairsPanel : public Panel {
    Q_OBJECT
public:
    explicit PairsPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    void pick(const std::string& id);
    void showRounds(size_t count);
    void showTable(size_t round, const Names& order);

    Workspace& m_workspace;
    Chart* m_losses;
    Chart* m_scales;
    Table* m_table;
    QComboBox* m_round;
    QCheckBox* m_relative;
    QCheckBox* m_asTable;
    ElidedLabel* m_name;
    bool m_followedSearch = false;
};

}  // namespace equant::ui
