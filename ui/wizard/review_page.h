#pragma once

#include "ui/wizard/page.h"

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
    void listSamples();

    Table* m_samples;
};

}  // namespace equant::ui
