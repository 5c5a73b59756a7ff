#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QPushButton;

namespace equant::ui {

class Chart;

/// Live curves of training and of learned rounding, with a way to stop and to resume.
class TrainingPanel : public Panel {
    Q_OBJECT
public:
    explicit TrainingPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    Workspace& m_workspace;
    Chart* m_loss;
    Chart* m_accuracy;
    QLabel* m_state;
    QPushButton* m_stop;
    QPushButton* m_resume;
};

}  // namespace equant::ui
