#include "core/graph/model_file.h"
#include "core/quant/lowering.h"
#include "core/report/report.h"
#include "core/search/forecast.h"
#include "core/search/goal_meter.h"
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

    static Recipe withoutRepairs(const Goal& goal, const std::string& target = "ort") {
        Recipe recipe{.preset = Preset::Fast, .target = target, .goal = goal};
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

    void widensOnlyTheGuiltyTensor() {
        const Document document = m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 28)));
        QCOMPARE(document.sensitivities.at(0).tensor, "offset.out");
        QVERIFY(document.search->points.at(0).snrDb < 22);
        QVERIFY(document.search->adopted == (std::vector<Widening>{{"", "offset.out", Precision::Int16}}));
        QCOMPARE(document.search->adoptedPoint()->wideLayers, 1);
        QVERIFY(snrBetween(m_model, m_bench.exported(document), m_unseen) > 28);
        QCOMPARE(verify(document).goalMet(), true);
    }

    void goesToFloatWhereTheTargetHasNothingWider() {
        const Document document = m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 28), "tensorrt"));
        QCOMPARE(document.plan->precisionOf(document.graph->node("l3")), Precision::Float);
        QCOMPARE(document.plan->quantizedLayers(*document.graph), 5);
        QVERIFY(snrBetween(m_model, m_bench.exported(document), m_unseen, Execution::Literal) > 28);
    }

    void splitsWhereThatIsEnough() {
        ModelBuilder b;
        std::vector<float> weights = b.random({64, 32}, 0.1F).toFloats();
        weights[0] = 6;
        const Graph model =
            b.finish({b.node("Gemm", {b.input("x", {1, 64}), b.constant(Tensor({64, 32}, weights))}, {}, "g")});
        // A step of 6 / 127 against weights of 0.1 and one of 6 leaves 21.7 dB, and half that step 6 dB more.
        const Path target =
            m_bench.write("t.json", R"({"extends": "ort", "name": "narrow", "weights": {"precisions": ["int8"]}})");
        Recipe recipe = withoutRepairs(Goal::of(kMinSnr, 24), target);
        recipe.granularity = Granularity::Tensor;
        const Document document = m_bench.quantize(model, b.feeds(64), recipe);
        QVERIFY(hasCode(document.steps.back().notes, "split-for-goal"));
        QVERIFY(document.search->adopted.empty() && document.recipe.edits.empty());
        QVERIFY(snrBetween(model, m_bench.exported(document), b.feeds(64)) > 24);
    }

    void triesTheRepairsFirst() {
        ModelBuilder b;
        const Graph model = smallCnn(b, 200);
        const std::vector<Feed> feeds = b.feeds(40);
        const double plain = measureAccuracy(m_bench.quantize(model, feeds)).evaluation->accuracy.worstSnrDb();
        const Document document =
            m_bench.quantize(model, feeds, {.preset = Preset::Fast, .goal = Goal::of(kMinSnr, plain + 4)});
        QVERIFY(document.search->adopted.empty() && document.search->adoptedPoint()->meetsGoal);
        const Document easy =
            m_bench.quantize(model, feeds, {.preset = Preset::Fast, .goal = Goal::of(kMinSnr, plain - 10)});
        QCOMPARE(easy.steps.size(), 2);
    }

    void aMissKeepsTheBestAndMostLayersQuantized() {
        const Document document = verify(m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 150))));
        QCOMPARE(document.goalMet(), false);
        QVERIFY(hasCode(document.findings(), "snr-goal-missed"));
        QVERIFY(document.evaluation->quantizedLayers >= 3);
        QVERIFY(document.evaluation->accuracy.worstSnrDb() > 60);
    }

    void anyPointCanBeAdoptedAndTakenBack() {
        const Document document = m_bench.quantize(m_model, m_feeds, withoutRepairs(Goal::of(kMinSnr, 40)));
        QVERIFY(document.search->points.size() >= 3);
        saveProject(document, m_bench.path("goal.equant"));
        Document edited = loadProject(m_bench.path("goal.equant"));
        for (const TradeOff& point : document.search->points) {
            edited = applyEdit(edited, edits::Adopt{.widenings = point.widenings});
            COMPARE_NEAR(snrBetween(m_model, lower(*edited.graph, *edited.plan, edited.target), m_feeds), point.snrDb,
                         0.01);
        }
        QVERIFY(bytesOf(runRecipe(openModel(m_bench.path("model.onnx")), edited.recipe)) == bytesOf(edited));
        QVERIFY(bytesOf(applyEdit(edited, edits::Adopt{.widenings = document.search->adopted})) == bytesOf(document));
        QVERIFY(htmlReport(document).find("Accuracy against cost") != std::string::npos);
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
            if (seen.size() == 2) finish.request_stop();
        }};
        const Document document = runRecipe(openModel(m_bench.save(m_model)), recipe, context, observer);
        QCOMPARE(seen.size(), 2);
        QVERIFY(document.search->cutShort && hasCode(document.findings(), "steps-skipped"));
        COMPARE_NEAR(snrBetween(m_model, m_bench.exported(document), m_feeds), std::ranges::max(seen), 0.01);
    }

    void aSpentTimeLimitStillGivesAModel() {
        const Document document = verify(m_bench.quantize(m_model, m_feeds, {.goal = {{{kMinSnr, 28}}, 1e-6}}));
        QCOMPARE(document.evaluation->quantizedLayers, 6);
        QCOMPARE(document.steps.size(), 2);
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

    void theUncertaintyIsThatOfARatio() {
        ModelBuilder b;
        const Graph exact = b.finish({b.node("Identity", {b.input("x", {1, 2})}, {}, "y")});
        Graph clipped = exact;
        clipped.nodes[0].op = "Relu";
        const Samples samples(
            {{{"x", Tensor({1, 2}, std::vector<float>{3, -1})}}, {{"x", Tensor({1, 2}, std::vector<float>{1, -3})}}});
        Reference reference(exact, samples);
        reference.fill(Session(exact), {});
        TradeOff point;
        GoalMeter{Goal::of(kMinSnr, 2), reference, 1}.measure(point, Session(clipped), {});
        // Noises 1 and 9 against signals of 10: the ratio is 0.5, and its residuals are ±4.
        COMPARE_NEAR(point.snrDb, 3.0103, 1e-3);
        COMPARE_NEAR(point.snrError, 4.3429 * std::sqrt(32.0 * 2) / 10, 1e-3);
        COMPARE_NEAR(point.heldOutSnrDb, 0.4576, 1e-3);
        // It keeps 3.01 dB, but is sure only of 0.01, which is that less the largest margin.
        QVERIFY(!point.meetsGoal);
        for (const double bound : {0.0, 0.2}) {
            GoalMeter{Goal::of(kMinSnr, bound), reference, 1}.measure(point, Session(clipped), {});
            QCOMPARE(point.meetsGoal, bound < 0.01);
        }
    }

    void costsFollowWorkStorageAndFusion() {
        ModelBuilder b;
        const Graph model = b.finish({b.conv("b", b.conv("a", b.input("x", {1, 4, 4, 4}), 4, 4), 4, 4)});
        const Document document = m_bench.quantize(model, b.feeds(4));
        const std::vector<Effect> effects{
            {{"a"}, {1e-4}}, {{"a", "x"}, {1e-4}}, {{"a", "a.out"}, {1e-2}}, {{"b"}, {1e-4}}};
        const Forecast forecast(*document.graph, *document.plan, document.target, effects, {{"a", 300}, {"b", 100}});
        const Widening between{"", "a.out", Precision::Int16};
        COMPARE_NEAR(forecast.priced({}).cost, 0.25, 1e-9);
        // Both kernels become 16 bits wide, and the weights stay.
        COMPARE_NEAR(forecast.priced({between}).cost, (0.5 + 0.25) / 2, 1e-9);
        COMPARE_NEAR(forecast.priced({between, {"", "x", Precision::Int16}}).cost, (0.5 + 0.25) / 2, 1e-9);
        COMPARE_NEAR(forecast.priced({{"b", "", Precision::Float}}).cost, (0.4375 + 0.625) / 2, 1e-9);
        COMPARE_NEAR(forecast.snrDb({between}), -10 * std::log10(3e-4), 0.01);
        QVERIFY(forecast.ladder().at(1) == std::vector{between});
        // With nearly all the work in "a", the quieter weights of "b" gain more for their cost than its louder input.
        const Forecast lopsided(*document.graph, *document.plan, document.target,
                                {{{"a"}, {1e-9}}, {{"a", "x"}, {1.2e-2}}, {{"b"}, {1e-2}}}, {{"a", 1000}, {"b", 1}});
        QCOMPARE(lopsided.ladder().at(1).at(0).node, "b");
    }
};

EQUANT_SUITE(GoalTest)

}  // namespace equant::test

#include "goal_test.moc"
