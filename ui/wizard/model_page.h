#pragma once

#include "core/analysis/summary.h"
#include "ui/wizard/page.h"

class QBoxLayout;

namespace equant::ui {

class PathEdit;

class ModelPage : public WizardPage {
    Q_OBJECT
public:
    explicit ModelPage(Workspace& workspace);
    void enter() override;
    [[nodiscard]] QString refusal() const override;

Q_SIGNALS:
    void openWanted(const equant::Path& file);
    void demoWanted();

private:
    void openTyped();
    void showSummary(const ModelSummary& summary, const Names& floatOperators);

    PathEdit* m_file;
    QBoxLayout* m_facts;
    QTimer m_typing;
    std::optional<ModelSummary> m_summary;
    JobRunner m_jobs;
};

}  // namespace equant::ui
