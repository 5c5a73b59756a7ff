#include "core/engine/engine.h"
#include "core/graph/model_file.h"
#include "core/runtime/onnx_runtime.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <cmath>

namespace equant::test {

class LayerKindsTest : public QObject {
    Q_OBJECT

    /// The export has at most this share of the source's size, and keeps 25 dB.
    static void shrinks(ModelBuilder& b, const Graph& model, double share, const std::vector<Feed>& given = {}) {
        const Workbench bench;
        const std::vector<Feed> feeds = given.empty() ? b.feeds(16) : given;
        const Graph exported = bench.exported(bench.quantize(model, feeds));
        QVERIFY(double(file_size(bench.path("out.onnx"))) < share * double(file_size(bench.path("model.onnx"))));
        QVERIFY(snrBetween(model, exported, feeds) > 25);
    }

    static std::string twoLayers(ModelBuilder& b, const std::string& from, const Names& weights) {
        return b.node("MatMul", {b.node("Relu", {b.node("MatMul", {from, weights[0]})}), weights[1]});
    }

private Q_SLOTS:
    void dynamicRangesNeedNoData() {
        const Workbench bench;
        ModelBuilder b;
        const std::string first = b.node("MatMul", {b.input("x", {kUnknownSize, 64}), b.weights({64, 96})});
        const Graph model =
            b.finish({b.node("Gemm", {first, b.weights({32, 96}), b.weights({32})}, {{"transB", int64_t(1)}})});
        const Document document = exportModel(
            runRecipe(openModel(bench.save(model)), {.activations = Precision::Dynamic}), bench.path("out.onnx"));
        QCOMPARE(document.evaluation->kernels.value().integer, 2);
        QVERIFY(std::isnan(document.evaluation->accuracy.worstSnrDb()) &&
                hasCode(document.findings(), "accuracy-unmeasured"));
        // No fixed range would serve both.
        for (const float spread : {1e-3F, 1e3F})
            QVERIFY(snrBetween(model, loadModel(bench.path("out.onnx")).graph, {{{"x", b.random({4, 64}, spread)}}}) >
                    30);
        QCOMPARE(errorOf([&] { runRecipe(document, {.target = "tensorrt", .activations = Precision::Dynamic}); }).code,
                 "dynamic-refused");
    }

    void dynamicLayersTakeTheRepairs() {
        for (const Preset preset : {Preset::Balanced, Preset::Best}) {
            const Workbench bench;
            ModelBuilder b;
            const Graph model =
                b.finish({twoLayers(b, b.input("x", {1, 8, 64}), {b.weights({64, 96}), b.weights({96, 32})})});
            const std::vector<Feed> feeds = b.feeds(32);
            const Graph exported =
                bench.exported(bench.quantize(model, feeds, {.preset = preset, .activations = Precision::Dynamic}));
            QCOMPARE(std::ranges::count(exported.nodes, "MatMulInteger", &Node::op), 2);
            QVERIFY(snrBetween(model, exported, feeds) > 30);
        }
    }

    void gemmsWithWeightsInBlocksTakeTheRepairs() {
        const Workbench bench;
        ModelBuilder b;
        std::string tensor = b.input("x", {8, 64});
        for (int layer = 0; layer < 3; ++layer)
            tensor = b.node("Tanh", {b.node("Gemm", {tensor, b.weights({64, 64}, 0.1F), b.weights({64})})});
        const Graph model = b.finish({tensor});
        const std::vector<Feed> feeds = b.feeds(32);
        const Graph exported =
            bench.exported(bench.quantize(model, feeds, {.weights = Precision::Int4, .activations = Precision::Float}));
        QVERIFY(snrBetween(model, exported, feeds) > 15);
        QCOMPARE(countOps(fusedNodes(bench.path("out.onnx")), "MatMulNBits"), 3);
    }

    void dynamicLayersWidenForAGoal() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model =
            b.finish({twoLayers(b, b.input("x", {1, 8, 64}), {b.weights({64, 96}), b.weights({96, 32})})});
        const std::vector<Feed> feeds = b.feeds(32);
        Recipe recipe{.preset = Preset::Fast, .activations = Precision::Dynamic};
        recipe.goal.set(kMinSnr, 60);
        QVERIFY(snrBetween(model, bench.exported(bench.quantize(model, feeds, recipe)), feeds) > 60);
    }

    void openVinoGetsStoredFiltersThroughTwoCasts() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = b.finish({b.node("Conv", {b.input("x", {1, 8, 6, 6}), b.weights({16, 8, 3, 3})})});
        const std::vector<Feed> feeds = b.feeds(8);
        const Graph exported = bench.exported(bench.quantize(
            model, feeds, {.preset = Preset::Fast, .target = "openvino", .activations = Precision::Float}));
        QCOMPARE(std::ranges::count(exported.nodes, "Cast", &Node::op), 2);
        QVERIFY(snrBetween(model, exported, feeds) > 35);
    }

    void recurrentWeightsAreStored() {
        ModelBuilder b;
        shrinks(b,
                b.finish({b.node(
                    "LSTM", {b.input("x", {6, 1, 64}), b.weights({1, 256, 64}, 0.1F), b.weights({1, 256, 64}, 0.1F)},
                    {{"hidden_size", int64_t(64)}})}),
                0.3);
    }

    void anLstmComputesInIntegers() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = b.finish({b.node("LSTM",
                                             {b.input("x", {6, 1, 48}), b.weights({2, 256, 48}, 0.1F),
                                              b.weights({2, 256, 64}, 0.1F), b.weights({2, 512})},
                                             {{"hidden_size", int64_t(64)}, {"direction", "bidirectional"}})});
        for (const char* target : {"ort", "ort-u8"}) {
            const Document document =
                bench.quantize(model, b.feeds(8), {.target = target, .activations = Precision::Dynamic});
            const Graph exported = bench.exported(document);
            QCOMPARE(countOps(exported.nodes, "DynamicQuantizeLSTM"), 1);
            QCOMPARE(document.plan->integerLayers(*document.graph), 1);
            QVERIFY(snrBetween(model, exported, b.feeds(8)) > 30);
        }
    }

    void theLayersOfALoopComputeInIntegers() {
        const Workbench bench;
        ModelBuilder b;
        const auto step = b.body(
            [&] {
                const std::string hidden = b.node("Tanh", {b.node("MatMul", {"row", b.weights({64, 96}, 0.1F)})});
                return b.node("Gemm", {hidden, b.weights({32, 96}), b.weights({32})}, {{"transB", int64_t(1)}});
            },
            {.inputs = {{"row", DataType::Float, Shape{1, 64}}}});
        const Graph model = b.finish(
            {b.node("Scan", {b.input("x", {5, 1, 64})}, {{"body", step}, {"num_scan_inputs", int64_t(1)}}, "scan")});
        const Graph exported = bench.exported(bench.quantize(model, b.feeds(8), {.activations = Precision::Dynamic}));
        QCOMPARE(countOps(exported.node("scan").bodies().at(0)->nodes, "MatMulInteger"), 2);
        QVERIFY(snrBetween(model, exported, b.feeds(8)) > 30);
    }

    void aTrainingToolsScalesAreKept() {
        const Workbench bench;
        ModelBuilder b;
        const auto simulated = [&](const std::string& tensor, float scale) {
            const Names grid{b.scalar(scale), b.constant(Tensor::scalar<int8_t>(0))};
            return b.node("DequantizeLinear", {b.node("QuantizeLinear", {tensor, grid[0], grid[1]}), grid[0], grid[1]});
        };
        const Graph model = b.finish(
            {b.node("MatMul", {simulated(b.input("x", {4, 128}), 0.03F), simulated(b.weights({128, 128}), 0.03F)})});
        const Graph exported = bench.exported(bench.quantize(model, b.feeds(8), {}, true));
        QVERIFY(snrBetween(model, exported, b.feeds(8)) > 100);
        QVERIFY(3 * file_size(bench.path("out.onnx")) < file_size(bench.path("model.onnx")));
    }

    void featuresInUnlikeUnitsAllCount() {
        for (const Shape& shape : {Shape{1, 16}, Shape{1, 16, 4}}) {
            ModelBuilder b;
            std::vector<float> units;
            std::vector<float> inverses;
            for (int feature = 0; feature < 16; ++feature)
                inverses.push_back(1 / units.emplace_back(std::pow(2.F, float(feature - 8))));
            const bool isMatrix = shape.size() == 2;
            const Tensor weights = scaledAlong(b.random(isMatrix ? Shape{32, 16} : Shape{32, 16, 1}), 1, inverses);
            const Graph model = b.finish({b.node(isMatrix ? "Gemm" : "Conv", {b.input("x", shape), b.constant(weights)},
                                                 isMatrix ? Attributes{{"transB", int64_t(1)}} : Attributes())});
            std::vector<Feed> feeds = b.feeds(200);
            for (Feed& feed : feeds) feed["x"] = scaledAlong(feed["x"], 1, units);
            const Workbench bench;
            // Half of the features lie below one step of the largest, and would leave about 3 dB.
            QVERIFY(snrBetween(model, bench.exported(bench.quantize(model, feeds, {})), feeds) > 33);
        }
    }

    void aResizeTakesItsSizesIntoEveryPiece() {
        ModelBuilder b;
        const std::string first = b.node("Relu", {b.conv("first", b.input("x", {kUnknownSize, 8, 4, 4}), 8, 8)});
        const std::string lead = b.node("Slice", {b.node("Shape", {first}), b.integers({0}), b.integers({2})});
        const std::string sizes = b.node("Concat", {lead, b.integers({8, 8})}, {{"axis", int64_t(0)}});
        const Graph model = b.finish({b.conv("second", b.node("Resize", {first, "", "", sizes}), 8, 8)});
        const Document document = Workbench().quantize(model, b.feeds(16), {});
        QVERIFY(!hasCode(document.findings(), "step-failed"));
        QVERIFY(!document.trials.empty());
    }

    void einsumsAreQuantizedOrStored() {
        ModelBuilder b;
        const std::string plain =
            b.node("Einsum", {b.input("x", {1, 8, 64}), b.weights({96, 64})}, {{"equation", "btd,fd->btf"}});
        shrinks(b, b.finish({b.node("Einsum", {plain, b.weights({96, 4, 32})}, {{"equation", "btf,fhk->bhtk"}})}),
                0.35);
    }

    void fusedOperatorsAreQuantized() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 32, 4, 64});
        b.graph().opsets["com.microsoft"] = 1;
        b.graph().nodes.push_back({"conv",
                                   "FusedConv",
                                   {x, b.weights({64, 32, 3, 3}, 0.1F)},
                                   {"a"},
                                   {{"activation", "Relu"}},
                                   "com.microsoft"});
        b.graph().nodes.push_back({"product",
                                   "FusedMatMul",
                                   {"a", b.weights({128, 62})},
                                   {"y"},
                                   {{"transB", int64_t(1)}, {"alpha", 0.5F}},
                                   "com.microsoft"});
        Graph model = b.finish({"y"});
        model.outputs[0] = {"y", DataType::Float, Shape{1, 64, 2, 128}};
        shrinks(b, model, 0.33);
    }

    void halfPrecisionKeepsItsPorts() {
        ModelBuilder b;
        const auto half = [&](const Shape& shape) { return b.random(shape, 0.2F).cast(DataType::Float16); };
        const Graph model = b.finish({twoLayers(b, b.input("x", {4, 128}, DataType::Float16),
                                                {b.constant(half({128, 128})), b.constant(half({128, 128}))})});
        shrinks(b, model, 0.6, {{{"x", half({4, 128})}}, {{"x", half({4, 128})}}});
    }

    void aTiedTableIsStoredOnce() {
        ModelBuilder b;
        const std::string table = b.weights({500, 64});
        const std::string hidden =
            b.node("Tanh", {b.node("Gather", {table, b.input("tokens", {1, 4}, DataType::Int64)})});
        shrinks(b, b.finish({b.node("MatMul", {hidden, b.node("Transpose", {table})})}), 0.3,
                {{{"tokens", Tensor({1, 4}, Shape{0, 7, 499, 31})}}});
    }

    void branchesShareTheirWeights() {
        ModelBuilder b;
        const Names weights{b.weights({128, 128}), b.weights({128, 128})};
        const std::string x = b.input("x", {4, 128});
        Attributes branches;
        for (const char* branch : {"then_branch", "else_branch"}) {
            branches[branch] = b.body([&] {
                return b.node("MatMul", {b.node("MatMul", {b.node(branch[0] == 't' ? "Neg" : "Abs", {x}), weights[0]}),
                                         weights[1]});
            });
        }
        const Graph model = b.finish({b.node("If", {b.input("flag", {}, DataType::Bool)}, branches)});
        const auto feed = [&](int64_t flag) {
            return Feed{{"x", b.random({4, 128})}, {"flag", Tensor::scalar(flag).cast(DataType::Bool)}};
        };
        shrinks(b, model, 0.33, {feed(0), feed(1), feed(1)});

        const Workbench bench;
        const Graph exported = bench.exported(bench.quantize(model, {feed(0), feed(0)}));
        QVERIFY(snrBetween(model, exported, {feed(1)}) > 25);
        QVERIFY(3 * file_size(bench.path("out.onnx")) < file_size(bench.path("model.onnx")));
    }

    void aFrontEndStaysInFloat() {
        ModelBuilder b;
        const std::string filtered = b.conv("filters", b.input("x", {1, 1, 8, 8}), 1, 8, 3);
        const std::string levels =
            b.node("Log", {b.node("Add", {b.node("Mul", {filtered, filtered}), b.scalar(1e-6F)})});
        const Graph model = b.finish({b.conv("learned", levels, 8, 8)});
        const Document document = Workbench().quantize(model, b.feeds(8));
        QVERIFY(document.plan->node("filters") == nullptr && document.plan->active("learned") != nullptr);
        QVERIFY(hasCode(document.findings(), "float-front-end"));
    }

    void whatDecidesALengthStaysInFloat() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 8});
        const std::string durations =
            b.node("Ceil", {b.node("Abs", {b.node("MatMul", {x, b.weights({8, 8}, 5)}, {}, "durations")})});
        const std::string steps =
            b.node("Range", {b.scalar(0), b.node("ReduceSum", {durations}, {{"keepdims", int64_t(0)}}), b.scalar(1)});
        const Graph model = b.finish({b.node("Mul", {steps, b.node("MatMul", {x, b.weights({8, 1})}, {}, "voice")})});
        const Document document = Workbench().quantize(model, b.feeds(8));
        QVERIFY(document.plan->node("durations") == nullptr && document.plan->active("voice") != nullptr);
    }

    void importingTheMlDomainChangesNothing() {
        Names rescaled;
        for (const bool imports : {false, true}) {
            ModelBuilder b;
            Graph model = smallCnn(b, 100);
            if (imports) model.opsets["ai.onnx.ml"] = 3;
            const Document document = Workbench().quantize(model, b.feeds(16), {.granularity = Granularity::Tensor});
            const Names& changed = std::ranges::find(document.steps, "equalize", &StepReport::step)->changed;
            QVERIFY(!changed.empty() && (!imports || changed == rescaled));
            rescaled = changed;
        }
    }
};

EQUANT_SUITE(LayerKindsTest)

}  // namespace equant::test

#include "layer_kinds_test.moc"
