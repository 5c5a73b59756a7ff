#include "core/graph/model_file.h"
#include "core/runtime/onnx_runtime.h"
#include "core/speed/rewrite.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class RewritesTest : public QObject {
    Q_OBJECT

    struct Outcome {
        Graph model;
        double likenessDb;  ///< to the model without the rewrite
        std::vector<Node> kernels;
    };

    Outcome rewritten(ModelBuilder& b, const std::string& output, const Names& rewrites,
                      const Recipe& recipe = {.preset = Preset::Fast}) const {
        const Graph model = b.finish({output});
        const std::vector<Feed> feeds = b.feeds(16);
        const Document document = m_bench.quantize(model, feeds, recipe);
        Plan plan = *document.plan;
        plan.rewrites = rewrites;
        const Graph after = lowerForExport(*document.graph, plan, document.target);
        const Path file = m_bench.save(after, "rewritten.onnx");
        checkModelFile(file);
        return {after, snrBetween(lowerForExport(*document.graph, *document.plan, document.target), after, feeds),
                fusedNodes(file)};
    }

    static Shape weightShape(const Graph& lowered, const std::string& layer) {
        return lowered.constants.at(GraphIndex(lowered).producer(lowered.node(layer).input(1))->input(0)).shape();
    }

    Workbench m_bench;

private Q_SLOTS:
    void padsChannelsWithoutChangingAResult() {
        ModelBuilder b;
        const std::string first = b.conv("a", b.input("x", {1, 3, 8, 8}), 3, 24, 3);
        const std::string sum = b.node("Add", {b.node("Relu", {b.conv("d", first, 24, 24, 3, 24)}), first});
        const Outcome outcome = rewritten(b, b.conv("z", b.conv("b", sum, 24, 6), 6, 5), {"pad-channels"});
        QCOMPARE(weightShape(outcome.model, "d"), (Shape{32, 1, 3, 3}));
        QCOMPARE(weightShape(outcome.model, "b"), (Shape{16, 32, 1, 1}));
        QCOMPARE(weightShape(outcome.model, "z"), (Shape{5, 16, 1, 1}));
#ifdef __aarch64__
        QCOMPARE_GT(outcome.likenessDb, 60);  // ARM's kernels do not give the same codes for both widths
#else
        QCOMPARE_GT(outcome.likenessDb, 100);
#endif
    }

    void leavesChannelsThatSomethingElseSees() {
        ModelBuilder b;
        const std::string first = b.conv("a", b.input("x", {1, 3, 8, 8}), 3, 6);
        const Outcome outcome = rewritten(b, b.conv("z", b.node("Softmax", {first}, {{"axis", int64_t(1)}}), 6, 5),
                                          {"pad-channels", "pad-input"});
        QCOMPARE(weightShape(outcome.model, "a"), (Shape{6, 4, 1, 1}));
        QCOMPARE_GT(outcome.likenessDb, 30);
    }

    void turnsAnAveragePoolIntoAConvolution() {
        ModelBuilder b;
        const std::string pooled = b.node("AveragePool", {b.conv("a", b.input("x", {1, 4, 8, 8}), 4, 16)},
                                          {{"kernel_shape", Shape{2, 2}}, {"strides", Shape{2, 2}}});
        const Outcome outcome = rewritten(b, b.conv("z", pooled, 16, 4), {"pool-as-conv"});
        QCOMPARE(countOps(outcome.kernels, "QLinearConv"), 2);
        QCOMPARE_GT(outcome.likenessDb, 38);
    }

    void foldsAShuffleIntoTheWeights() {
        ModelBuilder b;
        const std::string grouped =
            b.node("Reshape", {b.conv("a", b.input("x", {1, 4, 4, 4}), 4, 6), b.integers({1, 2, 3, 4, 4})});
        const std::string shuffled = b.node(
            "Reshape", {b.node("Transpose", {grouped}, {{"perm", Shape{0, 2, 1, 3, 4}}}), b.integers({1, 6, 4, 4})});
        const Outcome outcome = rewritten(b, b.conv("z", shuffled, 6, 4), {"fold-shuffles"});
        QCOMPARE(countOps(outcome.model.nodes, "Transpose"), 0);
        QCOMPARE_GT(outcome.likenessDb, 35);
    }

    void keepsGatesInIntegers() {
        for (const char* gate : {"HardSigmoid", "Sigmoid"}) {
            ModelBuilder b;
            const std::string first = b.conv("a", b.input("x", {1, 4, 8, 8}), 4, 8);
            const Outcome outcome =
                rewritten(b, b.conv("z", b.node("Mul", {first, b.node(gate, {first})}), 8, 4), {"integer-gates"});
            QCOMPARE(countOps(outcome.kernels, "QLinearMul"), 1);
            QCOMPARE_GT(outcome.likenessDb, 35);
        }
    }

    void foldsAScaleIntoWeightsThatAreExpandedAtLoad() {
        ModelBuilder b;
        const std::string scaled =
            b.node("Mul", {b.node("Tanh", {b.input("x", {1, 4, 4, 4})}), b.weights({4, 1, 1})}, {}, "scale");
        const Outcome outcome = rewritten(b, b.conv("z", scaled, 4, 4, 3), {"fold-scales"},
                                          {.preset = Preset::Fast, .activations = Precision::Float});
        QCOMPARE(outcome.kernels.size(), 2);
        QCOMPARE_GT(outcome.likenessDb, 100);
    }

    void rowScalesCancelInFloat() {
        for (const int64_t axis : {-1, -2}) {
            ModelBuilder b;
            const std::string rows = b.node("Softmax", {b.input("x", {1, 4, 4})}, {{"axis", int64_t(-1)}});
            const std::string peaks = b.node("ReduceMax", {rows}, {{"axes", Shape{axis}}});
            const std::string product = b.node("MatMul", {b.node("Div", {rows, peaks}), b.input("v", {1, 4, 4})});
            const Graph model = b.finish({b.node("Mul", {product, peaks})});
            Graph folded = model;
            QCOMPARE(rewrites().at("fold-scales").afterLowering(folded), axis == -1);
            QCOMPARE(folded.nodes.size(), axis == -1 ? 2 : 5);
            QCOMPARE_GT(snrBetween(model, folded, b.feeds(4)), 100);
        }
    }

    void weightsAloneCostNothingAtRunTime() {
        for (const Precision weights : {Precision::Int8, Precision::Int4}) {
            ModelBuilder b;
            const Outcome outcome =
                rewritten(b, b.node("Gemm", {b.input("x", {1, 32}), b.weights({8, 32})}, {{"transB", int64_t(1)}}), {},
                          {.preset = Preset::Fast, .weights = weights, .activations = Precision::Float});
            QCOMPARE(outcome.kernels.size(), 1);
            QCOMPARE(outcome.kernels[0].op, "Gemm");
        }
    }

    void aMatMulBeforeAReluKeepsItsKernel() {
        for (const char* op : {"MatMul", "Gemm"}) {
            ModelBuilder b;
            const Outcome outcome =
                rewritten(b, b.node("Relu", {b.node(op, {b.input("x", {1, 32}), b.weights({32, 8})})}), {});
            QCOMPARE(countOps(outcome.kernels, "MatMulIntegerToFloat") + countOps(outcome.kernels, "QGemm"), 1);
        }
    }

    void aPoolThatIsKeptInFloatRunsInFloat() {
        ModelBuilder b;
        const std::string pooled = b.node("AveragePool", {b.conv("a", b.input("x", {1, 4, 8, 8}), 4, 4)},
                                          {{"kernel_shape", Shape{2, 2}}}, "pool");
        const Outcome outcome =
            rewritten(b, b.conv("z", pooled, 4, 4), {}, {.preset = Preset::Fast, .keepFloat = {"pool"}});
        QCOMPARE(countOps(outcome.kernels, "AveragePool"), 1);
    }
};

EQUANT_SUITE(RewritesTest)

}  // namespace equant::test

#include "rewrites_test.moc"
