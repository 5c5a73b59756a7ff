#include "ui/panels/goal_editor.h"

#include "ui/base/text.h"
#include "ui/workspace/goals.h"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QWheelEvent>

namespace equant::ui {
namespace {

/// Scrolling a long form must not change the numbers that pass under the pointer.
class NumberBox : public QDoubleSpinBox {
public:
    NumberBox() {
        setFocusPolicy(Qt::StrongFocus);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

protected:
    void wheelEvent(QWheelEvent* event) override {
        if (hasFocus()) return QDoubleSpinBox::wheelEvent(event);
        event->ignore();
    }
};

void setScale(QDoubleSpinBox* box, const QString& unit, int decimals, double lowest, double highest, double step) {
    box->setSuffix(' ' + unit);
    box->setDecimals(decimals);
    box->setRange(lowest, highest);
    box->setSingleStep(step);
}

}  // namespace

GoalEditor::GoalEditor(Workspace& workspace) : m_workspace(workspace) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(1, 1);
    setScale(addLimit(&Goal::minSnr, "minSnr", tr("Keep at least"),
                      tr("The signal-to-noise ratio of the worst output, against the float model.")),
             "dB", 1, 0, 150, 1);
    setScale(addLimit(&Goal::maxDrop, "maxDrop", tr("Lose at most"),
                      tr("Points of top-1 accuracy; without labels, of agreement with the float model. Only for a "
                         "model that tells classes apart.")),
             tr("points"), 2, 0, 100, 0.25);
    setScale(addLimit(&Goal::timeLimit, "timeLimit", tr("Time limit"),
                      tr("When it is over, the best model so far is kept. Verifying it comes on top.")),
             tr("s"), 0, 1, 999999, 30);
    for (int line = 0; const Limit& limit : m_limits) {
        grid->addWidget(limit.isOn, line, 0);
        grid->addWidget(limit.value, line++, 1);
        limit.value->setValue(*(kUsualGoal.*limit.member));
        connect(limit.isOn, &QCheckBox::clicked, this, [this, limit] { store(limit); });
        connect(limit.value, &QDoubleSpinBox::valueChanged, this, [this, limit] { store(limit); });
    }
    connect(&workspace, &Workspace::draftChanged, this, &GoalEditor::follow);
    follow();
}

QDoubleSpinBox* GoalEditor::addLimit(std::optional<double> Goal::* member, const QString& name, const QString& text,
                                     const QString& explanation) {
    const Limit limit{member, new QCheckBox(text), new NumberBox};
    m_limits.push_back(limit);
    limit.isOn->setObjectName(name + "On");
    limit.isOn->setToolTip(plainTip(explanation));
    limit.value->setObjectName(name);
    limit.value->setToolTip(plainTip(explanation));
    limit.value->setAccessibleName(text);
    return limit.value;
}

void GoalEditor::setHasClasses(bool hasClasses) {
    m_hasClasses = hasClasses;
    follow();
}

void GoalEditor::store(const Limit& limit) {
    Goal goal = m_workspace.draft().goal;
    goal.*limit.member = limit.isOn->isChecked() ? std::optional(limit.value->value()) : std::nullopt;
    m_workspace.changeDraft([&](Recipe& recipe) { setGoal(recipe, goal); });
}

void GoalEditor::follow() {
    for (const Limit& limit : m_limits) {
        const std::optional<double> value = m_workspace.draft().goal.*limit.member;
        limit.isOn->setChecked(value.has_value());
        limit.isOn->setEnabled(value || m_hasClasses || limit.member != &Goal::maxDrop);
        limit.value->setEnabled(value.has_value());
        const QSignalBlocker quiet(limit.value);
        // Setting the same value would rewrite what the user is typing.
        if (value && *value != limit.value->value()) limit.value->setValue(*value);
    }
}

}  // namespace equant::ui
