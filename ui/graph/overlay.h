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
        QString pairs;    ///< the numbers of the equalization pairs that it begins or ends
        QString summary;  ///< a folded module's worst error and summed time
    };
    std::vector<Box> boxes;
    std::vector<std::pair<QColor, QString>> legend;
    bool hasPairs = false;
    /// What a tooltip says below the name.
    std::unordered_map<std::string, QString> nodeTips;
    std::unordered_map<std::string, QString> tensorTips;
    std::unordered_map<std::string, QString> codings;  ///< type, scale and zero point, written on a tensor's edges
};

/// What a module's nodes amount to. A figure is absent until it is measured.
class ModuleFigures {
public:
    ModuleFigures(const Document& document, Overlay overlay);
    [[nodiscard]] std::optional<double> worstDb(const Names& nodes) const;
    [[nodiscard]] std::optional<TimeComparison> time(const Names& nodes) const;

private:
    std::unordered_map<std::string, double> m_errors;
    std::unordered_map<std::string, TimeComparison> m_times;
};

/// `picked` is a point of the frontier that is still being confirmed.
Dressing dress(const Diagram& diagram, const Document& document, Overlay overlay,
               const std::optional<Assignment>& picked = {});

}  // namespace equant::ui
