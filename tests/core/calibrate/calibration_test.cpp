#include "core/calibrate/calibration.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class CalibrationTest : public QObject {
    Q_OBJECT

    /// A million values evenly within ±1, and one at 40.
    static TensorStatistics withOutlier() {
        std::vector<float> values(1'000'000);
        for (size_t i = 0; i < values.size(); ++i) values[i] = 2 * float(i) / float(values.size()) - 1;
        values[0] = 40;
        TensorStatistics statistics;
        statistics.add(Tensor({1, 1, std::ssize(values)}, values));
        return statistics;
    }

private Q_SLOTS:
    void countsIntoBinsAnchoredAtZero() {
        TensorStatistics statistics;
        statistics.add(Tensor({2, 2, 2}, std::vector<float>{0, 1.5F, -3, -0.001F, 0.5F, 0, -1, INFINITY}));
        // The largest magnitude, 3, needs 2048 bins to span 4.
        QCOMPARE(statistics.histogram.width(), 1.0 / 512);
        QCOMPARE(statistics.histogram.zeros, 2);
        for (const int bin : {768, -1536, -1, 256, -512})
            QCOMPARE(statistics.histogram.counts[Histogram::kHalf + bin], 1);
        QCOMPARE(statistics.nonFinite, 1);
        QCOMPARE(statistics.range, (Range{-3, 1.5F}));
        QCOMPARE(statistics.mean(0), 0.5);
        QCOMPARE(statistics.channels[0].peaks, 2.0);
    }

    void dependsOnNeitherOrderNorBatching() {
        for (uint64_t seed = 0; seed < 10; ++seed) {
            ModelBuilder b(seed);
            std::vector<Tensor> samples;
            for (const float spread : {0.F, 0.01F, 1.F, 30.F, 0.2F, 5.F})
                samples.push_back(b.random({1, 3, 20}, spread));
            TensorStatistics together;
            together.add(Tensor::concatenate(samples));
            std::array<TensorStatistics, 2> shards;
            for (const size_t i : Random(seed).permutation(samples.size())) shards.at(i % 2).add(samples[i]);
            shards[0].merge(shards[1]);
            QVERIFY(shards[0].histogram == together.histogram);
            for (const char* calibrator : {kAutoCalibrator, kMinMax, kPercentile, kMse, "kl"}) {
                QCOMPARE(proposeRange(shards[0], {}, {calibrator}).range,
                         proposeRange(together, {}, {calibrator}).range);
            }
        }
    }

    void eachCalibratorTreatsAnOutlierItsOwnWay() {
        const TensorStatistics statistics = withOutlier();
        const auto top = [&](const char* calibrator) { return proposeRange(statistics, {}, {calibrator}).range.max; };
        QCOMPARE(top(kMinMax), 40.F);
        COMPARE_NEAR(top(kPercentile), 1, 0.04);
        // The minimum of (40 - t)² + 10⁶ · ((t + 1) / 255)² / 12.
        COMPARE_NEAR(top(kMse), 16.97, 0.3);
        // Merging bins costs an even distribution nothing, so the divergence needs one with a shape.
        // It keeps the whole bell, which ends near three deviations, and drops the outlier.
        for (const float deviation : {3.F, 6.F}) {
            TensorStatistics peaked;
            peaked.add(ModelBuilder().random({1, 1, 200'000}, deviation));
            peaked.add(Tensor({1, 1, 1}, std::vector<float>{40}));
            COMPARE_NEAR(proposeRange(peaked, {}, {"kl"}).range.max / deviation, 3, 0.4);
        }
    }

    void autoPicksForEachTensor() {
        TensorStatistics even;
        even.add(Tensor({1, 1, 5}, std::vector<float>{-1, -0.5F, 0.25F, 0.5F, 1}));
        QCOMPARE(proposeRange(even, {}, {}).calibrator, kMinMax);
        const Proposal coarse = proposeRange(withOutlier(), {Precision::Int4}, {});
        QVERIFY(coarse.calibrator != kMinMax && coarse.range.max < 3);
    }

    void statisticsDoNotGrowWithTheSamples() {
        ModelBuilder b;
        TensorStatistics statistics;
        for (int sample = 0; sample < 100; ++sample) statistics.add(b.random({1, 4, 50}, float(sample)));
        QCOMPARE(statistics.histogram.counts.size(), 2 * Histogram::kHalf);
        QCOMPARE(statistics.channels.size(), 4);
        QCOMPARE(statistics.histogram.total(), 20'000);
    }

    void samplesMayDifferInShapeOrBeEmpty() {
        ModelBuilder b;
        const std::string hidden = b.node("Relu", {b.node("MatMul", {b.input("x", {1, -1, 4}), b.weights({4, 6})})});
        const Graph source = b.finish({b.node("MatMul", {hidden, b.weights({6, 3})})});
        std::vector<Feed> feeds;
        for (const int64_t length : {5, 0, 9, 1, 7, 20, 3, 12}) feeds.push_back({{"x", b.random({1, length, 4})}});
        const Workbench bench;
        QVERIFY(snrBetween(source, bench.exported(bench.quantize(source, feeds, {})), feeds) > 30);
    }

    void aFixedBatchSizeGivesTheSameRanges() {
        const Workbench bench;
        ModelBuilder free;
        const Graph anyBatch = smallCnn(free);
        const auto feeds = free.feeds(11);
        ModelBuilder fixed;
        const Document expected = bench.quantize(anyBatch, feeds);
        const Document got = bench.quantize(smallCnn(fixed, 1, 4), feeds);
        QCOMPARE(got.statistics.at("x")->range, expected.statistics.at("x")->range);
        for (const auto& [id, group] : expected.plan->groups)
            COMPARE_NEAR(got.plan->groups.at(id).range.max, group.range.max, 1e-4);
        QCOMPARE(got.statistics.at("x")->histogram.total(), expected.statistics.at("x")->histogram.total());
        QCOMPARE(measureAccuracy(got).evaluation->accuracy.samples, 11);
        QCOMPARE(bench.exported(got).inputs[0].shapeText(), "[4, 3, 8, 8]");
    }
};

EQUANT_SUITE(CalibrationTest)

}  // namespace equant::test

#include "calibration_test.moc"
