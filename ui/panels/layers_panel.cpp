#include "ui/panels/layers_panel.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/plots/chart.h"
#include "ui/plots/charts.h"

namespace equant::ui {

LayersPanel::LayersPanel(Workspace& workspace)
    : Panel("layers"), m_workspace(workspace), m_table(new Table("layerTable", 1)), m_depth(new Chart("layerErrors")) {
    auto* filter = new QLineEdit;
    filter->setObjectName("layerFilter");
    filter->setPlaceholderText(tr("Filter"));
    filter->setClearButtonEnabled(true);
    connect(filter, &QLineEdit::textChanged, m_table, &Table::setFilter);
    QPushButton* save = button(tr("Export CSV…"), "exportCsv", this, [this] {
        const Path file = askSaveFile(this, tr("Export the layer errors"), tr("CSV table (*.csv)"), "layers.csv");
        if (!file.empty()) saveCsv(file);
    });
    setContent(row({{column({row({filter, save}), m_table}), 3}, {m_depth, 2}}, 4));

    connect(&workspace, &Workspace::stateChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::selectionChanged, this, &Panel::invalidate);
    connect(m_table, &Table::picked, this, [this](const Names& nodes) { m_workspace.select({nodes}); });
    connect(m_depth, &Chart::picked, this, [this](const std::string& node) { m_workspace.select({.nodes = {node}}); });
}

void LayersPanel::saveCsv(const Path& file) {
    m_workspace.write(file, [file, text = m_table->csv()] { writeFile(file, text); });
}

QString LayersPanel::refresh() {
    if (!m_workspace.hasPlan()) return tr("Run the pipeline to see which layers lose the most.");
    const Snapshot document = m_workspace.document();
    if (document->layerErrors.empty()) {
        if (document->evaluation && document->evaluation->accuracy.samples == 0)
            return tr("Without data, the accuracy stays unmeasured.");
        if (!document->foreign.empty()) return tr("Compare it with its float model to see which layers lose the most.");
        if (hasAllLayersInBodies(*document))
            return tr("All layers lie inside branches. The Sensitivity view measures those as a whole.");
        return m_workspace.jobs().busy() ? tr("Measuring the layers…")
                                         : tr("Choose Quantize › Measure the layers to see which lose the most.");
    }
    if (m_listed.lock() != document) {
        m_listed = document;
        const auto forms = formsOf(*document);
        std::vector<TableRow> rows;
        for (const LayerError& layer : document->layerErrors) {
            rows.push_back({layer.node,
                            {{QString::number(rows.size() + 1), rows.size() + 1},
                             {qs(layer.node)},
                             {qs(layer.op)},
                             {qs(formIn(forms, layer.node).text())},
                             decibelCell(layer.aloneSnrDb),
                             decibelCell(layer.accumulatedSnrDb),
                             layer.clipped ? Cell{percent(*layer.clipped, 2), layer.clipped} : Cell{"—", 0}}});
        }
        m_table->setRows({"#", tr("Layer"), tr("Type"), tr("Precision"), tr("Alone"), tr("Accumulated"), tr("Clipped")},
                         std::move(rows));
    }
    const Names& selected = m_workspace.selection().nodes;
    m_table->mark({selected.begin(), selected.end()});
    ChartData chart = layerErrorChart(document->layerErrors);
    if (!selected.empty()) chart.highlightKey(selected.front());
    m_depth->setData(std::move(chart));
    return {};
}

}  // namespace equant::ui
