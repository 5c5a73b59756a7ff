#include "ui/wizard/target_page.h"

#include "core/base/text.h"
#include "core/steps/recipe_changes.h"
#include "ui/base/widgets.h"
#include "ui/panels/option_form.h"

#include <QListWidget>
#include "core/export/operator_support.h"
#include "core/quant/deployment.h"
#include "core/runtime/openvino.h"

namespace equant::ui {

TargetPage::TargetPage(Workspace& workspace)
    : WizardPage(workspace),
      m_draft(workspace),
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
    m_list->setCurrentRow(0);  // otherwise gaining the focus picks a row, as if the user had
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
            workspace().changeDraft([&](Recipe& recipe) { setTarget(recipe, name); });
            describe(loadTarget(name));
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
    if (target.runtime == kOpenVino) {
        m_details->addWidget(
            mutedLabel(Deployment(target).isReal()
                           ? tr("OpenVINO is installed, so Equant measures the model in it.")
                           : tr("To measure the model in OpenVINO, install that with: %1").arg(kInstallOpenVino)));
    } else if (!target.runsInOnnxRuntime) {
        m_details->addWidget(mutedLabel(tr(
            "Equant does not run this runtime, so the accuracy that it reports is simulated under the same rules.")));
    }
    if (const auto document = workspace().document()) {
        for (const Diagnostic& finding : checkOperators(*document->original, target))
            m_details->addWidget(paragraph(sentenceOf(finding)));
    }
    m_details->addWidget(m_draft.form([&](OptionForm& form, const Recipe&) {
        for (const auto& [key, rule] :
             {std::pair("weights", &target.weights), std::pair("activations", &target.activations)}) {
            Names names{kAutomatic};
            for (const Precision precision : rule->precisions) names.push_back(nameOf(precision));
            if (rule == &target.activations && target.runsInOnnxRuntime)
                names.insert(names.end(), {nameOf(Precision::Dynamic), nameOf(Precision::Float)});
            if (names.size() > 2) form.add(key, names);
        }
        if (target.formats.size() > 1) form.add("format", target.formats);
    }));
}

}  // namespace equant::ui
