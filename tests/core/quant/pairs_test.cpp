#include "core/export/target_check.h"
#include "core/quant/lowering.h"
#include "core/quant/weights.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class PairsTest : public QObject {
    Q_OBJECT

    static Quantizer bounded(int pairAxis) {
        return {
            .scheme = {.isSigned = true, .symmetric = true}, .scales = {1}, .zeroPoints = {0}, .pairAxis = pairAxis};
    }

    /// Of a Conv's codes, counted here without the product's help: inputs run fastest, then taps.
    static int largestPairSum(const Tensor& codes) {
        const std::vector<int64_t> values = codes.transposed({0, 2, 3, 1}).toIntegers();
        const size_t depth = values.size() / codes.shape()[0];
        int64_t largest = 0;
        for (size_t i = 0; i < values.size(); ++i) {
            if (i % depth % 2 == 1) largest = std::max(largest, std::abs(values[i - 1] + values[i]));
        }
        return int(largest);
    }

private Q_SLOTS:
    void onlyNeighboursWithOneSignShareTheBound() {
        const Tensor column({7, 1}, std::vector<float>{100, 60, 127, -127, -90, -90, 127});
        QCOMPARE(bounded(0).fake(column).toFloats(), (std::vector<float>{84, 44, 127, -127, -64, -64, 127}));
        // Three inputs and two taps: the third input of the first tap meets the first input of the second.
        const Tensor filter({1, 3, 2}, std::vector<float>{0, 100, 0, 0, 100, 0});
        QCOMPARE(bounded(1).fake(filter).toFloats(), (std::vector<float>{0, 64, 0, 0, 64, 0}));
        COMPARE_NEAR(fitWeights(column, bounded(0)).scales[0], 180.0 / 128, 1e-6);
    }

    void theBoundHoldsAtAnyScaleAndSurvivesASecondRounding() {
        ModelBuilder random(7);
        for (int inputs = 1; inputs < 12; ++inputs) {
            Quantizer quantizer = bounded(1);
            quantizer.scales = {0.002F * float(inputs)};
            const Tensor weights = random.random({4, inputs, 3, 1});
            QVERIFY(largestPairSum(quantizer.encode(weights, DataType::Int8)) <= 128);
            QVERIFY(quantizer.fake(quantizer.fake(weights)) == quantizer.fake(weights));
        }
    }

    void everyWayOfRoundingKeepsIt_data() {
        QTest::addColumn<QString>("step");
        for (const char* step : {"clip-weights", "balance-rounding", "learn-rounding", "train"})
            QTest::newRow(step) << step;
    }
    void everyWayOfRoundingKeepsIt() {
        QFETCH(QString, step);
        const Workbench bench;
        ModelBuilder b;
        const Graph model = b.finish({b.conv("c", b.input("x", {1, 5, 6, 6}), 5, 8, 3)});
        Document document =
            bench.quantize(model, b.feeds(32), {.preset = Preset::Fast, .options = RoundingOptions{.iterations = 20}});
        const FitSamples samples{Samples(b.feeds(32))};
        steps().at(step.toStdString()).refine({document, samples, {}}, {});
        const NodePlan& planned = document.plan->nodes.at("c");
        // Learned weights must keep it by themselves, or the export would move them off what was learned.
        Quantizer unbounded = *planned.weights;
        if (!planned.refinedWeights.isNull()) unbounded.pairAxis.reset();
        const int largest = largestPairSum(
            unbounded.encode(weightsOf(*document.graph, document.graph->node("c"), planned), DataType::Int8));
        QVERIFY2(largest > 110 && largest <= 128, qPrintable(QString::number(largest)));
    }

    void balancedErrorsCancelOnSmoothInputs() {
        // Every tap sees nearly the same value, so what counts is the sum of a filter's errors.
        const Workbench bench;
        ModelBuilder b;
        const std::string smooth = b.node("Expand", {b.input("x", {1, 8, 1, 1}), b.integers({1, 8, 40, 40})});
        const Graph model = b.finish({b.node("Conv", {smooth, b.weights({16, 8, 3, 3})})});
        Recipe recipe{.preset = Preset::Fast, .activations = Precision::Float};
        recipe.setRuns("balance-rounding", true);
        // One error is left of nine, which would be 9.5 dB with the full feedback.
        COMPARE_NEAR(bench.quantize(model, b.feeds(32), recipe).steps.back().gainDb.value(), 8.5, 2);
    }

    void anExportThatCouldOverflowIsRefused() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model =
            b.finish({b.node("MatMul", {b.input("x", {1, 2}), b.constant(Tensor({2, 1}, std::vector{1.F, 1.F}))})});
        const Document loose = bench.quantize(model, b.feeds(4), {.preset = Preset::Fast, .target = "ort-vnni"});
        QCOMPARE(errorOf([&] {
                     requireTargetTakesExport(lower(*loose.graph, *loose.plan, loose.target), loadTarget("ort"));
                 }).code,
                 "target-pairs");
    }
};

EQUANT_SUITE(PairsTest)

}  // namespace equant::test

#include "pairs_test.moc"
