#include "ui/workspace/workspace.h"

#include "core/pipeline/demo.h"
#include "core/pipeline/project.h"
#include "core/pipeline/report.h"
#include "ui/base/preferences.h"
#include "ui/base/text.h"
#include "ui/workspace/goals.h"

namespace equant::ui {
namespace {

/// A model that the target refuses still has an accuracy, and the run that led to it is worth keeping.
Document verifiedOrMeasured(Document document, const Context& context) {
    try {
        return verify(document, context);
    } catch (const Error& error) {
        document.runFindings.push_back(error.diagnostic());
        return measureAccuracy(document, context);
    }
}

/// Runs `work` so that training, if it is stopped, can resume from `file`. The file is no part of the result.
Document resumable(Recipe recipe, const Path& file, const std::function<Document(const Recipe&)>& work) {
    if (!recipe.training.checkpoint.empty()) return work(recipe);
    recipe.training.checkpoint = file;
    Document result = work(recipe);
    result.recipe.training.checkpoint.clear();
    std::error_code ignored;
    std::filesystem::remove(file, ignored);
    return result;
}

Recipe withOptionsOf(Step step, const Recipe& draft, Recipe recipe) {
    if (step == Step::Smooth) recipe.smooth = draft.smooth;
    if (step == Step::Equalize) recipe.equalize = draft.equalize;
    if (step == Step::SplitLayers) recipe.split = draft.split;
    if (step == Step::LearnRounding) recipe.rounding = draft.rounding;
    if (step == Step::Train) recipe.training = draft.training;
    if (step != Step::ReachGoal) return recipe;
    const Recipe before = recipe;
    setGoal(recipe, draft.goal);
    // A goal turns the repairs on, but the recipe has to go on describing the model that the search starts from.
    for (const Step other : allSteps()) {
        if (other != step && recipe.runs(other) != before.runs(other)) recipe.setRuns(other, before.runs(other));
    }
    return recipe;
}

}  // namespace

Workspace::Workspace() {
    connect(&m_jobs, &JobRunner::started, this, &Workspace::stateChanged);
    connect(&m_jobs, &JobRunner::failed, this, &Workspace::failed);
    connect(&m_writer, &JobRunner::failed, this, &Workspace::failed);
    connect(&m_writer, &JobRunner::ended, this, &Workspace::writeNext);
    connect(&m_recovery, &Recovery::failed, this, &Workspace::failed);
    connect(&m_jobs, &JobRunner::ended, this, [this](JobOutcome outcome) {
        if (outcome == JobOutcome::Cancelled && m_live.step == Step::Train) m_stoppedCurve = m_live.curve;
        if (!busy()) resetLive();
        Q_EMIT stateChanged();
    });
}

const std::vector<PairTrial>& Workspace::trials() const {
    return m_live.fromStart || !m_live.trials.empty() || !document() ? m_live.trials : document()->trials;
}

const std::vector<TrainingPoint>& Workspace::trainingCurve() const {
    if (!m_stoppedCurve.empty()) return m_stoppedCurve;
    return m_live.fromStart || !m_live.curve.empty() || !document() ? m_live.curve : document()->trainingCurve;
}

void Workspace::setDraft(const Recipe& recipe) {
    if (recipe == m_draft) return;
    m_draft = recipe;
    Q_EMIT draftChanged();
}

void Workspace::changeDraft(const std::function<void(Recipe&)>& change) {
    Recipe recipe = m_draft;
    change(recipe);
    setDraft(recipe);
}

void Workspace::resetLive(const LiveRun& live) {
    const bool fromStart = live.fromStart;
    const LiveRun before = std::exchange(m_live, live);
    Q_EMIT stepChanged();
    if (fromStart || before.fromStart || !before.trials.empty()) Q_EMIT trialsChanged();
    if (fromStart || before.fromStart || !before.curve.empty()) Q_EMIT curveChanged();
}

void Workspace::select(Selection selection) {
    if (selection == m_selection) return;
    if (!m_selection.empty()) m_earlierSelections.push_back(m_selection);
    m_selection = std::move(selection);
    Q_EMIT selectionChanged();
}

void Workspace::selectPrevious() {
    if (m_earlierSelections.empty()) return;
    m_selection = m_earlierSelections.back();
    m_earlierSelections.pop_back();
    Q_EMIT selectionChanged();
}

void Workspace::start(const QString& title, Work work, bool inBackground) {
    m_inBackground = inBackground;
    resetLive();
    m_jobs.start(title, std::move(work));
}

void Workspace::load(const QString& title, std::function<Document(const Context&)> read, Delivery then) {
    start(title, [this, read = std::move(read), then = std::move(then)](const Context& context, const Post&) {
        return [this, then, first = std::make_shared<const Document>(read(context))] {
            replace(first);
            then();
            announce();
        };
    });
}

void Workspace::open(const Path& file) {
    const bool isProject = extensionOf(file) == ".equant";
    load(
        tr("Opening %1").arg(fromPath(file.filename())),
        [=](const Context& context) { return isProject ? loadProject(file) : openModel(file, context); },
        [=, this] {
            if (isProject) m_projectFile = file;
            addRecentFile(fromPath(file));
        });
}

void Workspace::openDemo(bool andRun) {
    const auto read = [](const Context& context) {
        const Demo demo = unpackDemo();
        Document document = openModel(demo.model, context);
        document.recipe = demo.recipe;
        return document;
    };
    load(tr("Opening the demo"), read, [this, andRun] {
        if (andRun) run();
    });
}

void Workspace::recover(const Path& orphan) {
    load(
        tr("Recovering unsaved work"), [orphan](const Context&) { return loadProject(orphan); },
        [this, orphan] {
            m_history.markUnsaved();
            m_recovery.adopt(orphan);
        });
}

void Workspace::close() {
    m_jobs.cancel();
    replace(nullptr);
    announce();
}

void Workspace::save(const Path& file) {
    m_inBackground = true;  // whatever runs gives way, as when the window closes during a job
    const auto store = [file, draft = m_draft](Document document, const Context&, const Observer&) {
        if (!document.plan) document.recipe = draft;
        saveProject(document, file);
        return document;
    };
    transform(tr("Saving %1").arg(fromPath(file.filename())), store, [this, file](const Snapshot&) {
        m_projectFile = file;
        m_history.markSaved();
        addRecentFile(fromPath(file));
        announce();
        Q_EMIT wrote(fromPath(file));
        measureLayers();
    });
}

Observer Workspace::observerFor(const Post& post) {
    const auto relay = [this, post](void (Workspace::*changed)(), auto record) {
        return [=, this](const auto& event) {
            post([=, this] {
                record(m_live, event);
                Q_EMIT(this->*changed)();
            });
        };
    };
    return {.onStepStarted = relay(&Workspace::stepChanged, [](LiveRun& live, Step step) { live.step = step; }),
            .onStepFinished = relay(&Workspace::stepChanged,
                                    [](LiveRun& live, const StepReport& report) {
                                        live.step.reset();
                                        live.steps.push_back(report);
                                    }),
            .onTrial = relay(&Workspace::trialsChanged,
                             [](LiveRun& live, const PairTrial& trial) { live.trials.push_back(trial); }),
            .onTraining = relay(&Workspace::curveChanged,
                                [](LiveRun& live, const TrainingPoint& point) { live.curve.push_back(point); }),
            .onTradeOff = relay(&Workspace::tradeOffsChanged, [](LiveRun& live, const TradeOff& point) {
                live.tradeOffs.insert(std::ranges::upper_bound(live.tradeOffs, point.cost, {}, &TradeOff::cost), point);
            })};
}

void Workspace::transform(const QString& title, Transform change, std::function<void(Snapshot)> publish,
                          bool inBackground) {
    if (!isReady()) return;
    auto work = [this, input = document(), change = std::move(change), publish = std::move(publish)](
                    const Context& context, const Post& post) {
        return std::bind_front(publish, std::make_shared<const Document>(change(*input, context, observerFor(post))));
    };
    start(title, std::move(work), inBackground);
}

Path Workspace::checkpoint() const { return toPath(m_scratch.filePath("training.checkpoint")); }

void Workspace::run() { runRecipe(m_draft, tr("Run the recipe")); }

void Workspace::runRecipe(const Recipe& recipe, const QString& label) {
    if (!isReady()) return;
    const auto change = [recipe, file = checkpoint()](const Document& document, const Context& context,
                                                      const Observer& observer) {
        const auto work = [&](const Recipe& actual) {
            return equant::runRecipe(document, actual, context.part(0, 0.88), observer);
        };
        return verifiedOrMeasured(resumable(recipe, file, work), context.part(0.88, 1));
    };
    advance(tr("Quantizing"), label, change, {.fromStart = true, .goal = recipe.goal});
}

void Workspace::runStep(Step step) {
    if (!isReady()) return;
    const QString label = translated(describe(step).problem);
    if (!hasPlan() || step == Step::Calibrate) {
        Recipe recipe = m_draft;
        for (const Step other : allSteps()) recipe.setRuns(other, other == step || other == Step::Calibrate);
        if (step != Step::ReachGoal) setGoal(recipe, {.timeLimit = recipe.goal.timeLimit});
        return runRecipe(recipe, label);
    }
    const Edit edit{.kind = EditKind::RunStep, .step = step};
    Recipe recipe = withOptionsOf(step, m_draft, document()->recipe);
    const bool ranBefore = std::ranges::count(document()->steps, step, &StepReport::step) > 0;
    if (ranBefore && recipe != document()->recipe) {
        // A recipe holds one set of options for a step, so its earlier run has to be repeated with the new ones.
        return runRecipe(recipe, label);
    }
    const auto change = [recipe, edit, file = checkpoint()](Document document, const Context& context,
                                                            const Observer& observer) {
        const auto work = [&](const Recipe& actual) {
            document.recipe = actual;
            return applyEdit(document, edit, context.part(0, 0.9), observer);
        };
        return measureAccuracy(resumable(recipe, file, work), context.part(0.9, 1));
    };
    advance(label, label, change, {.goal = step == Step::ReachGoal ? recipe.goal : Goal()});
}

void Workspace::edit(const Edit& edit, const QString& label) {
    advance(label, label, [edit](const Document& document, const Context& context, const Observer& observer) {
        return measureAccuracy(applyEdit(document, edit, context.part(0, 0.3), observer), context.part(0.3, 1));
    });
}

void Workspace::advance(const QString& title, const QString& label, const Transform& change, const LiveRun& live) {
    if (!isReady()) return;
    m_repeat = [=, this] { advance(title, label, change, live); };
    m_stoppedCurve.clear();
    transform(title, change, [this, label](Snapshot next) { move([&] { m_history.push(std::move(next), label); }); });
    resetLive(live);
    if (live.goal.isSet() || live.goal.timeLimit) m_jobs.allowFinishing();
}

void Workspace::resumeTraining() {
    if (!canResumeTraining()) return;
    std::vector<TrainingPoint> earlier = std::move(m_stoppedCurve);
    std::exchange(m_repeat, nullptr)();
    m_live.curve = std::move(earlier);
}

void Workspace::undo() {
    if (isReady() && m_history.canUndo()) move([this] { m_history.undo(); });
}

void Workspace::redo() {
    if (isReady() && m_history.canRedo()) move([this] { m_history.redo(); });
}

void Workspace::measureLayers() {
    if (!hasPlan() || !document()->layerErrors.empty()) return;
    transform(
        tr("Measuring the layers"),
        [](const Document& document, const Context& context, const Observer&) {
            return equant::measureLayers(document, context);
        },
        [this](Snapshot better) { amend(std::move(better)); }, true);
}

void Workspace::measureSensitivity() {
    transform(
        tr("Measuring the sensitivity"),
        [](const Document& document, const Context& context, const Observer&) {
            return equant::measureSensitivity(document, context);
        },
        [this](Snapshot better) { amend(std::move(better)); });
}

void Workspace::verify() {
    transform(
        tr("Verifying"),
        [](const Document& document, const Context& context, const Observer&) {
            return equant::verify(document, context);
        },
        [this](Snapshot better) { amend(std::move(better)); });
}

void Workspace::suggestSplits() {
    transform(
        tr("Looking for layers to split"),
        [](const Document& document, const Context& context, const Observer&) {
            return equant::suggestSplits(document, context);
        },
        [this](Snapshot better) {
            amend(std::move(better));
            Q_EMIT splitsSuggested();
        });
}

void Workspace::exportModel(const Path& file) {
    transform(
        tr("Exporting %1").arg(fromPath(file.filename())),
        [file](const Document& document, const Context& context, const Observer&) {
            return equant::exportModel(document, file, context);
        },
        [this, file](Snapshot better) {
            amend(std::move(better));
            Q_EMIT wrote(fromPath(file));
        });
}

void Workspace::saveReport(const Path& file) {
    const auto store = [file](Document document, const Context& context, const Observer&) {
        if (document.layerErrors.empty()) document = equant::measureLayers(document, context);
        equant::saveReport(document, file, [](std::string_view text) { return translated(text).toStdString(); });
        return document;
    };
    transform(tr("Saving %1").arg(fromPath(file.filename())), store, [this, file](Snapshot better) {
        amend(std::move(better));
        Q_EMIT wrote(fromPath(file));
    });
}

void Workspace::saveRecipe(const Path& file) {
    const Recipe recipe = hasPlan() ? document()->recipe : m_draft;
    write(file, [recipe, file] { equant::saveRecipe(recipe, file); });
}

void Workspace::write(const Path& file, std::function<void()> writer) {
    m_writes.emplace_back(file, [file, writer = std::move(writer), open = document()] {
        if (open) requireNoInput(*open, file);
        writer();
    });
    writeNext();
}

void Workspace::writeNext() {
    if (m_writes.empty() || m_writer.busy()) return;
    m_writer.start({}, [this, next = m_writes.front()](const Context&, const Post&) {
        next.second();
        return [this, file = next.first] { Q_EMIT wrote(fromPath(file)); };
    });
    m_writes.erase(m_writes.begin());
}

void Workspace::loadRecipe(const Path& file) {
    if (!isReady()) return;
    start(tr("Opening %1").arg(fromPath(file.filename())), [this, file](const Context&, const Post&) {
        return [this, recipe = equant::loadRecipe(file)] { setDraft(recipe); };
    });
}

void Workspace::replace(Snapshot first) {
    m_draft = first ? first->recipe : Recipe();
    m_history.reset(std::move(first));
    m_projectFile.clear();
    m_stoppedCurve.clear();
    m_selection = {};
    m_earlierSelections.clear();
    Q_EMIT opened();
    Q_EMIT draftChanged();
    Q_EMIT selectionChanged();
}

void Workspace::amend(Snapshot better) {
    m_history.amend(std::move(better));
    announce();
    // This job may have displaced the one that measures the layers.
    if (!m_inBackground) measureLayers();
}

void Workspace::move(const std::function<void()>& change) {
    m_jobs.cancel();  // a measurement in the background belongs to the snapshot that is being left
    const Snapshot before = document();
    change();
    m_stoppedCurve.clear();
    // Options that the user has changed but not yet run stay as they are.
    Recipe draft = before->plan && m_draft == before->recipe && hasPlan() ? document()->recipe : m_draft;
    draft.edits = document()->recipe.edits;
    setDraft(draft);
    resetLive();
    announce();
    measureLayers();
}

void Workspace::announce() {
    m_recovery.keep(m_history.modified() ? document() : nullptr);
    Q_EMIT documentChanged();
    Q_EMIT stateChanged();
}

}  // namespace equant::ui
