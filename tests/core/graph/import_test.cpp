#include "core/graph/model_file.h"
#include "core/graph/opset.h"
#include "core/passes/normalize.h"
#include "core/runtime/session.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class ImportTest : public QObject {
    Q_OBJECT

    static Graph imported(const Graph& source) { return *openModel(Workbench().save(source)).graph; }

private Q_SLOTS:
    void aPieceRunsWhereTheCutHidesHowManySizesAResizeGets() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 1, 2, 2});
        const std::string start = b.node("Slice", {b.node("Shape", {x}), b.integers({0}), b.integers({2})});
        const std::string sizes = b.node("Concat", {start, b.integers({4, 6})}, {{"axis", int64_t(0)}});
        const std::string y = b.node("Resize", {x, "", "", sizes});
        const Session piece(b.finish({y}).extract({y}, {{start, DataType::Int64}}), Execution::Literal);
        QCOMPARE(piece.run({{x, b.random({1, 1, 2, 2})}, {start, Tensor::list(Shape{1, 1})}}).at(y).shape(),
                 (Shape{1, 1, 4, 6}));
    }

    void foldsBatchNormIntoEveryKindOfLayer_data() {
        QTest::addColumn<QString>("op");
        for (const char* op : {"Conv", "ConvTranspose", "Gemm", "MatMul"}) QTest::newRow(op) << op;
    }
    void foldsBatchNormIntoEveryKindOfLayer() {
        QFETCH(QString, op);
        ModelBuilder b;
        const bool isMatrix = !op.startsWith("Conv");
        const Shape weights = op == "Conv" ? Shape{6, 2, 3, 3} : Shape{4, 3, 2, 2};
        const std::string layer = b.node(
            op.toStdString(),
            {b.input("x", isMatrix ? Shape{2, 4} : Shape{1, 4, 5, 5}), b.weights(isMatrix ? Shape{4, 6} : weights)},
            isMatrix ? Attributes() : Attributes{{"group", int64_t(2)}});
        const std::string variance = b.constant(Tensor::list<float>({0.5F, 1, 2, 3, 0.1F, 7}));
        const Graph source =
            b.finish({b.node("BatchNormalization", {layer, b.weights({6}), b.weights({6}), b.weights({6}), variance})});
        const Graph graph = imported(source);
        QCOMPARE(graph.nodes.size(), 1);
        QVERIFY(snrBetween(source, graph, b.feeds(2)) > 110);
    }

    void normalizesUnusualGemms() {
        for (const Shape& biasShape : {Shape{1, 5}, Shape{3, 5}, Shape{3, 1}, Shape{}}) {
            ModelBuilder b;
            const std::string stored = b.node("Constant", {}, {{"value", b.random({5, 4}).cast(DataType::Double)}});
            const std::string weight = b.node("Transpose", {b.node("Cast", {stored}, {{"to", int64_t(1)}})});
            const Graph source = b.finish({b.node("Gemm", {b.input("x", {4, 3}), weight, b.weights(biasShape)},
                                                  {{"alpha", 0.5F}, {"beta", 3.F}, {"transA", int64_t(1)}}, "gemm")});
            const auto feeds = b.feeds(8);
            const Workbench bench;
            const Document document = bench.quantize(source, feeds);
            QVERIFY(snrBetween(source, *document.graph, feeds) > 110);
            QVERIFY(document.plan->node("gemm")->weights);
            QVERIFY(snrBetween(source, bench.exported(document), feeds) > 30);
        }
    }

    void keepsTheResultOfOldOpsets_data() {
        QTest::addColumn<int>("opset");
        QTest::addColumn<QString>("mode");
        for (const int opset : {7, 9, 10}) {
            for (const char* mode : {"nearest", "linear"}) QTest::addRow("%d %s", opset, mode) << opset << mode;
        }
    }
    void keepsTheResultOfOldOpsets() {
        QFETCH(int, opset);
        QFETCH(QString, mode);
        ModelBuilder b(1, opset);
        const std::vector<float> scales{1, 1, 2, 3};
        const std::string padded =
            b.node("Pad", {b.input("x", {1, 2, 4, 4})}, {{"pads", Shape{0, 0, 1, 0, 0, 0, 0, 2}}});
        Names inputs{b.node("Clip", {b.conv("conv", padded, 2, 3, 3)}, {{"min", -0.5F}, {"max", 1.F}})};
        Attributes attributes{{"mode", mode.toStdString()}};
        if (opset == 7) attributes["scales"] = scales;
        if (opset > 7) inputs.push_back(b.constant(Tensor::list(scales)));
        const Graph source =
            b.finish({b.node("Softmax", {b.node(opset < 10 ? "Upsample" : "Resize", inputs, attributes)})});
        const Graph graph = imported(source);
        QCOMPARE(graph.opset(), kWorkingOpset);
        QCOMPARE(countOps(graph.nodes, "Pad"), 0);
        QVERIFY(snrBetween(source, graph, b.feeds(2)) > 100);
    }

    void quantizesTheNewestOpset() {
        ModelBuilder b(1, kNewestOpset);
        b.graph().irVersion = kNewestIrVersion;
        const Graph source = smallCnn(b);
        const Workbench bench;
        const auto feeds = b.feeds(8);
        QVERIFY(snrBetween(source, bench.exported(bench.quantize(source, feeds)), feeds) > 30);
    }

    void rewritesHardSwishExactly() {
        ModelBuilder b;
        const std::string x = b.conv("conv", b.input("x", {1, 2, 4, 4}), 2, 3);
        const std::string gate = b.node("Clip", {b.node("Add", {x, b.scalar(3)}), b.scalar(0), b.scalar(6)});
        const Graph source = b.finish({b.node("HardSwish", {b.node("Div", {b.node("Mul", {gate, x}), b.scalar(6)})})});
        const Graph graph = imported(source);
        QCOMPARE(countOps(graph.nodes, "HardSigmoid"), 2);
        QVERIFY(snrBetween(source, graph, b.feeds(2)) > 110);
    }

    void separatesSharedWeightsAndRepeatedNames() {
        ModelBuilder b;
        const std::string shared = b.weights({2, 2, 1, 1});
        const std::string scaled = b.node("Mul", {b.node("Conv", {b.input("x", {1, 2, 4, 4}), shared}), b.scalar(5)});
        const std::string second = b.node("Conv", {b.node("Relu", {scaled}, {}, "x/quantize"), shared});
        Graph source = b.finish({b.node("Conv", {second, shared})});
        source.nodes[0].name = source.nodes[3].name = "twin";
        source.nodes[4].name = "";
        const Workbench bench;
        const auto feeds = b.feeds(8);
        const Document document = bench.quantize(source, feeds);
        source.nodes[0].name = "first";
        QVERIFY(snrBetween(source, *document.graph, feeds) > 110);
        QCOMPARE(document.plan->nodes.size(), 3);
        QCOMPARE(document.graph->nodes[0].name, "twin");
        QVERIFY(snrBetween(source, bench.exported(document), feeds) > 25);
    }

    void inlinesLocalFunctions() {
        ModelBuilder b;
        b.node("Twice", {b.conv("conv", b.input("x", {1, 2, 4, 4}), 2, 2)}, {}, "call");
        b.graph().nodes.back().domain = "l";
        b.graph().opsets["l"] = 1;
        // ModelProto.functions (field 25) holding l.Twice(a) -> b = Add(a, a), at opset 17.
        const std::string body =
            "\x0A\x05Twice\x22\x01\x61\x2A\x01\x62\x3A\x0E\x0A\x01\x61\x0A\x01\x61\x12\x01\x62\x22\x03\x41\x64\x64\x4A"
            "\x02\x10\x11\x52\x01l";
        b.graph().envelope.bytes = std::string("\xCA\x01") + char(body.size()) + body;
        const Graph graph = loadModel(Workbench().save(b.finish({"call.out"}))).graph;
        QCOMPARE(graph.nodes.size(), 2);
        QCOMPARE(graph.nodes[1].op, "Add");
    }

    void keepsMetadataAndTheInterface() {
        ModelBuilder b;
        Graph source = smallCnn(b);
        source.metadata["classes"] = "a,b";
        const Workbench bench;
        const Graph out = bench.exported(bench.quantize(source, b.feeds(4)));
        QCOMPARE(out.metadata.at("classes"), "a,b");
        QCOMPARE(out.inputs.at(0).name + out.inputs[0].shapeText(), "x[batch, 3, 8, 8]");
        QCOMPARE(out.outputs.at(0).name + out.outputs[0].shapeText(), "head.out[batch, 5]");
        QCOMPARE(out.outputs[0].type, DataType::Float);
    }

    void readsAndWritesExternalData() {
        ModelBuilder b;
        const Graph source = b.finish({b.node("MatMul", {b.input("x", {1, 600}), b.weights({600, 600})})});
        const Workbench bench;
        const std::vector<Path> files = saveModel(source, bench.path("big.onnx"), {.externalAbove = 0});
        QCOMPARE(files.size(), 2);
        QVERIFY(std::filesystem::file_size(files[1]) < 1000);
        const auto feeds = b.feeds(4);
        const Document document =
            runRecipe(openModel(files[1]), {.preset = Preset::Fast, .data = {bench.saveFeeds(feeds)}});
        QVERIFY(snrBetween(source, bench.exported(document), feeds) > 35);
        QCOMPARE(errorOf([&] { exportModel(document, files[0]); }).code, "overwrites-input");

        std::string escaping = readFile(files[1]);
        escaping.replace(escaping.find("big.onnx_"), 3, "../");
        QCOMPARE(errorOf([&] { loadModel(bench.write("escaping.onnx", escaping)); }).code, "external-data-outside");
        std::filesystem::copy_file(files[1], bench.write("alone/x", "").replace_filename("big.onnx"));
        QCOMPARE(errorOf([&] { loadModel(bench.path("alone/big.onnx")); }).code, "external-data-missing");
        bench.write("alone/" + files[0].filename().string(), "short");
        QCOMPARE(errorOf([&] { loadModel(bench.path("alone/big.onnx")); }).code, "external-data-short");
    }

    void namesWhatIsWrongWithAFile_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("code");
        ModelBuilder b;
        Graph graph = smallCnn(b);
        const auto bytesOf = [](const Graph& model) {
            return QByteArray::fromStdString(toSkeleton(model, SIZE_MAX).model);
        };
        QTest::newRow("empty") << QByteArray() << "empty-file";
        QTest::newRow("truncated") << bytesOf(graph).left(700) << "not-onnx";
        QTest::newRow("LFS pointer") << QByteArray("version https://git-lfs.github.com/spec/v1\noid sha256:0\n")
                                     << "lfs-pointer";
        QTest::newRow("PyTorch") << QByteArray("PK\x03\x04 archive") << "other-framework";
        graph.node("first").inputs[0] = "nowhere";
        QTest::newRow("undefined tensor") << bytesOf(graph) << "undefined-tensor";
        graph.node("first").inputs[0] = "relu2.out";
        QTest::newRow("cycle") << bytesOf(graph) << "cycle";
    }
    void namesWhatIsWrongWithAFile() {
        QFETCH(QByteArray, bytes);
        const Workbench bench;
        const Diagnostic error = errorOf([&] { openModel(bench.write("bad.onnx", bytes.toStdString())); });
        QTEST(QString::fromStdString(error.code), "code");
        QCOMPARE(error.file.filename(), "bad.onnx");
    }

    void opensButRefusesWhatItCannotQuantize() {
        const Workbench bench;
        ModelBuilder b;
        const Graph source = smallCnn(b);
        const Recipe recipe = bench.quantize(source, b.feeds(2)).recipe;
        bench.exported(runRecipe(openModel(bench.path("model.onnx")), recipe));
        const Document twice = openModel(bench.path("out.onnx"));
        QCOMPARE(errorOf([&] { runRecipe(twice, recipe); }).code, "already-quantized");

        ModelBuilder wide;
        const std::string x = wide.input("x", {1, 4}, DataType::Double);
        const Document opened = openModel(bench.save(
            wide.finish({wide.node("MatMul", {x, wide.constant(wide.random({4, 4}).cast(DataType::Double))})})));
        QCOMPARE(errorOf([&] { runRecipe(opened, recipe); }).code, "not-float32");
    }

    void passesCustomOperatorsThrough() {
        ModelBuilder b;
        const std::string activation = b.node("Gelu", {b.conv("first", b.input("x", {1, 2, 4, 4}), 2, 4)});
        b.graph().nodes.back().domain = "com.microsoft";
        b.graph().opsets["com.microsoft"] = 1;
        Graph source = b.finish({b.conv("last", activation, 4, 2)});
        source.outputs[0] = {"last.out", DataType::Float, Shape{1, 2, 4, 4}};
        const Workbench bench;
        const auto feeds = b.feeds(8);
        const Document document = bench.quantize(source, feeds, {});
        QVERIFY(hasCode(document.findings(), "custom-operator"));
        QVERIFY(snrBetween(source, bench.exported(document), feeds) > 25);

        source.nodes[1].domain = "nobody.knows";
        source.opsets["nobody.knows"] = 1;
        const Diagnostic error = errorOf([&] { bench.quantize(source, feeds); });
        QCOMPARE(error.code, "runtime-cannot-load");
        QVERIFY(error.text().find("nobody.knows") != std::string::npos);
    }
};

EQUANT_SUITE(ImportTest)

}  // namespace equant::test

#include "import_test.moc"
