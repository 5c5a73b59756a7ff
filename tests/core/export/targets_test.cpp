#include "core/base/json.h"
#include "core/export/target_check.h"
#include "core/graph/model_file.h"
#include "core/quant/lowering.h"
#include "core/report/usage.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <sstream>

namespace equant::test {

class TargetsTest : public QObject {
    Q_OBJECT

    Document exportedFor(const std::string& target, Recipe recipe = {.preset = Preset::Fast}) {
        recipe.target = target;
        return exportModel(m_bench.quantize(m_model, m_feeds, recipe), m_bench.path("out.onnx"));
    }

    /// Puts the float model of a QNN export through quantizers that are read from its encodings file alone.
    static Graph rebuiltFromEncodings(Graph graph, const Json& file) {
        for (const Json& entry : file["param_encodings"]) {
            Tensor& weights = graph.constants.at(entry["name"]);
            Quantizer quantizer{{}, entry["scale"].get<std::vector<float>>()};
            for (const int offset : entry["offset"]) quantizer.zeroPoints.push_back(-offset);
            if (entry["enc_type"] == "PER_CHANNEL") quantizer.axis = 0;
            weights = quantizer.fake(weights);
        }
        for (const Json& entry : file["activation_encodings"]) {
            const std::string name = entry["name"];
            const int32_t zero = -entry["offset"][0].get<int32_t>();
            for (Node& node : graph.nodes)
                std::ranges::replace(graph.isInput(name) ? node.inputs : node.outputs, name, name + "'");
            graph.constants[name + "s"] = Tensor::scalar(entry["scale"][0].get<float>());
            graph.constants[name + "z"] =
                packIntegers(entry["bw"] == 8 ? DataType::UInt8 : DataType::UInt16, {}, {&zero, 1});
            graph.nodes.push_back({name + "Q",
                                   "QuantizeLinear",
                                   {graph.isInput(name) ? name : name + "'", name + "s", name + "z"},
                                   {name + "q"}});
            graph.nodes.push_back({name + "D",
                                   "DequantizeLinear",
                                   {name + "q", name + "s", name + "z"},
                                   {graph.isInput(name) ? name + "'" : name}});
        }
        graph.opsets[""] = 21;
        graph.irVersion = 10;
        graph.sort();
        return graph;
    }

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = smallCnn(m_builder);
    std::vector<Feed> m_feeds = m_builder.feeds(16);

private Q_SLOTS:
    void everyTargetExportsInEveryFormat() {
        QCOMPARE(targetNames().size(), 15);
        for (const std::string& name : targetNames()) {
            for (const std::string& format : loadTarget(name).formats) {
                const Document document = exportedFor(name, {.format = format});
                QVERIFY2(document.evaluation->accuracy.worstSnrDb() > 25, name.c_str());
                // Also a float model carries weights that lie on their grids, which costs it more than 8 bits can keep.
                const Graph written = loadModel(m_bench.path("out.onnx")).graph;
                const double writtenDb = snrBetween(m_model, written, m_feeds, Execution::Literal);
                QVERIFY2(writtenDb > 20 && writtenDb < 70, name.c_str());
                const bool holdsQuantizers = countOps(written.nodes, "QuantizeLinear") > 0;
                QCOMPARE(holdsQuantizers, format == "qdq" || format == "qoperator");
                QCOMPARE(document.exportedFiles.size(), holdsQuantizers ? 1 : 2);
                QVERIFY(holdsQuantizers || std::ranges::count(readFile(document.exportedFiles[1]), '\n') > 5);
                QVERIFY(usageOf(document).find("out.") != std::string::npos);
                if (!name.starts_with("ort")) QVERIFY(hasCode(document.findings(), "simulated"));
            }
        }
    }

    void theOperatorFormHoldsIntegerOperators() {
        exportedFor("ort", {.preset = Preset::Fast, .format = "qoperator"});
        QCOMPARE(countOps(loadModel(m_bench.path("out.onnx")).graph.nodes, "QLinearConv"), 4);
    }

    void mnnGetsAnOpenImageSize() {
        exportedFor("mnn");
        QCOMPARE(loadModel(m_bench.path("out.onnx")).graph.inputs.at(0).shapeText(), "[batch, 3, x_size_2, x_size_3]");
    }

    void tensorRtGetsItsPlacement() {
        for (const Precision precision : {Precision::Int8, Precision::Float8}) {
            exportedFor("tensorrt", {.preset = Preset::Fast, .weights = precision, .activations = precision});
            const Graph out = loadModel(m_bench.path("out.onnx")).graph;
            const GraphIndex index(out);
            QCOMPARE(index.producer(out.node("sum").input(0))->op, "Conv");
            QCOMPARE(index.producer(out.node("sum").input(1))->op, "DequantizeLinear");
            QCOMPARE(index.soleConsumer("first.out")->op, "Relu");
            QCOMPARE(out.constants.at(out.node("first").input(2)).type(), DataType::Float);
            for (const Node& node : out.nodes) {
                if (node.is("DequantizeLinear"))
                    QCOMPARE(out.constants.at(node.input(2)).bytes().view.find_first_not_of('\0'),
                             std::string_view::npos);
            }
        }
    }

    void tablesHoldScalesInTheRuntimesOwnTerms() {
        const Edit unit = edits::SetRange{.tensors = {"x"}, .range = Range{-127, 127}};
        exportedFor("tensorrt", {.preset = Preset::Fast, .format = "tensorrt-cache", .edits = {unit}});
        QVERIFY(readFile(m_bench.path("out.cache")).starts_with("TRT-100000-EntropyCalibration2\nx: 3f800000\n"));

        exportedFor("ncnn", {.preset = Preset::Fast, .calibrator = kMinMax, .edits = {unit}});
        std::map<std::string, std::vector<double>> table;
        std::istringstream text(readFile(m_bench.path("out.table")));
        for (std::string line, key; std::getline(text, line);) {
            std::istringstream words(line);
            words >> key;
            table[key] = {std::istream_iterator<double>(words), {}};
        }
        const auto largest = [&](const char* node) {
            return Range::of(m_model.constants.at(m_model.node(node).input(1)).row(0).floats()).magnitude();
        };
        QCOMPARE(table.size(), 10);
        QCOMPARE(table.at("first"), std::vector{1.0});
        COMPARE_NEAR(table.at("first_param_0").at(0), 31 / largest("first"), 1e-3);
        COMPARE_NEAR(table.at("depthwise_param_0").at(0), 127 / largest("depthwise"), 1e-3);
    }

    void qnnEncodingsRebuildTheMeasuredModel() {
        for (const Precision precision : {Precision::Int8, Precision::Int16}) {
            const Document document = exportedFor("qnn", {.activations = precision});
            const Graph rebuilt = rebuiltFromEncodings(loadModel(m_bench.path("out.onnx")).graph,
                                                       Json::parse(readFile(m_bench.path("out.encodings"))));
            COMPARE_NEAR(snrBetween(m_model, rebuilt, m_feeds, Execution::Literal),
                         document.evaluation->accuracy.worstSnrDb(), 1);
        }
        exportedFor("qnn", {.preset = Preset::Fast,
                            .format = "encodings-0.6.1",
                            .edits = {edits::SetRange{.tensors = {"x"}, .range = Range{-2, 3.1F}}}});
        const Json entry = Json::parse(readFile(m_bench.path("out.encodings")))["activation_encodings"]["x"][0];
        QVERIFY(entry["offset"] == -100 && entry["is_symmetric"] == "False");
        COMPARE_NEAR(entry["scale"], 0.02, 1e-7);
    }

    void rulesAreCheckedBeforeWriting() {
        const Document document = m_bench.quantize(m_model, m_feeds);
        const Graph lowered = lower(*document.graph, *document.plan, document.target);
        QCOMPARE(errorOf([&] { requireTargetTakesExport(lowered, loadTarget("tensorrt")); }).code, "target-type");
        const Document signedOne =
            exportedFor("tensorrt", {.preset = Preset::Fast, .granularity = Granularity::Tensor});
        QCOMPARE(errorOf([&] {
                     requireTargetTakesExport(lower(*signedOne.graph, *signedOne.plan, signedOne.target),
                                              loadTarget("pow2"));
                 }).code,
                 "target-scale");
        QCOMPARE(errorOf([&] { exportedFor("tensorrt", {.activations = Precision::Int16}); }).code,
                 "precision-refused");
        QCOMPARE(errorOf([&] { exportedFor("pow2", {.granularity = Granularity::Channel}); }).code,
                 "per-channel-refused");
        QCOMPARE(errorOf([&] { exportedFor("ort", {.format = "ncnn-table"}); }).code, "format-refused");
    }

    void aFusionThatGoesWrongIsNamed() {
        const Document document = m_bench.quantize(m_model, m_feeds);
        Graph lowered = lower(*document.graph, *document.plan, document.target);
        QVERIFY(!compareWithLiteralRun(lowered, Session(lowered), m_feeds[0], {}));
        // The fused kernel never looks at the bias's scale, but a literal run does.
        Tensor& scales = lowered.constants.at(GraphIndex(lowered).producer(lowered.node("third").input(2))->input(1));
        scales = scaledAlong(scales, 0, std::vector<float>(8, 4));
        QCOMPARE(compareWithLiteralRun(lowered, Session(lowered), m_feeds[0], {}).value_or(Diagnostic()).node, "third");
    }

    void usersCanWriteATarget() {
        const Document document = exportedFor(
            m_bench.write("mine.json", R"({"extends": "rknn", "powerOfTwo": true, "operators": {"Add, Relu": null}})")
                .string());
        QCOMPARE(document.target.name, "mine");
        QVERIFY(document.plan->node("sum") == nullptr);
        int exponent = 0;
        QCOMPARE(std::frexp(document.plan->quantizer("x")->scales[0], &exponent), 0.5F);
        QCOMPARE(errorOf([&] {
                     loadTarget(m_bench.write("bad.json", R"({"operators": {"Conv": {"fuse": []}}})").string());
                 }).arguments,
                 (Names{"operators.Conv.fuse", "fuses"}));
    }
};

EQUANT_SUITE(TargetsTest)

}  // namespace equant::test

#include "targets_test.moc"
