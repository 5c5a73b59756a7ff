#pragma once

#include "ui/wizard/page.h"

class QPushButton;
class QTabWidget;

namespace equant::ui {

class Chart;
class Table;

class RunPage : public WizardPage {
    Q_OBJECT
public:
    explicit RunPage(Workspace& workspace);
    /// Starts the run, unless the model is already what the draft asks for.
    void enter() override;
    [[nodiscard]] QString refusal() const override;

private:
    void follow();

    Table* m_steps;
    Chart* m_scores;
    QTabWidget* m_plots;
    QPushButton* m_again;
};

}  // namespace equant::ui
