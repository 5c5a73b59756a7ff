#pragma once

#include "ui/panels/measured_panel.h"

namespace equant::ui {

/// The quantizers, ranked by what each does to the model's output.
class SensitivityPanel : public MeasuredPanel {
    Q_OBJECT
public:
    explicit SensitivityPanel(Workspace& workspace);

private:
    QString whatIsMissing() const override;
    void list(const Document& document) override;
};

}  // namespace equant::ui
