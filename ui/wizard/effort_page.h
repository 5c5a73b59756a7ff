#pragma once

#include "ui/wizard/page.h"

class QLabel;
class QRadioButton;

namespace equant::ui {

class DataPage;

class EffortPage : public WizardPage {
    Q_OBJECT
public:
    /// The estimates rest on what `samples` has measured.
    EffortPage(Workspace& workspace, const DataPage& samples);
    void enter() override;

private:
    const DataPage& m_samples;
    std::vector<std::pair<QRadioButton*, QLabel*>> m_presets;
};

}  // namespace equant::ui
