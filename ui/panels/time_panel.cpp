#include "ui/panels/time_panel.h"

#include "ui/base/table.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"

namespace equant::ui {

TimePanel::TimePanel(Workspace& workspace)
    : MeasuredPanel("time", workspace, new Table("timeTable")), m_caption(new ElidedLabel) {
    arrange(m_caption, button(tr("Time the layers"), "measureTimes", this, [this] { m_workspace.measureTimes(); }),
            button(tr("Measure again"), "timeAgain", this, [this] { m_workspace.measureTimes(); }));
    connect(m_table, &Table::picked, this, [this](const Names& keys) { m_workspace.select({.nodes = keys}); });
}

void TimePanel::list(const Document& document) {
    const auto cell = [](double ms) { return Cell{ms > 0 ? decimal(ms, 3) + " ms" : "—", ms}; };
    std::vector<TimeComparison> times = document.layerTimes;
    std::ranges::stable_sort(times, std::greater(), &TimeComparison::quantizedMs);
    std::vector<TableRow> rows;
    TimeComparison total;
    for (const TimeComparison& each : times) {
        const double change = each.quantizedMs - each.floatMs;
        rows.push_back({each.node,
                        {{qs(each.node)},
                         {qs(each.kernel)},
                         cell(each.floatMs),
                         cell(each.quantizedMs),
                         cell(each.conversionMs),
                         {signedDecimal(change, 3) + " ms", change}}});
        total.floatMs += each.floatMs;
        total.quantizedMs += each.quantizedMs;
        total.conversionMs += each.conversionMs;
    }
    m_table->setRows({tr("Node"), tr("Kernel"), tr("Float"), tr("Quantized"), tr("Of that, converting"), tr("Change")},
                     std::move(rows));
    m_caption->setFullText(tr("Under the profiler: %1 in float, and %2 quantized, of which %3 go into conversions.")
                               .arg(millisecondsText(total.floatMs), millisecondsText(total.quantizedMs),
                                    millisecondsText(total.conversionMs)));
}

QString TimePanel::whatIsMissing() const {
    if (!m_workspace.hasPlan() || (!m_workspace.canEdit() && m_workspace.document()->layerTimes.empty()))
        return tr("Run the pipeline to see where the time goes, in float and quantized.");
    if (m_workspace.document()->layerTimes.empty())
        return tr("Where does the time go? This profiles the float and the quantized model on this computer.");
    return {};
}

}  // namespace equant::ui
