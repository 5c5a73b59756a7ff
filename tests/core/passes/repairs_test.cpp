#include "core/calibrate/calibration.h"
#include "core/passes/absorb_bias.h"
#include "core/passes/clean_channels.h"
#include "core/passes/correct_bias.h"
#include "core/passes/split_layers.h"
#include "core/quant/lowering.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class RepairsTest : public QObject {
    Q_OBJECT

    static std::string matrix(ModelBuilder& b, Shape shape, std::vector<float> values) {
        return b.constant(Tensor(std::move(shape), std::move(values)));
    }

private Q_SLOTS:
    void splitHalvesOnlyLargeWeights() {
        ModelBuilder b;
        Graph graph = b.finish(
            {b.node("Gemm", {b.input("x", {1, 2}), matrix(b, {2, 2}, {4, 0.5F, -3, 1}), b.weights({2})}, {}, "g")});
        QVERIFY(hasCode(splitLayers(graph, {{"g"}, 4}).notes, "split-no-large-weight"));
        QCOMPARE(graph.nodes.size(), 1);
        splitLayers(graph, {{"g"}});
        QCOMPARE(graph.constants.at(graph.node("g").input(1)).toFloats(), (std::vector<float>{2, 0.5F, -1.5F, 1}));
        QCOMPARE(graph.constants.at(graph.node("g/split").input(1)).toFloats(), (std::vector<float>{2, 0, -1.5F, 0}));
        QCOMPARE(graph.node("g/split").inputs.size(), 2);
        QCOMPARE(graph.nodes.back().output(), "g.out");
    }

    void splitRefusesEachMistakeByName() {
        ModelBuilder b;
        const std::string good = b.node("MatMul", {b.input("x", {2, 2}), b.weights({2, 2}, 9)}, {}, "good");
        const std::string dynamic = b.node("MatMul", {b.node("Relu", {good}, {}, "relu"), "x"}, {}, "dynamic");
        const std::string codes = b.constant(Tensor({2, 2}, std::vector<int8_t>{1, 2, 3, 4}));
        Graph graph =
            b.finish({b.node("MatMul", {dynamic, b.node("DequantizeLinear", {codes, b.scalar(1)})}, {}, "quantized")});
        const auto codeFor = [&](Names nodes) { return errorOf([&] { splitLayers(graph, {nodes}); }).code; };
        QCOMPARE(codeFor({}), "split-no-nodes");
        QCOMPARE(codeFor({"good", "god"}), "unknown-node");
        QCOMPARE(codeFor({"good", "relu"}), "split-operator");
        QCOMPARE(codeFor({"good", "dynamic"}), "split-computed-weight");
        QCOMPARE(codeFor({"good", "quantized"}), "split-quantized");
        QCOMPARE(graph.nodes.size(), 5);
    }

    void biasCorrectionRemovesTheMeanError_data() {
        QTest::addColumn<QString>("op");
        QTest::newRow("Gemm") << "Gemm";
        QTest::newRow("MatMul") << "MatMul";
    }
    void biasCorrectionRemovesTheMeanError() {
        QFETCH(QString, op);
        ModelBuilder b;
        const Graph graph =
            b.finish({b.node(op.toStdString(), {b.input("x", {1, 2}), matrix(b, {2, 1}, {7, 0.4F})}, {}, "g")});
        const Samples samples({{{"x", Tensor({1, 2}, std::vector<float>{1, 1})}},
                               {{"x", Tensor({1, 2}, std::vector<float>{0, 3})}},
                               {{"x", Tensor({1, 2}, std::vector<float>{0, 3})}},
                               {{"x", Tensor({1, 2}, std::vector<float>{1, 1})}}});
        const Target target = loadTarget("ort");
        Plan plan = placeQuantizers(graph, target, {Precision::Int4, Precision::Float, Granularity::Tensor});
        correctBias(graph, plan, target, samples, {});
        // The step is 1, so 0.4 becomes 0, and it multiplies an input whose mean is 2 in both halves of the samples.
        COMPARE_NEAR(plan.nodes.at("g").biasShift.at(0), 0.8, 1e-5);
        COMPARE_NEAR(
            Session(lower(graph, plan, target), Execution::Literal).run(samples.load(0)).at("g.out").floats()[0], 7.8,
            1e-5);
    }

    void cleaningShrinksOnlyWhatNeverVaries() {
        ModelBuilder b;
        // The second channel never fires, and the third is always 2.
        const std::string hidden = b.node(
            "Relu",
            {b.node("Gemm", {b.input("x", {1, 1}), matrix(b, {1, 4}, {1, 50, 0, -1}), matrix(b, {4}, {0, -900, 2, 0})},
                    {}, "first")});
        const Graph source =
            b.finish({b.node("Gemm", {hidden, matrix(b, {4, 1}, {0.5F, 80, -30, 0.25F})}, {}, "last")});
        const auto feeds = b.feeds(16);
        Graph graph = source;
        Statistics statistics;
        cleanChannels(graph, statistics, Samples(feeds), {});
        QCOMPARE(graph.constants.at(graph.node("first").input(1)).toFloats(), (std::vector<float>{1, 1, 0, -1}));
        QCOMPARE(graph.constants.at(graph.node("last").input(1)).toFloats(),
                 (std::vector<float>{0.5F, 0.5F, -0.5F, 0.25F}));
        QCOMPARE(graph.constants.at(graph.node("last").input(2)).toFloats(), std::vector<float>{-59});
        QVERIFY(snrBetween(source, graph, feeds) > 110);
    }

    void absorptionMovesAnOffsetIntoTheNextLayer() {
        for (const char* between : {"Relu", "Flatten"}) {
            ModelBuilder b;
            const std::string hidden = b.node(
                between, {b.node("Gemm", {b.input("x", {1, 1}), matrix(b, {1, 2}, {1, -1}), matrix(b, {2}, {100, 0})},
                                 {}, "first")});
            const Graph source = b.finish({b.node("Gemm", {hidden, b.weights({2, 3})})});
            const auto feeds = b.feeds(16);
            Graph graph = source;
            Statistics statistics;
            absorbBias(graph, statistics, Samples(feeds), {});
            QVERIFY(std::abs(graph.constants.at(graph.node("first").input(2)).floats()[0]) < 6);
            QVERIFY(snrBetween(source, graph, feeds) > 110);
        }
    }

    void clippingGivesUpAnOutlierForTheRest() {
        ModelBuilder b;
        std::vector<float> weights = b.random({2000}, 0.3F).toFloats();
        weights[0] = 3.5F;
        const Graph graph =
            b.finish({b.node("Gemm", {b.input("x", {1, 2000}), matrix(b, {2000, 1}, weights)}, {}, "g")});
        Plan plan = placeQuantizers(graph, loadTarget("ort"), {Precision::Int4, Precision::Float, Granularity::Tensor});
        QCOMPARE(plan.nodes.at("g").weights->scales[0], 0.5F);
        chooseWeightScales(graph, plan, {}, WeightSearch::Clipping, false, {});
        // The minimum of (3.5 - 7s)² + 2000 s² / 12 is at 0.11, below the narrowest scale that is tried.
        COMPARE_NEAR(plan.nodes.at("g").weights->scales[0], 0.15, 0.02);
    }
};

EQUANT_SUITE(RepairsTest)

}  // namespace equant::test

#include "repairs_test.moc"
