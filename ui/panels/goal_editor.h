#pragma once

#include "ui/workspace/workspace.h"

#include <QWidget>

class QCheckBox;
class QDoubleSpinBox;

namespace equant::ui {

/// The draft's goals and time limit, each with a switch.
class GoalEditor : public QWidget {
    Q_OBJECT
public:
    explicit GoalEditor(Workspace& workspace);

    /// Without a metric for the model's task, a limit on its drop can only be turned off.
    void setHasMetric(bool hasMetric);

private:
    struct Limit {
        std::string key;
        double unit = 1;  ///< of the number that is shown
        bool needsMetric = false;
        QCheckBox* isOn = nullptr;
        QDoubleSpinBox* value = nullptr;
    };

    void addLimit(Limit limit, const QString& unit, int decimals, double usual);
    void store(const Limit& limit);
    void follow();

    Workspace& m_workspace;
    std::vector<Limit> m_limits;
    bool m_hasMetric = true;
};

}  // namespace equant::ui
