#include "core/base/json.h"
#include "core/graph/model_file.h"
#include "core/quant/lowering.h"
#include "core/report/report.h"
#include "core/report/verdict.h"
#include "core/store/project.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class GoalTest : public QObject {
    Q_OBJECT

    /// Six layers with Tanh between them, which no repair crosses. A large constant rides on the input of "l3" in one
    /// channel, and its weights ignore that channel.
    static Graph chainWithOneGuiltyTensor(ModelBuilder& b) {
        constexpr int64_t kWidth = 16;
        std::string tensor = b.input("x", {1, kWidth});
        for (int layer = 0; layer < 6; ++layer) {
            std::vector<float> weights = b.random({kWidth, kWidth}, 0.25F).toFloats();
            if (layer == 3) {
                std::vector<float> offsets(kWidth);
                offsets[0] = 60;
                tensor = b.node("Add", {tensor, b.constant(Tensor::list(offsets))}, {}, "offset");
                std::fill_n(weights.begin(), kWidth, 0.F);
            }
            tensor =
                b.node("Gemm", {tensor, b.constant(Tensor({kWidth, kWidth}, weights))}, {}, fmt::format("l{}", layer));
            tensor = b.node("Tanh", {tensor});
        }
        return b.finish({tensor});
    }

    static Recipe withoutRepairs(const Goal& goal, const std::string& target = "qnn") {
        Recipe recipe{.preset = Preset::Fast, .target = target, .format = "qdq", .goal = goal};
        for (const std::string& step : steps().names()) recipe.setRuns(step, false);
        return recipe;
    }

    static std::string bytesOf(const Document& document) {
        return toSkeleton(lower(*document.graph, *document.plan, document.target), SIZE_MAX).model;
    }

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = chainWithOneGuiltyTensor(m_builder);
    std::vector<Feed> m_feeds = m_builder.feeds(96);
    std::vector<Feed> m_unseen = m_builder.feeds(96);

private Q_SLOTS:
    void sensitivityMatchesTheRoundingNoise() {
        ModelBuilder b;
        const Graph model = b.finish({b.node("Gemm", {b.input("x", {1, 64}), b.weights({64, 64})}, {}, "layer")});
        const Document document =
            measureSensitivity(m_bench.quantize(model, b.feeds(64), {.preset = Preset::Fast, .calibrator = kMinMax}));
        QCOMPARE(document.sensitivities.size(), 2);
        const Sensitivity input = *std::ranges::find(document.sensitivities, "x", &Sensitivity::tensor);
        // The input has variance 1, rounding adds step² / 12, and a linear layer keeps their ratio.
        const double step = document.plan->quantizer("x")->scales[0];
        COMPARE_NEAR(input.snrDb, 10 * std::log10(12 / step / step), 0.5);
    }

    void widensOnlyTheGuiltyLayer() {
        const Document document = m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 20)));
        QCOMPARE(document.sensitivities.at(0).tensor, "offset.out");
        QVERIFY(document.search->points.at(0).snrDb < 18);
        QCOMPARE(document.plan->precisionOf(document.graph->node("l3")), Precision::Int16);
        QCOMPARE(document.search->adoptedPoint()->wideLayers, 1);
        QVERIFY(snrBetween(m_model, m_bench.exported(document), m_unseen, Execution::Literal) > 20);
        QCOMPARE(verify(document).goalMet(), true);
    }

    void goesToFloatWhereTheTargetHasNothingWider() {
        const Document document = m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 28), "tensorrt"));
        QCOMPARE(document.plan->precisionOf(document.graph->node("l3")), Precision::Float);
        QCOMPARE(document.plan->quantizedLayers(*document.graph), 5);
        QVERIFY(snrBetween(m_model, m_bench.exported(document), m_unseen, Execution::Literal) > 28);
    }

    void theDefaultHoldsTheFloorOnEveryTarget() {
        for (const char* target : {"ort", "qnn", "tensorrt"}) {
            const Document document = verify(m_bench.quantize(m_model, m_feeds, withoutRepairs({}, target), true));
            QVERIFY2(snrBetween(m_model, m_bench.exported(document), m_unseen, Execution::Literal) > 20, target);
            QVERIFY(!document.goalMet());
            QVERIFY2(verdictOf(document).find(": ready") != std::string::npos, verdictOf(document).c_str());
        }
    }

    void aQuarterOfTheSamplesServesOnlyTheVerdict() {
        std::vector<Feed> feeds = m_feeds;
        const Document document = verify(m_bench.quantize(m_model, feeds, withoutRepairs({}), true));
        QCOMPARE(document.evaluation->accuracy.samples, 24);
        QCOMPARE(document.search->samples, 72);
        const Json report = parseJson(jsonReport(document));
        QCOMPARE(report.at("samplesRead").get<int>(), 96);
        QCOMPARE(
            std::ranges::count_if(report.at("frontier"), [](const Json& point) { return point.at("chosen") == true; }),
            1);

        for (const SampleChange& sample : document.evaluation->accuracy.mostChanged)
            feeds.at(std::stoul(sample.name)) = m_unseen[0];
        QVERIFY(feeds != m_feeds);
        QVERIFY(bytesOf(m_bench.quantize(m_model, feeds, withoutRepairs({}), true)) == bytesOf(document));
    }

    void aBoundOnTheSizeIsKeptToTheByte() {
        ModelBuilder b;
        std::string tensor = b.input("x", {1, 128});
        for (int layer = 0; layer < 4; ++layer)
            tensor = b.node("Tanh", {b.node("MatMul", {tensor, b.weights({128, 128}, 0.08F)})});
        const Graph model = b.finish({tensor});
        Recipe recipe{.preset = Preset::Fast, .goal = Goal::of(kMinSnr, 6)};
        recipe.goal.maxSize = 66'000;
        // At 8 bits, the weights alone take 65,536 bytes.
        const Document document = exportModel(m_bench.quantize(model, b.feeds(64), recipe), m_bench.path("small.onnx"));
        QCOMPARE(document.goalMet(), true);
        QCOMPARE_LE(std::filesystem::file_size(m_bench.path("small.onnx")), 66'000);
        recipe.goal.maxSize = 20'000;
        QCOMPARE(verify(m_bench.quantize(model, b.feeds(64), recipe)).goalMet(), false);
    }

    void aMissLeavesAnEarlierFileAlone() {
        const Path output = m_bench.write("kept.onnx", "earlier");
        const Document document =
            exportModel(m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 150))), output);
        QCOMPARE(readFile(output), "earlier");
        QCOMPARE(document.exportedFiles, std::vector{m_bench.path("kept.missed.onnx")});
        QVERIFY(snrBetween(m_model, loadModel(document.exportedFiles[0]).graph, m_unseen) > 30);
    }

    void widthsAloneSpareOnlyARuinousLayer() {
        Graph model = m_model;
        const std::string offset = model.node("offset").input(1);
        const float factor = 100;
        model.constants[offset] = scaledAlong(model.constants.at(offset), 1, {&factor, 1});
        const Document document = m_bench.quantize(model, m_feeds);
        QVERIFY(hasCode(document.findings(), "layers-spared"));
        QCOMPARE(document.plan->precisionOf(document.graph->node("l3")), Precision::Float);
        QCOMPARE(document.plan->quantizedLayers(*document.graph), 5);
        QCOMPARE(m_bench.quantize(m_model, m_feeds).plan->quantizedLayers(m_model), 6);
    }

    void aMissKeepsTheBestAndMostLayersQuantized() {
        const Document document = verify(m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 150))));
        QCOMPARE(document.goalMet(), false);
        QVERIFY(hasCode(document.findings(), "snr-goal-missed"));
        QVERIFY(document.evaluation->quantizedLayers >= 3);
        QVERIFY(document.evaluation->accuracy.worstSnrDb() > 30);
    }

    void anyPointCanBeAdoptedAndTakenBack() {
        const Document document = m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 40)));
        QVERIFY(document.search->points.size() >= 3);
        saveProject(document, m_bench.path("goal.equant"));
        Document edited = loadProject(m_bench.path("goal.equant"));
        for (const TradeOff& point : document.search->points) {
            if (!point.isMeasured) continue;
            edited = applyEdit(edited, edits::Adopt{.widenings = point.assignment.widenings});
            COMPARE_NEAR(
                snrBetween(m_model, lower(*edited.graph, *edited.plan, edited.target), m_feeds, Execution::Literal),
                point.snrDb, 1.5);
        }
        QVERIFY(bytesOf(runRecipe(openModel(m_bench.path("model.onnx")), edited.recipe)) == bytesOf(edited));
        QVERIFY(bytesOf(applyEdit(edited, edits::Adopt{.widenings = document.search->adopted})) == bytesOf(document));
        QVERIFY(htmlReport(document).find("The frontier") != std::string::npos);
    }

    void finishingEarlyKeepsTheBestSoFar() {
        Recipe recipe = withoutRepairs(Goal::of(kMinSnr, 150));
        recipe.data.path = m_bench.saveFeeds(m_feeds);
        std::stop_source finish;
        Context context;
        context.finish = finish.get_token();
        std::vector<double> seen;
        const Observer observer{.onTradeOff = [&](const TradeOff& point) {
            seen.push_back(point.snrDb);
            finish.request_stop();
        }};
        const Document document = runRecipe(openModel(m_bench.save(m_model)), recipe, context, observer);
        QCOMPARE(seen.size(), 1);
        QVERIFY(document.search->cutShort && hasCode(document.findings(), "steps-skipped"));
        COMPARE_NEAR(snrBetween(m_model, m_bench.exported(document), m_feeds, Execution::Literal), seen[0], 0.5);
    }

    void aSpentTimeLimitStillGivesAModel() {
        const Document document = verify(m_bench.quantize(m_model, m_feeds, {.goal = {{{kMinSnr, 28}}, 1e-6}}));
        QCOMPARE(document.evaluation->quantizedLayers, 6);
        QCOMPARE(document.goalMet(), false);
    }

    void meetsALimitOnTheDrop() {
        const Document document = verify(m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMaxDrop, 4))));
        QVERIFY(document.search->points.at(0).drop > 4);
        QVERIFY(document.evaluation->accuracy.agreement >= 96);
    }

    void refusesADropWithoutClasses() {
        ModelBuilder b;
        const Graph model = b.finish({b.conv("c", b.input("x", {1, 2, 4, 4}), 2, 2)});
        QCOMPARE(errorOf([&] { m_bench.quantize(model, b.feeds(8), {.goal = Goal::of(kMaxDrop, 1)}); }).code,
                 "goal-needs-classes");
    }
};

EQUANT_SUITE(GoalTest)

}  // namespace equant::test

#include "goal_test.moc"
