#include "core/goals/ruling.h"

#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <cmath>

namespace equant::test {

class RulingTest : public QObject {
    Q_OBJECT

    static bool misses(const Accuracy& accuracy, const Goal& goal = {}) {
        return hasCode(ruleOn(accuracy, goal, Floor()).reasons, "floor-missed");
    }

private Q_SLOTS:
    void theUncertaintyIsThatOfARatio() {
        ModelBuilder b;
        const Graph exact = b.finish({b.node("Identity", {b.input("x", {1, 2})}, {}, "y")});
        Graph clipped = exact;
        clipped.nodes[0].op = "Relu";
        const Samples samples(
            {{{"x", Tensor({1, 2}, std::vector<float>{3, -1})}}, {{"x", Tensor({1, 2}, std::vector<float>{1, -3})}}});
        Reference reference(exact, samples);
        reference.fill(Session(exact), {});
        const OutputError output = reference.compare(Session(clipped), {}).outputs.at(0);
        // Noises 1 and 9 against signals of 10: the ratio is 0.5, and its residuals are ±4.
        COMPARE_NEAR(output.snrDb, 3.0103, 1e-3);
        COMPARE_NEAR(output.snrError, 4.3429 * std::sqrt(32.0 * 2) / 10, 1e-3);
    }

    void aGoalWithinTheUncertaintyIsNotShown() {
        const Accuracy accuracy{.samples = 10, .outputs = {{.snrDb = 31, .snrError = 1}}};
        QVERIFY(ruleOn(accuracy, Goal::of(kMinSnr, 28)).isMet());
        QCOMPARE(ruleOn(accuracy, Goal::of(kMinSnr, 32)).reasons.at(0).code, "snr-goal-missed");
        const Diagnostic reason = ruleOn(accuracy, Goal::of(kMinSnr, 30)).reasons.at(0);
        QCOMPARE(reason.code, "goal-not-shown");
        // Two standard errors shrink to 1 dB with 40 samples, and a few more allow for their own uncertainty.
        QCOMPARE(reason.arguments.at(3), "50");
    }

    void noFlipAmongFewSamplesShowsLittle() {
        Accuracy accuracy{.samples = 48, .outputs = {{.snrDb = 30}}, .agreement = 100};
        // A rate of 3 in 48 gives no flip one time in 20.
        QVERIFY(!ruleOn(accuracy, Goal::of(kMaxDrop, 4)).isMet());
        QVERIFY(ruleOn(accuracy, Goal::of(kMaxDrop, 6.5)).isMet());
        accuracy.expectedFlips = 0.1;
        QVERIFY(ruleOn(accuracy, Goal::of(kMaxDrop, 1)).isMet());
    }

    void theFloorCoversWhatNoGoalDoes() {
        Accuracy accuracy{
            .samples = 1000, .outputs = {{.snrDb = 12, .isAnswer = true}, {.snrDb = 21}}, .agreement = 99};
        QVERIFY(misses(accuracy));
        QVERIFY(!misses(accuracy, Goal::of(kMinSnr, 10)) && !misses(accuracy, Goal::of(kMaxDrop, 5)));
        accuracy.outputs[1].snrDb = 19;
        QVERIFY(misses(accuracy, Goal::of(kMaxDrop, 5)));
    }

    void theFloorCountsAnswersAndLabels() {
        Accuracy accuracy{.samples = 1000, .outputs = {{.snrDb = 40}}, .agreement = 79};
        QVERIFY(misses(accuracy));
        accuracy.agreement = 90;
        accuracy.floatTop1 = 80;
        accuracy.top1 = 78;
        accuracy.dropError = 1;
        QVERIFY(!misses(accuracy));
        accuracy.dropError = 0.4;
        QVERIFY(misses(accuracy));
    }
};

EQUANT_SUITE(RulingTest)

}  // namespace equant::test

#include "ruling_test.moc"
