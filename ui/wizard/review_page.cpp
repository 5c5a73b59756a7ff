#include "ui/wizard/review_page.h"

#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/panels/findings_panel.h"
#include "ui/panels/fixes_panel.h"
#include "ui/wizard/choice_cards.h"

#include <QTabWidget>

namespace equant::ui {

ReviewPage::ReviewPage(Workspace& workspace) : WizardPage(workspace), m_samples(new Table("changedSamples")) {
    auto* findings = new FindingsPanel(workspace);
    auto* fixes = new FixesPanel(workspace);
    auto* details = new QTabWidget;
    connect(findings, &FindingsPanel::fixStarted, this, &ReviewPage::fixStarted);
    connect(fixes, &FixesPanel::searchWanted, this, [&workspace] { workspace.suggestRemedies(); });
    details->setDocumentMode(true);
    details->addTab(fixes, tr("What a fix would gain"));
    details->addTab(m_samples, tr("The samples that changed most"));
    setLayout(column({new Scoreboard(workspace),
                      new ChoiceCards(workspace),
                      {row({{column({heading(tr("Findings")), {findings, 1}}), 1}, {details, 1}}, 6), 1}}));
    connect(&workspace, &Workspace::documentChanged, this, [this] {
        if (isVisible()) listSamples();
    });
}

void ReviewPage::enter() {
    listSamples();
    const Snapshot document = workspace().document();
    if (document && document->evaluation && !document->remedies && !document->packsWeights &&
        !document->recipe.data.empty())
        workspace().suggestRemedies(true);
}

void ReviewPage::listSamples() {
    const Snapshot document = workspace().document();
    if (!document || !document->evaluation) return;
    std::vector<TableRow> rows;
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
