#pragma once

#include "ui/wizard/page.h"

class QLabel;
class QRadioButton;

namespace equant::ui {

class DataPage;
class GoalEditor;

class EffortPage : public WizardPage {
    Q_OBJECT
public:
    /// The estimates rest on what `samples` has measured.
    EffortPage(Workspace& workspace, const DataPage& samples);
    void enter() override;
    [[nodiscard]] QString refusal() const override;

private:
    [[nodiscard]] bool hasMetric() const;
    QWidget* makeAims();

    const DataPage& m_samples;
    GoalEditor* m_goal;
    std::array<QRadioButton*, 3> m_aims{};  ///< in the order of Aim
    std::vector<std::pair<QRadioButton*, QLabel*>> m_presets;
};

}  // namespace equant::ui
