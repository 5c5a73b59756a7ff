#include "ui/panels/training_panel.h"

#include "ui/base/widgets.h"
#include "ui/plots/chart.h"
#include "ui/plots/charts.h"

namespace equant::ui {

TrainingPanel::TrainingPanel(Workspace& workspace)
    : Panel("training"),
      m_workspace(workspace),
      m_loss(new Chart("trainingLoss")),
      m_accuracy(new Chart("trainingAccuracy")),
      m_state(mutedLabel()),
      m_stop(button(tr("Stop"), "stopTraining", this, [this] { m_workspace.jobs().cancel(); })),
      m_resume(button(tr("Resume"), "resumeTraining", this, [this] { m_workspace.resumeTraining(); })) {
    setContent(column({row({{m_state, 1}, m_stop, m_resume}), {row({{m_loss, 3}, {m_accuracy, 2}}), 1}}, 4));
    connect(&workspace, &Workspace::stateChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::curveChanged, this, &Panel::invalidateSoon);
}

QString TrainingPanel::refresh() {
    const std::vector<TrainingPoint>& curve = m_workspace.trainingCurve();
    if (curve.empty()) return tr("Run learned rounding or training in the Pipeline to watch its loss and accuracy.");
    m_stop->setEnabled(m_workspace.busy() && !m_workspace.live().curve.empty());
    m_resume->setEnabled(m_workspace.canResumeTraining());
    m_state->setText(m_workspace.canResumeTraining()
                         ? tr("Stopped. The model is as it was; Resume goes on from the last checkpoint.")
                         : tr("Latest loss: %1").arg(significant(curve.back().loss)));
    m_loss->setData(trainingLossChart(curve));
    ChartData accuracy = trainingAccuracyChart(curve);
    m_accuracy->setVisible(!accuracy.series.front().x.isEmpty());
    m_accuracy->setData(std::move(accuracy));
    return {};
}

}  // namespace equant::ui
