#pragma once

#include "ui/panels/draft_binding.h"

class QCheckBox;
class QLabel;
class QPushButton;

namespace equant::ui {

class GoalEditor;

/// The recipe: its settings, its steps with their options and results, and the edits made by hand.
class PipelinePanel : public QWidget {
    Q_OBJECT
public:
    explicit PipelinePanel(Workspace& workspace);

Q_SIGNALS:
    void dataWanted();

private:
    struct StepRow {
        const Step* step;
        QCheckBox* runs;
        QAction* runAlone;
        QLabel* state;
        QLabel* notes;
    };
    QWidget* makeSettings();
    QLayout* makeStep(const Step& step);
    OptionForm* formOf(const Step& step);
    void followDraft();
    void followRun();

    Workspace& m_workspace;
    DraftBinding m_draft;
    std::vector<StepRow> m_steps;
    QPushButton* m_data = nullptr;
    GoalEditor* m_goal;
    QPushButton* m_runAll;
    QLabel* m_edits;
    QPushButton* m_dropEdits;
};

}  // namespace equant::ui
