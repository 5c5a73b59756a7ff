#pragma once

#include "ui/base/panel.h"
#include "ui/workspace/workspace.h"

class QListWidget;

namespace equant::ui {

class ElidedLabel;
class ExhibitView;
class Table;

/// Both models' answers for the samples that changed most, and the layers that damage the chosen one.
class OutputsPanel : public Panel {
    Q_OBJECT

public:
    explicit OutputsPanel(Workspace& workspace);

protected:
    QString refresh() override;

private:
    void fetch(const Snapshot& document);
    void list(std::vector<Exhibit> exhibits);
    void choose(int place);
    void listLayers(std::vector<LayerError> layers);

    Workspace& m_workspace;
    QListWidget* m_strip;
    ExhibitView* m_view;
    ElidedLabel* m_figures;
    Table* m_layers;
    Snapshot m_shown;
    std::vector<Exhibit> m_exhibits;
    std::optional<size_t> m_chosen;  ///< the sample's position; it stays chosen after an edit
    QString m_problem;
    JobRunner m_jobs;
    JobRunner m_layerJobs;
};

}  // namespace equant::ui
