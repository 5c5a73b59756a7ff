#include "ui/wizard/run_page.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/panels/frontier_panel.h"
#include "ui/panels/pairs_panel.h"
#include "ui/panels/training_panel.h"
#include "ui/plots/chart.h"
#include "ui/plots/charts.h"

#include <QTabWidget>

namespace equant::ui {
namespace {

enum Plot { PairPlot, TrainingPlot, TradeOffPlot };

Plot plotOf(const Step& step) {
    if (step.plot == Step::Plot::TradeOffs) return TradeOffPlot;
    return step.plot == Step::Plot::Curve ? TrainingPlot : PairPlot;
}

bool wasCutShort(const Document& document) {
    return std::ranges::count(document.runFindings, "steps-skipped", &Diagnostic::code) > 0;
}

}  // namespace

RunPage::RunPage(Workspace& workspace)
    : WizardPage(workspace),
      m_steps(new Table("steps", 1)),
      m_scores(new Chart("stepScores")),
      m_plots(new QTabWidget),
      m_again(button(tr("Run again"), "runAgain", this, [this] { this->workspace().run(); })) {
    m_steps->setSortingEnabled(false);
    m_plots->setDocumentMode(true);
    m_plots->addTab(new PairsPanel(workspace), tr("Pair losses"));
    m_plots->addTab(new TrainingPanel(workspace), tr("Training"));
    m_plots->addTab(new FrontierPanel(workspace), tr("Frontier"));
    m_steps->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_plots->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    setLayout(column({{row({{m_steps, 3}, {m_scores, 2}}), 5}, {m_plots, 6}, row({m_again, Item::space()})}));
    connect(&workspace, &Workspace::stepChanged, this, &RunPage::follow);
    connect(&workspace, &Workspace::stateChanged, this, &RunPage::follow);
}

void RunPage::enter() {
    m_plots->setTabVisible(TradeOffPlot, workspace().draft().plans());
    if (!workspace().isUpToDate()) workspace().run();
    follow();
}

void RunPage::follow() {
    if (!isVisible() || !workspace().document()) return;
    const LiveRun& live = workspace().live();
    const std::vector<StepReport> reports =
        workspace().isUpToDate() && !live.fromStart ? workspace().document()->steps : live.steps;
    std::vector<TableRow> rows;
    const auto addRow = [&](const Step& step, const QString& state) {
        rows.push_back({step.name, {{QString::number(rows.size() + 1)}, {translated(step.about.problem)}, {state}}});
    };
    for (const StepReport& report : reports) addRow(steps().at(report.step), verdictText(report));
    if (live.step) addRow(*live.step, tr("Running…"));
    m_steps->setRows({"#", tr("Step"), tr("Result")}, std::move(rows));
    m_steps->scrollToBottom();
    if (std::ranges::any_of(reports, [](const StepReport& report) { return report.scoreDb.has_value(); })) {
        m_scores->setData(stepScoreChart(reports));
    } else {
        m_scores->setHint(tr("Each repair is scored on samples that it was not fitted to."));
    }
    if (live.step) m_plots->setCurrentIndex(plotOf(*live.step));
    m_again->setVisible(!workspace().busy() && (!workspace().isUpToDate() || wasCutShort(*workspace().document())));
}

QString RunPage::refusal() const {
    if (workspace().busy()) return tr("Running…");
    return workspace().isUpToDate() ? QString() : tr("The run did not finish.");
}

}  // namespace equant::ui
