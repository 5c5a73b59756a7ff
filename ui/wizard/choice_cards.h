#pragma once

#include "ui/workspace/workspace.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace equant::ui {

/// The fastest, the most accurate and the smallest model that will do. A click picks one.
class ChoiceCards : public QWidget {
    Q_OBJECT
public:
    explicit ChoiceCards(Workspace& workspace);

private:
    struct Card {
        QPushButton* button;
        QLabel* title;
        QLabel* figures;
        Assignment assignment;
    };

    void follow();

    Workspace& m_workspace;
    std::array<Card, 3> m_cards{};
    size_t m_clicked = 0;  ///< it decides among cards that stand for the same point
    /// The run, and each card's point in its frontier. A pick moves none of them.
    Recipe m_ofRecipe;
    std::array<size_t, 3> m_places{};
};

}  // namespace equant::ui
