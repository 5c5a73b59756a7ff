#include "ui/panels/figures.h"

#include "core/graph/model_file.h"
#include "core/report/verdict.h"
#include "ui/base/widgets.h"
#include "ui/workspace/choices.h"
#include "ui/workspace/goals.h"

#include <QFileInfo>

namespace equant::ui {
namespace {

QString fromTo(const QString& before, const QString& after) { return before + " → " + after; }

QString changeText(std::optional<double> now, std::optional<double> before, int decimals) {
    return now && before && *now < 200 && *before < 200 ? "  (" + signedDecimal(*now - *before, decimals) + ')'
                                                        : QString();
}

}  // namespace

QString provenanceOf(const Evaluation& evaluation) {
    const QString samples =
        translated(describe(evaluation.origin).problem, {std::to_string(evaluation.accuracy.samples)});
    const bool isTimed = evaluation.latency && !evaluation.latency->cpu.empty();
    return (evaluation.simulated ? Text::tr("Simulated under the target's rules, on %1.") : Text::tr("Measured on %1."))
               .arg(samples) +
           (isTimed ? ' ' + sentenceOf(evaluation.latency->conditions()) : QString());
}

QString verdictText(const StepReport& report) {
    const std::array verdicts{Text::tr("Applied"), Text::tr("Kept"), Text::tr("Rolled back"), Text::tr("No change")};
    QStringList parts{verdicts.at(size_t(report.verdict))};
    if (report.gainDb) parts << signedDecimal(*report.gainDb) + " dB";
    if (report.verdict == Verdict::RolledBack && report.gainDb > 0) parts << Text::tr("too little to trust");
    if (report.verdict == Verdict::Applied && report.gainDb.value_or(0) < 0) parts << Text::tr("within chance");
    parts << durationText(report.seconds);
    return parts.join(" · ");
}

QString figureText(const Figure& figure, double value) {
    if (std::isnan(value)) return "—";
    if (figure.unit.empty()) return significant(value, 5);
    return figure.unit == "%" ? percent(value, 2) : decimal(value, 2) + ' ' + qs(figure.unit);
}

QString figuresText(const Accuracy& accuracy) {
    QStringList parts;
    for (const Figure& figure : accuracy.figures()) {
        QString text = translated(figure.metric) + ' ' +
                       (std::isnan(figure.ofFloat) ? "" : figureText(figure, figure.ofFloat) + " → ") +
                       figureText(figure, figure.quantized);
        if (!figure.interval.empty() && parts.empty())
            text += ' ' + Text::tr("(a change of %1 to %2, with 95% confidence)")
                              .arg(signedDecimal(figure.interval[0], 2), signedDecimal(figure.interval[1], 2));
        parts << text;
    }
    const bool lacksLabels = accuracy.task && !accuracy.task->isLabelled;
    return (lacksLabels ? Text::tr("Against the float model: %1") : QString("%1")).arg(parts.join("  ·  "));
}

QString agreementTitle(const Accuracy& accuracy) {
    return accuracy.hasClasses ? Text::tr("Same class") : Text::tr("Same largest value");
}

Scoreboard::Scoreboard(Workspace& workspace)
    : m_workspace(workspace),
      m_provenance(new ElidedLabel),
      m_stale(new QWidget),
      m_met(iconView(icon("done", Hue::Green), 16)),
      m_missed(iconView(icon("warning", Hue::Red), 16)),
      m_verdict(new ElidedLabel) {
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.88);
    QFont strong = font();
    strong.setBold(true);
    QBoxLayout* tiles = row({});
    for (Tile& tile : m_tiles) {
        tile = {new ElidedLabel, new ElidedLabel};
        tile.title->setFont(small);
        tile.title->setForegroundRole(QPalette::PlaceholderText);
        tile.value->setFont(strong);
        QBoxLayout* texts = column({tile.title, tile.value});
        texts->setSpacing(0);
        tiles->addLayout(texts, &tile == m_tiles.data() ? 6 : 5);
    }
    m_tiles[0].value->setObjectName("accuracy");
    m_provenance->setFont(small);
    m_provenance->setForegroundRole(QPalette::PlaceholderText);
    m_verdict->setObjectName("goalVerdict");
    m_verdict->setFont(strong);
    auto* staleText = new ElidedLabel;
    staleText->setFullText(
        tr("The settings have changed. These figures are from the earlier ones, until you run again."));
    m_stale->setObjectName("stale");
    m_stale->setLayout(row({iconView(icon("warning", Hue::Orange), 16), {staleText, 1}}));
    setLayout(column({tiles, m_provenance, m_stale, row({m_met, m_missed, {m_verdict, 1}})}));
    layout()->setSpacing(1);
    layout()->setContentsMargins(8, 4, 8, 2);
    connect(&workspace, &Workspace::documentChanged, this, &Scoreboard::follow);
    connect(&workspace, &Workspace::draftChanged, this, &Scoreboard::showStaleness);
    follow();
}

void Scoreboard::showStaleness() {
    m_stale->setVisible(m_workspace.isStale());
    for (const Tile& tile : m_tiles) tile.value->setEnabled(!m_workspace.isStale());
    m_verdict->setEnabled(!m_workspace.isStale());
}

void Scoreboard::showTile(size_t index, const QString& title, const QString& value) {
    m_tiles.at(index).title->setFullText(title);
    m_tiles.at(index).value->setFullText(value);
}

void Scoreboard::showSummary(const Document& document) {
    showTile(0, tr("Model"), fromPath(nameOfModel(document)));
    showTile(1, tr("Nodes"),
             countText(document.source.nodes > 0 ? document.source.nodes : document.graph->nodes.size()));
    showTile(2, tr("Size"), bytesText(document.source.bytes));
    showTile(3, tr("Equalization pairs"), countText(document.pairs.size()));
    m_provenance->setFullText(tr("Not quantized yet. Start the wizard, or choose data in the Pipeline and run it."));
    if (document.foreign.empty()) return;
    showTile(0, tr("Model"), fromPath(document.foreign.filename()));
    showTile(1, tr("Nodes"), countText(document.graph->nodes.size()));
    showTile(2, tr("Size"),
             bytesText(QFileInfo(fromPath(document.foreign)).size() +
                       QFileInfo(fromPath(externalDataOf(document.foreign))).size()));
    showTile(3, tr("Quantized layers"), countText(document.plan->quantizedLayers(*document.graph)));
    m_provenance->setFullText(tr("Quantized elsewhere. Its quantizers are folded into the edges and the weights."));
}

void Scoreboard::showVerdict(const Document& document) {
    const std::optional<bool> met = document.goalMet();
    m_met->setVisible(met == true);
    m_missed->setVisible(met == false);
    m_verdict->setVisible(document.evaluation && document.foreign.empty());
    if (!document.evaluation || !document.foreign.empty()) return;
    const Evaluation& evaluation = *document.evaluation;
    QStringList parts{
        qs(verdictOf(document, [](std::string_view english) { return translated(english).toStdString(); })) + '.'};
    if (met && document.recipe.goal.isSet())
        parts.prepend((*met ? tr("Goal met: %1.") : tr("Goal missed: %1.")).arg(goalText(document.recipe.goal)));
    if (evaluation.integerLayers)
        parts << tr("%1 of %2 layers compute in integers.")
                     .arg(countText(*evaluation.integerLayers), countText(evaluation.weightedLayers));
    m_verdict->setFullText(parts.join(' '));
}

void Scoreboard::follow() {
    const Snapshot document = m_workspace.document();
    showStaleness();
    if (!document) return;
    showVerdict(*document);
    if (!document->evaluation) return showSummary(*document);
    const Evaluation& now = *document->evaluation;
    const Accuracy& accuracy = now.accuracy;
    const Snapshot previous = m_workspace.history().previous();
    const Accuracy* before = previous && previous->evaluation ? &previous->evaluation->accuracy : nullptr;

    if (const Figure* figure = accuracy.goalFigure()) {
        const Figure* earlier = before != nullptr ? before->goalFigure() : nullptr;
        const bool isComparable = earlier != nullptr && earlier->metric == figure->metric &&
                                  !std::isnan(earlier->quantized + figure->quantized);
        const QString name = accuracy.evaluator || accuracy.task->isLabelled
                                 ? translated(figure->metric)
                                 : tr("%1 against float").arg(translated(figure->metric));
        const QString value =
            std::isnan(figure->quantized) ? tr("not verified") : figureText(*figure, figure->quantized);
        showTile(0, name + (isComparable ? changeText(figure->quantized, earlier->quantized, 2) : QString()),
                 std::isnan(figure->ofFloat) ? value : fromTo(figureText(*figure, figure->ofFloat), value));
        m_tiles[0].value->setToolTip(plainTip(figuresText(accuracy)));
    } else if (accuracy.top1 && accuracy.floatTop1) {
        showTile(0, tr("Top-1") + changeText(accuracy.top1, before != nullptr ? before->top1 : std::nullopt, 2),
                 fromTo(percent(*accuracy.floatTop1, 2), percent(*accuracy.top1, 2)));
    } else if (accuracy.agreement) {
        showTile(0, agreementTitle(accuracy), percent(*accuracy.agreement, 2));
    } else {
        showTile(0, tr("Weights left in float"), now.floatWeights ? percent(*now.floatWeights) : tr("not verified"));
    }
    const QString change = before != nullptr ? changeText(accuracy.worstSnrDb(), before->worstSnrDb(), 1) : QString();
    showTile(1, tr("Output SNR") + change, decibels(accuracy.worstSnrDb()));
    showTile(2, now.latency || !now.inputShapes.empty() ? tr("Size") : tr("Size (estimate)"),
             fromTo(bytesText(now.floatBytes), bytesText(now.bytes)));
    showTile(3, tr("Time, of the float model's"),
             now.latency ? shareText(now.latency->ratio(), now.latency->noise)
                         : (now.simulated ? tr("unmeasured") : tr("not verified")));
    if (const auto& latency = now.latency; latency && latency->floatTokenMs)
        showTile(3, tr("Time of a prompt, and of a token"),
                 percent(100 * latency->quantizedMs / latency->floatMs, 0) + " · " +
                     percent(100 * latency->quantizedTokenMs.value_or(0) / *latency->floatTokenMs, 0));
    m_provenance->setFullText(provenanceOf(now));
}

}  // namespace equant::ui
