#include "ui/panels/runs_panel.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/workspace/goals.h"

namespace equant::ui {
namespace {

QString recipeSummary(const Recipe& recipe) {
    Names parts{Path(recipe.target).stem(), nameOf(recipe.preset),
                nameOf(recipe.weights) + '/' + nameOf(recipe.activations)};
    if (recipe.granularity) parts.push_back("per-" + nameOf(*recipe.granularity));
    if (recipe.optimize != Aim::Accuracy) parts.push_back(nameOf(recipe.optimize));
    if (recipe.calibrator != kAutoCalibrator) parts.push_back(recipe.calibrator);
    if (recipe.goal.isSet()) parts.push_back(goalText(recipe.goal).toStdString());
    for (const auto& [step, on] : recipe.steps) parts.push_back((on ? "+" : "−") + step);
    if (!recipe.edits.empty()) parts.push_back(RunsPanel::tr("edits: %1").arg(recipe.edits.size()).toStdString());
    return joinedNames(parts);
}

Cell percentCell(std::optional<double> value) { return value ? Cell{percent(*value, 2), value} : Cell{"—"}; }

}  // namespace

RunsPanel::RunsPanel(Workspace& workspace)
    : Panel("runs"),
      m_workspace(workspace),
      m_table(new Table("runTable", 1)),
      m_reuse(button(tr("Use this run's recipe"), "reuseRecipe", this,
                     [this] { m_workspace.setDraft(m_runs.at(m_picked).recipe); })) {
    m_table->setSelectionMode(QAbstractItemView::SingleSelection);
    setContent(column({m_table, row({{mutedLabel(tr("The last row is the model as it stands.")), 1}, m_reuse})}, 4));
    connect(&workspace, &Workspace::documentChanged, this, &Panel::invalidate);
    connect(m_table, &Table::picked, this, [this](const Names& keys) {
        m_reuse->setEnabled(!keys.empty());
        if (!keys.empty()) m_picked = std::stoul(keys.front());
    });
}

QString RunsPanel::refresh() {
    const Snapshot document = m_workspace.document();
    if (!document || !document->evaluation)
        return tr("Each run of the pipeline is listed here, to compare with the others.");
    m_runs = document->earlierRuns;
    m_runs.push_back({document->recipe, *document->evaluation});
    std::vector<TableRow> rows;
    for (const auto& [recipe, result] : m_runs) {
        const Accuracy& accuracy = result.accuracy;
        const std::optional<Latency>& latency = result.latency;
        const Figure* figure = accuracy.goalFigure();
        rows.push_back({std::to_string(rows.size()),
                        {{QString::number(rows.size() + 1), rows.size() + 1},
                         {recipeSummary(recipe)},
                         figure != nullptr ? Cell{figureText(*figure, figure->quantized), figure->quantized}
                                           : percentCell(accuracy.top1),
                         percentCell(accuracy.agreement),
                         decibelCell(accuracy.worstSnrDb()),
                         {bytesText(result.bytes), result.bytes},
                         latency ? Cell{millisecondsText(latency->quantizedMs), latency->quantizedMs} : Cell{"—"},
                         {countText(accuracy.samples), accuracy.samples}}});
    }
    const Figure* latest = document->evaluation->accuracy.goalFigure();
    m_table->setRows(
        {"#", tr("Recipe"), latest != nullptr ? translated(latest->metric) : tr("Top-1"),
         agreementTitle(document->evaluation->accuracy), tr("Output SNR"), tr("Size"), tr("Latency"), tr("Samples")},
        std::move(rows));
    m_reuse->setEnabled(false);
    m_table->setColumnHidden(3, !document->evaluation->accuracy.agreement);
    return {};
}

}  // namespace equant::ui
