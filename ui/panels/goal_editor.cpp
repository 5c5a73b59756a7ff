#include "ui/panels/goal_editor.h"

#include "core/steps/recipe_changes.h"
#include "ui/base/text.h"

#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QGridLayout>
#include <QWheelEvent>
#include <cmath>

namespace equant::ui {
namespace {

/// Scrolling a long form must not change the numbers that pass under the pointer.
class NumberBox : public QDoubleSpinBox {
public:
    NumberBox() {
        setFocusPolicy(Qt::StrongFocus);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        setMinimumWidth(fontMetrics().horizontalAdvance("1.00 points") + 28);
    }

protected:
    void wheelEvent(QWheelEvent* event) override {
        if (hasFocus()) return QDoubleSpinBox::wheelEvent(event);
        event->ignore();
    }
};

constexpr double kUsualSeconds = 300;
constexpr double kLargestShown = 999999;

}  // namespace

GoalEditor::GoalEditor(Workspace& workspace) : m_workspace(workspace) {
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(4);
    grid->setColumnStretch(1, 1);
    for (const Metric& metric : metrics())
        addLimit({"goal." + metric.name, 1, metric.needsTask}, translated(metric.unit), metric.decimals,
                 metric.usualBound);
    addLimit({"goal.maxSize", 1e6}, "MB", 2, 10);
    addLimit({"goal.maxTime", 0.01}, "%", 0, 50);
    addLimit({"goal.timeLimit"}, tr("s"), 0, kUsualSeconds);
    for (int line = 0; const Limit& limit : m_limits) {
        grid->addWidget(limit.isOn, line, 0);
        grid->addWidget(limit.value, line++, 1);

        connect(limit.isOn, &QCheckBox::clicked, this, [this, limit] { store(limit); });
        connect(limit.value, &QDoubleSpinBox::valueChanged, this, [this, limit] { store(limit); });
    }
    connect(&workspace, &Workspace::draftChanged, this, &GoalEditor::follow);
    follow();
}

void GoalEditor::addLimit(Limit limit, const QString& unit, int decimals, double usual) {
    const Option option = optionOf({}, limit.key);
    const QString name = qs(option.key).section('.', 1);
    const QString text = translated(option.label.title);
    const QString explanation = translated(option.label.help);
    limit.isOn = new QCheckBox(text);
    limit.value = new NumberBox;
    m_limits.push_back(limit);
    limit.isOn->setObjectName(name + "On");
    limit.isOn->setToolTip(plainTip(explanation));
    limit.value->setObjectName(name);
    limit.value->setToolTip(plainTip(explanation));
    limit.value->setAccessibleName(text);
    limit.value->setSuffix(' ' + unit);
    limit.value->setDecimals(decimals);
    limit.value->setRange(option.limits->allow(0) ? 0 : std::pow(10, -decimals),
                          std::min(option.limits->most, kLargestShown));
    limit.value->setSingleStep(usual / 10);
    limit.value->setValue(usual);
}

void GoalEditor::setHasMetric(bool hasMetric) {
    m_hasMetric = hasMetric;
    follow();
}

void GoalEditor::store(const Limit& limit) {
    Recipe wanted = m_workspace.draft();
    setOption(wanted, limit.key,
              limit.isOn->isChecked() ? Names{fmt::to_string(limit.value->value() * limit.unit)} : Names());
    m_workspace.changeDraft([&](Recipe& recipe) { setGoal(recipe, wanted.goal); });
}

void GoalEditor::follow() {
    for (const Limit& limit : m_limits) {
        const Names text = optionOf(m_workspace.draft(), limit.key).value;
        const auto value = text.empty() ? std::nullopt : std::optional(parseNumber(text[0]).value_or(0) / limit.unit);
        limit.isOn->setChecked(value.has_value());
        limit.isOn->setEnabled(value || m_hasMetric || !limit.needsMetric);
        limit.value->setEnabled(value.has_value());
        const QSignalBlocker quiet(limit.value);
        // Setting the same value would rewrite what the user is typing.
        if (value && !qFuzzyCompare(*value, limit.value->value())) limit.value->setValue(*value);
    }
}

}  // namespace equant::ui
