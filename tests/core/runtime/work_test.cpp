#include "core/runtime/work.h"

#include "tests/support/suite.h"

namespace equant::test {

class WorkTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aFitTakesWhatItCanAffordAndWhatAWeightNeeds() {
        Graph graph;
        graph.constants["w"] = Tensor({1000}, std::vector<float>(1000));
        const auto samplesAt = [&](double positions, double affordable) {
            return samplesToFit(graph, 1000 * positions, 1000 * positions * affordable, 512);
        };
        QCOMPARE(samplesAt(1, 100), 100);
        QCOMPARE(samplesAt(1, 1e6), 512);
        QCOMPARE(samplesAt(200, 1), 32);
        // 8,192 positions take 11.7 such samples.
        QCOMPARE(samplesAt(700, 1), 12);
        QCOMPARE(samplesAt(1e6, 1), 8);
    }
};

EQUANT_SUITE(WorkTest)

}  // namespace equant::test

#include "work_test.moc"
