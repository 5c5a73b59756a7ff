#include "ui/panels/findings_panel.h"

#include "core/report/fixes.h"
#include "ui/base/widgets.h"

namespace equant::ui {

FindingsPanel::FindingsPanel(Workspace& workspace) : Panel("done"), m_workspace(workspace), m_cards(column({}, 6)) {
    setContent(column({scrolling(widgetOf(m_cards))}));
    connect(&workspace, &Workspace::documentChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::stateChanged, this, [this] { setEnabled(!m_workspace.busy()); });
}

void FindingsPanel::addCard(Severity severity, const QString& text, const Names& nodes, QWidget* action) {
    auto* card = new Banner;
    if (action != nullptr) card->addBelow(action);
    if (!nodes.empty()) {
        card->addBelow(new Link(nodes.size() == 1 ? tr("Select the node") : tr("Select the %1 nodes").arg(nodes.size()),
                                "showNode", [this, nodes] { m_workspace.select({.nodes = nodes}); }));
    }
    m_cards->addWidget(card);
    card->say(severity, text);
}

QString FindingsPanel::refresh() {
    constexpr size_t kMostCards = 25;
    clearLayout(m_cards);
    const Snapshot document = m_workspace.document();
    if (!document) return tr("Open a model to inspect it.");
    for (const SplitSuggestion& split : document->splitSuggestions) {
        const Edit edit = edits::SplitLayer{.nodes = {split.node}, .threshold = split.threshold};
        addCard(Severity::Note,
                tr("Splitting %1 gains %2, and costs %3 more MACs.")
                    .arg(qs(split.node), decibels(split.gainDb), countText(split.addedMacs)),
                {split.node},
                new Link(tr("Split it"), "fix", [this, edit] { m_workspace.edit(edit, tr("Split a layer")); }));
    }
    std::vector<Diagnostic> all = document->findings();
    // That it cannot be quantized again is no news.
    if (!document->foreign.empty())
        std::erase_if(all, [](const Diagnostic& each) { return each.code == "already-quantized"; });
    const auto findings = groupedFindings(all);
    for (const auto& [finding, nodes] : std::span(findings).first(std::min(findings.size(), kMostCards))) {
        QWidget* action = nullptr;
        if (const std::optional<Fix> fix = fixFor(finding, *document)) {
            action =
                new Link(translated(fix->title.problem, fix->title.arguments), "fix", [this, recipe = fix->recipe] {
                    m_workspace.setDraft(recipe);
                    m_workspace.run();
                    Q_EMIT fixStarted();
                });
        }
        addCard(finding.severity, sentenceOf(finding), nodes, action);
    }
    if (findings.size() > kMostCards)
        m_cards->addWidget(mutedLabel(tr("The report lists %1 more.").arg(findings.size() - kMostCards)));
    if (m_cards->count() == 0) return tr("Nothing needs your attention.");
    m_cards->addStretch(1);
    return {};
}

}  // namespace equant::ui
