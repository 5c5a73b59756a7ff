#include "ui/wizard/effort_page.h"

#include "ui/base/widgets.h"
#include "ui/wizard/data_page.h"

#include <QRadioButton>

namespace equant::ui {

EffortPage::EffortPage(Workspace& workspace, const DataPage& samples) : WizardPage(workspace), m_samples(samples) {
    const std::array texts{
        std::pair(tr("Fast"), tr("Only measures the ranges. Often enough for large, robust models.")),
        std::pair(tr("Balanced"), tr("Also repairs the model, by equalizing its layers and correcting their biases. "
                                     "Each repair is kept only if it helps.")),
        std::pair(tr("Best"),
                  tr("Also learns how to round each weight. Worth the time for small models and for 4-bit weights."))};
    QBoxLayout* list = column({}, 6);
    for (const auto& [title, explanation] : texts) {
        const auto preset = Preset(m_presets.size());
        auto* choice = new QRadioButton(title);
        choice->setObjectName(qs(nameOf(preset)));
        QFont strong = choice->font();
        strong.setBold(true);
        choice->setFont(strong);
        connect(choice, &QRadioButton::clicked, this, [this, preset] {
            this->workspace().changeDraft([&](Recipe& recipe) {
                recipe.preset = preset;
                recipe.steps.clear();
            });
        });
        QLabel* text = mutedLabel(explanation);
        text->setContentsMargins(22, 0, 0, 16);
        m_presets.emplace_back(choice, plainLabel());
        list->addLayout(row({{choice, 1}, m_presets.back().second}));
        list->addWidget(text);
    }
    list->addStretch(1);
    setLayout(list);
}

void EffortPage::enter() {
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
