#include "ui/wizard/target_page.h"

#include "core/base/text.h"
#include "ui/base/widgets.h"
#include "ui/panels/option_form.h"

#include <QListWidget>

namespace equant::ui {

TargetPage::TargetPage(Workspace& workspace)
    : WizardPage(workspace),
      m_list(new QListWidget),
      m_ruleFile(new PathEdit(PathEdit::Kind::File, "ruleFile", tr("Target rules (*.json)"))),
      m_details(column({})),
      m_names(targetNames()) {
    m_list->setObjectName("targets");
    m_list->setWordWrap(true);
    m_list->setSpacing(2);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    for (const std::string& name : m_names) m_list->addItem(translated(loadTarget(name).title));
    m_list->addItem(tr("Something else, described in a rule file"));
    m_details->setSpacing(10);
    setLayout(row({{m_list, 1}, {scrolling(widgetOf(column({m_ruleFile, m_details, Item::space()}, 6))), 1}}));
    connect(m_list, &QListWidget::currentRowChanged, this, &TargetPage::choose);
    connect(m_ruleFile, &PathEdit::edited, this, &TargetPage::choose);
}

void TargetPage::enter() {
    const std::string& target = workspace().draft().target;
    if (!contains(m_names, target)) m_ruleFile->setPath(target);
    const QSignalBlocker quiet(m_list);
    m_list->setCurrentRow(int(std::ranges::find(m_names, target) - m_names.begin()));
    choose();
}

void TargetPage::choose() {
    const bool custom = m_list->currentRow() == std::ssize(m_names);
    const std::string name = custom ? m_ruleFile->path().string() : m_names.at(m_list->currentRow());
    m_ruleFile->setVisible(custom);
    clearLayout(m_details);
    m_refusal = name.empty() ? tr("Choose a rule file.") : QString();
    try {
        if (!name.empty()) {
            const Target target = loadTarget(name);
            workspace().changeDraft([&](Recipe& recipe) {
                recipe.target = name;
                // What was chosen for another target gives way to this one's defaults.
                if (recipe.format && !contains(target.formats, *recipe.format)) recipe.format.reset();
                for (const auto& [chosen, rule] : {std::pair(&recipe.weights, &target.weights),
                                                   std::pair(&recipe.activations, &target.activations)}) {
                    if (*chosen != Precision::Float && !contains(rule->precisions, *chosen))
                        *chosen = rule->precisions.at(0);
                }
            });
            describe(target);
        }
    } catch (const std::exception& error) {
        m_details->addWidget(paragraph(sentenceOf(diagnose(error))));
        m_refusal = tr("This rule file cannot be used.");
    }
    Q_EMIT changed();
}

void TargetPage::describe(const Target& target) {
    QLabel* title = heading(translated(target.title), 1.1);
    title->setWordWrap(true);
    m_details->addWidget(title);
    m_details->addWidget(paragraph(translated(target.description)));
    m_details->addWidget(mutedLabel(translated(target.evidence)));
    if (!target.runsInOnnxRuntime) {
        m_details->addWidget(mutedLabel(tr(
            "Equant does not run this runtime, so the accuracy that it reports is simulated under the same rules.")));
    }
    auto* form = new OptionForm;
    const auto offer = [&](const char* key, const auto& choices, auto Recipe::* member) {
        if (choices.size() < 2) return;
        Names names;
        for (const auto choice : choices) names.push_back(nameOf(choice));
        form->addChoice(
            key, names,
            [=, this] {
                const auto found = std::find(choices.begin(), choices.end(), workspace().draft().*member);
                return found == choices.end() ? 0 : int(found - choices.begin());
            },
            [=, this](int index) {
                workspace().changeDraft([&](Recipe& recipe) { recipe.*member = choices.at(index); });
            });
    };
    offer("weights", target.weights.precisions, &Recipe::weights);
    offer("activations", target.activations.precisions, &Recipe::activations);
    offer("format", target.formats, &Recipe::format);
    form->reload();
    m_details->addWidget(form);
}

}  // namespace equant::ui
