#pragma once

#include "ui/workspace/workspace.h"

#include <QWidget>

class QCheckBox;
class QDoubleSpinBox;

namespace equant::ui {

/// The draft's accuracy goal and time limit, each with a switch.
class GoalEditor : public QWidget {
    Q_OBJECT
public:
    explicit GoalEditor(Workspace& workspace);

    /// Without classes, a limit on top-1 can only be turned off.
    void setHasClasses(bool hasClasses);

private:
    struct Limit {
        const Metric* metric;  ///< null for the time limit
        QCheckBox* isOn;
        QDoubleSpinBox* value;
    };
    void addLimit(const Metric* metric, const Option& option, const QString& unit, int decimals, double usual);
    void store(const Limit& limit);
    void follow();

    Workspace& m_workspace;
    std::vector<Limit> m_limits;
    bool m_hasClasses = true;
};

}  // namespace equant::ui
