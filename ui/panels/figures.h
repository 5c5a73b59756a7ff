#pragma once

#include "ui/workspace/workspace.h"

#include <QWidget>

namespace equant::ui {

class ElidedLabel;

/// Which samples the figures were measured on, and whether they are simulated.
QString provenanceOf(const Evaluation& evaluation);
QString verdictText(const StepReport& report);
/// In the user's language, with the metric's unit; "—" for NaN.
QString figureText(const Figure& figure, double value);
/// Each of the task's figures, with its change and that change's interval.
QString figuresText(const Accuracy& accuracy);
/// "Same class" only where the output is known to hold classes.
QString agreementTitle(const Accuracy& accuracy);

/// Accuracy, size and latency, before and after, with the effect of the latest change and the goal's verdict.
class Scoreboard : public QWidget {
    Q_OBJECT
public:
    explicit Scoreboard(Workspace& workspace);

private:
    struct Tile {
        ElidedLabel* title;
        ElidedLabel* value;
    };
    void follow();
    void showStaleness();
    void showSummary(const Document& document);
    void showVerdict(const Document& document);
    void showTile(size_t index, const QString& title, const QString& value);

    Workspace& m_workspace;
    std::array<Tile, 4> m_tiles{};
    ElidedLabel* m_provenance;
    QWidget* m_stale;
    QWidget* m_met;
    QWidget* m_missed;
    ElidedLabel* m_verdict;
};

}  // namespace equant::ui
