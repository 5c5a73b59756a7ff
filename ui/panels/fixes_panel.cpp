#include "ui/panels/fixes_panel.h"

#include "ui/base/names.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"

#include <QBoxLayout>
#include <QPushButton>

namespace equant::ui {

FixesPanel::FixesPanel(Workspace& workspace)
    : Panel("fixes"),
      m_workspace(workspace),
      m_cards(column({}, 6)),
      m_search(button(tr("Find fixes"), "findFixes", this, [this] { Q_EMIT searchWanted(); })) {
    setContent(column({scrolling(widgetOf(m_cards))}));
    offerBelowHint(m_search);
    connect(&workspace, &Workspace::stateChanged, this, &Panel::invalidate);
}

void FixesPanel::addCard(const Remedy& remedy, const QString& layer) {
    const QString action = translated(remedy.action.problem);
    const QString time = remedy.addedTimePercent ? signedDecimal(*remedy.addedTimePercent, 0) + '%' : tr("unmeasured");
    const QString size = (remedy.addedBytes < 0 ? "−" : "+") + bytesText(std::abs(remedy.addedBytes));
    auto* card = new Banner;
    card->setObjectName("fixCard");
    card->addBelow(mutedLabel(tr("Gain %1 dB · time %2 · size %3").arg(signedDecimal(remedy.gainDb), time, size)));
    QPushButton* apply = button(action, "applyFix", this, [this, remedy, action] {
        m_workspace.select({.nodes = {remedy.node}});
        m_workspace.applyRemedy(remedy, action);
    });
    apply->setEnabled(m_workspace.isReady());
    card->addBelow(apply);
    card->addBelow(new Link(tr("Select the node"), "showFixNode",
                            [this, node = remedy.node] { m_workspace.select({.nodes = {node}}); }));
    m_cards->addWidget(card);
    // A long name may break at its slashes.
    card->say(Severity::Note,
              QString(layer).replace('/', "/\u200B") + '\n' + translated(remedy.cause.problem, remedy.cause.arguments));
}

QString FixesPanel::refresh() {
    clearLayout(m_cards);
    const Snapshot document = m_workspace.document();
    m_search->setVisible(document && !document->remedies && !document->packsWeights && !m_workspace.jobs().busy());
    if (!document) return tr("Open a model to inspect it.");
    if (document->packsWeights)
        return tr(
            "A language model's bits go where they help most. For more accuracy, pick another point of the frontier.");
    if (!document->remedies)
        return m_workspace.jobs().busy() ? tr("The fixes appear here once they are measured.")
                                         : tr("Which layers harm the output most, why, and what would help?");
    if (document->remedies->empty())
        return tr("No fix for a single layer helps. Try a higher effort, or state a goal.");
    QStringList layers;
    for (const Remedy& remedy : *document->remedies) layers << qs(remedy.node);
    layers = withoutCommonParts(layers);
    for (qsizetype i = 0; i < layers.size(); ++i) addCard(document->remedies->at(i), layers[i]);
    m_cards->addWidget(mutedLabel(tr("Each was measured without the others, on the held-out samples.")));
    m_cards->addStretch(1);
    return {};
}

}  // namespace equant::ui
