#include "core/base/text.h"
#include "core/graph/model_file.h"
#include "core/planner/options.h"
#include "core/report/fixes.h"
#include "core/runtime/onnx_runtime.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// Nothing here depends on what is faster on the machine that runs it.
class SpeedTest : public QObject {
    Q_OBJECT

    static bool replays(const Document& document) {
        return hasCode(std::ranges::find(document.steps, kOptimizeSpeedStep, &StepReport::step)->notes,
                       "speed-replayed");
    }

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = smallCnn(m_builder, 30);
    std::vector<Feed> m_feeds = m_builder.feeds(32);

private Q_SLOTS:
    void aDisturbedRoundDoesNotCount() { QCOMPARE((Timing{{5, 10, 50, 5, 5}}).shareOf({{10, 20, 10, 10, 90}}), 0.5); }

    void theRecipeGivesTheSameFileWithoutTiming() {
        const Document first = m_bench.quantize(m_model, m_feeds, {.optimize = Aim::Speed});
        const std::string bytes = readFile(exportModel(first, m_bench.path("a.onnx")).exportedFiles[0]);
        saveRecipe(first.recipe, m_bench.path("r.json"));
        Recipe recipe = loadRecipe(m_bench.path("r.json"));
        const Document opened = openModel(m_bench.path("model.onnx"));
        const Document again = runRecipe(opened, recipe);
        QVERIFY(replays(again));
        QVERIFY(readFile(exportModel(again, m_bench.path("b.onnx")).exportedFiles[0]) == bytes);

        auto& options = recipe.options.edit<PlannerChoices>();
        options.fastest = {{{"third", "", Precision::Float, true}}};
        options.chosen = {};
        const Document mixed = exportModel(runRecipe(opened, recipe), m_bench.path("c.onnx"));
        QCOMPARE(countOps(fusedNodes(m_bench.path("c.onnx")), "QLinearConv"), 3);
        QCOMPARE(mixed.evaluation->floatWeights, 0);

        recipe.granularity = Granularity::Tensor;
        QVERIFY(!replays(runRecipe(opened, recipe)));
    }

    void aGoalIsMetWithoutSixteenBits() {
        const Document document = verify(m_bench.quantize(m_model, m_feeds, {.goal = Goal::of(kMinSnr, 55)}));
        QCOMPARE(document.goalMet(), true);
        for (const auto& [id, group] : document.plan->groups) QVERIFY(group.scheme.precision != Precision::Int16);
    }

    void aTargetThatCannotBeTimedSaysSo() {
        const Document document =
            m_bench.quantize(m_model, m_feeds, {.preset = Preset::Fast, .target = "rknn", .optimize = Aim::Speed});
        QVERIFY(hasCode(document.steps.at(1).notes, "planned-by-cost"));
    }

    void aSlowResultOffersTheSearch() {
        QCOMPARE(fixFor({.code = "slower"}, m_bench.quantize(m_model, m_feeds))->recipe.optimize, Aim::Speed);
    }

    void aProfileUsesTheModelsOwnNames() {
        Graph model = m_model;
        model.node("third").name = R"(a "quoted" name\)";
        const ModelProfile profile = profileModel(m_bench.save(model), {.timing = {2, {"x=3x3x8x8"}}});
        QCOMPARE(profile.shapes, "x 3x3x8x8");
        for (const char* layer : {"first", "depthwise", R"(a "quoted" name\)", "skip", "head"})
            QVERIFY2(std::ranges::count(profile.layers, layer, &LayerTime::node) > 0, layer);
        for (const LayerTime& layer : profile.layers) QVERIFY2(model.findNode(layer.node) != nullptr, layer.op.c_str());

        const Document timed = measureTimes(m_bench.quantize(m_model, m_feeds));
        QCOMPARE(std::ranges::find(timed.layerTimes, "depthwise", &TimeComparison::node)->kernel, "QLinearConv");
    }

    void aTimingShapeMustFit() {
        for (const char* shape : {"y=1x3x8x8", "x=1x3x9x8", "x=1x3x8", "x=-1x-3x8x8", "x="})
            QCOMPARE(errorOf([&] { timingFeed(m_model, {}, {1, {shape}}); }).code, "bad-timing-shape");
    }
};

EQUANT_SUITE(SpeedTest)

}  // namespace equant::test

#include "speed_test.moc"
