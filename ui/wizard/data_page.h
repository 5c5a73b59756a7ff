#pragma once

#include "core/analysis/data_check.h"
#include "ui/panels/draft_binding.h"
#include "ui/wizard/page.h"

class QBoxLayout;
class QCheckBox;
class QLabel;
class QListWidget;

namespace equant::ui {

/// Where the samples come from and how they are preprocessed, with a preview of what the float model makes of them.
class DataPage : public WizardPage {
    Q_OBJECT
public:
    explicit DataPage(Workspace& workspace);
    void enter() override;
    [[nodiscard]] QString refusal() const override;
    [[nodiscard]] const std::optional<DataCheck>& check() const { return m_check; }

private:
    void makeSources();
    void addSource(const QString& label, const QString& name, const QString& hint, bool takesFolders,
                   const std::function<Path&(Recipe&)>& member);
    QWidget* makePreprocessing();
    QWidget* makeSequence();
    QWidget* makeTask();
    void followDraft();
    void startCheck();
    void showCheck(DataCheck check);
    void addNotice(const Diagnostic& finding);
    void offerPreset(const std::string& preset, const QString& name);

    DraftBinding m_draft;
    QBoxLayout* m_sources;
    QWidget* m_preprocessing;
    QWidget* m_sequence;
    QLabel* m_summary;
    QListWidget* m_previews;
    QBoxLayout* m_notices;
    QCheckBox* m_anyway;
    Recipe m_checked;  ///< holds only what the check depends on
    std::optional<DataCheck> m_check;
    bool m_failed = false;
    QTimer m_typing;
    JobRunner m_jobs;
};

}  // namespace equant::ui
