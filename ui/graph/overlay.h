#pragma once

#include "ui/graph/diagram.h"

#include <QColor>

namespace equant::ui {

enum class Overlay { OperatorKind, Precision, LayerError, AccumulatedError, Sensitivity, Time };

/// How a diagram is dressed for one document. It changes with each edit, while the diagram stays.
struct Dressing {
    struct Box {
        QColor colour;
        QString badge;
        QString pairs;  ///< the numbers of the equalization pairs that it begins or ends
    };
    std::vector<Box> boxes;
    std::vector<std::pair<QColor, QString>> legend;
    bool hasPairs = false;
    /// What a tooltip says below the name.
    std::unordered_map<std::string, QString> nodeTips;
    std::unordered_map<std::string, QString> tensorTips;
};

Dressing dress(const Diagram& diagram, const Document& document, Overlay overlay);

}  // namespace equant::ui
