#include "ui/panels/runs_panel.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/workspace/goals.h"

namespace equant::ui {
namespace {

QString recipeSummary(const Recipe& recipe) {
    const auto width = [](std::optional<Precision> precision) { return precision ? nameOf(*precision) : kAutomatic; };
    Names parts{Path(recipe.target).stem(), nameOf(recipe.preset),
                width(recipe.weights) + '/' + width(recipe.activations)};
    if (recipe.granularity) parts.push_back("per-" + nameOf(*recipe.granularity));
    if (recipe.optimize) parts.push_back(nameOf(*recipe.optimize));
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
      m_differences(new Table("runDifferences")),
      m_reuse(button(tr("Use this run's recipe"), "reuseRecipe", this,
                     [this] { m_workspace.setDraft(m_runs.at(m_picked).recipe); })) {
    m_differences->hide();
    m_differences->setAccessibleName(tr("The layers in two runs"));
    setContent(column(
        {{row({{m_table, 1}, {m_differences, 2}}), 1},
         row({{mutedLabel(tr("The last row is the model as it stands. Select two rows to compare their layers.")), 1},
              m_reuse})},
        4));
    connect(m_differences, &Table::picked, this, [this](const Names& nodes) { m_workspace.select({nodes}); });
    connect(&workspace, &Workspace::documentChanged, this, &Panel::invalidate);
    connect(m_table, &Table::picked, this, [this](const Names& keys) {
        m_reuse->setEnabled(keys.size() == 1);
        m_differences->setVisible(keys.size() == 2);
        if (keys.size() == 2) {
            const auto [first, second] = std::ranges::minmax({std::stoul(keys[0]), std::stoul(keys[1])});
            compare(m_runs.at(first), m_runs.at(second), {std::to_string(first + 1), std::to_string(second + 1)});
        }
        if (!keys.empty()) m_picked = std::stoul(keys.front());
    });
}

void RunsPanel::compare(const RunRecord& first, const RunRecord& second, const Names& numbers) {
    const std::array runs{&first, &second};
    constexpr size_t kChangeColumn = 3;
    QStringList titles{tr("Layer")};
    for (const QString& title : {tr("Alone"), tr("Clipped"), tr("Time")}) {
        for (const std::string& number : numbers) titles << title + " #" + qs(number);
    }
    titles.insert(kChangeColumn, tr("Change"));
    std::map<std::string, std::vector<Cell>> cells;
    const auto cellsOf = [&](const std::string& node) -> std::vector<Cell>& {
        return cells.try_emplace(node, titles.size(), Cell{"—"}).first->second;
    };
    for (size_t run = 0; run < runs.size(); ++run) {
        for (const LayerError& layer : runs.at(run)->layerErrors) {
            cellsOf(layer.node)[1 + run] = decibelCell(layer.aloneSnrDb);
            cellsOf(layer.node)[kChangeColumn + 1 + run] = percentCell(layer.clipped);
        }
        for (const TimeComparison& time : runs.at(run)->layerTimes)
            cellsOf(time.node)[kChangeColumn + 3 + run] = {millisecondsText(time.quantizedMs), time.quantizedMs};
    }
    std::vector<TableRow> rows;
    for (auto& [node, own] : cells) {
        own[0] = {qs(node)};
        const double change = own[2].number.value_or(NAN) - own[1].number.value_or(NAN);
        const bool isExact = own[1].number >= kExactDb || own[2].number >= kExactDb;
        if (std::isfinite(change))
            own[kChangeColumn] = {
                isExact && change != 0 ? QString(change > 0 ? "+∞" : "−∞") : signedDecimal(change) + " dB", change};
        rows.push_back({node, std::move(own)});
    }
    std::ranges::stable_sort(rows, std::greater(), [&](const TableRow& each) {
        return std::abs(each.cells[kChangeColumn].number.value_or(0));
    });
    m_differences->setRows(titles, std::move(rows));
}

QString RunsPanel::refresh() {
    const Snapshot document = m_workspace.document();
    if (!document || !document->evaluation)
        return tr("Each run of the pipeline is listed here, to compare with the others.");
    m_runs = document->earlierRuns;
    m_runs.push_back(document->record());
    m_differences->hide();
    std::vector<TableRow> rows;
    for (const RunRecord& run : m_runs) {
        const Evaluation& result = run.evaluation;
        const Accuracy& accuracy = result.accuracy;
        const std::optional<Latency>& latency = result.latency;
        const Figure* figure = accuracy.goalFigure();
        rows.push_back({std::to_string(rows.size()),
                        {{QString::number(rows.size() + 1), rows.size() + 1},
                         {run.foreign.empty() ? recipeSummary(run.recipe) : fromPath(run.foreign.filename())},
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
