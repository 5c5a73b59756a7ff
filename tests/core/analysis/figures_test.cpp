#include "core/analysis/judge.h"
#include "core/analysis/label_check.h"
#include "core/analysis/sample_check.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/graph/model_file.h"
#include "core/report/report.h"
#include "core/run/opening_samples.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// Models and data on which a figure or a verdict is easily false.
class FiguresTest : public QObject {
    Q_OBJECT

    using Floats = std::vector<float>;

    static Deviation deviationOf(Floats expected, Floats got) {
        Deviation deviation;
        deviation.add(Tensor::list(std::move(expected)), Tensor::list(std::move(got)));
        return deviation;
    }

    /// A layer that multiplies its rows of two by `gain`.
    static std::string layer(ModelBuilder& b, int64_t rows, float gain = 1, float second = 1) {
        return b.node("MatMul",
                      {b.input("x", {rows, 2}), b.constant(Tensor({2, 2}, Floats{gain, 0, 0, gain * second}))}, {},
                      "layer");
    }

    static Accuracy accuracyOf(const Graph& exact, const Graph& other, const std::vector<Floats>& rows) {
        std::vector<Feed> feeds;
        for (const Floats& row : rows) feeds.push_back({{"x", Tensor({std::ssize(row) / 2, 2}, row)}});
        Reference reference(exact, Samples(feeds));
        reference.fill(Session(exact), {});
        return reference.compare(Session(other), {});
    }

    /// The rows of x, sorted by their second value, which the model multiplies by `second`.
    static Graph sorting(float second, float bend) {
        ModelBuilder b;
        const std::string rows = layer(b, 3);
        const std::string scores =
            b.node("MatMul", {rows, b.constant(Tensor::list(Floats{bend, second}))}, {}, "scores");
        b.node("TopK", {scores, b.integers({3})}, {}, "top");
        b.graph().node("top").outputs.emplace_back("order");
        return b.finish({b.node("Gather", {rows, "order"}, {}, "ranked")});
    }

    Workbench m_bench;

private Q_SLOTS:
    void aMasksFillIsNoSignal_data() {
        QTest::addColumn<float>("fill");
        for (const float fill : {-1e4F, -65504.F, -1e9F, -3e38F, 1e9F, -INFINITY, NAN})
            QTest::addRow("%g", fill) << fill;
    }
    void aMasksFillIsNoSignal() {
        QFETCH(float, fill);
        for (const size_t length : {4, 40}) {
            Floats expected(length, fill);
            expected[0] = 3;
            expected[1] = 4;
            Floats got = expected;
            got[1] = 4.5;
            COMPARE_NEAR(deviationOf(expected, got).snrDb(), 20, 1e-6);  // 25 against 0.25
        }
    }

    void largeValuesWithoutAGapAreSignal() {
        COMPARE_NEAR(deviationOf({-3000, 4000}, {-3000, 4500}).snrDb(), 20, 1e-6);
    }

    void whatCannotBeComparedHasNoFigure() {
        QCOMPARE(deviationOf({NAN, INFINITY}, {NAN, INFINITY}).obstacle(), Obstacle::NothingFinite);
        QCOMPARE(deviationOf({1, 2}, {1, NAN}).obstacle(), Obstacle::NotFinite);
        QCOMPARE(deviationOf({0, 0}, {0, 1}).obstacle(), Obstacle::NoSignal);
        QCOMPARE(deviationOf({1, 2}, {1}).obstacle(), Obstacle::OtherShape);
        QCOMPARE(deviationOf({}, {}).obstacle(), Obstacle::NoValues);
        QVERIFY(std::isnan(deviationOf({1, 2}, {1}).snrDb()));
        QCOMPARE(deviationOf({1, 2}, {1, 2}).snrDb(), 200);
    }

    void anUnmeasuredOutputIsNullAndMeetsNoGoal() {
        ModelBuilder b;
        const Graph model = b.finish({b.node("Log", {b.node("Sub", {b.node("Sigmoid", {layer(b, 1)}), b.scalar(2)})})});
        const Document document =
            verify(m_bench.quantize(model, b.feeds(20), {.preset = Preset::Fast, .goal = Goal::of(kMinSnr, -50)}));
        const Json report = parseJson(jsonReport(document));
        const Json& output = report["evaluation"]["accuracy"]["outputs"][0];
        QVERIFY(output.at("snrDb").is_null() && output.at("unmeasured") == "nothing-finite");
        QVERIFY(report["goalMet"] == false && hasCode(document.findings(), "output-unmeasured"));
    }

    void labelsAndStringsAreComparedByAgreement() {
        const auto naming = [](float second) {
            ModelBuilder b;
            const std::string pick =
                b.node("ArgMax", {layer(b, 1, 1, second)}, {{"axis", int64_t(1)}, {"keepdims", int64_t(0)}});
            return b.finish({pick, b.node("Gather", {b.constant(Tensor::ofStrings({2}, {"ash", "elm"})), pick})});
        };
        // Doubling the second value changes the answer for the last sample only.
        const Accuracy accuracy = accuracyOf(naming(1), naming(2), {{1, 2}, {5, 1}, {0, 1}, {3, 2}});
        for (const OutputError& output : accuracy.outputs) QVERIFY(output.agreement == 75 && std::isnan(output.snrDb));
        QVERIFY(accuracy.agreement == 75 && std::isnan(accuracy.worstSnrDb()));
    }

    void mapsAndSequencesAreComparedByTheirValues() {
        const auto wrapping = [](float gain) {
            ModelBuilder b;
            const std::string values = layer(b, 1, gain);
            const std::string maps = b.node("ZipMap", {values}, {{"classlabels_int64s", Shape{0, 1}}}, "zip");
            b.graph().node("zip").domain = "ai.onnx.ml";
            b.graph().opsets["ai.onnx.ml"] = 2;
            return b.finish({maps, b.node("SequenceConstruct", {values, values})});
        };
        for (const OutputError& output : accuracyOf(wrapping(1), wrapping(1.1F), {{3, 4}}).outputs)
            COMPARE_NEAR(output.snrDb, 20, 1e-3);
    }

    void sortedRowsArePairedAndStepsAreJudgedBeforeTheSort() {
        // A thousandth of the first value swaps the two rows that nearly tie.
        const Floats rows{10, 1, -10, 1.001F, 0, 5};
        const OutputError error = accuracyOf(sorting(1, 0), sorting(1, 0.001F), {rows}).outputs[0];
        QVERIFY(error.snrDb == 200 && error.unpairedRows == 0);
        const Judge judge(sorting(1, 0), HeldOutSamples(Samples({{{"x", Tensor({3, 2}, rows)}}})), {});
        // The scores 1, 1.001 and 5 are off by 0.01, 0.01 and 0.
        COMPARE_NEAR(judge.worstOutputDb(sorting(1, 0.001F), Execution::Fused, {}), 10 * std::log10(27.002 / 2e-4),
                     0.01);
    }

    void aRowWithoutAPartnerCountsAsLost() {
        const auto selecting = [](float threshold) {
            ModelBuilder b;
            const std::string rows = layer(b, 3);
            const std::string first =
                b.node("Gather", {rows, b.constant(Tensor::scalar(int64_t(0)))}, {{"axis", int64_t(1)}});
            const std::string places = b.node("NonZero", {b.node("Greater", {first, b.scalar(threshold)})});
            return b.finish({b.node("Gather", {rows, b.node("Squeeze", {places, b.integers({0})})})});
        };
        const OutputError error = accuracyOf(selecting(0.5F), selecting(1.5F), {{1, 0, 3, 3, 9, 0}}).outputs[0];
        COMPARE_NEAR(error.snrDb, 20, 1e-6);  // 1 of 1 + 18 + 81
        COMPARE_NEAR(*error.unpairedRows, 100.0 / 3, 1e-9);
    }

    void rowsThatACompressPicksArePairedToo() {
        const auto selecting = [](float threshold) {
            ModelBuilder b;
            const std::string rows = layer(b, 3);
            const std::string first =
                b.node("Gather", {rows, b.constant(Tensor::scalar(int64_t(0)))}, {{"axis", int64_t(1)}});
            return b.finish(
                {b.node("Compress", {rows, b.node("Greater", {first, b.scalar(threshold)})}, {{"axis", int64_t(0)}})});
        };
        const OutputError error = accuracyOf(selecting(0.5F), selecting(1.5F), {{1, 0, 3, 3, 9, 0}}).outputs[0];
        COMPARE_NEAR(error.snrDb, 20, 1e-6);  // 1 of 1 + 18 + 81
        COMPARE_NEAR(*error.unpairedRows, 100.0 / 3, 1e-9);
    }

    void oneHugeSampleDoesNotCarryTheFigure() {
        const auto shifted = [](float shift) {
            ModelBuilder b;
            return b.finish({b.node("Add", {layer(b, 1), b.constant(Tensor::list(Floats{0, shift}))})});
        };
        const OutputError error =
            accuracyOf(shifted(0), shifted(0.5F), {{3, 4}, {4, 3}, {300, 400}, {3, 4}, {5, 0}}).outputs[0];
        COMPARE_NEAR(error.snrDb, 20, 1e-6);
        COMPARE_NEAR(*error.pooledSnrDb, 10 * std::log10(250100 / 1.25), 1e-3);
        QCOMPARE(error.outliers, Names{"2"});
        QVERIFY(findOutliers({1, 2, 900, 1000, 950, 3}).empty());
    }

    void bothModelsGetTheSameNoiseAndTheExportStaysRandom() {
        ModelBuilder b;
        const std::string values = layer(b, 64);
        const std::string noisy = b.node("Add", {values, b.node("RandomNormalLike", {values}, {{"scale", 2.F}})});
        const Graph model = b.finish({b.node("MatMul", {noisy, b.weights({2, 2})}), b.node("Sub", {noisy, values})});
        const Document document = exportModel(m_bench.quantize(model, b.feeds(20)), m_bench.path("out.onnx"));
        QVERIFY(document.evaluation->accuracy.worstSnrDb() > 25);
        const Graph exported = loadModel(m_bench.path("out.onnx")).graph;
        QVERIFY(countOps(exported.nodes, "RandomNormalLike") == 1 && exported.inputs.size() == 1);

        const Samples samples = openSamples({m_bench.path("data")}, model);
        Deviation between;
        between.add(Session(model).run(samples.load(0)).at(model.outputs[1].name),
                    Session(model).run(samples.load(1)).at(model.outputs[1].name));
        COMPARE_NEAR(between.signal / 128, 4, 1.5);
        COMPARE_NEAR(between.noise / 128, 8, 3);  // two samples draw independently
    }

    void labelsThatDoNotFitAreDoubted() {
        Answered answered{.classes = 4};
        for (int64_t i = 0; i < 40; ++i) answered.picks.push_back(i % 4);
        answered.labels = answered.picks;
        QVERIFY(checkLabels(answered).empty());
        answered.classNames = 3;
        QVERIFY(hasCode(checkLabels(answered), "class-name-count"));
        answered.classNames = 0;
        for (int64_t& label : answered.labels) ++label;
        QCOMPARE(checkLabels(answered).at(0).arguments, (Names{"0.0", "100.0"}));
        QVERIFY(hasCode(checkLabels(answered), "label-beyond-classes"));
        for (int64_t i = 0; i < 40; ++i) answered.labels[i] = i / 10;
        QVERIFY(hasCode(checkLabels(answered), "accuracy-at-chance"));
        QVERIFY(!Accuracy({.floatTop1 = 25, .top1 = 25, .labelDoubts = checkLabels(answered)}).drop());
    }

    void blankRepeatedAndHugeSamplesAreNamed() {
        ModelBuilder b;
        const Graph model = smallCnn(b);
        const auto findingsOf = [&](const std::vector<Feed>& feeds) {
            return checkSamples(openSamples({m_bench.saveFeeds(feeds)}, model), {});
        };
        std::vector<Feed> feeds = b.feeds(8);
        QVERIFY(findingsOf(feeds).empty());
        QVERIFY(hasCode(findingsOf(std::vector(8, feeds[0])), "repeated-samples"));
        feeds[3]["x"] = b.random({1, 3, 8, 8}, 1000);
        feeds[5]["x"] = scaledAlong(Tensor({1, 3, 8, 8}, Floats(192, 1)), 1, Floats{-2, -1, 0.5F});
        const Diagnostics findings = findingsOf(feeds);
        QCOMPARE(findings.at(0).arguments, (Names{"1", "8", "005.npz"}));
        QCOMPARE(findings.at(1).arguments.at(2), "003.npz");
    }

    void evaluationDataThatCalibratedIsCalledSo() {
        ModelBuilder b;
        const Graph model = smallCnn(b);
        const std::vector<Feed> feeds = b.feeds(16);
        const auto originWith = [&](const std::vector<Feed>& others) {
            const Recipe recipe{.preset = Preset::Fast, .evaluationData = {m_bench.saveFeeds(others, "fresh")}};
            return measureAccuracy(m_bench.quantize(model, feeds, recipe)).evaluation->origin;
        };
        QCOMPARE(originWith({feeds[7], feeds[2]}), SampleOrigin::CalibrationSamples);
        QCOMPARE(originWith({feeds[7], b.feeds(1)[0]}), SampleOrigin::PartlyCalibrationSamples);
        QCOMPARE(originWith(b.feeds(2)), SampleOrigin::EvaluationData);
    }

    void notEveryRowOfValuesHoldsClasses() {
        const auto endingIn = [](const std::string& op) {
            ModelBuilder b;
            const Graph model = b.finish({b.node(op, {layer(b, 1)}, {}, "y")});
            return accuracyOf(model, model, {{1, 2}});
        };
        QVERIFY(endingIn("Softmax").hasClasses);
        QVERIFY(endingIn("Identity").agreement && !endingIn("Identity").hasClasses);
        QVERIFY(!endingIn("LpNormalization").agreement);
    }

    void theWeightsThatStayedInFloatAreCounted() {
        ModelBuilder b;
        const std::string first = b.node("MatMul", {b.input("x", {1, 4}), b.weights({4, 4})});
        const Graph model =
            b.finish({b.node("Einsum", {first, b.weights({4, 12})}, {{"equation", std::string("bi,ij->bij")}})});
        const Evaluation evaluation = *measureAccuracy(m_bench.quantize(model, b.feeds(4))).evaluation;
        QVERIFY(evaluation.quantizedLayers == 1 && evaluation.floatWeights == 75);
    }

    void aRowForEachPatchIsNoPicture() {
        ModelBuilder b;
        const std::string patches =
            b.node("Reshape", {b.conv("patches", b.input("x", {1, 3, 32, 32}), 3, 1), b.integers({1, 16, 64})});
        const Graph model = b.finish({b.node("Identity", {patches}, {}, "last_hidden_state")});
        QCOMPARE(measureAccuracy(m_bench.quantize(model, b.feeds(4))).evaluation->accuracy.task.value().name,
                 "embedding");
    }

    void timesHaveNoExponent() {
        QCOMPARE(formatMilliseconds(1570.4), "1,570 ms");
        QCOMPARE(formatMilliseconds(12.34), "12.3 ms");
        QCOMPARE(formatMilliseconds(0.0000412), "0.0000412 ms");
    }
};

EQUANT_SUITE(FiguresTest)

}  // namespace equant::test

#include "figures_test.moc"
