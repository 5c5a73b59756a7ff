#include "core/export/stretching.h"
#include "core/graph/dependence.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <numeric>

namespace equant::test {

class BeyondSamplesTest : public QObject {
    Q_OBJECT

    static Attributes toFloat() { return {{"to", int64_t(DataType::Float)}}; }

    /// A column of the positions in "x", counted by the model itself.
    static std::string countedPositions(ModelBuilder& b) {
        const auto number = [&](int64_t value) { return b.constant(Tensor::scalar(value)); };
        const std::string length = b.node("Gather", {b.node("Shape", {"x"}), number(1)});
        return b.node("Unsqueeze",
                      {b.node("Cast", {b.node("Range", {number(0), length, number(1)})}, toFloat()), b.integers({1})});
    }

    static std::vector<Feed> ofLength(ModelBuilder& b, int64_t length) {
        std::vector<Feed> feeds(16);
        for (Feed& feed : feeds) feed["x"] = b.random({1, length, 16});
        return feeds;
    }

    Workbench m_bench;

private Q_SLOTS:
    void growthEndsWhereItIsDividedOut() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, kUnknownSize, 16});
        const std::string places = countedPositions(b);
        const std::string sum = b.node("ReduceSum", {x, b.integers({1})});
        const std::string last = b.node("ReduceMax", {places});
        const std::string width =
            b.node("Cast", {b.node("Gather", {b.node("Shape", {x}), b.integers({2})})}, toFloat());
        const Names grow{places, sum, b.node("Add", {x, places}),
                         b.node("CumSum", {x, b.constant(Tensor::scalar<int64_t>(1))})};
        const Names stay{b.node("Div", {places, last}),
                         b.node("Div", {sum, last}),
                         b.node("Sin", {places}),
                         b.node("Mul", {x, width}),
                         b.node("ReduceSum", {x, b.integers({2})}),
                         b.node("Cast", {b.input("attention_mask", {1, kUnknownSize}, DataType::Int64)}, toFloat())};
        Names all = grow;
        all.insert(all.end(), stay.begin(), stay.end());
        const NameSet growing = growingTensors(b.finish(all));
        for (const std::string& name : grow) QVERIFY2(growing.contains(name), name.c_str());
        for (const std::string& name : stay) QVERIFY2(!growing.contains(name), name.c_str());
    }

    void anglesStayExactOnLongerInputs() {
        ModelBuilder b;
        const std::string hidden = b.node("MatMul", {b.input("x", {1, kUnknownSize, 16}), b.weights({16, 16})});
        const std::string angles = b.node("MatMul", {countedPositions(b), b.weights({1, 16})});
        const Graph model =
            b.finish({b.node("MatMul", {b.node("Mul", {hidden, b.node("Cos", {angles})}), b.weights({16, 16})})});
        for (const char* target : {"ort", "qnn"}) {
            const Document document = m_bench.quantize(model, ofLength(b, 12), {.target = target, .format = "qdq"});
            QCOMPARE(document.plan->quantizedLayers(*document.graph), 2);
            QVERIFY2(snrBetween(model, m_bench.exported(document), ofLength(b, 400), Execution::Literal) > 27, target);
        }
    }

    void aLayerThatReadsPositionsGetsNoFixedRange() {
        ModelBuilder b;
        b.input("x", {1, kUnknownSize, 16});
        const std::string hidden =
            b.node("Relu", {b.node("MatMul", {b.node("Add", {"x", countedPositions(b)}), b.weights({16, 32})})});
        const Graph model = b.finish({b.node("MatMul", {hidden, b.weights({32, 16})})});
        const Document document = m_bench.quantize(model, ofLength(b, 12), {});
        QCOMPARE(document.plan->integerLayers(*document.graph), 2);
        QVERIFY(snrBetween(model, m_bench.exported(document), ofLength(b, 400)) > 27);
    }

    void aLayerThatNoSampleReachedGetsNoFixedRange() {
        ModelBuilder b;
        const Graph model =
            b.finish({b.node("Add", {b.node("MatMul", {b.input("x", {1, 16}), b.weights({16, 16})}),
                                     b.node("MatMul", {b.input("hint", {1, 16}), b.weights({16, 16})})})});
        std::vector<Feed> feeds = b.feeds(16);
        for (Feed& feed : feeds) feed["hint"] = b.random({1, 16}, 0);
        QVERIFY(snrBetween(model, m_bench.exported(m_bench.quantize(model, feeds)), b.feeds(16)) > 30);
    }

    void placesToSampleAtAreNeverQuantized() {
        ModelBuilder b;
        std::vector<float> columns(512);
        std::iota(columns.begin(), columns.end(), 0.F);
        const std::string shift = b.node("MatMul", {b.input("x", {1, 16}), b.weights({16, 512}, 0.02F)});
        const std::string place = b.node("Add", {b.node("Sigmoid", {shift}), b.constant(Tensor({1, 512}, columns))});
        const Graph model = b.finish({b.node("Sub", {place, b.node("Floor", {place})})});
        const Graph exported = m_bench.exported(
            m_bench.quantize(model, b.feeds(16), {.preset = Preset::Fast, .target = "qnn", .format = "qdq"}));
        QVERIFY(snrBetween(model, exported, b.feeds(16), Execution::Literal) > 30);
    }

    void aStretchedSampleGoesOnCounting() {
        ModelBuilder b;
        for (const char* name : {"tokens", "positions"}) b.input(name, {kUnknownSize, kUnknownSize}, DataType::Int64);
        const Feed longer =
            stretched(b.graph(), {{"tokens", Tensor({1, 2}, Shape{9, 4})}, {"positions", Tensor({1, 2}, Shape{0, 1})}})
                .value();
        QCOMPARE(longer.at("tokens").toIntegers(), (Shape{9, 4, 9, 4, 9, 4, 9, 4}));
        QCOMPARE(longer.at("positions").toIntegers(), (Shape{0, 1, 2, 3, 4, 5, 6, 7}));
    }

    void verificationFindsWhatFailsOnLongerInputs() {
        // Nothing in the graph says that this sum over all pairs of positions grows.
        ModelBuilder b;
        const std::string x = b.input("x", {1, kUnknownSize, 16});
        const std::string moments = b.node("Einsum", {x, x}, {{"equation", "btd,bte->bde"}});
        const Graph model = b.finish({b.node("MatMul", {moments, b.weights({16, 16})})});
        QVERIFY(hasCode(verify(m_bench.quantize(model, ofLength(b, 64))).findings(), "worse-when-longer"));
        const Document dynamic = m_bench.quantize(model, ofLength(b, 64), {.activations = Precision::Dynamic});
        QVERIFY(!hasCode(verify(dynamic).findings(), "worse-when-longer"));
    }
};

EQUANT_SUITE(BeyondSamplesTest)

}  // namespace equant::test

#include "beyond_samples_test.moc"
