#include "core/planner/planner.h"

#include "core/base/random.h"
#include "core/planner/costs.h"
#include "core/planner/fastest.h"
#include "tests/support/suite.h"

#include <cmath>

namespace equant::test {
namespace {

struct FakeLayer {
    double floatTime = 0;
    double integerTime = 0;
    double tensorNoise = 0;
    double weightNoise = 0;
    double parameters = 1000;
};

/// Each layer has four forms: in integers, and in float with weights of 8, 32 and 4 bits.
Sites chainOf(const std::vector<FakeLayer>& layers, double conversionTime) {
    Sites sites{.rules = {.isTimed = true}};
    for (const FakeLayer& layer : layers) {
        const size_t at = sites.list.size();
        const std::string name = std::to_string(at);
        sites.list.push_back(
            {.node = name,
             .isLayer = true,
             .parameters = layer.parameters,
             .forms = {{Arithmetic::Narrow, Precision::Int8, layer.parameters, 1, layer.integerTime},
                       {Arithmetic::Wide, Precision::Int8, layer.parameters, 1, layer.floatTime},
                       {Arithmetic::Wide, Precision::Float, 4 * layer.parameters, 0, layer.floatTime},
                       {Arithmetic::Wide, Precision::Int4, layer.parameters / 2, 256, layer.floatTime}},
             .weightNoise = layer.weightNoise});
        sites.groups[name] = {{at}, layer.tensorNoise};
        sites.conversions[name] = {at == 0 ? std::vector{at} : std::vector{at - 1, at}, conversionTime, at == 0};
    }
    return sites;
}

std::vector<FakeLayer> randomLayers(Random& random, size_t count) {
    const auto spread = [&](double least, double decades) { return least * std::pow(10, decades * random.unit()); };
    std::vector<FakeLayer> layers;
    layers.reserve(count);
    while (layers.size() < count)
        layers.push_back(
            {1 / double(count), spread(0.2, 0.9) / double(count), spread(1e-6, 3), spread(1e-7, 3), spread(100, 3)});
    return layers;
}

/// A model whose true figures are those of `truth`, while its profile and its ranking show `seen`.
class FakeMeter : public Meter {
public:
    FakeMeter(Sites seen, Sites truth, double goalDb)
        : m_seen(std::move(seen)), m_truth(std::move(truth)), m_goalDb(goalDb) {}

    Sites sites(const Context&) override { return m_seen; }
    void rank(Sites&, const Context&) override { ++rankings; }
    std::vector<double> race(const std::vector<Assignment>& variants, const Context&) override {
        std::vector<double> times;
        times.reserve(variants.size());
        for (const Assignment& variant : variants) times.push_back(truthOf(variant).time);
        return times;
    }
    void measure(TradeOff& point, const Context&) override {
        if (runs == mostRuns) throw Cancelled();
        ++runs;
        const Prediction truth = truthOf(point.assignment);
        point.bytes = uint64_t(truth.bytes);
        point.snrDb = -10 * std::log10(truth.noise() + 1e-13);
        point.missingDb = m_goalDb - point.snrDb;
        point.meetsGoal = point.missingDb <= 0;
    }

    size_t runs = 0;
    size_t rankings = 0;
    size_t mostRuns = SIZE_MAX;

private:
    [[nodiscard]] Prediction truthOf(const Assignment& assignment) const {
        Choice choice(m_truth.list.size());
        for (const Widening& widening : assignment.widenings) {
            const size_t ofWeights = widening.precision == Precision::Float ? 2 : 3;
            const size_t ofArithmetic = widening.precision == Precision::Dynamic ? 4 : 1;
            choice.at(std::stoul(widening.node)) = widening.keepsWeights ? ofArithmetic : ofWeights;
        }
        return predict(m_truth, choice);
    }

    Sites m_seen;
    Sites m_truth;
    double m_goalDb;
};

}  // namespace

class PlannerTest : public QObject {
    Q_OBJECT

    static Choice fastestOf(const std::vector<FakeLayer>& layers, double conversionTime) {
        return solve(chainOf(layers, conversionTime), {});
    }

    /// In integers it takes 0.4 of the time and keeps 19.9 dB. With the second layer in float, 0.55 and 34.7 dB.
    static Sites withOneNoisyLayer() {
        return chainOf(
            {{0.25, 0.1, 1e-4, 1e-5}, {0.25, 0.1, 1e-2, 1e-5}, {0.25, 0.1, 1e-4, 1e-5}, {0.25, 0.1, 1e-4, 1e-5}}, 0);
    }

    static TradeOff chosenBy(FakeMeter& meter, PlannerOptions options) {
        options.policy.integerBytes = 4000;
        Planner planner(meter, options);
        planner.run({});
        return *planner.result().adoptedPoint();
    }

private Q_SLOTS:
    void aLayerGoesToFloatOnlyIfThatPaysForTwoConversions() {
        QCOMPARE(fastestOf({{9, 1}, {1, 2.5}, {9, 1}}, 1), (Choice{0, 0, 0}));
        QCOMPARE(fastestOf({{9, 1}, {1, 3.5}, {9, 1}}, 1), (Choice{0, 1, 0}));
        // Neither of two neighbours pays alone.
        QCOMPARE(fastestOf({{9, 1}, {1, 2.5}, {1, 2.5}, {9, 1}}, 1), (Choice{0, 1, 1, 0}));
    }

    void theCutIsTheCheapestOfAllChoices() {
        Random random(3);
        for (int trial = 0; trial < 20; ++trial) {
            const Sites sites = chainOf(randomLayers(random, 4), 0.1 * random.unit());
            const Prices prices{1e-5 * random.unit(), 2000 * random.unit(), Precision::Float};
            const auto priceOf = [&](const Choice& choice) {
                const Prediction sum = predict(sites, choice);
                return sum.time + prices.bytes * sum.bytes + prices.noise * sum.noise();
            };
            const double found = priceOf(solve(sites, prices));
            for (size_t code = 0; code < 256; ++code)
                QCOMPARE_LE(found, priceOf({code & 3U, code >> 2U & 3U, code >> 4U & 3U, code >> 6U}) + 1e-7);
        }
    }

    void runsOfTheWholeModelOverruleItsProfile() {
        FakeMeter meter(chainOf({{0.5, 0.4}, {0.5, 0.4}}, 0), chainOf({{0.5, 0.8}, {0.5, 0.8}}, 0), 0);
        const Fastest fastest = findFastest(meter, {}, 20, {});
        QCOMPARE(fastest.assignment.widenings.size(), 2);
        COMPARE_NEAR(fastest.integerTime, 1.6, 1e-9);
    }

    void aFixedRangeHasToBeClearlyFaster() {
        for (const double dynamicTime : {0.51, 0.53}) {
            Sites sites = chainOf({{1, 0.5}}, 0);
            sites.list[0].forms.push_back({Arithmetic::Dynamic, Precision::Int8, 1000, 1, dynamicTime});
            FakeMeter meter(sites, sites, 0);
            QCOMPARE(findFastest(meter, {}, 20, {}).assignment.widenings.empty(), dynamicTime > 0.515);
        }
    }

    void aGoalCostsOnlyTheLayerToBlame() {
        FakeMeter meter(withOneNoisyLayer(), withOneNoisyLayer(), 30);
        const TradeOff point = chosenBy(meter, {});
        QVERIFY(point.assignment.widenings == (std::vector<Widening>{{"1", "", Precision::Float, true}}));
        COMPARE_NEAR(point.cost, 0.55, 1e-9);
        COMPARE_NEAR(point.snrDb, 34.685, 1e-3);
    }

    void aBoundOnTheTimeIsSpentOnAccuracy() {
        FakeMeter meter(withOneNoisyLayer(), withOneNoisyLayer(), 0);
        COMPARE_NEAR(chosenBy(meter, {}).cost, 0.4, 1e-9);
        COMPARE_NEAR(chosenBy(meter, {.policy = {.mostTime = 0.6}}).cost, 0.55, 1e-9);
        // Only the noise of the four layers' weights is left.
        COMPARE_NEAR(chosenBy(meter, {.policy = {.mostBytes = 4000}}).snrDb, 43.98, 0.01);
    }

    void theQuickWayConfirmsOnlyItsChoice() {
        FakeMeter meter(withOneNoisyLayer(), withOneNoisyLayer(), 10);
        QVERIFY(chosenBy(meter, {.isLazy = true, .patience = 0}).assignment.widenings.empty());
        QCOMPARE(meter.runs, 1);
        QCOMPARE(meter.rankings, 0);
    }

    void withoutPatienceItGoesOnUntilTheGoalIsMet() {
        Sites flattering = withOneNoisyLayer();
        flattering.groups.at("1").amount = 1e-4;
        FakeMeter meter(flattering, withOneNoisyLayer(), 30);
        QVERIFY(chosenBy(meter, {.policy = {.integerBytes = 4000}, .patience = 0}).meetsGoal);
        QVERIFY(meter.runs > 1);
    }

    void whatWasMeasuredOutlastsACancel() {
        Sites flattering = withOneNoisyLayer();
        flattering.groups.at("1").amount = 1e-4;
        FakeMeter meter(flattering, withOneNoisyLayer(), 30);
        meter.mostRuns = 1;
        Planner planner(meter, {.policy = {.integerBytes = 4000}});
        QVERIFY_THROWS_EXCEPTION(Cancelled, planner.run({}));
        QVERIFY(planner.result().adoptedPoint()->isMeasured);
    }

    void noConfirmedPointBeatsTheChosenOne() {
        Random random(7);
        for (int trial = 0; trial < 60; ++trial) {
            std::vector<FakeLayer> layers = randomLayers(random, 8);
            const Sites seen = chainOf(layers, 0.01);
            for (FakeLayer& layer : layers) {
                layer.integerTime *= 0.7 + 0.6 * random.unit();
                layer.tensorNoise *= 0.5 + 1.5 * random.unit();
                layer.weightNoise *= 0.5 + 1.5 * random.unit();
            }
            FakeMeter meter(seen, chainOf(layers, 0.015), 20 + 12 * random.unit());
            const Prediction integers = predict(seen, Choice(8));
            Planner planner(
                meter,
                {.policy = {.aim = Aim(trial % 3), .integerBytes = integers.bytes, .integerCost = integers.time}});
            planner.run({});
            const Frontier frontier = planner.result();
            std::vector<TradeOff> confirmed;
            std::ranges::copy_if(frontier.points, std::back_inserter(confirmed), &TradeOff::isMeasured);
            const TradeOff& chosen = *frontier.adoptedPoint();
            QVERIFY2(chosen.isMeasured && chosen.meetsGoal && !isBeaten(chosen, confirmed),
                     std::to_string(trial).c_str());
            QVERIFY(Aim(trial % 3) == Aim::Size || chosen.cost <= 1 + 1e-9);
            QCOMPARE_LE(meter.runs, 8);
        }
    }

    void eachAimHasItsPoint() {
        const auto point = [](double time, uint64_t bytes, double db) {
            return TradeOff{.cost = time, .bytes = bytes, .snrDb = db, .meetsGoal = db >= 20, .missingDb = 20 - db};
        };
        const std::array points{point(0.4, 100, 15), point(0.5, 100, 25), point(0.52, 110, 28), point(0.52, 130, 31),
                                point(0.7, 120, 40), point(1.3, 60, 21),  point(1, 200, 60)};
        QCOMPARE((Policy{.integerBytes = 100}).pick(points), 2);
        QCOMPARE((Policy{.aim = Aim::Accuracy, .integerCost = 0.8}).pick(points), 4);
        QCOMPARE((Policy{.aim = Aim::Size}).pick(points), 5);
        QCOMPARE((Policy{.mostBytes = 115}).pick(points), 2);
        // Of those that fit, one is fast and ruined, and one is slow and meets the floor.
        QCOMPARE((Policy{.mostBytes = 115}).pick(std::array{points[0], points[5], points[6]}), 1);
        QCOMPARE((Policy{.mostTime = 0.6}).pick(points), 3);
    }

    void otherHardwareIsPricedByItsBits() {
        Sites sites = chainOf({{}, {}}, 0);
        tabulateTimes(sites, {{"0", 3e6}, {"1", 1e6}}, Precision::Int8);
        COMPARE_NEAR(predict(sites, {0, 0}).time, 0.25, 1e-3);
        // A quarter of the work and half of the weights go from 8 bits to 32.
        COMPARE_NEAR(predict(sites, {0, 2}).time, (0.4375 + 0.625) / 2, 1e-3);
    }
};

EQUANT_SUITE(PlannerTest)

}  // namespace equant::test

#include "planner_test.moc"
