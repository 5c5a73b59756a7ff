#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QSpinBox;

namespace equant::ui {

class Chart;
class ElidedLabel;
class HeatMap;
class Table;

/// The selected weight, or the selected node's largest: its values by page, its histogram on its grid, and its picture.
class WeightsPanel : public Panel {
    Q_OBJECT

public:
    explicit WeightsPanel(Workspace& workspace);
    void saveArray(const Path& file);

protected:
    QString refresh() override;

private:
    void showPage();

    Workspace& m_workspace;
    ElidedLabel* m_name;
    QSpinBox* m_page;
    Table* m_table;
    Chart* m_histogram;
    HeatMap* m_picture;
    Tensor m_weights;
    JobRunner m_jobs;
};

}  // namespace equant::ui
