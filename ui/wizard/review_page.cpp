#include "ui/wizard/review_page.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/panels/findings_panel.h"

namespace equant::ui {

ReviewPage::ReviewPage(Workspace& workspace)
    : WizardPage(workspace),
      m_layersTitle(heading(tr("The layers that lose the most"))),
      m_layers(new Table("worstLayers")),
      m_samples(new Table("changedSamples")) {
    auto* findings = new FindingsPanel(workspace);
    connect(findings, &FindingsPanel::fixStarted, this, &ReviewPage::fixStarted);
    QBoxLayout* tables = column({m_layersTitle, m_layers, heading(tr("The samples that changed most")), m_samples});
    setLayout(column({new Scoreboard(workspace),
                      {row({{column({heading(tr("Findings")), {findings, 1}}), 1}, {tables, 1}}, 6), 1}}));
    connect(&workspace, &Workspace::documentChanged, this, [this] {
        if (isVisible()) enter();
    });
}

void ReviewPage::enter() {
    constexpr size_t kListed = 10;
    const Snapshot document = workspace().document();
    if (!document || !document->evaluation) return;
    m_layersTitle->setVisible(!hasAllLayersInBodies(*document));
    m_layers->setVisible(!hasAllLayersInBodies(*document));
    std::vector<LayerError> worst = document->layerErrors;
    std::ranges::sort(worst, {}, [](const LayerError& layer) { return decibelCell(layer.aloneSnrDb).number; });
    worst.resize(std::min(worst.size(), kListed));
    std::vector<TableRow> rows;
    rows.reserve(kListed);
    for (const LayerError& layer : worst) {
        rows.push_back({layer.node, {{qs(layer.node)}, {qs(layer.op)}, decibelCell(layer.aloneSnrDb)}});
    }
    m_layers->setRows({tr("Layer"), tr("Type"), tr("SNR")}, std::exchange(rows, {}));

    const auto classText = [](std::optional<int64_t> value) { return value ? QString::number(*value) : QString("—"); };
    for (const SampleChange& sample : document->evaluation->accuracy.mostChanged) {
        const QString classes =
            sample.floatClass ? classText(sample.floatClass) + " → " + classText(sample.quantizedClass) : "—";
        rows.push_back(
            {sample.name, {{qs(sample.name)}, {classText(sample.label)}, {classes}, decibelCell(sample.snrDb)}});
    }
    m_samples->setRows({tr("Sample"), tr("Label"), tr("Class"), tr("SNR")}, std::move(rows));
    for (const int ofClasses : {1, 2}) m_samples->setColumnHidden(ofClasses, !document->evaluation->accuracy.agreement);
}

QString ReviewPage::refusal() const { return workspace().busy() ? tr("Running…") : QString(); }

}  // namespace equant::ui
