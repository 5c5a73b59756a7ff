#include "core/base/json.h"
#include "core/base/text.h"
#include "core/export/ncnn_layers.h"
#include "core/export/operator_support.h"
#include "core/graph/model_file.h"
#include "core/report/usage.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// What is handed to other runtimes' tools, and what the user is told of those runtimes.
class SideFilesTest : public QObject {
    Q_OBJECT

    Document exported(const Graph& model, const std::vector<Feed>& feeds, const std::string& target,
                      const std::optional<std::string>& format = {}, const std::string& name = "out.onnx") {
        const Recipe recipe{.preset = Preset::Fast, .target = target, .format = format, .calibrator = kMinMax};
        return exportModel(m_bench.quantize(model, feeds, recipe), m_bench.path(name));
    }

    /// relu(weight * x + bias), on x from -3 to 1.
    Document exportedLine(const std::string& target, const std::optional<std::string>& format = {}, float weight = 2,
                          float bias = 0) {
        ModelBuilder b;
        const std::string product = b.node("Conv",
                                           {b.input("x", {1, 1, 1, 2}), b.constant({{1, 1, 1, 1}, std::vector{weight}}),
                                            b.constant(Tensor::list(std::vector{bias}))},
                                           {}, "a layer");
        const Graph model = b.finish({b.node("Relu", {product}, {}, "relu")});
        return exported(model, {{{"x", Tensor({1, 1, 1, 2}, std::vector{-3.F, 1.F})}}}, target, format);
    }

    Workbench m_bench;

private Q_SLOTS:
    void tensorRtGetsARangeForEveryTensor() {
        exportedLine("tensorrt", "tensorrt-ranges");
        const Json ranges = Json::parse(readFile(m_bench.path("out.ranges.json")))["act_quant_info"];
        QCOMPARE(ranges.size(), 3);
        COMPARE_NEAR(ranges["x"], 3, 0.03);
        COMPARE_NEAR(ranges["a layer.out"], 6, 0.06);
        COMPARE_NEAR(ranges["relu.out"], 2, 0.02);
        exportedLine("tensorrt", "tensorrt-cache");
        QCOMPARE(splitLines(trimmed(readFile(m_bench.path("out.cache")))).size(), 4);
    }

    void tengineGetsTheResultsScaleUnderEachNameInAKernel() {
        exportedLine("tengine-uint8");
        std::vector<Names> rows;
        for (const std::string& line : splitLines(trimmed(readFile(m_bench.path("out.table"))))) {
            QVERIFY(!line.ends_with(' '));
            rows.push_back(splitWords(line));
            QCOMPARE(rows.back().size(), 3);
        }
        QCOMPARE(rows.size(), 3);
        COMPARE_NEAR(parseNumber(rows[0][1]).value(), 4.0 / 255, 1e-4);
        QCOMPARE(rows[0][2], "191");
        QCOMPARE(rows[1][0], loadModel(m_bench.path("out.onnx")).graph.node("a layer").output());
        for (const size_t row : {1, 2}) COMPARE_NEAR(parseNumber(rows[row][1]).value(), 2.0 / 255, 1e-4);
    }

    void aBiasFitsTheTwentyBitsOfAnEsp32() {
        const auto biasCode = [&](const std::string& target) {
            exportedLine(target, {}, 0.001F, 1);
            const Graph written = loadModel(m_bench.path("out.onnx")).graph;
            const Node* bias = GraphIndex(written).producer(written.node("a layer").input(2));
            return written.constants.at(bias->input(0)).toIntegers().at(0);
        };
        QVERIFY(biasCode("esp-dl") < 1 << 19);
        QVERIFY(biasCode("esp-dl-p4") > 1 << 19);
    }

    void openVinoGetsWeightsThatCannotOverflowInAnyOrder() {
        ModelBuilder b;
        const Graph model = smallCnn(b);
        exported(model, b.feeds(2), "openvino");
        const Graph written = loadModel(m_bench.path("out.onnx")).graph;
        const Node* weights = GraphIndex(written).producer(written.node("first").input(1));
        QVERIFY(Range::of(written.constants.at(weights->input(0)).toFloats()).magnitude() <= 64);
    }

    void operatorsThatARuntimeLacksAreNamed() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 4, 2, 2});
        const std::string wave = b.node("Sin", {b.conv("conv", x, 4, 4)}, {}, "wave");
        const std::string ones = b.node("ConstantOfShape", {b.node("Shape", {x})});
        const Graph model = b.finish({b.node("Add", {b.node("Softmax", {wave}), ones})});
        const Diagnostics findings = checkOperators(model, loadTarget("esp-dl"));
        QCOMPARE(findings.size(), 2);
        QCOMPARE(findings[0].node, "wave");
        QCOMPARE(findings[0].arguments, (Names{"esp-dl", "Sin"}));
        QCOMPARE(findings[1].arguments, (Names{"esp-dl", "Softmax"}));
        QVERIFY(!hasCode(checkOperators(model, loadTarget("tensorrt")), "operators-lacking"));
        QVERIFY(hasCode(exported(model, b.feeds(2), "esp-dl").findings(), "operators-lacking"));
    }

    // NOLINTBEGIN(modernize-raw-string-literal): moc cannot read these as raw strings
    void aUsageLineKeepsOddNamesAsText() {
#ifdef _WIN32
        QSKIP("On Windows, the name of a file holds no quotation mark.");
#endif
        ModelBuilder b;
        const Graph model = smallCnn(b);
        const std::string name = "it's \"$x\".onnx";
        QVERIFY(usageOf(exported(model, b.feeds(2), "ncnn", {}, name))
                    .starts_with("pnnx 'it'\\''s \"$x\".onnx' inputshape='[1,3,8,8]' "));
        QVERIFY(usageOf(exported(model, b.feeds(2), "rknn", {}, name))
                    .find("(\"it's \\\"$x\\\".onnx\", inputs=[\"x\"], input_size_list=[[1,3,8,8]])") !=
                std::string::npos);
    }
    // NOLINTEND(modernize-raw-string-literal)

    void ncnnsLayersAreFoundByTheirWeights() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 4, 2, 2});
        const Graph model = b.finish({b.conv("left", x, 4, 4), b.conv("right", x, 4, 4)});
        const auto stored = [&](const char* node) {
            return std::string(4, 0) + std::string(model.constants.at(model.node(node).input(1)).bytes().view);
        };
        const auto table = [&](const std::string& weights, const std::string& magic = "7767517") {
            return tableForPnnx(
                {m_bench.save(model),
                 m_bench.write("t", "left_param_0 1 2 \r\nright_param_0 3 4 \nleft 5 \nright 6 \n"),
                 m_bench.write("p", magic + "\n3 3\nInput in0 0 1 in0\nConvolution conv_0 1 1 in0 a 6=16\n"
                                            "Convolution conv_1 1 1 in0 b 0=4 16=1 6=16\n"),
                 m_bench.write("b", weights)});
        };
        QCOMPARE(table(stored("right") + stored("left")).text,
                 "conv_1_param_0 1 2\nconv_1 5\nconv_0_param_0 3 4\nconv_0 6\n");
        // With one layer changed by the converter, the other could be either.
        const RenamedTable unsure = table(std::string(68, 1) + stored("left"));
        QVERIFY(unsure.text.empty() && hasCode(unsure.findings, "ncnn-layers-left"));
        QCOMPARE(errorOf([&] { table(std::string(72, 1)); }).code, "ncnn-no-layer-found");
        QCOMPARE(errorOf([&] { table(stored("left"), "ONNX"); }).code, "not-ncnn-param");
    }
};

EQUANT_SUITE(SideFilesTest)

}  // namespace equant::test

#include "side_files_test.moc"
