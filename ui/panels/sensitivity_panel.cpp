#include "ui/panels/sensitivity_panel.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/workspace/goals.h"

namespace equant::ui {
namespace {

Precision precisionNow(const Plan& plan, const Precisions& precisions, const Sensitivity& source) {
    if (const ScaleGroup* group = plan.group(source.tensor)) return group->scheme.precision;
    const NodePlan* layer = plan.active(source.node);
    return layer != nullptr && layer->weights ? layer->weights->scheme.precision : precisionIn(precisions, source.node);
}

}  // namespace

SensitivityPanel::SensitivityPanel(Workspace& workspace)
    : MeasuredPanel("search", workspace, new Table("sensitivityTable", 2)) {
    auto* caption = new ElidedLabel;
    caption->setFullText(
        tr("The output's SNR with only one quantizer at work, at the width that it had when measured."));
    arrange(
        caption,
        button(tr("Measure the sensitivity"), "measureSensitivity", this, [this] { m_workspace.measureSensitivity(); }),
        button(tr("Measure again"), "measureAgain", this, [this] { m_workspace.measureSensitivity(); }));
    connect(m_table, &Table::picked, this, [this](const Names& keys) {
        const NameSet nodes(keys.begin(), keys.end());  // a node has a row for each of its quantizers
        m_workspace.select({.nodes = {nodes.begin(), nodes.end()}});
    });
}

void SensitivityPanel::list(const Document& document) {
    const Precisions precisions = precisionsOf(document);
    std::vector<TableRow> rows;
    for (const Sensitivity& each : document.sensitivities) {
        rows.push_back({each.node,
                        {{QString::number(rows.size() + 1), rows.size() + 1},
                         decibelCell(each.snrDb),
                         {quantizerText(*document.plan, each.node, each.tensor)},
                         {qs(each.node)},
                         {qs(nameOf(precisionNow(*document.plan, precisions, each)))}}});
    }
    m_table->setRows({"#", tr("Output SNR"), tr("Quantizer"), tr("Node"), tr("Precision now")}, std::move(rows));
}

QString SensitivityPanel::whatIsMissing() const {
    if (!m_workspace.canEdit()) return tr("Run the pipeline to see which quantizers the output suffers from most.");
    if (m_workspace.document()->sensitivities.empty())
        return tr("Which quantizers does the output suffer from most? Measuring tries each of them alone.");
    return {};
}

}  // namespace equant::ui
