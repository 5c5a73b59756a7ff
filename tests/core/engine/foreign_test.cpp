#include "core/foreign/folding.h"
#include "core/graph/layer.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class ForeignTest : public QObject {
    Q_OBJECT
    Workbench m_bench;
    Graph m_model;
    std::vector<Feed> m_feeds;

    /// As another tool might write it: with other names, and after `spoil`.
    Document compared(const std::function<void(Graph&)>& spoil, const Recipe& recipe = {.preset = Preset::Fast}) {
        const Document own = m_bench.quantize(m_model, m_feeds, recipe);
        Graph exported = m_bench.exported(own);
        spoil(exported);
        for (size_t i = 0; i < exported.nodes.size(); ++i) exported.nodes[i].name = fmt::format("n{}", i);
        return compareWithSource(showingForeign(openModel(own.source.file), m_bench.save(exported, "other.onnx")),
                                 own.recipe);
    }

    static void rescale(Graph& graph, const std::string& layer, size_t slot, float factor) {
        const std::string name = GraphIndex(graph).producer(graph.node(layer).input(slot))->input(1);
        Tensor& scales = graph.constants.at(name);
        scales = scaledAlong(scales, scales.rank(), {&factor, 1});
    }

    static const LayerError& worstOf(const Document& document) {
        return *std::ranges::min_element(document.layerErrors, {}, &LayerError::aloneSnrDb);
    }

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder b;
        std::string tensor = b.input("x", {1, 8, 6, 6});
        for (const char* name : {"a", "b", "c", "d"}) tensor = b.node("Relu", {b.conv(name, tensor, 8, 8)});
        m_model = b.finish({b.conv("e", tensor, 8, 8)});
        m_feeds = b.feeds(16);
    }

    void aSoundExportHasNoHarmedLayer() {
        const Document document = compared([](Graph&) {});
        QCOMPARE(document.layerErrors.size(), 5);
        QVERIFY(worstOf(document).aloneSnrDb > 30 && !hasCode(document.findings(), "layer-harmed"));
        QVERIFY(!document.layerTimes.empty());
        QCOMPARE(errorOf([&] { verify(document); }).code, "foreign-model");
    }

    void aLayerWithSpoiledWeightsIsFound() {
        for (const std::string layer : {"a", "b", "c", "d", "e"}) {
            const Document document = compared([&](Graph& graph) { rescale(graph, layer, 1, 2); });
            QCOMPARE(worstOf(document).node, layer);
            QCOMPARE(document.runFindings.at(0).node, layer);
            QVERIFY(document.runFindings[0].remedy.find("more than rounding") != std::string::npos);
        }
    }

    /// The normalization takes the factor out again, as the next layer would after an equalization.
    void aCommonFactorBeforeANormalizationIsNoEqualization() {
        ModelBuilder b;
        const std::string biased =
            b.node("Conv", {b.input("x", {1, 8, 6, 6}), b.weights({8, 8, 1, 1}), b.weights({8}, 1)}, {}, "a");
        const std::string next = b.conv("b", b.node("Relu", {biased}), 8, 8);
        const Graph model = b.finish(
            {b.conv("c", b.node("InstanceNormalization", {next, b.weights({8}, 1), b.weights({8}, 3)}), 8, 8)});
        const Workbench bench;
        const Document own = bench.quantize(model, b.feeds(16));
        Graph wrong = *own.original;
        wrong.constants.at(wrong.node("a").input(1)) =
            scaledAlong(wrong.constants.at(wrong.node("a").input(1)), 4, std::vector{3.F});
        const Workbench other;
        const Path file = other.save(other.exported(other.quantize(wrong, b.feeds(16))), "other.onnx");
        QCOMPARE(worstOf(compareWithSource(showingForeign(openModel(own.source.file), file), own.recipe)).node, "a");
    }

    void aRangeThatIsTooNarrowIsCalledClipping() {
        const Document document = compared([](Graph& graph) { rescale(graph, "a", 0, 0.125F); });
        QCOMPARE(worstOf(document).node, "a");
        QVERIFY(worstOf(document).clipped > 50);
        QVERIFY(document.runFindings.at(0).remedy.find("cuts off") != std::string::npos);
    }

    void rescaledChannelsAreNoDamage() {
        const Document own = m_bench.quantize(m_model, m_feeds, {.preset = Preset::Fast});
        Graph rescaled = *own.original;
        const std::vector factors{1.F, 2.F, 0.5F, 1.5F, 0.7F, 1.F, 2.F, 0.5F};
        std::vector<float> inverses;
        std::ranges::transform(factors, std::back_inserter(inverses), [](float factor) { return 1 / factor; });
        Layer::of(rescaled, rescaled.node("d"))->scaleOutputs(rescaled, factors);
        Layer::of(rescaled, rescaled.node("e"))->scaleInputs(rescaled, inverses);
        const Workbench other;
        const Path file =
            other.save(other.exported(other.quantize(rescaled, m_feeds, {.preset = Preset::Fast})), "other.onnx");
        QVERIFY(worstOf(compareWithSource(showingForeign(openModel(own.source.file), file), own.recipe)).aloneSnrDb >
                25);
    }

    void everyFormFoldsToTheSameFunction() {
        ModelBuilder b;
        const Graph model = b.finish(
            {b.node("MatMul", {b.node("Relu", {b.node("MatMul", {b.input("x", {1, 64}), b.weights({64, 64})})}),
                               b.weights({64, 8})})});
        const std::vector<Feed> feeds = b.feeds(8);
        for (Recipe recipe : std::vector<Recipe>{{},
                                                 {.format = "qoperator"},
                                                 {.activations = Precision::Dynamic},
                                                 {.weights = Precision::Int4, .activations = Precision::Float}}) {
            recipe.preset = Preset::Fast;
            const Graph exported = m_bench.exported(m_bench.quantize(model, feeds, recipe));
            const FoldedModel folded = foldQuantizers(exported);
            QVERIFY(!holdsQuantizers(folded.graph));
            QCOMPARE(folded.plan.quantizedLayers(folded.graph), 2);
            QVERIFY(snrBetween(exported, withQuantizers(folded.graph, folded.plan), feeds) > 45);
        }
    }

    void theFirstFixIsAtTheWorstLayerAndGainsWhatItSays() {
        const Document document =
            measureAccuracy(applyEdit(m_bench.quantize(m_model, m_feeds, {.preset = Preset::Fast}),
                                      edits::SetPrecision{.nodes = {"c"}, .weights = Precision::Int4}));
        const Remedy remedy = suggestRemedies(document).remedies.value().at(0);
        QCOMPARE(remedy.node, "c");
        QCOMPARE(remedy.cause.code, "cause-coarse-weights");
        const double gainDb = measureAccuracy(applyEdit(document, remedy.edit)).evaluation->accuracy.worstSnrDb() -
                              document.evaluation->accuracy.worstSnrDb();
        QVERIFY(gainDb > 6);
        COMPARE_NEAR(remedy.gainDb, gainDb, 1.5);
    }

    void anEditCanBeIdleOrSwitchedOff() {
        const Document document = m_bench.quantize(m_model, m_feeds, {.preset = Preset::Fast});
        QVERIFY(hasCode(applyEdit(document, edits::Restore{.nodes = {"c"}}).findings(), "edit-idle"));
        Edit edit = edits::Dequantize{.nodes = {"c"}};
        QVERIFY(!isSameModel(document, applyEdit(document, edit)));
        edit.isOff = true;
        saveRecipe(applyEdit(document, edit).recipe, m_bench.path("off.json"));
        const Recipe read = loadRecipe(m_bench.path("off.json"));
        QVERIFY(read.edits == std::vector{edit});
        QVERIFY(runRecipe(document, read).plan->active("c") != nullptr);
    }

    void theSmallestModelWidensOnlyWhatTheGoalNeeds() {
        const auto narrowLayers = [&](const Goal& goal) {
            const Document document =
                m_bench.quantize(m_model, m_feeds, {.target = "qnn", .goal = goal, .optimize = Aim::Size});
            return std::ranges::count_if(document.plan->nodes, [](const auto& entry) {
                return entry.second.weights && entry.second.weights->scheme.precision == Precision::Int4;
            });
        };
        QCOMPARE(narrowLayers(Goal::of(kMinSnr, 0)), 5);
        // Four more bits give a layer 24 dB more, so a goal of 4 dB more needs them in only some layers.
        const Document smallest =
            verify(m_bench.quantize(m_model, m_feeds, {.target = "qnn", .weights = Precision::Int4}));
        const auto some = narrowLayers(Goal::of(kMinSnr, smallest.evaluation->accuracy.worstSnrDb() + 4));
        QVERIFY2(some > 0 && some < 5, std::to_string(some).c_str());
    }

    void wideEndsKeepTheOuterLayersAtEightBits() {
        const Plan plan = *m_bench
                               .quantize(m_model, m_feeds,
                                         {.preset = Preset::Fast,
                                          .weights = Precision::Int4,
                                          .activations = Precision::Int4,
                                          .wideEnds = true})
                               .plan;
        for (const std::string layer : {"a", "b", "c", "d", "e"})
            QCOMPARE(bitsOf(plan.nodes.at(layer).weights->scheme.precision), layer == "a" || layer == "e" ? 8 : 4);
    }
};

EQUANT_SUITE(ForeignTest)

}  // namespace equant::test

#include "foreign_test.moc"
