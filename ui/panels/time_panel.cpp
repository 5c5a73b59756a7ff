#include "ui/panels/time_panel.h"

#include "ui/base/table.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"

namespace equant::ui {

TimePanel::TimePanel(Workspace& workspace)
    : Panel("time"),
      m_workspace(workspace),
      m_table(new Table("timeTable")),
      m_caption(new ElidedLabel),
      m_measure(button(tr("Time the layers"), "measureTimes", this, [this] { m_workspace.measureTimes(); })),
      m_measureAgain(button(tr("Measure again"), "timeAgain", this, [this] { m_workspace.measureTimes(); })) {
    m_caption->setForegroundRole(QPalette::PlaceholderText);
    setContent(column({row({{m_caption, 1}, m_measureAgain}), m_table}, 4));
    offerBelowHint(m_measure);
    connect(&workspace, &Workspace::stateChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::selectionChanged, this, &Panel::invalidate);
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

QString TimePanel::refresh() {
    m_measure->setVisible(m_workspace.hasPlan());
    for (QPushButton* each : {m_measure, m_measureAgain}) each->setEnabled(m_workspace.isReady());
    if (!m_workspace.hasPlan()) return tr("Run the pipeline to see where the time goes, in float and quantized.");
    const Snapshot document = m_workspace.document();
    if (document->layerTimes.empty())
        return tr("Where does the time go? This profiles the float and the quantized model on this computer.");
    if (m_listed.lock() != document) list(*document);
    m_listed = document;
    const Names& selected = m_workspace.selection().nodes;
    m_table->mark({selected.begin(), selected.end()});
    return {};
}

}  // namespace equant::ui
