#pragma once

#include "ui/panels/draft_binding.h"
#include "ui/wizard/page.h"

class QBoxLayout;
class QListWidget;

namespace equant::ui {

class PathEdit;

class TargetPage : public WizardPage {
    Q_OBJECT
public:
    explicit TargetPage(Workspace& workspace);
    void enter() override;
    [[nodiscard]] QString refusal() const override { return m_refusal; }

private:
    void choose();
    void describe(const Target& target);

    DraftBinding m_draft;
    QListWidget* m_list;
    PathEdit* m_ruleFile;
    QBoxLayout* m_details;
    Names m_names;
    QString m_refusal;
};

}  // namespace equant::ui
