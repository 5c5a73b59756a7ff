#include "core/passes/equalize.h"
#include "core/base/json.h"
#include "core/graph/layer.h"
#include "core/passes/scale_candidates.h"
#include "core/passes/split_channels.h"
#include "core/passes/split_layers.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class EqualizeTest : public QObject {
    Q_OBJECT

    static std::string addLayer(ModelBuilder& b, const Json& layer, const std::string& from, const std::string& name) {
        Names inputs{from, b.constant(Tensor(layer["weight"]["shape"].get<Shape>(),
                                             layer["weight"]["values"].get<std::vector<float>>()))};
        if (layer.contains("bias") && layer["bias"].is_array())
            inputs.push_back(b.constant(Tensor::list(layer["bias"].get<std::vector<float>>())));
        Attributes attributes;
        for (const auto& [key, value] : layer["attributes"].items()) attributes[key] = value.get<int64_t>();
        return b.node(layer["op"], inputs, attributes, name);
    }

    /// The reference cases give only weights, so the input is sized to leave the 2×2 map that a flatten expects.
    static Graph referencePair(const Json& example) {
        ModelBuilder b;
        std::string between = b.node("Relu", {addLayer(b, example["first"], "x", "first")});
        const Layer first = Layer::of(b.graph(), b.graph().node("first")).value();
        const auto channels = int64_t(first.inputs());
        b.input("x", example["first"]["op"] == "Gemm" ? Shape{1, channels} : Shape{1, channels, 2, 2});
        if (example["first"]["op"] != "Gemm" && example["last"]["op"] == "Gemm") between = b.node("Flatten", {between});
        return b.finish({addLayer(b, example["last"], between, "last")});
    }

    static bool agrees(std::span<const float> got, const Json& expected) {
        return std::ranges::equal(got, expected.get<std::vector<double>>(),
                                  [](double a, double e) { return std::abs(a - e) <= 1e-5 * std::abs(e); });
    }

    struct Flow {
        std::string tensor;
        int64_t channels = 4;
        int spatialAxes = 0;
    };

    static Flow randomLayer(ModelBuilder& b, Random& random, const Flow& from, const std::string& name) {
        const int64_t outputs = 2 * int64_t(2 + random.below(3));
        const bool turned = random.below(2) == 0;
        const auto groups = int64_t(from.spatialAxes > 0 ? 1 + random.below(2) : 1);
        const bool rowsAreOutputs = from.spatialAxes > 0 ? !turned : turned;
        Shape shape = rowsAreOutputs ? Shape{outputs, from.channels / groups} : Shape{from.channels, outputs / groups};
        shape.resize(2 + from.spatialAxes, 2);
        std::vector<float> weights = b.random(shape).toFloats();
        weights[random.below(weights.size())] *= 30;
        Names inputs{from.tensor, b.constant(Tensor(shape, weights))};
        const bool hasBias = random.below(2) == 0;
        if (hasBias) inputs.push_back(b.weights({outputs}));
        if (from.spatialAxes > 0)
            return {b.node(turned ? "ConvTranspose" : "Conv", inputs, {{"group", groups}}, name), outputs,
                    from.spatialAxes};
        return {!hasBias && !turned ? b.node("MatMul", inputs, {}, name)
                                    : b.node("Gemm", inputs, {{"transB", int64_t(turned)}}, name),
                outputs};
    }

    static Flow randomRelay(ModelBuilder& b, Random& random, Flow flow) {
        const std::string x = flow.tensor;
        const int rank = flow.spatialAxes + 2;
        Shape pads(size_t(2) * rank);
        pads.back() = 1;
        switch (random.below(flow.spatialAxes > 0 ? 11 : 6)) {
            case 0: flow.tensor = b.node("Relu", {x}); break;
            case 1: flow.tensor = b.node("LeakyRelu", {x}); break;
            case 2: flow.tensor = b.node("Clip", {x, b.scalar(0), b.scalar(1.5F)}); break;
            case 3:
                flow.tensor =
                    b.node("PRelu", {x, b.constant(perChannelTensor(b.random({flow.channels}).toFloats(), rank, 1))});
                break;
            case 4: flow.tensor = b.node("Add", {x, b.node("Relu", {x})}); break;
            case 5:
                return {b.node("Concat", {x, b.node("Relu", {x})}, {{"axis", int64_t(1)}}), 2 * flow.channels,
                        flow.spatialAxes};
            case 6: flow.tensor = b.node("MaxPool", {x}, {{"kernel_shape", Shape(flow.spatialAxes, 2)}}); break;
            case 7: flow.tensor = b.node("Pad", {x, b.integers(pads)}); break;
            case 8: flow.tensor = b.node("AveragePool", {x}, {{"kernel_shape", Shape(flow.spatialAxes, 2)}}); break;
            case 9: return {b.node("Flatten", {b.node("GlobalAveragePool", {x})}), flow.channels, 0};
            default:
                return {b.node("ReduceMean", {x}, {{"axes", Shape{-1}}, {"keepdims", int64_t(0)}}), flow.channels,
                        flow.spatialAxes - 1};
        }
        return flow;
    }

    static Equalization searched(Graph& graph, const std::vector<Feed>& feeds, const EqualizeOptions& options = {},
                                 Granularity granularity = Granularity::Tensor) {
        const Target target = loadTarget("ort");
        return equalizeBySearch(graph, options, {{target, {.granularity = granularity}}, Samples(feeds)}, {});
    }

private Q_SLOTS:
    void matchesPpq_data() {
        QTest::addColumn<QString>("json");
        for (const Json& example : Json::parse(readFile(testData("equalization-scales.json")))) {
            QTest::newRow(example["name"].get<std::string>().c_str()) << QString::fromStdString(example.dump());
        }
    }
    void matchesPpq() {
        QFETCH(QString, json);
        const Json example = Json::parse(json.toStdString());
        Graph graph = referencePair(example);
        const std::vector<ChannelGroup> groups = findChannelGroups(graph);
        QCOMPARE(groups.size(), 1);
        const std::vector<float> first = groups[0].producerRanges(graph);
        const std::vector<float> last = groups[0].consumerRanges(graph);
        QVERIFY(agrees(first, example["first_range"]));
        QVERIFY(agrees(last, example["last_range"]));
        for (const ScaleCandidate& candidate :
             standardCandidates(first, last, example["activation_range"].get<std::vector<float>>(), 0.5)) {
            QVERIFY2(agrees(candidate.scales, example["candidates"][candidate.name]), candidate.name.c_str());
        }
        equalizeWithoutData(graph, {.rounds = 1});
        const Json& after = example["after_dfq"];
        QVERIFY(agrees(graph.constants.at(graph.node("first").input(1)).floats(), after["first_weight"]));
        QVERIFY(agrees(graph.constants.at(graph.node("last").input(1)).floats(), after["last_weight"]));
        if (const Tensor* bias = graph.constant(graph.node("first").input(2)))
            QVERIFY(agrees(bias->floats(), after["first_bias"]));
    }

    void everyPassKeepsTheFloatOutputOfRandomPairs() {
        size_t channelSplits = 0;
        for (uint64_t seed = 0; seed < 150; ++seed) {
            ModelBuilder b(seed);
            Random random(seed);
            Flow flow{.spatialAxes = int(seed % 4)};
            Shape shape{2, flow.channels};
            shape.resize(2 + flow.spatialAxes, 6);
            flow.tensor = b.input("x", shape);
            flow = randomLayer(b, random, flow, "first");
            for (size_t relays = random.below(3); relays > 0; --relays) flow = randomRelay(b, random, flow);
            const Graph source = b.finish({randomLayer(b, random, flow, "last").tensor});
            const auto feeds = b.feeds(2);
            const std::string which = fmt::format("seed {}", seed);

            std::array<Graph, 4> variants{source, source, source, source};
            QVERIFY2(equalizeWithoutData(variants[0], {.layerNorm = seed % 2 == 0, .bounds = BoundCrossing::Any})
                         .report.changedNodes.contains("last"),
                     which.c_str());
            QCOMPARE(
                splitLayers(variants[1], {{"first", "last"}, 0.5, SplitMethod(seed % 2)}, seed).changedNodes.size(), 4);
            channelSplits += splitChannels(variants[2]).changedNodes.empty() ? 0 : 1;
            if (seed % 5 == 0) searched(variants[3], feeds);
            for (const Graph& variant : variants)
                QVERIFY2(snrBetween(source, variant, feeds, Execution::Literal) > 95, which.c_str());
        }
        QVERIFY(channelSplits > 15);
    }

    void tiesLayersThatShareChannels() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 2, 6, 6});
        const std::string trunk = b.conv("a", x, 2, 4);
        const std::string sum = b.node("Add", {trunk, b.conv("b", trunk, 4, 4, 3)});
        const std::string larger = b.node("Resize", {sum, "", b.constant(Tensor::list<float>({1, 1, 2, 2}))});
        const std::string gated =
            b.node("Mul", {larger, b.node("Sigmoid", {b.conv("gate", b.node("GlobalAveragePool", {larger}), 4, 4)})});
        const Graph source =
            b.finish({b.node("Gemm", {b.node("Reshape", {gated, b.integers({1, -1})}), b.weights({576, 3})}, {}, "c")});
        Graph graph = source;
        const Equalization result = equalizeWithoutData(graph, {});
        QCOMPARE(result.pairs.size(), 1);
        QCOMPARE(result.pairs[0].producers, (Names{"a", "b"}));
        QCOMPARE(result.pairs[0].consumers, (Names{"b", "gate", "c"}));
        const auto feeds = b.feeds(4);
        QVERIFY(snrBetween(source, graph, feeds) > 100);
        searched(graph, feeds, {.lossThreshold = 1});
        QVERIFY(snrBetween(source, graph, feeds) > 100);
    }

    void anOutputEndsAPairAndADeadChannelKeepsItsScale() {
        ModelBuilder b;
        const std::string between =
            b.node("Conv", {b.input("x", {1, 1, 2, 2}), b.constant(Tensor({2, 1, 1, 1}, std::vector<float>{0, 4}))});
        const std::string last = b.node("Conv", {between, b.constant(Tensor({1, 2, 1, 1}, std::vector<float>{3, 1}))});
        QVERIFY(findChannelGroups(b.finish({between, last})).empty());
        Graph graph = b.finish({last});
        QCOMPARE(equalizeWithoutData(graph, {}).pairs.at(0).scales, (std::vector{1.F, 0.5F}));
    }

    void crossesRelu6OnlyExactly() {
        ModelBuilder b;
        const std::string first =
            b.node("Conv", {b.input("x", {1, 1, 8, 8}), b.constant(Tensor({2, 1, 1, 1}, std::vector<float>{0.02F, 9}))},
                   {}, "first");
        const std::string bounded = b.node("Clip", {first, b.scalar(0), b.scalar(6)});
        const Graph source =
            b.finish({b.node("Conv", {bounded, b.constant(Tensor({2, 1, 1, 1}, std::vector<float>{100, 0.3F}))},
                             {{"group", int64_t(2)}})});
        const auto feeds = b.feeds(24);
        Graph untouched = source;
        QVERIFY(hasCode(equalizeWithoutData(untouched, {}).report.notes, "bounds-skipped"));

        const Workbench bench;
        const Document document = bench.quantize(source, feeds, {});
        QCOMPARE(countOps(document.graph->nodes, "Min"), 1);
        QVERIFY(snrBetween(source, *document.graph, {{{"x", b.random({1, 1, 8, 8}, 500)}}}) > 100);
        const Graph out = bench.exported(document);
        QCOMPARE(countOps(out.nodes, "Min"), 0);
        QVERIFY(snrBetween(source, out, feeds) >
                snrBetween(source, bench.exported(bench.quantize(source, feeds)), feeds) + 10);
    }

    void theSearchReportsEveryTrialAndObeysItsThreshold() {
        ModelBuilder b;
        const Graph source = smallCnn(b, 100);
        const auto feeds = b.feeds(16);
        Graph graph = source;
        const std::vector<PairTrial> trials = searched(graph, feeds).trials;
        Names names;
        for (size_t i = 0; i < 7; ++i) names.push_back(trials.at(i).candidate);
        QCOMPARE(names, (Names{"standing", "dfq", "ssd1", "ssd2", "ssd3", "even", "half"}));
        COMPARE_NEAR(trials[0].threshold / trials[0].loss, 0.8, 1e-12);
        const auto winner = std::ranges::min_element(trials.begin(), trials.begin() + 7, {}, &PairTrial::loss);
        QVERIFY(winner->accepted && winner->loss < 0.1 * trials[0].loss);
        for (const PairTrial& trial : trials)
            QVERIFY(!trial.accepted || trial.candidate == "standing" || trial.loss < trial.threshold);

        graph = source;
        const Equalization strict = searched(graph, feeds, {.lossThreshold = 1e-9});
        QVERIFY(strict.report.changedNodes.empty());
        QCOMPARE(strict.trials.back().round, 0);
    }

    void putsAMulBesideAnActivationThatNoScalePasses() {
        ModelBuilder b;
        const std::string first = b.node(
            "Conv",
            {b.input("x", {1, 1, 8, 8}), b.constant(Tensor({4, 1, 1, 1}, std::vector<float>{0.02F, 0.03F, 0.01F, 9}))});
        const Graph source = b.finish({b.node(
            "Conv",
            {b.node("Softsign", {first}), b.constant(Tensor({4, 1, 1, 1}, std::vector<float>{100, 90, 120, 0.3F}))},
            {{"group", int64_t(4)}})});
        const auto feeds = b.feeds(24);
        const Workbench bench;
        const Document document = bench.quantize(source, feeds, {});
        QVERIFY(countOps(document.graph->nodes, "Mul") > 0);
        QVERIFY(snrBetween(source, *document.graph, feeds) > 100);
        const Document plain = bench.quantize(source, feeds, {.options = EqualizeOptions{.addScales = false}});
        QCOMPARE(countOps(plain.graph->nodes, "Mul"), 0);
        QVERIFY(snrBetween(source, bench.exported(document), feeds) >
                snrBetween(source, bench.exported(plain), feeds) + 10);
    }
};

EQUANT_SUITE(EqualizeTest)

}  // namespace equant::test

#include "equalize_test.moc"
