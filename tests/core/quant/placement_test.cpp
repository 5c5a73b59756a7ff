#include "core/base/text.h"
#include "core/runtime/onnx_runtime.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class PlacementTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onnxRuntimeFusesEveryLayer() {
        const Workbench bench;
        ModelBuilder b;
        const Graph source = smallCnn(b);
        const auto feeds = b.feeds(16);
        const Graph out = bench.exported(bench.quantize(source, feeds));
        const std::vector<Node> fused = fusedNodes(bench.path("out.onnx"));
        QCOMPARE(countOps(fused, "QLinearConv"), 4);
        QCOMPARE(countOps(fused, "QLinearAdd") + countOps(fused, "QGemm") + countOps(fused, "QLinearGlobalAveragePool"),
                 3);
        QCOMPARE(countOps(fused, "QuantizeLinear"), 1);
        QCOMPARE(GraphIndex(out).producer("head.out")->op, "Gemm");
        QVERIFY(snrBetween(out, out, feeds) > 40);
    }

    void defaultWeightsCannotSaturate() {
        const Workbench bench;
        ModelBuilder b;
        const Graph source = b.finish({b.node(
            "MatMul", {b.input("x", {1, 64}), b.constant(Tensor({64, 2}, std::vector<float>(128, 1)))}, {}, "dot")});
        const Feed ones{{"x", Tensor({1, 64}, std::vector<float>(64, 1))}};
        const Graph out = bench.exported(bench.quantize(source, {ones}));
        QCOMPARE(out.constants.at(GraphIndex(out).producer(out.node("dot").input(1))->input(0)).type(), DataType::Int8);
        COMPARE_NEAR(Session(out).run(ones).at("dot.out").floats()[0], 64, 0.1);
    }

    void aDeadFilterKeepsItsBias() {
        const Workbench bench;
        ModelBuilder b;
        const std::string weights = b.constant(Tensor({3, 2}, std::vector<float>{1, -1, 1e-9F, -1e-9F, 0, 0}));
        const Graph source =
            b.finish({b.node("Gemm", {b.input("x", {1, 2}), weights, b.constant(Tensor::list<float>({0, 5, 0.003F}))},
                             {{"transB", int64_t(1)}}, "g")});
        const auto feeds = b.feeds(8);
        const Document document = bench.quantize(source, feeds);
        const Tensor result = Session(bench.exported(document)).run(feeds[0]).at("g.out");
        COMPARE_NEAR(result.floats()[1], 5, 1e-4);
        COMPARE_NEAR(result.floats()[2], 0.003, 1e-6);
        QVERIFY(hasCode(document.findings(), "bias-protected"));
    }

    void dropsAClampOnlyWhereTheQuantizerDoesItsJob_data() {
        QTest::addColumn<float>("low");
        QTest::addColumn<int>("clipsLeft");
        QTest::newRow("zero is the lowest code") << 0.F << 0;
        QTest::newRow("the range reaches below the clamp") << 0.5F << 1;
    }
    void dropsAClampOnlyWhereTheQuantizerDoesItsJob() {
        QFETCH(float, low);
        const Workbench bench;
        ModelBuilder b;
        const std::string clamped =
            b.node("Clip", {b.conv("first", b.input("x", {1, 2, 6, 6}), 2, 4), b.scalar(low), b.scalar(1)});
        const Graph source = b.finish({b.conv("last", clamped, 4, 2)});
        const auto feeds = b.feeds(8);
        const Graph out = bench.exported(bench.quantize(source, feeds));
        QTEST(int(countOps(out.nodes, "Clip")), "clipsLeft");
        QVERIFY(snrBetween(source, out, feeds) > 30);
    }

    void spelledOutFunctionsStayInFloat() {
        ModelBuilder b;
        const std::string x = b.conv("first", b.input("x", {1, 2, 6, 6}), 2, 4);
        const std::string swish = b.node("Mul", {x, b.node("Sigmoid", {x})});
        const std::string centred = b.node("Sub", {swish, b.node("ReduceMean", {swish})});
        const std::string variance =
            b.node("Add", {b.node("ReduceMean", {b.node("Mul", {centred, centred})}), b.scalar(1e-5F)});
        const Graph source = b.finish({b.conv("last", b.node("Div", {centred, b.node("Sqrt", {variance})}), 4, 2)});
        const Plan plan = *Workbench().quantize(source, b.feeds(4)).plan;
        QCOMPARE(plan.nodes.size(), 2);
        QCOMPARE(plan.groups.size(), 3);
    }

    void dataMoversShareTheirInputsScale() {
        ModelBuilder b;
        const std::string pooled =
            b.node("MaxPool", {b.conv("first", b.input("x", {1, 2, 6, 6}), 2, 4)}, {{"kernel_shape", Shape{2, 2}}});
        const Graph source =
            b.finish({b.conv("last", b.node("Transpose", {pooled}, {{"perm", Shape{0, 1, 3, 2}}}, "turn"), 4, 2)});
        const Plan plan = *Workbench().quantize(source, b.feeds(4)).plan;
        QCOMPARE(plan.groupIds.at("turn.out"), "first.out");
        QCOMPARE(plan.group("turn.out")->sources, Names{"first.out"});
    }

    void scoresSurviveBesideBoxes() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 2, 6, 6});
        const std::string boxes = b.node("Conv", {x, b.weights({4, 2, 1, 1}, 200)});
        const std::string head =
            b.node("Concat", {boxes, b.node("Sigmoid", {b.conv("scores", x, 2, 2)})}, {{"axis", int64_t(1)}}, "head");
        const auto part = [&](int64_t from, int64_t to) {
            return b.node("Slice", {head, b.integers({from}), b.integers({to}), b.integers({1})});
        };
        const std::string scores = part(4, 6);
        const Graph source = b.finish({scores, b.conv("decode", part(0, 4), 4, 4)});
        const auto feeds = b.feeds(8);
        const Workbench bench;
        const Document document = bench.quantize(source, feeds);
        QVERIFY(hasCode(document.findings(), "unlike-ranges"));
        QVERIFY(snrBetween(source, bench.exported(document), feeds) > 30);
    }

    void maskedTensorsAreNotQuantized_data() {
        QTest::addColumn<float>("mask");
        QTest::newRow("-10000") << -10000.F;
        QTest::newRow("-inf") << -INFINITY;
    }
    void maskedTensorsAreNotQuantized() {
        QFETCH(float, mask);
        ModelBuilder b;
        const std::string scores = b.node("MatMul", {b.input("x", {1, 4, 4}), b.weights({4, 4})});
        const std::string masked = b.node("Add", {scores, b.input("mask", {1, 1, 4})}, {}, "masked");
        const Graph source = b.finish({b.node("MatMul", {b.node("Softmax", {masked}), "x"})});
        auto feeds = b.feeds(8);
        for (Feed& feed : feeds) feed["mask"] = Tensor({1, 1, 4}, std::vector<float>{0, 0, 0, mask});
        const Workbench bench;
        // This target quantizes every operator that it can.
        const Document document = bench.quantize(source, feeds, {.preset = Preset::Fast, .target = "qnn"});
        QVERIFY(!document.plan->quantizer("masked.out"));
        QVERIFY(hasCode(document.findings(), "masked-tensor"));
        QVERIFY(measureAccuracy(document).evaluation->accuracy.worstSnrDb() > 28);
        QVERIFY(snrBetween(source, bench.exported(bench.quantize(source, feeds)), feeds) > 28);
    }

    void aLayerKeptInFloatReallyRunsInFloat() {
        const Workbench bench;
        ModelBuilder b;
        const Graph source = smallCnn(b);
        const Document document =
            exportModel(bench.quantize(source, b.feeds(4), {.preset = Preset::Fast, .keepFloat = {"third"}}),
                        bench.path("out.onnx"));
        QCOMPARE(document.evaluation->kernels->inFloat, Names{"third"});
        QVERIFY(hasCode(document.findings(), "float-kernels"));
    }

    void everyWidthLoadsAndOrdersAsExpected() {
        const Workbench bench;
        ModelBuilder b;
        const Graph source = smallCnn(b);
        const auto feeds = b.feeds(16);
        const auto run = [&](Precision weights, Precision activations) {
            const Graph out = bench.exported(bench.quantize(
                source, feeds, {.preset = Preset::Fast, .weights = weights, .activations = activations}));
            return std::pair(snrBetween(source, out, feeds), out.opset());
        };
        const auto [eight, plainOpset] = run(Precision::Int8, Precision::Int8);
        QCOMPARE(plainOpset, 17);
        QCOMPARE(run(Precision::Int4, Precision::Int8).second, 21);
        QVERIFY(run(Precision::Int16, Precision::Int16).first > eight + 25);
        QVERIFY(run(Precision::Int8, Precision::Float).first > eight);
        const double four = run(Precision::Int4, Precision::Int4).first;
        QVERIFY(four > 8 && four < eight - 12);
    }

    void weightOnlyInt4RunsAsMatMulNBits() {
        const Workbench bench;
        ModelBuilder b;
        const Graph source = b.finish({b.node("MatMul", {b.input("x", {1, 3, 80}), b.weights({80, 24})})});
        const auto feeds = b.feeds(4);
        const Graph out = bench.exported(bench.quantize(
            source, feeds, {.preset = Preset::Fast, .weights = Precision::Int4, .activations = Precision::Float}));
        QCOMPARE(countOps(fusedNodes(bench.path("out.onnx")), "MatMulNBits"), 1);
        QVERIFY(snrBetween(source, out, feeds) > 20);
    }
};

EQUANT_SUITE(PlacementTest)

}  // namespace equant::test

#include "placement_test.moc"
