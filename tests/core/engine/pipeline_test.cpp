#include "core/analysis/data_check.h"
#include "core/analysis/judge.h"
#include "core/graph/model_file.h"
#include "core/quant/lowering.h"
#include "core/store/demo.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class PipelineTest : public QObject {
    Q_OBJECT

    static std::string bytesOf(const Document& document) {
        return toSkeleton(lower(*document.graph, *document.plan, document.target), SIZE_MAX).model;
    }
    static double snrOf(const Document& document) {
        return measureAccuracy(document).evaluation->accuracy.worstSnrDb();
    }

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = smallCnn(m_builder, 200);
    std::vector<Feed> m_feeds = m_builder.feeds(40);

private Q_SLOTS:
    void keepsOnlyStepsThatHelp() {
        const double fast = snrOf(m_bench.quantize(m_model, m_feeds));
        const Document document = m_bench.quantize(m_model, m_feeds, {});
        QVERIFY(snrOf(document) > fast + 8);
        Recipe onlyKept;
        double gainDb = 0;
        for (const StepReport& step : std::span(document.steps).subspan(1)) {
            QCOMPARE(step.heldOut, 7);
            onlyKept.setRuns(step.step, step.verdict != Verdict::RolledBack);
            if (step.verdict == Verdict::Kept) gainDb += *step.gainDb;
        }
        // The gains show on samples that no step has seen, and the other steps have left no trace.
        const std::vector<Feed> unseen = m_builder.feeds(200);
        const auto unseenDb = [&](const Document& result) {
            return snrBetween(m_model, m_bench.exported(result), unseen);
        };
        COMPARE_NEAR(unseenDb(document) - unseenDb(m_bench.quantize(m_model, m_feeds)), gainDb, 5);

        QVERIFY(bytesOf(m_bench.quantize(m_model, m_feeds, onlyKept)) == bytesOf(document));
        QCOMPARE(document.statistics.at("x")->samples, 30);
    }

    void rollsBackAStepThatHurts() {
        ModelBuilder b;
        // DFQ evens out the weights, and so shrinks the one channel that carries the signal beside one with a large
        // bias.
        const std::string first =
            b.node("Gemm", {b.input("x", {1, 1}), b.constant(Tensor({1, 2}, std::vector<float>{10, 0.01F})),
                            b.constant(Tensor::list<float>({0, 30}))});
        const Graph source =
            b.finish({b.node("Gemm", {b.node("Relu", {first}),
                                      b.constant(Tensor({2, 2}, std::vector<float>{0.1F, 0.1F, 0.01F, 0.01F}))})});
        Recipe recipe{.preset = Preset::Fast, .options = EqualizeOptions{EqualizeMethod::Dfq}};
        recipe.setRuns("equalize", true);
        const Document document = m_bench.quantize(source, b.feeds(64), recipe);
        QCOMPARE(document.steps.at(1).verdict, Verdict::RolledBack);
        QCOMPARE(document.graph, document.original);
    }

    void saysWhenAVerdictIsWeak() {
        const Document document = m_bench.quantize(m_model, {m_feeds[0], m_feeds[1]}, {});
        QVERIFY(document.steps.back().weak);
        QVERIFY(hasCode(document.findings(), "weak-verdicts"));
    }

    void theOrderOfTheSamplesDoesNotMatter() {
        const std::string forwards = bytesOf(m_bench.quantize(m_model, m_feeds, {}));
        QVERIFY(bytesOf(m_bench.quantize(m_model, {m_feeds.rbegin(), m_feeds.rend()}, {})) == forwards);
    }

    void judgesAnOutputPartByPart() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 2000});
        const std::string factor = b.scalar(1);
        const Graph source = b.finish({b.node(
            "Concat", {b.node("Mul", {x, b.scalar(1000)}), b.node("Mul", {x, factor})}, {{"axis", int64_t(1)}})});
        Graph ruined = source;
        ruined.constants[factor] = Tensor::scalar(0.F);
        const Judge judge(source, HeldOutSamples(Samples(b.feeds(2))), {});
        COMPARE_NEAR(judge.worstOutputDb(ruined, Execution::Fused, {}), 60, 0.01);
        COMPARE_NEAR(judge.score(ruined, Execution::Fused, {}).db, 3.01, 0.01);
    }

    void judgesLabelsByTheirCrossEntropy() {
        static_assert(!std::is_convertible_v<HeldOutSamples, Samples> && !std::is_convertible_v<Samples, FitSamples>);
        const Feed feed{{"x", Tensor({1, 2}, std::vector{std::log(3.F), 0.F})}};
        for (const char* last : {"Identity", "Softmax"}) {
            ModelBuilder b;
            const Graph model = b.finish({b.node(last, {b.input("x", {1, 2})})});
            const Judge judge(model, HeldOutSamples(Samples(std::vector<Feed>(66, feed), Shape(66, 1))), {});
            // The second class has a probability of a quarter.
            COMPARE_NEAR(judge.score(model, Execution::Fused, {}).labelLoss.value(), std::log(4), 1e-5);
        }
    }

    void measuresSnrAndCosine() {
        Deviation deviation;
        deviation.add(Tensor::list<float>({3, 4}), Tensor::list<float>({3, 0}));
        COMPARE_NEAR(deviation.snrDb(), 10 * std::log10(25.0 / 16), 1e-9);
        COMPARE_NEAR(deviation.cosine(), 0.6, 1e-9);
    }

    void dequantizeAndRestoreAreExact() {
        const Document quantized = m_bench.quantize(m_model, m_feeds, {});
        const Document off = applyEdit(quantized, edits::Dequantize{});
        QVERIFY(snrOf(off) > 100);
        QVERIFY(bytesOf(applyEdit(off, edits::Restore{})) == bytesOf(quantized));
        const Document one = applyEdit(quantized, edits::Dequantize{{"head"}});
        QCOMPARE(one.plan->precisionOf(one.graph->node("head")), Precision::Float);
        QVERIFY(bytesOf(applyEdit(one, edits::Restore{{"head"}})) == bytesOf(quantized));
        QVERIFY(bytesOf(applyEdit(quantized, edits::Dequantize{{"relu1"}})) == bytesOf(quantized));
        const Diagnostic error = errorOf([&] { applyEdit(quantized, edits::Restore{{"haed"}}); });
        QCOMPARE(error.arguments, (Names{"haed", "head"}));
    }

    void quantizesANodeWithItsOwnConfiguration() {
        const Document quantized = m_bench.quantize(m_model, m_feeds);
        const Document edited = applyEdit(quantized, edits::Quantize{.nodes = {"head"},
                                                                     .weights = Precision::Int4,
                                                                     .inputs = {Precision::Int16},
                                                                     .outputs = {Precision::Int8}});
        QCOMPARE(edited.plan->node("head")->weights->storage(), DataType::Int4);
        QCOMPARE(edited.plan->quantizer(edited.graph->node("head").input(0))->storage(), DataType::UInt16);
        QCOMPARE(m_bench.exported(edited).nodes.back().op, "DequantizeLinear");
        QCOMPARE(edited.statistics.at("x"), quantized.statistics.at("x"));
    }

    void aRecipeWithEditsGivesTheSameModel() {
        Document document = m_bench.quantize(m_model, m_feeds);
        const double before = snrOf(document);
        const auto input = document.statistics.at("x");
        document = applyEdit(document, edits::SetRange{.tensors = {"x"}, .range = Range{-3, 3}});
        document = applyEdit(document, edits::EqualizePair{{"relu1"}});
        QVERIFY(snrOf(document) > before + 5);
        QCOMPARE(document.statistics.at("x"), input);
        for (const Edit& edit : std::vector<Edit>{
                 edits::SplitLayer{{"third"}},
                 edits::SetPrecision{.nodes = {"depthwise"}, .activations = Precision::Int16},
                 edits::SetCalibrator{.nodes = {"head"}, .calibrator = "kl"}, edits::RunStep{.step = "correct-bias"}}) {
            document = applyEdit(document, edit);
        }
        QCOMPARE(document.plan->group("x")->range, (Range{-3, 3}));
        saveRecipe(document.recipe, m_bench.path("recipe.json"));
        QVERIFY(bytesOf(runRecipe(openModel(m_bench.path("model.onnx")), loadRecipe(m_bench.path("recipe.json")))) ==
                bytesOf(document));
    }

    void layerErrorsPointAtTheGuiltyLayer() {
        ModelBuilder b;
        const Graph even = smallCnn(b);
        Document document = applyEdit(m_bench.quantize(even, m_feeds),
                                      edits::SetPrecision{.nodes = {"depthwise"}, .weights = Precision::Int4});
        document = measureLayers(applyEdit(document, edits::Dequantize{{"third"}}));
        const auto errorAt = [&](const char* node) {
            return *std::ranges::find(document.layerErrors, node, &LayerError::node);
        };
        QCOMPARE(std::ranges::min(document.layerErrors, {}, &LayerError::aloneSnrDb).node, "depthwise");
        COMPARE_NEAR(errorAt("first").aloneSnrDb, errorAt("first").accumulatedSnrDb, 0.01);
        QCOMPARE(errorAt("third").aloneSnrDb, 200.0);
        QVERIFY(errorAt("third").accumulatedSnrDb < 32);
        COMPARE_NEAR(errorAt("head").accumulatedSnrDb, snrOf(document), 0.1);
    }

    void suggestsASplitThatHelps() {
        ModelBuilder b;
        std::vector<float> weights = b.random({64, 32}, 0.1F).toFloats();
        weights[0] = 3;
        const Graph source =
            b.finish({b.node("Gemm", {b.input("x", {1, 64}), b.constant(Tensor({64, 32}, weights))}, {}, "g")});
        const Document document = suggestSplits(m_bench.quantize(
            source, b.feeds(64),
            {.preset = Preset::Fast, .activations = Precision::Float, .granularity = Granularity::Tensor}));
        QCOMPARE(document.splitSuggestions.size(), 1);
        QCOMPARE(document.splitSuggestions[0].addedMacs, 64 * 32);
        // Half the step is a quarter of the noise.
        COMPARE_NEAR(document.splitSuggestions[0].gainDb, 6, 1);
    }

    void stopsWhenCancelledAndReportsProgress() {
        const Recipe recipe{.activations = Precision::Int8, .data = {m_bench.saveFeeds(m_feeds)}};
        const Document opened = openModel(m_bench.save(m_model));
        for (const double moment : {0.0, 0.2, 0.5, 0.7}) {
            std::stop_source stop;
            double reached = 0;
            Context context;
            context.stop = stop.get_token();
            context.onProgress = [&](const Context::Progress& progress) {
                reached = progress.fraction;
                if (reached >= moment) stop.request_stop();
            };
            QVERIFY_THROWS_EXCEPTION(Cancelled, runRecipe(opened, recipe, context));
            QVERIFY(reached >= moment && reached < moment + 0.15);
        }
    }

    void saysWhichSamplesItMeasuredOn() {
        const auto measured = [&](const Recipe& recipe) {
            const Evaluation evaluation = *measureAccuracy(m_bench.quantize(m_model, m_feeds, recipe)).evaluation;
            return std::pair(evaluation.origin, evaluation.accuracy.samples);
        };
        QCOMPARE(measured({.preset = Preset::Fast}), std::pair(SampleOrigin::UnusedSamples, size_t(10)));
        const Document few = measureAccuracy(m_bench.quantize(m_model, {m_feeds.begin(), m_feeds.begin() + 31}));
        QCOMPARE(few.evaluation->origin, SampleOrigin::CalibrationSamples);
        QCOMPARE(measured({.preset = Preset::Fast, .samples = 20}), std::pair(SampleOrigin::UnusedSamples, size_t(20)));
        QCOMPARE(measured({.preset = Preset::Fast, .evaluationData = {m_bench.saveFeeds(m_builder.feeds(3), "other")}}),
                 std::pair(SampleOrigin::EvaluationData, size_t(3)));
    }

    void catchesWrongPreprocessing() {
        const Demo demo = unpackDemo(m_bench.path("demo"));
        const Document document = openModel(demo.model);
        const DataCheck right = checkData(*document.graph, demo.recipe.data, {demo.recipe.preprocessing}, {});
        QVERIFY(right.findings.empty() && right.top1 > 80 && right.previews.at(0).picture);
        const DataCheck wrong = checkData(*document.graph, demo.recipe.data, {preprocessingPreset("raw")}, {});
        QCOMPARE(wrong.betterPreset, "fashion-mnist");
        Recipe recipe = demo.recipe;
        recipe.preset = Preset::Fast;
        recipe.preprocessing.mean = {2000};
        const Diagnostics findings = verify(runRecipe(document, recipe)).findings();
        QVERIFY(hasCode(findings, "accuracy-at-chance") && hasCode(findings, "better-preprocessing"));
    }
};

EQUANT_SUITE(PipelineTest)

}  // namespace equant::test

#include "pipeline_test.moc"
