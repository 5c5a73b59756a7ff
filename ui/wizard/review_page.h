#pragma once

#include "ui/wizard/page.h"

class QLabel;

namespace equant::ui {

class Table;

class ReviewPage : public WizardPage {
    Q_OBJECT
public:
    explicit ReviewPage(Workspace& workspace);
    void enter() override;
    [[nodiscard]] QString refusal() const override;

Q_SIGNALS:
    void fixStarted();

private:
    QLabel* m_layersTitle;
    Table* m_layers;
    Table* m_samples;
};

}  // namespace equant::ui
