#include "core/base/text.h"
#include "core/graph/model_file.h"
#include "core/report/fixes.h"
#include "core/runtime/onnx_runtime.h"
#include "core/speed/options.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// Nothing here depends on what is faster on the machine that runs it.
class SpeedTest : public QObject {
    Q_OBJECT

    /// A chain whose tensors all have one size, with made-up times.
    RegionModel regionsFor(const std::vector<double>& floatMs, const std::vector<double>& integerMs,
                           double conversionMs) {
        std::vector<LayerTime> inFloat;
        // The plan converts only its input.
        std::vector<LayerTime> inIntegers{{"", "", conversionMs, true}};
        ModelBuilder b;
        std::string tensor = b.input("x", {1, 4, 500, 500});
        for (size_t i = 0; i < floatMs.size(); ++i) {
            tensor = b.conv(std::to_string(i), tensor, 4, 4);
            inFloat.push_back({std::to_string(i), "", floatMs[i], false, 1e6});
            inIntegers.push_back({std::to_string(i), "", integerMs[i], false, 1e6});
        }
        const Graph model = b.finish({tensor});
        return {model, placeQuantizers(model, loadTarget("ort"), {}), inFloat, inIntegers, b.feeds(1)[0]};
    }

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = smallCnn(m_builder, 30);
    std::vector<Feed> m_feeds = m_builder.feeds(32);

private Q_SLOTS:
    void aLayerGoesToFloatOnlyIfThatPaysForTwoConversions() {
        QCOMPARE(regionsFor({9, 1, 9}, {1, 2.5, 1}, 1).fastest(1, 1), NameSet());
        QCOMPARE(regionsFor({9, 1, 9}, {1, 3.5, 1}, 1).fastest(1, 1), NameSet{"1"});
        // Neither of two neighbours pays alone.
        QCOMPARE(regionsFor({9, 1, 1, 9}, {1, 2.5, 2.5, 1}, 1).fastest(1, 1), (NameSet{"1", "2"}));
        QCOMPARE(regionsFor({2, 2, 9}, {1, 1, 1}, 1.5).fastest(1, 1, {"1"}), (NameSet{"0", "1"}));
    }

    void theCutIsTheFastestOfAllChoices() {
        Random random(3);
        for (int trial = 0; trial < 10; ++trial) {
            std::vector<double> floatMs(6);
            std::vector<double> integerMs(6);
            for (auto* times : {&floatMs, &integerMs}) std::ranges::generate(*times, [&] { return random.unit(); });
            const RegionModel regions = regionsFor(floatMs, integerMs, 0.15);
            const double found = regions.predictedMs(regions.fastest(1, 1));
            for (int mask = 0; mask < 64; ++mask) {
                NameSet inFloat;
                for (int layer = 0; layer < 6; ++layer) {
                    if ((mask >> layer & 1) != 0) inFloat.insert(std::to_string(layer));
                }
                QCOMPARE_LE(found, regions.predictedMs(inFloat) + 1e-9);
            }
        }
    }

    void aGainWithinTheNoiseDoesNotCount() {
        const Timing steady{{10, 10, 10, 10, 10, 10}};
        QVERIFY((Timing{{9, 9, 9.1, 9, 8.9, 9}}).isFasterThan(steady));
        QVERIFY(!(Timing{{9.95, 9.95, 9.95, 9.95, 9.95, 9.95}}).isFasterThan(steady));
        QVERIFY(!(Timing{{7, 12, 9, 11, 8, 9.5}}).isFasterThan(steady));
    }

    void theRecipeGivesTheSameFileWithoutTiming() {
        const Document first = m_bench.quantize(m_model, m_feeds, {.optimize = Aim::Speed});
        const std::string bytes = readFile(exportModel(first, m_bench.path("a.onnx")).exportedFiles[0]);
        saveRecipe(first.recipe, m_bench.path("r.json"));
        Recipe recipe = loadRecipe(m_bench.path("r.json"));
        const Document opened = openModel(m_bench.path("model.onnx"));
        const Document again = runRecipe(opened, recipe);
        QVERIFY(hasCode(again.steps.back().notes, "speed-replayed"));
        QVERIFY(readFile(exportModel(again, m_bench.path("b.onnx")).exportedFiles[0]) == bytes);

        auto& options = recipe.options.edit<SpeedOptions>();
        options.dropsRepairs = false;
        options.choices = {.inFloat = {"third"}};
        const Document mixed = exportModel(runRecipe(opened, recipe), m_bench.path("c.onnx"));
        QCOMPARE(countOps(fusedNodes(m_bench.path("c.onnx")), "QLinearConv"), 3);
        QCOMPARE(mixed.evaluation->floatWeights, 0);

        recipe.granularity = Granularity::Tensor;
        QVERIFY(!hasCode(runRecipe(opened, recipe).steps.back().notes, "speed-replayed"));
    }

    void aGoalIsMetWithoutSixteenBits() {
        const Document document =
            verify(m_bench.quantize(m_model, m_feeds, {.goal = Goal::of(kMinSnr, 55), .optimize = Aim::Speed}));
        QCOMPARE(document.goalMet(), true);
        for (const Node& node : document.graph->nodes) QVERIFY(document.plan->precisionOf(node) != Precision::Int16);
    }

    void aTargetThatCannotBeTimedSaysSo() {
        const Document document =
            m_bench.quantize(m_model, m_feeds, {.preset = Preset::Fast, .target = "rknn", .optimize = Aim::Speed});
        QVERIFY(hasCode(document.findings(), "idle-setting"));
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
