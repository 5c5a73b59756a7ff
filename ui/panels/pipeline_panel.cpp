#include "ui/panels/pipeline_panel.h"

#include "core/base/text.h"
#include "core/steps/recipe_changes.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/panels/goal_editor.h"

#include <QAction>
#include <QCheckBox>

namespace equant::ui {
namespace {

QString notesOf(const StepReport& report) {
    constexpr size_t kShown = 8;
    QStringList lines;
    if (!report.changed.empty()) lines << PipelinePanel::tr("Changed: %1").arg(report.changed.size());
    if (report.heldOut > 0) lines << PipelinePanel::tr("Judged on %1 held-out samples.").arg(report.heldOut);
    if (report.weak) lines << PipelinePanel::tr("That is too few for a firm verdict.");
    for (size_t i = 0; i < std::min(report.notes.size(), kShown); ++i) lines << sentenceOf(report.notes[i]);
    if (report.notes.size() > kShown)
        lines << PipelinePanel::tr("The report lists %1 more.").arg(report.notes.size() - kShown);
    return lines.join('\n');
}

const StepReport* latestReport(const std::vector<StepReport>& reports, const Step* step) {
    const StepReport* latest = nullptr;
    for (const StepReport& report : reports) {
        if (report.step == step->name) latest = &report;
    }
    return latest;
}

}  // namespace

PipelinePanel::PipelinePanel(Workspace& workspace)
    : m_workspace(workspace),
      m_draft(workspace),
      m_goal(new GoalEditor(workspace)),
      m_runAll(button(tr("Run all"), "runAll", this, [this] { m_workspace.run(); })),
      m_edits(mutedLabel()),
      m_dropEdits(button(tr("Run without them"), "dropEdits", this, [this] {
          m_workspace.changeDraft([](Recipe& recipe) { recipe.edits.clear(); });
          m_workspace.run();
      })) {
    m_runAll->setIcon(icon("run", Hue::Green));
    QBoxLayout* list =
        column({makeSettings(), heading(tr("Goal")), m_goal,
                m_draft.form([](OptionForm& form, const Recipe&) { form.add("evaluator"); }), heading(tr("Steps"))},
               8);
    list->setSpacing(4);
    for (const Step& step : steps()) list->addLayout(makeStep(step));
    list->addWidget(m_edits);
    list->addWidget(m_dropEdits);
    list->addStretch(1);
    setLayout(column({{scrolling(widgetOf(list)), 1}, row({m_runAll}, 4)}));
    layout()->setSpacing(0);

    connect(&workspace, &Workspace::draftChanged, this, &PipelinePanel::followDraft);
    connect(&workspace, &Workspace::stateChanged, this, &PipelinePanel::followRun);
    connect(&workspace, &Workspace::stepChanged, this, &PipelinePanel::followRun);
    followDraft();
}

QWidget* PipelinePanel::makeSettings() {
    m_data = button({}, "chooseData", this, [this] { Q_EMIT dataWanted(); });
    m_data->setIcon(icon("data"));
    return m_draft.form([this](OptionForm& form, Recipe& recipe) {
        Option data = optionOf(recipe, "data.path");
        data.key = "chooseData";
        form.addRow(data, m_data);
        const Names targets = targetNames();
        form.addChoice(
            optionOf(recipe, "target"), targets,
            [targets, &recipe] {
                const auto found = std::ranges::find(targets, recipe.target);
                return found == targets.end() ? -1 : int(found - targets.begin());
            },
            [targets, &recipe](int index) { setTarget(recipe, targets.at(index)); });
        form.addChoice(
            optionOf(recipe, "preset"),
            {tr("Fast").toStdString(), tr("Balanced").toStdString(), tr("Best").toStdString()},
            [&recipe] { return int(recipe.preset); }, [&recipe](int index) { setPreset(recipe, Preset(index)); });
        for (const char* key : {"optimize", "weights", "activations", "granularity"}) form.add(key);
    });
}

OptionForm* PipelinePanel::formOf(const Step& step) {
    return m_draft.form([&step](OptionForm& form, const Recipe& recipe) {
        if (step.name == kOptimizeSpeedStep) form.addGroup("timing");
        if (step.name == kReachGoalStep) form.add("evaluatorTimeout");
        if (step.options) form.addGroup(step.options->key);
        if (step.stage != Step::Stage::Baseline) return;
        for (const std::string& key : calibrationOptionsOf(recipe)) form.add(key);
    });
}

QLayout* PipelinePanel::makeStep(const Step& step) {
    const QString name = qs(step.name);
    const StepRow parts{&step, new QCheckBox(translated(step.about.problem)),
                        new QAction(icon("run"), tr("Run this step alone"), this), mutedLabel(), mutedLabel()};
    m_steps.push_back(parts);
    parts.runs->setObjectName("runs-" + name);
    parts.runs->setToolTip(plainTip(translated(step.about.remedy)));
    parts.runAlone->setObjectName("run-" + name);
    parts.state->setObjectName("state-" + name);
    parts.state->setContentsMargins(20, 0, 0, 0);
    connect(parts.runs, &QCheckBox::clicked, this, [this, &step](bool on) {
        m_workspace.changeDraft([&](Recipe& recipe) { switchStep(recipe, step, on); });
        followDraft();  // the step may insist
    });
    connect(parts.runAlone, &QAction::triggered, this, [this, &step] { m_workspace.runStep(step); });

    QWidget* details = widgetOf(column({mutedLabel(translated(step.about.remedy)), formOf(step), parts.notes}));
    details->layout()->setContentsMargins(20, 4, 0, 6);
    details->hide();
    auto* expand = new QAction(icon("options"), tr("Options and notes"), this);
    expand->setObjectName("options-" + name);
    expand->setCheckable(true);
    connect(expand, &QAction::toggled, details, &QWidget::setVisible);

    QBoxLayout* head = row({{parts.runs, 1}, toolButton(expand), toolButton(parts.runAlone)});
    head->setSpacing(0);
    QBoxLayout* whole = column({head, parts.state, details});
    whole->setSpacing(0);
    return whole;
}

void PipelinePanel::followDraft() {
    const Recipe& recipe = m_workspace.draft();
    m_data->setText(recipe.data.empty() ? tr("Choose…") : tr("Change…"));
    m_data->setToolTip(plainTip(fromPath(recipe.data.path)));
    for (const StepRow& parts : m_steps) parts.runs->setChecked(parts.step->runsIn(recipe));
    m_edits->setText(tr("Edits that follow the steps: %1").arg(recipe.edits.size()));
    m_edits->setVisible(!recipe.edits.empty());
    m_dropEdits->setVisible(!recipe.edits.empty());
    followRun();
}

void PipelinePanel::followRun() {
    const Snapshot document = m_workspace.document();
    const LiveRun& live = m_workspace.live();
    for (QWidget* widget : {m_runAll, m_dropEdits, m_data}) widget->setEnabled(m_workspace.isReady());
    // Until a model has been evaluated, it may have such a metric.
    const Accuracy* accuracy = document && document->evaluation ? &document->evaluation->accuracy : nullptr;
    m_goal->setHasMetric(accuracy == nullptr || accuracy->agreement || accuracy->drop() || m_workspace.isStale());
    for (const StepRow& parts : m_steps) {
        const StepReport* report = latestReport(live.steps, parts.step);
        if (report == nullptr && !live.fromStart && document) report = latestReport(document->steps, parts.step);
        QString state = report != nullptr ? verdictText(*report) : QString();
        if (live.step == parts.step) {
            state = tr("Running…");
        } else if (report == nullptr && live.fromStart && parts.runs->isChecked()) {
            state = tr("Waiting");
        }
        parts.state->setText(state);
        parts.state->setForegroundRole(live.step == parts.step ? QPalette::Link : QPalette::PlaceholderText);
        parts.state->setVisible(!state.isEmpty());
        parts.notes->setText(report != nullptr ? notesOf(*report) : QString());
        parts.notes->setVisible(!parts.notes->text().isEmpty());
        parts.runAlone->setEnabled(m_workspace.isReady() && (parts.step->stage != Step::Stage::Planning ||
                                                             parts.step->runsIn(m_workspace.draft())));
    }
}

}  // namespace equant::ui
