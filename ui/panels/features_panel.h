#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QSpinBox;

namespace equant::ui {

class ElidedLabel;
class HeatMap;

/// What the selected node gives for one sample: in float, quantized, and the difference.
class FeaturesPanel : public Panel {
    Q_OBJECT

public:
    explicit FeaturesPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    void showChannels();

    Workspace& m_workspace;
    ElidedLabel* m_name;
    QSpinBox* m_sample;
    QSpinBox* m_channel;
    std::array<HeatMap*, 3> m_pictures;
    TensorValues m_values;
    JobRunner m_jobs;
};

}  // namespace equant::ui
