#include "ui/panels/pipeline_panel.h"

#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/panels/goal_editor.h"
#include "ui/workspace/goals.h"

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

const StepReport* latestReport(const std::vector<StepReport>& reports, Step step) {
    const StepReport* latest = nullptr;
    for (const StepReport& report : reports) {
        if (report.step == step) latest = &report;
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
    QBoxLayout* list = column({makeSettings(), heading(tr("Goal")), m_goal, heading(tr("Steps"))}, 8);
    list->setSpacing(4);
    for (const Step step : allSteps()) list->addLayout(makeStep(step));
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
        form.addRow("data", m_data);
        const Names targets = targetNames();
        form.addChoice(
            "target", targets,
            [targets, &recipe] {
                const auto found = std::ranges::find(targets, recipe.target);
                return found == targets.end() ? -1 : int(found - targets.begin());
            },
            [targets, &recipe](int index) {
                recipe.target = targets.at(index);
                recipe.format.reset();
            });
        form.addChoice(
            "preset", {tr("Fast").toStdString(), tr("Balanced").toStdString(), tr("Best").toStdString()},
            [&recipe] { return int(recipe.preset); },
            [&recipe](int index) {
                recipe.preset = Preset(index);
                recipe.steps.clear();
            });
        form("weights", recipe.weights)("activations", recipe.activations)("granularity", recipe.granularity);
    });
}

OptionForm* PipelinePanel::optionsOf(Step step) {
    return m_draft.form([step](OptionForm& form, Recipe& recipe) {
        if (step == Step::Calibrate) {
            form("calibrator", recipe.calibrator)("percentile", recipe.percentile)("samples", recipe.samples);
            form("keepFloat", recipe.keepFloat)("blockSize", recipe.blockSize)("format", recipe.format);
            form("seed", recipe.seed);
        }
        if (step == Step::Smooth) recipe.smooth.fields(form);
        if (step == Step::Equalize) recipe.equalize.fields(form);
        if (step == Step::SplitLayers) recipe.split.fields(form);
        if (step == Step::LearnRounding) recipe.rounding.fields(form);
        if (step == Step::Train) recipe.training.fields(form);
    });
}

QLayout* PipelinePanel::makeStep(Step step) {
    const QString name = qs(nameOf(step));
    const StepRow parts{step, new QCheckBox(translated(describe(step).problem)),
                        new QAction(icon("run"), tr("Run this step alone"), this), mutedLabel(), mutedLabel()};
    m_steps.push_back(parts);
    parts.runs->setObjectName("runs-" + name);
    parts.runs->setToolTip(plainTip(translated(describe(step).remedy)));
    parts.runAlone->setObjectName("run-" + name);
    parts.state->setObjectName("state-" + name);
    parts.state->setContentsMargins(20, 0, 0, 0);
    connect(parts.runs, &QCheckBox::clicked, this, [this, step](bool on) { switchStep(step, on); });
    connect(parts.runAlone, &QAction::triggered, this, [this, step] { m_workspace.runStep(step); });

    QWidget* details = widgetOf(column({mutedLabel(translated(describe(step).remedy)), optionsOf(step), parts.notes}));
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

void PipelinePanel::switchStep(Step step, bool on) {
    m_workspace.changeDraft([&](Recipe& recipe) {
        if (step != Step::ReachGoal) return recipe.setRuns(step, on);
        // The search runs exactly when there is a goal.
        setGoal(recipe, {.minSnr = on ? kUsualGoal.minSnr : std::nullopt, .timeLimit = recipe.goal.timeLimit});
    });
    followDraft();  // the recipe may insist
}

void PipelinePanel::followDraft() {
    const Recipe& recipe = m_workspace.draft();
    m_data->setText(recipe.data.empty() ? tr("Choose…") : tr("Change…"));
    m_data->setToolTip(plainTip(fromPath(recipe.data.path)));
    for (const StepRow& parts : m_steps) parts.runs->setChecked(recipe.runs(parts.step));
    m_edits->setText(tr("Edits that follow the steps: %1").arg(recipe.edits.size()));
    m_edits->setVisible(!recipe.edits.empty());
    m_dropEdits->setVisible(!recipe.edits.empty());
    followRun();
}

void PipelinePanel::followRun() {
    const Snapshot document = m_workspace.document();
    const LiveRun& live = m_workspace.live();
    for (QWidget* widget : {m_runAll, m_dropEdits, m_data}) widget->setEnabled(m_workspace.isReady());
    // Until a model has been evaluated, it may have classes.
    m_goal->setHasClasses(!document || !document->evaluation || document->evaluation->accuracy.agreement);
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
        parts.runAlone->setEnabled(m_workspace.isReady() &&
                                   (parts.step != Step::ReachGoal || m_workspace.draft().goal.isSet()));
    }
}

}  // namespace equant::ui
