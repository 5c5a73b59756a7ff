#include "ui/wizard/effort_page.h"

#include "core/steps/recipe_changes.h"
#include "ui/base/widgets.h"
#include "ui/panels/goal_editor.h"
#include "ui/wizard/data_page.h"

#include <QRadioButton>

namespace equant::ui {

EffortPage::EffortPage(Workspace& workspace, const DataPage& samples)
    : WizardPage(workspace), m_samples(samples), m_goal(new GoalEditor(workspace)) {
    const std::array texts{
        std::pair(tr("Fast"), tr("Only measures the ranges. Often enough for large, robust models.")),
        std::pair(tr("Balanced"), tr("Also repairs the model, by equalizing its layers and correcting their biases. "
                                     "Each repair is kept only if it helps.")),
        std::pair(tr("Best"),
                  tr("Also learns how to round each weight. Worth the time for small models and for 4-bit weights."))};
    QBoxLayout* list = column({heading(tr("What matters most?"), 1.2), makeAims(), heading(tr("Effort"), 1.2)}, 6);
    for (const auto& [title, explanation] : texts) {
        const auto preset = Preset(m_presets.size());
        auto* choice = new QRadioButton(title);
        choice->setObjectName(qs(nameOf(preset)));
        QFont strong = choice->font();
        strong.setBold(true);
        choice->setFont(strong);
        connect(choice, &QRadioButton::clicked, this,
                [this, preset] { this->workspace().changeDraft([&](Recipe& recipe) { setPreset(recipe, preset); }); });
        QLabel* text = mutedLabel(explanation);
        text->setContentsMargins(22, 0, 0, 4);
        m_presets.emplace_back(choice, plainLabel());
        list->addLayout(row({{choice, 1}, m_presets.back().second}));
        list->addWidget(text);
    }
    m_goal->setFixedWidth(fontMetrics().averageCharWidth() * 42);
    list->addWidget(heading(tr("Goal"), 1.2));
    list->addWidget(
        mutedLabel(tr("Optional. Without a goal, each output keeps 20 dB, at which the error is a tenth of its size. "
                      "Each further 20 dB "
                      "divides the error by ten again.")));
    list->addWidget(m_goal);
    list->addStretch(1);
    setLayout(list);
    connect(&workspace, &Workspace::draftChanged, this, [this] {
        if (isVisible()) enter();
        Q_EMIT changed();
    });
}

QWidget* EffortPage::makeAims() {
    const std::array texts{
        std::pair(tr("Accuracy"), tr("The most accurate model that is as fast as with all layers in integers.")),
        std::pair(tr("Speed"), tr("The fastest model that is accurate enough. It is timed on this computer.")),
        std::pair(tr("Size"), tr("The smallest model that is accurate enough, with 4-bit weights where they do."))};
    QBoxLayout* choices = row({});
    for (const Aim aim : {Aim::Speed, Aim::Accuracy, Aim::Size}) {
        const auto i = size_t(aim);
        m_aims.at(i) = new QRadioButton(texts.at(i).first);
        m_aims.at(i)->setObjectName(qs(nameOf(Aim(i))));
        connect(m_aims.at(i), &QRadioButton::clicked, this,
                [this, i] { workspace().changeDraft([&](Recipe& recipe) { recipe.optimize = Aim(i); }); });
        QLabel* text = mutedLabel(texts.at(i).second);
        text->setContentsMargins(22, 0, 0, 4);
        choices->addLayout(column({m_aims.at(i), text, Item::space()}), 1);
    }
    return widgetOf(choices);
}

bool EffortPage::hasMetric() const {
    if (!workspace().draft().evaluator.empty()) return true;
    if (const Examiner* examiner = m_samples.check() ? m_samples.check()->task.examiner.get() : nullptr) {
        // A figure in decibels has no value for the float model unless there are labels.
        return examiner->measures[0].unit != "dB" || examiner->isLabelled ||
               !workspace().draft().evaluationData.labels.empty();
    }
    return m_samples.check() && std::ranges::any_of(m_samples.check()->previews, [](const SamplePreview& sample) {
               return sample.predicted.has_value();
           });
}

QString EffortPage::refusal() const {
    const bool suits = !workspace().draft().goal.needsTask() || hasMetric();
    return suits ? QString() : tr("This model has no metric to lose points of, so state its goal in dB.");
}

void EffortPage::enter() {
    // Without data, there is nothing to choose here.
    setEnabled(m_samples.check().has_value());
    if (!m_samples.check()) return;
    m_goal->setHasMetric(hasMetric());
    m_aims.at(size_t(workspace().draft().optimize.value_or(Aim::Speed)))->setChecked(true);
    const DataCheck& check = *m_samples.check();
    for (size_t i = 0; i < m_presets.size(); ++i) {
        Recipe recipe = workspace().draft();
        m_presets[i].first->setChecked(recipe.preset == Preset(i));
        recipe.preset = Preset(i);
        const double seconds = estimateSeconds(*workspace().document(), recipe, check.samples, check.secondsPerSample);
        m_presets[i].second->setText(tr("about %1").arg(durationText(std::ceil(seconds))));
    }
}

}  // namespace equant::ui
