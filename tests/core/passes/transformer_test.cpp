#ifndef Q_MOC_RUN  // Qt 6.4's moc cannot parse it.
#include <numbers>
#endif

#include "core/analysis/summary.h"
#include "core/graph/model_file.h"
#include "core/runtime/onnx_runtime.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {
namespace {

constexpr int64_t kModelWidth = 32;

struct EncoderForm {
    bool spelledOut = false;
    bool normsFirst = false;
    int64_t tokens = 8;
    float outlier = 1;  ///< the gain and the offset of two of the normalization's channels
};

/// One block of attention and a feed-forward network with GELU.
class EncoderBuilder {
public:
    EncoderBuilder(ModelBuilder& builder, EncoderForm form) : m_b(builder), m_form(form) {}

    Graph build() {
        const std::string x = m_b.input("x", {1, m_form.tokens, kModelWidth});
        const std::string first = norm(x);
        const std::string attended = m_b.node("Add", {attention(first), m_form.normsFirst ? x : first});
        const std::string second = norm(attended);
        return m_b.finish({linear(gelu(linear(second, "up", true)), "down")});
    }

private:
    std::string linear(const std::string& input, const std::string& name, bool readsNorm = false) {
        std::vector<float> rows(kModelWidth, 1);
        // A trained layer reads an outlier channel with small weights.
        if (readsNorm) rows[0] = rows[1] = 1 / m_form.outlier;
        const Tensor weights = scaledAlong(m_b.random({kModelWidth, kModelWidth}, 0.18F), 0, rows);
        return m_b.node(
            "Add", {m_b.node("MatMul", {input, m_b.constant(weights)}, {}, name), m_b.weights({kModelWidth}, 0.1F)});
    }

    std::string norm(const std::string& x) {
        std::vector<float> gains(kModelWidth, 1);
        std::vector<float> offsets(kModelWidth);
        gains[0] = offsets[1] = m_form.outlier;
        const std::string gain = m_b.constant(Tensor::list(gains));
        const std::string offset = m_b.constant(Tensor::list(offsets));
        if (!m_form.spelledOut) return m_b.node("LayerNormalization", {x, gain, offset});
        const Attributes last{{"axes", Shape{-1}}};
        const std::string centred = m_b.node("Sub", {x, m_b.node("ReduceMean", {x}, last)});
        const std::string variance = m_b.node("ReduceMean", {m_b.node("Pow", {centred, m_b.scalar(2)})}, last);
        const std::string deviation = m_b.node("Sqrt", {m_b.node("Add", {variance, m_b.scalar(1e-5F)})});
        return m_b.node("Add", {m_b.node("Mul", {m_b.node("Div", {centred, deviation}), gain}), offset});
    }

    std::string gelu(const std::string& x) {
        if (!m_form.spelledOut) return m_b.node("Gelu", {x});
        const std::string erf = m_b.node("Erf", {m_b.node("Div", {x, m_b.scalar(std::numbers::sqrt2_v<float>)})});
        return m_b.node("Mul", {m_b.node("Mul", {x, m_b.node("Add", {erf, m_b.scalar(1)})}), m_b.scalar(0.5F)});
    }

    std::string attention(const std::string& x) {
        const std::string keys = m_b.node("Transpose", {linear(x, "k", true)}, {{"perm", Shape{0, 2, 1}}});
        const std::string scores = m_b.node("MatMul", {linear(x, "q", true), keys}, {}, "scores");
        const std::string weights = m_b.node("Softmax", {m_b.node("Mul", {scores, m_b.scalar(0.2F)})}, {}, "softmax");
        return linear(m_b.node("MatMul", {weights, linear(x, "v", true)}, {}, "mix"), "out");
    }

    ModelBuilder& m_b;
    EncoderForm m_form;
};

Recipe smoothingOnly() {
    Recipe recipe{.preset = Preset::Fast};
    recipe.setRuns("smooth", true);
    return recipe;
}

}  // namespace

class TransformerTest : public QObject {
    Q_OBJECT

    static void addForms() {
        QTest::addColumn<bool>("spelledOut");
        QTest::addColumn<bool>("normsFirst");
        QTest::newRow("fused, norms first") << false << true;
        QTest::newRow("fused, norms last") << false << false;
        QTest::newRow("spelled out, norms first") << true << true;
        QTest::newRow("spelled out, norms last") << true << false;
    }

    /// In the form of the current row, with samples to calibrate on and unseen ones.
    static std::tuple<Graph, std::vector<Feed>, std::vector<Feed>> encoderWithOutliers() {
        QFETCH(bool, spelledOut);
        QFETCH(bool, normsFirst);
        ModelBuilder b(2, spelledOut ? 17 : 20);
        const Graph model =
            EncoderBuilder(b, {.spelledOut = spelledOut, .normsFirst = normsFirst, .outlier = 40}).build();
        return {model, b.feeds(48), b.feeds(16)};
    }

    Document transformed(const Graph& model, const std::vector<Feed>& feeds, Recipe recipe = smoothingOnly()) const {
        recipe.data.path = m_bench.saveFeeds(feeds);
        return transformModel(openModel(m_bench.save(model)), recipe);
    }

    Workbench m_bench;

private Q_SLOTS:
    void everyRepairTakesFp8() {
        ModelBuilder b(1, 20);
        const Graph model = EncoderBuilder(b, {}).build();
        const Recipe recipe{.preset = Preset::Best,
                            .target = "tensorrt",
                            .weights = Precision::Float8,
                            .activations = Precision::Float8,
                            .options = RoundingOptions{.method = RoundingMethod::Gptq}};
        // Three bits of mantissa leave each tensor about 31 dB.
        QVERIFY(verify(m_bench.quantize(model, b.feeds(16), recipe)).evaluation->accuracy.worstSnrDb() > 15);
    }

    void findsTheBlocksAndQuantizesAroundThem_data() { addForms(); }
    void findsTheBlocksAndQuantizesAroundThem() {
        QFETCH(bool, spelledOut);
        QFETCH(bool, normsFirst);
        ModelBuilder b(1, spelledOut ? 17 : 20);
        const Graph model = EncoderBuilder(b, {spelledOut, normsFirst}).build();
        QVERIFY(summarize(model).blocks ==
                (std::map<std::string, size_t>{{"GELU", 1}, {"LayerNorm", 2}, {"attention", 1}}));
        const Document document = verify(m_bench.quantize(model, b.feeds(16)));
        QCOMPARE(document.evaluation->kernels->integer, 8);
        QVERIFY(!document.plan->quantizer("scores.out"));
        for (const Node& node : document.graph->nodes)
            QVERIFY2(node.is({"MatMul", "Transpose"}) || !document.plan->node(node.name), node.name.c_str());
    }

    void smoothingKeepsTheFloatResultAndTamesOutliers_data() { addForms(); }
    void smoothingKeepsTheFloatResultAndTamesOutliers() {
        QFETCH(bool, normsFirst);
        const auto [model, feeds, unseen] = encoderWithOutliers();
        const Document smoothed = transformed(model, feeds);
        QVERIFY(snrBetween(model, *smoothed.graph, unseen) > 90);
        // Where no skip connection reads the normalization, it takes the change in.
        QCOMPARE(smoothed.graph->node("q").input(0) == model.node("q").input(0), normsFirst);
        const double plain = snrBetween(model, m_bench.exported(m_bench.quantize(model, feeds)), unseen);
        QVERIFY(snrBetween(model, m_bench.exported(m_bench.quantize(model, feeds, smoothingOnly())), unseen) >
                plain + 10);
    }

    void strongChannelsGetFinerWeightsAtFourBits_data() { addForms(); }
    void strongChannelsGetFinerWeightsAtFourBits() {
        const auto [model, feeds, unseen] = encoderWithOutliers();
        Recipe recipe{.preset = Preset::Fast, .weights = Precision::Int4, .activations = Precision::Float};
        const double plain = snrBetween(model, m_bench.exported(m_bench.quantize(model, feeds, recipe)), unseen);
        recipe.setRuns("smooth", true);
        QVERIFY(snrBetween(model, *transformed(model, feeds, recipe).graph, unseen) > 90);
        // Unscaled, the weights of the two strong channels round to zero.
        QVERIFY(snrBetween(model, m_bench.exported(m_bench.quantize(model, feeds, recipe)), unseen) > plain + 3);
    }

    void scalesFoldThroughAReshapeUnlessItsInputIsReadElsewhere() {
        for (const bool isReadElsewhere : {false, true}) {
            ModelBuilder b(5, 20);
            std::vector<float> gains(kModelWidth, 1);
            gains[0] = 40;
            const std::string normed =
                b.node("LayerNormalization", {b.input("x", {2, 8, kModelWidth}), b.constant(Tensor::list(gains))});
            const std::string rows = b.node("Reshape", {normed, b.integers({-1, kModelWidth})});
            for (float& gain : gains) gain = 1 / gain;
            const std::string weights = b.constant(scaledAlong(b.random({kModelWidth, 16}), 0, gains));
            Names outputs{b.node("Gemm", {rows, weights, b.weights({16})}, {}, "layer")};
            if (isReadElsewhere) outputs.push_back(b.node("Neg", {normed}));
            const Graph model = b.finish(outputs);
            const Document smoothed = transformed(model, b.feeds(16));
            QVERIFY(hasCode(smoothed.steps.at(0).notes, "smoothed"));
            QVERIFY(snrBetween(model, *smoothed.graph, b.feeds(4)) > 90);
            QCOMPARE(smoothed.graph->node("layer").input(0) != rows, isReadElsewhere);
        }
    }

    void aStrengthOfOneEvensOutTheRanges() {
        ModelBuilder b(3, 20);
        const Graph model = EncoderBuilder(b, {.normsFirst = true, .outlier = 40}).build();
        const std::vector<Feed> feeds = b.feeds(32);
        Recipe recipe = smoothingOnly();
        recipe.options.edit<SmoothOptions>().strength = 1;
        const Document document = transformed(model, feeds, recipe);
        const std::string tensor = document.graph->node("q").input(0);
        Statistics statistics;
        collectMissing(statistics, *document.graph, {tensor}, Samples(feeds), {});
        QVERIFY(statistics.at(tensor)->range.magnitude() < 2 * statistics.at(tensor)->channels[5].range.magnitude());
    }

    void rescalesAttentionOverManyKeys() {
        for (const int64_t opset : {17, 20}) {
            ModelBuilder b(4, opset);
            const Graph model = EncoderBuilder(b, {.spelledOut = opset == 17, .tokens = 256}).build();
            const std::vector<Feed> feeds = b.feeds(8);
            const Document document = transformed(model, feeds);
            QVERIFY(hasCode(document.steps.at(0).notes, "attention-rows-rescaled"));
            QVERIFY(snrBetween(model, *document.graph, feeds) > 90);
            const std::string rows = document.graph->node("mix").input(0);
            const Tensor weights = Session(document.graph->extract({rows})).run(feeds[0]).at(rows);
            COMPARE_NEAR(Range::of(weights.row(0).row(7).floats()).max, 1, 1e-6);
        }
    }

    void storesEmbeddingTablesInEightBits() {
        ModelBuilder b;
        // Rows of very different size, as rare and common words have.
        std::vector<float> sizes(512, 0.01F);
        sizes[0] = 100;
        const std::string table = b.constant(scaledAlong(b.random({512, 64}), 0, sizes));
        const std::string words = b.node("Gather", {table, b.input("ids", {1, 4}, DataType::Int64)}, {}, "words");
        const Graph model = b.finish({words, b.node("MatMul", {words, b.weights({64, 4})})});
        const std::vector<Feed> feeds{{{"ids", Tensor({1, 4}, std::vector<int64_t>{3, 77, 511, -2})}}};
        const Document document = verify(m_bench.quantize(model, feeds));
        QVERIFY(double(document.evaluation->bytes) < 0.3 * double(document.evaluation->floatBytes));
        // Values of deviation 1 that reach about 2.3, on 127 steps: 45.6 dB.
        COMPARE_NEAR(document.evaluation->accuracy.outputs.at(0).snrDb, 45.6, 1.5);
        const Document kept = verify(applyEdit(document, edits::Dequantize{{"words"}}));
        QVERIFY(kept.evaluation->accuracy.outputs.at(0).snrDb > 150);
    }

    void blockedWeightsRunAsMatMulNBitsAndBeatPlainRounding() {
        ModelBuilder b;
        // Inputs that move together leave room for one weight's error to be made up for by others.
        const std::string spread = b.node("Tile", {b.input("x", {1, 16, 16}), b.integers({1, 1, 4})});
        const Graph model =
            b.finish({b.node("Add", {b.node("MatMul", {spread, b.weights({64, 32})}), b.weights({32})})});
        const std::vector<Feed> feeds = b.feeds(32);
        const auto quantized = [&](Preset preset) {
            return m_bench.exported(m_bench.quantize(
                model, feeds, {.preset = preset, .weights = Precision::Int4, .activations = Precision::Float}));
        };
        const double plain = snrBetween(model, quantized(Preset::Fast), b.feeds(8));
        QVERIFY(snrBetween(model, quantized(Preset::Balanced), b.feeds(8)) > plain + 3);
        QCOMPARE(countOps(fusedNodes(m_bench.path("out.onnx")), "MatMulNBits"), 1);
    }
};

EQUANT_SUITE(TransformerTest)

}  // namespace equant::test

#include "transformer_test.moc"
