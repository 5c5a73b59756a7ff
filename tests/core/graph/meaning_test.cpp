#include "core/graph/model_file.h"
#include "core/graph/opset.h"
#include "core/graph/proto.h"
#include "core/passes/normalize.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <onnx/defs/parser.h>

namespace equant::test {

/// Importing keeps what ONNX Runtime makes of the source file.
class MeaningTest : public QObject {
    Q_OBJECT

    static onnx::ModelProto parsed(int opset, const std::string& text) {
        onnx::ModelProto model;
        const std::string whole =
            fmt::format(R"(<ir_version: 9, opset_import: ["": {}, "local": 1]> m {})", opset, text);
        if (const auto status = onnx::OnnxParser::Parse(model, whole.c_str()); !status.IsOK())
            throw std::runtime_error(status.ErrorMessage());
        return model;
    }

    Path saved(const onnx::ModelProto& model) const { return m_bench.write("model.onnx", model.SerializeAsString()); }

    Workbench m_bench;

private Q_SLOTS:
    void theFloatOutputIsKept_data() {
        QTest::addColumn<int>("opset");
        QTest::addColumn<QString>("body");
        QTest::newRow("Hardmax over all later axes") << 11 << "{ y = Hardmax<axis=1>(x) }";
        QTest::newRow("a Resize that grows and shrinks")
            << 10 << R"(<float[4] s = {1, 1, 1.5, 0.7}> { y = Resize<mode="nearest">(x, s) })";
        QTest::newRow("a Resize with computed scales")
            << 10 << R"(<float[4] n = {-1, -1, -0.6, -0.75}> { s = Neg(n)  y = Resize(x, s) })";
        QTest::newRow("a Resize with axes")
            << 18 << R"(<int64[2] s = {4, 9}> { y = Resize<mode="linear", axes=[3, 2]>(x, , , s) })";
        QTest::newRow("ImageScaler") << 8 << "{ y = ImageScaler<scale=0.5, bias=[1.0, 2.0, 3.0, 4.0]>(x) }";
        QTest::newRow("ScaledTanh") << 8 << "{ y = ScaledTanh<alpha=0.5, beta=2.0>(x) }";
        QTest::newRow("LayerNormalization before its time")
            << 14 << "<float[6] g = {1, 2, 3, 4, 5, 6}> { y = LayerNormalization<axis=-1>(x, g, g) }";
        QTest::newRow("an operator that only the runtime has")
            << 17 << "<float[6] g = {1, 2, 3, 4, 5, 6}> { y = SimplifiedLayerNormalization<axis=-1>(x, g) }";
        QTest::newRow("GroupNormalization by group")
            << 18 << "<float[2] g = {0.7, 1.6}> { y = GroupNormalization<num_groups=2>(x, g, g) }";
        QTest::newRow("functions with defaults and another opset") << 17 << R"({
                a = local.Leak(x)  b = local.Twice(a)  y = local.Leak<slope=0.9>(b) }
            <domain: "local", opset_import: ["": 16]>
            Leak <slope: float = 0.4> (p) => (q) { q = LeakyRelu<alpha: float = @slope>(p) }
            <domain: "local", opset_import: ["": 17, "local": 1]>
            Twice <outer: float = 0.7> (p) => (q) { r = local.Leak<slope: float = @outer>(p)  q = local.Leak(r) })";
    }
    void theFloatOutputIsKept() {
        QFETCH(int, opset);
        QFETCH(QString, body);
        const Path file = saved(parsed(opset, "(float[1,4,6,6] x) => (float[1,4,h,w] y) " + body.toStdString()));
        const Feed feed{{"x", ModelBuilder().random({1, 4, 6, 6})}};
        const Tensor expected = Session(file).run(feed).at("y");
        Graph graph = loadModel(file).graph;
        normalize(graph);
        for (const int64_t version : {graph.opset(), int64_t(21)}) {
            convertOpset(graph, version);
            Deviation deviation;
            deviation.add(expected, Session(graph).run(feed).at("y"));
            QVERIFY2(deviation.snrDb() > 100, fmt::format("{} dB at opset {}", deviation.snrDb(), version).c_str());
        }
        QVERIFY(
            !anyNode(graph, [](const Node& node) { return node.is("Resize") && node.attributes.contains("axes"); }));
    }

    void aSparseWeightIsAConstant() {
        for (const bool byCoordinates : {false, true}) {
            onnx::ModelProto model = parsed(
                17, fmt::format("(float[1,2] x) => (float[1,2] y) <float[2] w = {{5, 7}}, {}> {{ y = MatMul(x, w) }}",
                                byCoordinates ? "int64[2,2] i = {0, 1, 1, 0}" : "int64[2] i = {1, 2}"));
            auto& sparse = *model.mutable_graph()->add_sparse_initializer();
            *sparse.mutable_values() = model.graph().initializer(0);
            *sparse.mutable_indices() = model.graph().initializer(1);
            for (int axis = 0; axis < 2; ++axis) sparse.add_dims(2);
            model.mutable_graph()->clear_initializer();
            QCOMPARE(loadModel(saved(model)).graph.constants.at("w").toFloats(), (std::vector<float>{0, 5, 7, 0}));
        }
    }

    void anInputWithADefaultOrOfOptionalTypeMayBeLeftOut() {
        const Path file =
            saved(parsed(18, R"((float[1,2] x, float[1] heat = {2}, optional(float[1,2]) extra) => (float[1,2] y)
            <float[2,2] w = {1, 0, 0, 1}> {
            h = MatMul(x, w)  given = OptionalHasElement(extra)
            r = If(given) <then_branch = yes () => (float[1,2] s) { e = OptionalGetElement(extra)  s = Add(h, e) },
                           else_branch = no () => (float[1,2] t) { t = Identity(h) }>
            y = Div(r, heat) })"));
        const Tensor x({1, 2}, std::vector<float>{4, 8});
        const Recipe recipe{
            .data = {m_bench.saveFeeds({{{"x", x}}, {{"x", Tensor({1, 2}, std::vector<float>{1, 0})}}})}};
        const Session exported(
            exportModel(runRecipe(openModel(file), recipe), m_bench.path("out.onnx")).exportedFiles[0]);
        const auto secondWith = [&](const Feed& feed) { return exported.run(feed).at("y").floats()[1]; };
        COMPARE_NEAR(secondWith({{"x", x}}), 4, 0.1);
        COMPARE_NEAR(secondWith({{"x", x}, {"heat", Tensor::list(std::vector{4.F})}}), 2, 0.1);
        COMPARE_NEAR(secondWith({{"x", x}, {"extra", x}}), 8, 0.1);
    }

    void weightsThatAreListedAsInputsAreFixedWithANote() {
        const Document document = openModel(
            saved(parsed(17, "(float[1,2] x, float[2,2] w = {1, 0, 0, 1}) => (float[1,2] y) { y = MatMul(x, w) }")));
        QCOMPARE(document.graph->inputNames(), Names{"x"});
        QVERIFY(hasCode(document.findings(), "inputs-fixed"));
    }

    void foldingWritesNoHugeConstantOut_data() {
        QTest::addColumn<QString>("body");
        QTest::newRow("a broadcast")
            << "a = ConstantOfShape<value = float[1] {0.5}>(tall)  t = Transpose(a)  c = Mul(a, t)";
        QString doubling = "c0 = ConstantOfShape<value = float[1] {0.5}>(tall)";
        for (int i = 0; i < 11; ++i)
            doubling += QString("  n%1 = Neg(c%1)  c%2 = Concat<axis=1>(c%1, n%1)")
                            .arg(i)
                            .arg(i < 10 ? QString::number(i + 1) : "");
        QTest::newRow("doubling again and again") << doubling;
    }
    void foldingWritesNoHugeConstantOut() {
        QFETCH(QString, body);
        const std::string text = "(float[1,2048] x) => (float[1,2048] y) <int64[2] tall = {2048, 1}> {" +
                                 body.toStdString() + " y = MatMul(x, c) }";
        QVERIFY(totalSize(saveModel(*openModel(saved(parsed(17, text))).graph, m_bench.path("out.onnx"))) < 1'000'000);
    }

    void ifsNestedTooDeepAreRefusedBeforeTheRuntimeSeesThem() {
        std::string body = "y20 = MatMul(x, w)";
        for (int level = 19; level >= 0; --level) {
            body = fmt::format(
                "y{0} = If(go) <then_branch = a{0} () => (float[1,1] y{1}) {{ {2} }}, "
                "else_branch = b{0} () => (float[1,1] n{0}) {{ n{0} = Neg(x) }}>",
                level, level + 1, body);
        }
        const Path file =
            saved(parsed(17, "(float[1,1] x, bool go) => (float[1,1] y0) <float[1,1] w = {2}> {" + body + "}"));
        QCOMPARE(errorOf([&] { runRecipe(openModel(file), {}); }).code, "nested-too-deep");
        QCOMPARE(errorOf([&] { compareModels(file, file, {}, false); }).code, "nested-too-deep");
    }

    void anImportThatChangedTheOutputIsNoticedOnTheFirstSamples() {
        ModelBuilder b;
        const Path file = m_bench.save(smallCnn(b));
        const Recipe recipe{.preset = Preset::Fast, .data = {m_bench.saveFeeds(b.feeds(4))}};
        Document document = openModel(file);
        QVERIFY(!hasCode(runRecipe(document, recipe).findings(), "import-changed-output"));
        Graph spoiled = *document.original;
        Tensor& weights = spoiled.constants.at(spoiled.node("head").input(1));
        weights = scaledAlong(weights, 2, std::vector{1.02F});
        document.original = std::make_shared<const Graph>(spoiled);
        QVERIFY(hasCode(runRecipe(document, recipe).findings(), "import-changed-output"));
    }
};

EQUANT_SUITE(MeaningTest)

}  // namespace equant::test

#include "meaning_test.moc"
