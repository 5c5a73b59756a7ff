#include "ui/wizard/choice_cards.h"

#include "core/engine/picking.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/workspace/choices.h"

namespace equant::ui {
namespace {

constexpr std::array kAimsOfCards{Aim::Speed, Aim::Accuracy, Aim::Size};

QString accuracyOf(const Choice& choice, const Accuracy& current) {
    TradeOff point = choice.point;
    if (choice.isCurrent && !point.divergence) {
        // As above the cards, from the samples that give the verdict.
        point.snrDb = current.worstSnrDb();
        point.snrError = 0;
    }
    QString noise = (point.divergence ? "KL " : "SNR ") + noiseText(point);
    if (!current.task) return noise;
    const Figure& figure = current.task->figures.at(0);
    const QString metric = translated(figure.metric);
    if (choice.isCurrent) return metric + ' ' + figureText(figure, figure.quantized) + '\n' + noise;
    return (point.drop && point.isMeasured ? ChoiceCards::tr("%1 loses %2").arg(metric, dropText(point))
                                           : ChoiceCards::tr("%1: measured once chosen").arg(metric)) +
           '\n' + noise;
}

}  // namespace

ChoiceCards::ChoiceCards(Workspace& workspace) : m_workspace(workspace) {
    QBoxLayout* cards = row({});
    for (size_t i = 0; i < m_cards.size(); ++i) {
        Card& card = m_cards.at(i) = {button({}, "card-" + qs(nameOf(kAimsOfCards.at(i))), this,
                                             [this, i] {
                                                 m_workspace.pick(m_cards.at(m_clicked = i).assignment);
                                                 follow();
                                             }),
                                      heading({}, 1.1), plainLabel()};
        card.button->setCheckable(true);
        card.button->setAutoDefault(false);
        card.button->setLayout(column({card.title, card.figures, Item::space()}, 8));
        card.button->setFixedHeight(fontMetrics().height() * 5 + 34);
        cards->addWidget(card.button, 1);
    }
    setLayout(cards);
    connect(&workspace, &Workspace::stateChanged, this, &ChoiceCards::follow);
    follow();
}

void ChoiceCards::follow() {
    const Snapshot document = m_workspace.document();
    const bool hasChoice =
        document && document->evaluation && document->search && document->search->adoptedPoint() != nullptr;
    setVisible(hasChoice && parentWidget() != nullptr);
    if (!hasChoice) return;
    const Frontier& frontier = *document->search;
    Recipe ran = document->recipe;
    ran.edits.clear();
    const Aim aim = Policy{ran.optimize, ran.goal.maxSize, ran.goal.maxTime}.actualAim();
    if (std::exchange(m_ofRecipe, ran) != ran || std::ranges::max(m_places) >= frontier.points.size()) {
        const Highlights best = highlightsOf(frontier, frontier.adoptedPoint() - frontier.points.data(), aim);
        m_places = {best.fastest, best.mostAccurate, best.smallest};
        m_clicked = std::ranges::find(kAimsOfCards, aim) - kAimsOfCards.begin();
    }
    const std::vector<Choice> choices = choicesOf(*document);
    const std::vector<Widening>& wanted =
        m_workspace.live().picked ? m_workspace.live().picked->widenings : frontier.adopted;
    const std::array titles{tr("Fastest"), tr("Most accurate"), tr("Smallest")};
    for (size_t i = 0; i < m_cards.size(); ++i) {
        Card& card = m_cards.at(i);
        const Choice& choice = choices.at(m_places.at(i));
        card.assignment = choice.point.assignment;
        const bool isChosen = i == m_clicked && card.assignment.widenings == wanted;
        const QString title = kAimsOfCards.at(i) == aim ? tr("%1 (recommended)").arg(titles.at(i)) : titles.at(i);
        card.title->setText((isChosen ? "● " : "○ ") + title);
        const std::optional<Latency>& latency = document->evaluation->latency;
        const QString time =
            choice.isCurrent && latency ? shareText(latency->ratio(), latency->noise) : timeText(choice);
        card.figures->setText(
            bytesText(choice.point.bytes) + '\n' +
            (choice.point.timeRatio ? tr("%1 of the float model's time") : tr("%1 of the float model's cost"))
                .arg(time) +
            '\n' + accuracyOf(choice, document->evaluation->accuracy));
        card.button->setAccessibleName(title);
        card.button->setAccessibleDescription(card.figures->text());
        card.button->setChecked(isChosen);
        card.button->setEnabled(m_workspace.canPick());
    }
}

}  // namespace equant::ui
