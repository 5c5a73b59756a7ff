#pragma once

#include "ui/workspace/choices.h"
#include "ui/workspace/workspace.h"

#include <QTabWidget>

class QLabel;

namespace equant::ui {

class ExhibitView;
class Table;

/// The layers of one choice, or of two side by side with their answers.
class ChoiceDetails : public QTabWidget {
    Q_OBJECT
public:
    explicit ChoiceDetails(Workspace& workspace);

    void present(std::vector<Choice> choices);

private:
    [[nodiscard]] std::map<std::string, std::string> formsOfLayers(const Choice& choice) const;
    void listLayers();
    void fetchAnswers();

    Workspace& m_workspace;
    Table* m_layers;
    QLabel* m_sample;
    ExhibitView* m_answers;
    std::vector<Choice> m_choices;
    JobRunner m_jobs;
};

}  // namespace equant::ui
