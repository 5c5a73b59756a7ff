#include "core/engine/picking.h"

#include "core/engine/corpus.h"
#include "core/engine/engine.h"
#include "core/engine/packing.h"
#include "core/engine/planning.h"
#include "core/engine/variants.h"
#include "core/quant/deployment.h"
#include "core/steps/drafting.h"
#include "core/tasks/recognition.h"

namespace equant {
namespace {

constexpr size_t kSamplesToTellApart = 32;

bool isAdoption(const Edit& edit) { return std::holds_alternative<edits::Adopt>(edit); }

Document adopting(Document document, const Assignment& assignment, const Context& context) {
    // The latest pick is all that counts.
    if (!document.recipe.edits.empty() && isAdoption(document.recipe.edits.back())) document.recipe.edits.pop_back();
    const std::vector<RunRecord> runs = document.earlierRuns;
    document = applyEdit(document, edits::Adopt{assignment.widenings, assignment.dropsRepairs}, context);
    document.earlierRuns = runs;
    std::erase_if(document.runFindings, [](const Diagnostic& finding) { return finding.code == "edit-idle"; });
    return document;
}

void takeFigures(TradeOff& point, const Evaluation& evaluation) {
    const Accuracy& accuracy = evaluation.accuracy;
    point.isMeasured = true;
    point.snrDb = point.heldOutSnrDb = accuracy.worstSnrDb();
    point.drop = accuracy.drop();
    point.dropError = accuracy.dropError;
    point.bytes = evaluation.bytes;
    point.meetsGoal = evaluation.goalMet != false;
    if (point.divergence && accuracy.task) point.divergence = accuracy.task->figures.at(1).quantized;
    if (evaluation.latency && point.timeRatio) point.timeRatio = evaluation.latency->ratio();
}

}  // namespace

Document confirmPoint(const Document& document, const Assignment& assignment, const Context& context) {
    Document result = verifyOrMeasure(adopting(document, assignment, context.part(0, 0.5)), context.part(0.5, 1));
    for (TradeOff& point : result.search ? std::span(result.search->points) : std::span<TradeOff>()) {
        if (point.assignment.widenings == assignment.widenings && !point.isMeasured)
            takeFigures(point, *result.evaluation);
    }
    return result;
}

bool asksForOtherPoint(const Document& document, const Recipe& recipe) {
    if (!document.search || document.search->cutShort || !document.foreign.empty() || !recipe.plans()) return false;
    Recipe alike = document.recipe;
    alike.goal = recipe.goal;
    alike.optimize = recipe.optimize;
    const bool isOther = alike != document.recipe;
    std::erase_if(alike.edits, isAdoption);
    const bool hasForms = document.packsWeights ? document.recipe.hasFourBits() || !recipe.hasFourBits()
                                                : document.search->narrowPlan &&
                                                      recipe.startingWeights() == document.recipe.startingWeights();
    return isOther && hasForms && alike == recipe && recipe.edits.empty();
}

Document runOrPickAgain(const Document& document, const Recipe& recipe, const Context& context,
                        const Observer& observer) {
    if (!asksForOtherPoint(document, recipe)) return runRecipe(document, recipe, context, observer);
    Document draft = document;
    draft.earlierRuns = startingPoint(document, recipe).earlierRuns;
    draft.recipe = recipe;
    forgetMeasurements(draft);
    draft.steps.erase(std::ranges::find(draft.steps, kReachGoalStep, &StepReport::step), draft.steps.end());
    Corpus::of(draft, context);
    if (draft.packsWeights) {
        runPacking(draft, {}, observer, context);
        return draft;
    }
    requireSuitableGoal(draft, context.quiet());
    returnToNarrowPlan(draft, context);
    draft.search.reset();
    Planning planning(draft, {}, observer, context);
    planning.keepPlacement(recipe.options.get<PlannerChoices>().fastest);
    planning.choose(recipe.goal.timeLimit, context);
    return draft;
}

Highlights highlightsOf(const Frontier& frontier, size_t recommended, Aim aim) {
    const std::vector<TradeOff>& points = frontier.points;
    const auto best = [&](Aim own, const auto& key) {
        size_t found = recommended;
        for (size_t i = 0; i < points.size() && own != aim; ++i) {
            if (points[i].meetsGoal && points[i].timeRatio.value_or(0) <= std::max(1.0, points[recommended].cost) &&
                key(points[i]) < key(points[found]))
                found = i;
        }
        return found;
    };
    // Next to nothing quantized is accurate, but no answer.
    const auto noise = [&](const TradeOff& point) {
        return point.bytes > 2 * points[recommended].bytes ? INFINITY : -point.accuracyDb();
    };
    return {best(Aim::Speed, [](const TradeOff& point) { return point.cost; }), best(Aim::Accuracy, noise),
            best(Aim::Size, [](const TradeOff& point) { return point.bytes; })};
}

std::optional<Exhibit> answersOfTwo(const Document& document, const Assignment& first, const Assignment& second,
                                    const Context& context) {
    Document copy = document;
    Corpus& corpus = Corpus::of(copy, context);
    const std::shared_ptr<const Examiner> examiner = corpus.task(context).examiner;
    if (!examiner || !corpus.holdsFloatModel()) return {};
    const auto load = [&](const Assignment& assignment) {
        return Deployment(copy.target).load(exportOf(adopting(copy, assignment, context)), context.backend);
    };
    const Both<Session> models{load(first), load(second)};
    const Samples samples = corpus.evaluation().splitBetweenGroups(kSamplesToTellApart).first;
    Reference reference(*copy.original, samples, examiner);
    reference.fill(models[0], context);
    const SampleChange apart = reference.compare(models[1], context).mostChanged.at(0);
    Exhibit exhibit =
        exhibitOf(*examiner, samples, apart.position, {models.data(), &models[1]}, apart.answers, context.stop);
    exhibit.panes[0].title = kFirstChoice.problem;
    exhibit.panes[1].title = kSecondChoice.problem;
    return exhibit;
}

Document applyRemedy(const Document& document, const Remedy& remedy, const Context& context) {
    Document result = applyEdit(document, remedy.edit, context);
    result.remedies = document.remedies;
    if (result.remedies)
        std::erase_if(*result.remedies, [&](const Remedy& other) { return other.node == remedy.node; });
    if (result.remedies && result.remedies->empty()) result.remedies.reset();
    return result;
}

Document withEdits(const Document& now, const Document& start, const std::vector<Edit>& edits, const Context& context,
                   const Observer& observer) {
    Document document = start;
    for (const Edit& edit : std::span(edits).subspan(start.recipe.edits.size()))
        document = applyEdit(document, edit, context, observer);
    document.earlierRuns = now.earlierRuns;
    if (now.evaluation) document.earlierRuns.push_back(now.record());
    return document;
}

bool leadsToEdits(const Document& earlier, const Recipe& wanted) {
    Recipe shorter = wanted;
    shorter.edits.resize(std::min(wanted.edits.size(), earlier.recipe.edits.size()));
    return earlier.plan && earlier.foreign.empty() && earlier.recipe == shorter;
}

}  // namespace equant
