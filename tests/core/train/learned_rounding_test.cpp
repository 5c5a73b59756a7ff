#include "core/train/learned_rounding.h"

#include "core/analysis/accuracy.h"
#include "core/train/blocks.h"
#include "core/train/cholesky.h"
#include "core/train/gptq.h"
#include "tests/core/train/fixtures.h"
#include "tests/support/suite.h"

namespace equant::test {
namespace {

const PlacementOptions kCoarseWeights{.weights = Precision::Int4};

/// Neighbouring elements are alike, as in real data. On white noise, no rounding beats the nearest.
std::vector<Feed> smoothFeeds(ModelBuilder& model, size_t count) {
    std::vector<Feed> feeds = model.feeds(count);
    for (Feed& feed : feeds) {
        std::vector<float> values = feed["x"].toFloats();
        for (size_t i = 1; i < values.size(); ++i) values[i] = 0.95F * values[i - 1] + 0.3F * values[i];
        feed["x"] = Tensor(feed["x"].shape(), std::move(values));
    }
    return feeds;
}

struct Rounded {
    Plan plan;
    PassReport report;
    double gainDb = 0;  ///< on samples that it was not fitted to
};

Rounded roundedWith(ModelBuilder model, const Graph& graph, const PlacementOptions& placement,
                    const RoundingOptions& options, const Context& context = {}, const TrainingCallback& onPoint = {}) {
    const Target target = loadTarget("ort");
    const Samples samples(smoothFeeds(model, 512));
    const std::vector<Feed> unseen = smoothFeeds(model, 256);
    Rounded result{calibratedPlan(graph, target, placement, samples)};
    const double before = snrOfPlan(graph, result.plan, target, unseen);
    result.report = learnRounding(graph, result.plan, target, options, samples, 1, context, onPoint);
    result.gainDb = snrOfPlan(graph, result.plan, target, unseen) - before;
    return result;
}

std::vector<Names> layersOfBlocks(const std::vector<Block>& blocks) {
    std::vector<Names> names;
    for (const Block& block : blocks) {
        names.emplace_back();
        for (const Block::Member& member : block.layers) names.back().push_back(member.layer->name);
    }
    return names;
}

}  // namespace

class LearnedRoundingTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void factorizesAcrossPanels() {
        // min(i, j) + 1 is L Lᵀ for a triangle of ones, and L⁻¹ takes differences.
        constexpr size_t kSize = 300;
        std::vector<float> matrix((kSize + 1) * kSize);
        for (size_t i = 0; i < kSize * kSize; ++i) matrix[i] = float(std::min(i / kSize, i % kSize) + 1);
        for (size_t j = 0; j < kSize; ++j) matrix[kSize * kSize + j] = float((j + 1) * (j + 1));
        QVERIFY(factorize(matrix, kSize, {}));
        for (size_t j = 0; j < kSize; ++j) {
            for (size_t i = j; i < kSize; ++i) QCOMPARE(matrix[i * kSize + j], 1.F);
            QCOMPARE(matrix[kSize * kSize + j], float(2 * j + 1));
        }
        std::vector<float> indefinite{1, 2, 2, 1};
        QVERIFY(!factorize(indefinite, 2, {}));
    }

    void oneWeightMakesUpForAnother() {
        // The last two inputs are equal, so only the sum of their weights counts. Nearest rounding gives 2 + 2.
        ModelBuilder model;
        const Tensor weights({3, 1}, std::vector{7.F, 2.4F, 2.4F});
        const Graph graph = model.finish({model.node("MatMul", {model.input("x", {500, 3}), model.constant(weights)})});
        std::vector<float> rows = model.random({500, 3}).toFloats();
        for (size_t i = 0; i < rows.size(); i += 3) rows[i + 2] = rows[i + 1];
        const Tensor input({500, 3}, rows);
        const NodePlan planned{.weights = Quantizer::fit({Precision::Int4, true, true, true}, Range{-7, 7})};
        const auto layer = roundWithCompensation(graph, graph.nodes[0], planned,
                                                 {1, [&](size_t) { return InputPair{input, input}; }}, {});
        const auto rounded = layer.value().refinedWeights.floats();
        QCOMPARE(rounded[0], 7.F);
        QCOMPARE(rounded[1] + rounded[2], 5.F);
    }

    void aLayerMakesUpForItsInputs() {
        // The quantized model hands it 2x + 1 in place of x, so w / 2 and a bias of -w / 2 restore the result.
        ModelBuilder model;
        const std::string weight = model.constant(Tensor({1, 1}, std::vector{4.F}));
        const Graph graph = model.finish({model.node("Gemm", {model.input("x", {500, 1}), weight})});
        const Tensor exact = model.random({500, 1});
        std::vector<float> seen = exact.toFloats();
        for (float& value : seen) value = 2 * value + 1;
        const NodePlan planned{.weights = Quantizer::fit({Precision::Int8, true, true}, Range{-4, 4})};
        const auto load = [&](size_t) { return InputPair{exact, Tensor({500, 1}, seen)}; };
        const NodePlan rounded = roundWithCompensation(graph, graph.nodes[0], planned, {1, load}, {}).value();
        COMPARE_NEAR(rounded.refinedWeights.floats()[0], 2, 0.05);
        COMPARE_NEAR(rounded.biasShift.at(0), -2, 0.05);
    }

    void everyMethodBeatsNearestRounding_data() {
        QTest::addColumn<int>("method");
        QTest::addColumn<bool>("perTensor");
        for (const RoundingMethod method : {RoundingMethod::Gptq, RoundingMethod::AdaRound, RoundingMethod::Blocks}) {
            QTest::newRow(nameOf(method).c_str()) << int(method) << false;
        }
        QTest::newRow("per tensor") << int(RoundingMethod::Auto) << true;
    }
    void everyMethodBeatsNearestRounding() {
        QFETCH(int, method);
        QFETCH(bool, perTensor);
        ModelBuilder model;
        const Graph graph = residualClassifier(model);
        PlacementOptions placement = kCoarseWeights;
        if (perTensor) placement.granularity = Granularity::Tensor;
        const Rounded rounded = roundedWith(model, graph, placement, {RoundingMethod(method), 60});
        QCOMPARE_GT(rounded.gainDb, 5);
        QCOMPARE(rounded.report.changedNodes.size(), 5U);
        for (const std::string& name : rounded.report.changedNodes) {
            const NodePlan& planned = rounded.plan.nodes.at(name);
            Deviation fromGrid;
            fromGrid.add(planned.refinedWeights, planned.weights->fake(planned.refinedWeights));
            QCOMPARE_GT(fromGrid.snrDb(), 120);
        }
    }

    void blocksLearnRangesAndImproveOnCompensation() {
        ModelBuilder model;
        const Graph graph = residualClassifier(model);
        const PlacementOptions placement{.weights = Precision::Int4, .activations = Precision::Int4};
        std::vector<TrainingPoint> curve;
        const Rounded blocks = roundedWith(model, graph, placement, {RoundingMethod::Blocks, 600}, {},
                                           [&](const TrainingPoint& point) { curve.push_back(point); });
        QCOMPARE_GT(blocks.gainDb, roundedWith(model, graph, placement, {RoundingMethod::Gptq}).gainDb);
        QCOMPARE(blocks.plan.group("x")->chooser, Chooser::Training);
        QCOMPARE(curve.back().block, "stem");
        QCOMPARE(curve.back().iteration, 600U);
    }

    void weightOnlyMatMulsKeepTheirBlockedScales() {
        ModelBuilder model;
        const std::string hidden =
            model.node("MatMul", {model.input("x", {1, 12, 80}), model.weights({80, 70}, 0.1F)}, {}, "up");
        const Graph graph =
            model.finish({model.node("MatMul", {model.node("Tanh", {hidden}), model.weights({70, 16})}, {}, "down")});
        const Rounded rounded = roundedWith(model, graph, {Precision::Int4, Precision::Float}, {RoundingMethod::Gptq});
        QCOMPARE_GT(rounded.gainDb, 5);
        QCOMPARE(rounded.plan.nodes.at("up").weights->blockSize, 32);
        QCOMPARE(rounded.plan.nodes.at("up").weights->scales.size(), 3U * 70);
    }

    void aResidualBranchStaysInOneBlock() {
        ModelBuilder model;
        const Graph graph = residualClassifier(model);
        const Plan plan = placeQuantizers(graph, loadTarget("ort"), {});
        QCOMPARE(layersOfBlocks(cutIntoBlocks(graph, plan, 4)),
                 (std::vector<Names>{{"stem", "expand", "depthwise", "project"}, {"head"}}));
        QCOMPARE(cutIntoBlocks(graph, plan, 1).size(), 5U);
        QCOMPARE(cutIntoBlocks(graph, plan, 9).at(0).outputs, Names{"head.out"});
    }

    void worksAroundANodeWithoutAGradient() {
        ModelBuilder model;
        const std::string first = model.conv("first", model.input("x", {1, 3, 6, 6}), 3, 8, 3);
        const std::string second =
            model.conv("second", model.node("LRN", {first}, {{"size", int64_t(3)}}, "lrn"), 8, 8, 3);
        const std::string wider =
            model.node("ConvTranspose", {second, model.weights({8, 2, 2, 2})}, {{"strides", Shape{2, 2}}}, "wider");
        const Graph graph = model.finish({wider});
        const Plan plan = placeQuantizers(graph, loadTarget("ort"), {});
        QCOMPARE(layersOfBlocks(cutIntoBlocks(graph, plan, 6)), (std::vector<Names>{{"first"}, {"second", "wider"}}));
        const Rounded rounded = roundedWith(model, graph, kCoarseWeights, {RoundingMethod::Blocks, 100});
        QCOMPARE_GT(rounded.gainDb, 5);
        QCOMPARE(rounded.report.notes.at(0).node, "wider");
        QVERIFY(rounded.report.changedNodes.contains("wider"));
    }

    void theCoresDoNotChangeTheResult() {
        ModelBuilder model;
        const Graph graph = residualClassifier(model);
        const auto planOn = [&](int threads) {
            return roundedWith(model, graph, kCoarseWeights, {.iterations = 20}, onThreads(threads)).plan;
        };
        QVERIFY(planOn(1).nodes == planOn(3).nodes);
    }

    void aSmallMemoryBudgetSpillsToDisk() {
        ModelBuilder model;
        const Graph graph = residualClassifier(model);
        Context context;
        context.memoryBudget = 400'000;
        QCOMPARE_GT(roundedWith(model, graph, kCoarseWeights, {.iterations = 20}, context).gainDb, 5);
    }

    void stopsWhenAsked() {
        ModelBuilder model;
        const Graph graph = residualClassifier(model);
        std::stop_source source;
        Context context;
        context.stop = source.get_token();
        size_t points = 0;
        QVERIFY_THROWS_EXCEPTION(Cancelled, roundedWith(model, graph, kCoarseWeights, {.iterations = 20}, context,
                                                        [&](const TrainingPoint&) {
                                                            ++points;
                                                            source.request_stop();
                                                        }));
        QCOMPARE(points, 1U);
    }
};

EQUANT_SUITE(LearnedRoundingTest)

}  // namespace equant::test

#include "learned_rounding_test.moc"
