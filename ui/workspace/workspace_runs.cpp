#include "core/engine/picking.h"
#include "core/steps/recipe_changes.h"
#include "ui/base/text.h"
#include "ui/workspace/workspace.h"

namespace equant::ui {

Observer Workspace::observerFor(const Post& post) {
    const auto relay = [this, post](void (Workspace::*changed)(), auto record) {
        return [=, this](const auto& event) {
            post([=, this] {
                record(m_live, event);
                Q_EMIT(this->*changed)();
            });
        };
    };
    return {.onStepStarted = relay(&Workspace::stepChanged,
                                   [](LiveRun& live, const std::string& step) { live.step = steps().find(step); }),
            .onStepFinished = relay(&Workspace::stepChanged,
                                    [](LiveRun& live, const StepReport& report) {
                                        live.step = nullptr;
                                        live.steps.push_back(report);
                                    }),
            .onTrial = relay(&Workspace::trialsChanged,
                             [](LiveRun& live, const PairTrial& trial) { live.trials.push_back(trial); }),
            .onTraining = relay(&Workspace::curveChanged,
                                [](LiveRun& live, const TrainingPoint& point) { live.curve.push_back(point); }),
            .onTradeOff = relay(&Workspace::tradeOffsChanged,
                                [](LiveRun& live, const TradeOff& point) {
                                    live.tradeOffs.insert(
                                        std::ranges::upper_bound(live.tradeOffs, point.cost, {}, &TradeOff::cost),
                                        point);
                                }),
            .onCalibrated = relay(&Workspace::shownChanged, [](LiveRun& live, const Document& draft) {
                live.calibrated = std::make_shared<const Document>(draft);
            })};
}

Path Workspace::checkpoint() const { return toPath(m_scratch.filePath("training.checkpoint")); }

void Workspace::run() { runRecipe(m_draft, tr("Run the recipe")); }

void Workspace::runRecipe(const Recipe& recipe, const QString& label) {
    if (!isReady()) return;
    askForEvaluator(recipe);
    const auto change = [recipe, file = checkpoint()](const Document& document, const Context& context,
                                                      const Observer& observer) {
        const auto work = [&](const Recipe& actual) {
            return runOrPickAgain(document, actual, context.part(0, 0.88), observer);
        };
        return verifyOrMeasure(asksForOtherPoint(document, recipe) ? work(recipe) : resumable(recipe, file, work),
                               context.part(0.88, 1));
    };
    advance(tr("Quantizing"), label, change, {.fromStart = true, .goal = recipe.goal});
}

void Workspace::runStep(const Step& step) {
    if (!isReady()) return;
    const QString label = translated(step.about.problem);
    const LoneStep lone = loneStep(canEdit() ? *document() : Document(), m_draft, step);
    if (!lone.edit) return runRecipe(lone.recipe, label);
    const auto change = [lone, file = checkpoint()](Document document, const Context& context,
                                                    const Observer& observer) {
        const auto work = [&](const Recipe& actual) {
            document.recipe = actual;
            return applyEdit(document, *lone.edit, context.part(0, 0.9), observer);
        };
        return measureAccuracy(resumable(lone.recipe, file, work), context.part(0.9, 1));
    };
    advance(label, label, change, {});
}

void Workspace::edit(const Edit& edit, const QString& label) {
    advance(label, label,
            [edit](const Document& document, const Context& context, const Observer& observer) {
                const Document edited = applyEdit(document, edit, context.part(0, 0.3), observer);
                return isSameModel(document, edited) ? document : measureAccuracy(edited, context.part(0.3, 1));
            },
            {.isEdit = true});
}

void Workspace::replaceEdits(const std::vector<Edit>& edits, const QString& label) {
    if (!isReady() || !canEdit()) return;
    Recipe wanted = document()->recipe;
    wanted.edits = edits;
    const Snapshot start = m_history.latest([&](const Document& earlier) { return leadsToEdits(earlier, wanted); });
    if (!start) return runRecipe(wanted, label);
    advance(label, label, [start, edits](const Document& now, const Context& context, const Observer& observer) {
        return measureAccuracy(withEdits(now, *start, edits, context.quiet(), observer), context);
    });
}

void Workspace::pick(const Assignment& assignment) {
    if (!canPick() || m_live.picked == assignment) return;
    m_inBackground = true;  // an earlier pick gives way
    if (assignment.widenings == document()->search->adopted) {
        m_jobs.cancel();
        return resetLive();
    }
    advance(tr("Confirming the point"), tr("Pick another point"),
            [assignment](const Document& document, const Context& context, const Observer&) {
                return confirmPoint(document, assignment, context);
            },
            {.picked = assignment});
}

void Workspace::applyRemedy(const Remedy& remedy, const QString& label) {
    advance(label, label, [remedy](const Document& document, const Context& context, const Observer&) {
        return measureAccuracy(equant::applyRemedy(document, remedy, context.part(0, 0.3)), context.part(0.3, 1));
    });
}

void Workspace::compare() {
    if (!isReady() || !isPair()) return;
    askForEvaluator(m_draft);
    transform(
        tr("Comparing the models"),
        [recipe = m_draft](const Document& document, const Context& context, const Observer&) {
            Document compared = compareWithSource(document, recipe, context);
            // The draft's other settings wait for the user to redo the model.
            std::erase_if(compared.evaluation->findings,
                          [](const Diagnostic& each) { return each.code == "idle-setting"; });
            return compared;
        },
        [this](Snapshot better) { amend(std::move(better)); });
}

void Workspace::suggestRemedies(bool inBackground) {
    transform(
        tr("Looking for fixes"),
        [](const Document& document, const Context& context, const Observer&) {
            // It may have displaced the job that measures the layers.
            const Document measured =
                document.layerErrors.empty() ? equant::measureLayers(document, context.part(0, 0.1)) : document;
            return equant::suggestRemedies(measured, context.part(0.1, 1));
        },
        [this](Snapshot better) { amend(std::move(better)); }, inBackground);
}

void Workspace::advance(const QString& title, const QString& label, const Transform& change, const LiveRun& live) {
    if (!isReady()) return;
    m_repeat = [=, this] { advance(title, label, change, live); };
    m_stoppedCurve.clear();
    transform(title, change, [this, label, isEdit = live.isEdit](Snapshot next) {
        if (isEdit && next->recipe == document()->recipe) {
            Q_EMIT editWasIdle();
            return measureLayers();
        }
        move([&] { m_history.push(std::move(next), label); });
    });
    resetLive(live);
    if (live.fromStart) m_jobs.allowFinishing();
}

void Workspace::resumeTraining() {
    if (!canResumeTraining()) return;
    std::vector<TrainingPoint> earlier = std::move(m_stoppedCurve);
    std::exchange(m_repeat, nullptr)();
    m_live.curve = std::move(earlier);
}

void Workspace::measureLayers() {
    if (!canEdit() || !document()->layerErrors.empty() ||
        (document()->recipe.data.empty() && document()->recipe.evaluationData.empty()))
        return;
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

void Workspace::measureTimes() {
    transform(
        tr("Timing the layers"),
        [](const Document& document, const Context& context, const Observer&) {
            return equant::measureTimes(document, context);
        },
        [this](Snapshot better) { amend(std::move(better)); });
}

void Workspace::verify() {
    if (isReady()) askForEvaluator(document()->recipe);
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

}  // namespace equant::ui
