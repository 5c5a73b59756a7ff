#include "core/engine/engine.h"
#include "core/store/demo.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class TrainingStepsTest : public QObject {
    Q_OBJECT

    /// Runs one step on the demo model with four-bit weights, and counts the points that reach the observer.
    Document runWith(const std::string& step, const std::function<void(Recipe&)>& adjust) {
        const Demo demo = unpackDemo(m_folder.path());
        Recipe recipe = demo.recipe;
        recipe.preset = Preset::Fast;
        recipe.weights = Precision::Int4;
        recipe.setRuns(step, true);
        adjust(recipe);
        m_points = 0;
        return runRecipe(openModel(demo.model), recipe, {}, {.onTraining = [&](const TrainingPoint&) { ++m_points; }});
    }

    ScratchFolder m_folder;
    size_t m_points = 0;

private Q_SLOTS:
    void learnedRoundingIsJudgedAndKept() {
        const Document document =
            runWith("learn-rounding", [](Recipe& recipe) { recipe.options.edit<RoundingOptions>().iterations = 20; });
        QCOMPARE(document.steps.back().verdict, Verdict::Kept);
        QCOMPARE_GT(*document.steps.back().gainDb, 5);
        QCOMPARE_GT(m_points, 0U);
        QCOMPARE(document.trainingCurve.size(), m_points);
        QVERIFY(!document.trainingCurve[0].block.empty());
    }

    void distillationIsJudgedAndKept() {
        const Document document = runWith("train", [](Recipe& recipe) {
            recipe.options.edit<TrainingOptions>() = {.epochs = 6, .batchSize = 16, .useLabels = false};
        });
        QCOMPARE(document.steps.back().verdict, Verdict::Kept);
        QCOMPARE_GT(*document.steps.back().gainDb, 1);
        QCOMPARE(document.trainingCurve.size(), m_points);
    }

    void trainingOnLabelsMustLowerTheHeldOutLoss() {
        const auto lossesOf = [](const StepReport& report) {
            const Names& figures = std::ranges::find(report.notes, "judged-by-labels", &Diagnostic::code)->arguments;
            return std::pair(std::stod(figures.at(0)), std::stod(figures.at(1)));
        };
        for (const TrainingPlacement placement : {TrainingPlacement::Target, TrainingPlacement::Paddle}) {
            const Document document = runWith("train", [&](Recipe& recipe) {
                recipe.options = TrainingOptions{.epochs = 2, .batchSize = 16, .placement = placement};
            });
            const StepReport& report = document.steps.back();
            QVERIFY(hasCode(report.notes, "judged-by-labels"));
            const auto [before, after] = lossesOf(report);
            QCOMPARE(report.verdict, after < before ? Verdict::Kept : Verdict::RolledBack);
        }
    }

    void paddlesPlacementExports() {
        const Document document = runWith("train", [](Recipe& recipe) {
            recipe.granularity = Granularity::Tensor;
            recipe.options.edit<TrainingOptions>() = {
                .epochs = 6,
                .batchSize = 16,
                .useLabels = false,
                .placement = TrainingPlacement::Paddle,
                .quantizers = {QuantizerKind::MovingAverage, QuantizerKind::MovingAverage}};
        });
        QCOMPARE(document.steps.back().verdict, Verdict::Kept);
        // The inputs of 18 layers, 12 Relus and a pool, none of which is read by two of them.
        QCOMPARE(document.plan->groups.size(), 31U);
        // One scale for a whole four-bit layer costs much, but chance would agree on a tenth.
        QCOMPARE_GT(verify(document).evaluation->accuracy.agreement.value(), 40);
    }
};

EQUANT_SUITE(TrainingStepsTest)

}  // namespace equant::test

#include "training_steps_test.moc"
