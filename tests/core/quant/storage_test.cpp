#include "core/graph/model_file.h"
#include "core/graph/proto.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <cmath>

namespace equant::test {
namespace {

constexpr int64_t kWidth = 128;

/// Grows a residual network in which a few matrices are read in many ways.
class SharingModel {
public:
    explicit SharingModel(uint64_t seed) : m_builder(seed), m_random(seed) {
        for (size_t count = 1 + m_random.below(3); m_matrices.size() < count;)
            m_matrices.push_back(m_builder.weights({kWidth, kWidth}, 0.05F));
        m_builder.input("flag", {}, DataType::Bool);
        m_builder.input("rows", {4}, DataType::Int64);
        std::string tensor = m_builder.input("x", {4, kWidth});
        for (const std::string& matrix : m_matrices) tensor = block(tensor, matrix);
        for (int extra = 0; extra < 3; ++extra) tensor = block(tensor, anyMatrix());
        if (m_random.below(2) == 0) {
            // These are read only in the branches.
            m_matrices = {m_builder.weights({kWidth, kWidth}, 0.05F), m_builder.weights({kWidth, kWidth}, 0.05F)};
            const auto branch = [&] {
                return layer(layer(m_builder.node("Tanh", {tensor}), m_matrices[0]), m_matrices[1]);
            };
            tensor = m_builder.node("If", {"flag"},
                                    {{"then_branch", m_builder.body(branch)}, {"else_branch", m_builder.body(branch)}});
        }
        graph = m_builder.finish({tensor});
        graph.outputs[0] = {tensor, DataType::Float, Shape{4, kWidth}};
    }

    std::vector<Feed> feeds(size_t count) {
        std::vector<Feed> feeds(count);
        for (Feed& feed : feeds) {
            Shape rows(4);
            std::ranges::generate(rows, [&] { return m_random.below(kWidth); });
            feed = {{"x", m_builder.random({4, kWidth})},
                    {"rows", Tensor::list(rows)},
                    {"flag", Tensor::scalar(int64_t(m_random.below(2))).cast(DataType::Bool)}};
        }
        return feeds;
    }

    Graph graph;

private:
    const std::string& anyMatrix() { return m_matrices[m_random.below(m_matrices.size())]; }

    std::string layer(const std::string& tensor, const std::string& weights) {
        return m_builder.node("Relu", {m_builder.node("MatMul", {tensor, weights})});
    }

    std::string read(const std::string& tensor, const std::string& matrix) {
        ModelBuilder& b = m_builder;
        switch (m_random.below(8)) {
            case 0: return b.node("Gather", {matrix, "rows"});
            case 1: return layer(tensor, b.node("Transpose", {matrix}));
            case 2: return layer(tensor, b.node("Mul", {matrix, b.scalar(0.7F)}));
            case 3: return b.node("Gemm", {tensor, matrix}, {{"transB", int64_t(1)}});
            case 4: return b.node("Transpose", {b.node("MatMul", {matrix, b.node("Transpose", {tensor})})});
            case 5: {
                const std::string filters = b.node("Reshape", {matrix, b.integers({kWidth, kWidth, 1})});
                return b.node("Flatten", {b.node("Conv", {b.node("Unsqueeze", {tensor, b.integers({2})}), filters})});
            }
            default: return b.node("Mul", {layer(tensor, matrix), b.scalar(0.9F)});
        }
    }

    std::string block(const std::string& tensor, const std::string& matrix) {
        return m_builder.node("Add", {tensor, read(tensor, matrix)});
    }

    ModelBuilder m_builder;
    Random m_random;
    Names m_matrices;
};

double storedBytesIn(const Graph& graph) {
    double bytes = 0;
    for (const auto& [name, value] : graph.constants) bytes += double(value.byteSize());
    for (const Node& node : graph.nodes) {
        for (const auto& body : node.bodies()) bytes += storedBytesIn(*body);
    }
    return bytes;
}

}  // namespace

class StorageTest : public QObject {
    Q_OBJECT

    Workbench m_bench;

    Graph exported(const Graph& model, const std::vector<Feed>& feeds, const Recipe& recipe = {}) {
        return m_bench.exported(m_bench.quantize(model, feeds, recipe));
    }

private Q_SLOTS:
    void whatTheSourceStoresOnceTheExportStoresOnce() {
        for (uint64_t seed = 0; seed < 40; ++seed) {
            SharingModel source(seed);
            const Graph result = m_bench.exported(m_bench.quantize(source.graph, source.feeds(24), {}, seed % 10 == 0));
            const double share = storedBytesIn(result) / storedBytesIn(source.graph);
            const double db = snrBetween(source.graph, result, source.feeds(16));
            QVERIFY2(share <= 0.4 && db > 20,
                     fmt::format("seed {}: {} of the weights, {} dB", seed, share, db).c_str());
        }
    }

    void branchesThatShareWeightsGetTheRepairs() {
        ModelBuilder b;
        std::vector<float> gains;
        std::vector<float> inverses;
        for (int channel = 0; channel < kWidth; ++channel)
            inverses.push_back(1 / gains.emplace_back(channel % 16 == 0 ? 100 : 1));
        const Names weights{b.constant(scaledAlong(b.random({kWidth, kWidth}), 1, gains)),
                            b.constant(scaledAlong(b.random({kWidth, kWidth}), 0, inverses))};
        const std::string x = b.input("x", {4, kWidth});
        const auto branch = [&](const char* op) {
            return b.body([&] {
                return b.node("MatMul",
                              {b.node("Relu", {b.node("MatMul", {b.node(op, {x}), weights[0]})}), weights[1]});
            });
        };
        const Graph model = b.finish({b.node("If", {b.input("flag", {}, DataType::Bool)},
                                             {{"then_branch", branch("Neg")}, {"else_branch", branch("Tanh")}})});
        const auto feeds = [&](int64_t every) {
            std::vector<Feed> some = b.feeds(48);
            for (int64_t i = 0; i < std::ssize(some); ++i)
                some[i]["flag"] = Tensor::scalar(i % every).cast(DataType::Bool);
            return some;
        };
        const Graph result = exported(model, feeds(2));
        // Without equalization, the quiet channels have two or three steps.
        QVERIFY(snrBetween(model, result, feeds(1)) > 30 && snrBetween(model, result, feeds(1000)) > 30);
        QCOMPARE_LT(storedBytesIn(result), 0.3 * storedBytesIn(model));
    }

    void aGridKeepsItsNeighboursApart() {
        ModelBuilder b;
        std::vector<float> places(8192);
        std::ranges::generate(places, [next = 0]() mutable { return float(next++ % 4096) / 8; });
        const std::string shift = b.node("MatMul", {b.input("x", {2, 64}), b.weights({64, 1}, 0.01F)});
        const Graph model = b.finish({b.node("Add", {shift, b.constant(Tensor({2, 4096}, places))})});
        const Graph result = exported(model, b.feeds(8));
        // Steps of 512 / 32767 against values of about 300 leave 96 dB, and 8 bits would leave 48.
        QVERIFY(snrBetween(model, result, b.feeds(8)) > 85);
        QCOMPARE_LT(storedBytesIn(result), 0.55 * storedBytesIn(model));
    }

    void aRampBesideAMaskStaysInFloat() {
        ModelBuilder b;
        std::vector<float> bias(4096);
        for (int i = 0; i < 4096; ++i) bias[i] = i % 64 > i / 64 ? -1e9F : 0.1F * float(i % 64);
        const std::string scores = b.node("MatMul", {b.input("x", {64, 64}), b.weights({64, 64}, 0.05F)});
        const Graph model =
            b.finish({b.node("Softmax", {b.node("Add", {scores, b.constant(Tensor({64, 64}, bias))})})});
        QVERIFY(snrBetween(model, exported(model, b.feeds(8)), b.feeds(8)) > 35);
    }

    void theNotesOfAnExporterAreDropped() {
        ModelBuilder b;
        onnx::ModelProto proto = toProto(b.finish({b.node("MatMul", {b.input("x", {1, 8}), b.weights({8, 8})})}), {});
        onnx::NodeProto& node = *proto.mutable_graph()->mutable_node(0);
        node.set_doc_string("a stack trace");
        node.add_metadata_props()->set_value("a stack trace");
        const Path source = m_bench.write("traced.onnx", proto.SerializeAsString());
        exportModel(runRecipe(openModel(source), {.activations = Precision::Float}), m_bench.path("bare.onnx"));
        QCOMPARE(readFile(m_bench.path("bare.onnx")).find("a stack trace"), std::string::npos);
    }
};

EQUANT_SUITE(StorageTest)

}  // namespace equant::test

#include "storage_test.moc"
