#pragma once

#include "ui/panels/measured_panel.h"

namespace equant::ui {

class ElidedLabel;

/// Each node's measured time, in the float model and in the quantized one.
class TimePanel : public MeasuredPanel {
    Q_OBJECT
public:
    explicit TimePanel(Workspace& workspace);

private:
    QString whatIsMissing() const override;
    void list(const Document& document) override;

    ElidedLabel* m_caption;
};

}  // namespace equant::ui
