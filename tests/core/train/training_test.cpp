#include "core/train/training.h"

#include "core/analysis/accuracy.h"
#include "core/base/zip.h"
#include "core/train/training_placement.h"
#include "tests/core/train/fixtures.h"
#include "tests/support/suite.h"

namespace equant::test {

constexpr QuantizerChoice kAbsMax{QuantizerKind::MovingAverage, QuantizerKind::MovingAverage};
constexpr QuantizerChoice kNoQuantizers{QuantizerKind::None, QuantizerKind::None};
const PlacementOptions kFourBits{.weights = Precision::Int4, .activations = Precision::Int4};

/// The network of Paddle's own test of quantization-aware training.
Graph referenceNetwork(ModelBuilder& model) {
    const auto stage = [&](const std::string& convolved) {
        return model.node("MaxPool", {model.node("Relu", {convolved})},
                          {{"kernel_shape", Shape{2, 2}}, {"strides", Shape{2, 2}}});
    };
    const auto linear = [&](const std::string& from, int64_t inputs, int64_t outputs) {
        return model.node("Gemm", {from, model.weights({inputs, outputs}, 0.5F / std::sqrt(float(inputs))),
                                   model.constant(Tensor::list(std::vector(outputs, 0.1F)))});
    };
    const std::string first = stage(model.conv("conv1", model.input("x", {kUnknownSize, 3, 32, 32}), 3, 6, 3));
    const std::string second = stage(model.node("Conv", {first, model.weights({16, 6, 5, 5}, 0.05F)}, {}, "conv2"));
    const std::string scores = linear(linear(linear(model.node("Flatten", {second}), 576, 120), 120, 84), 84, 10);
    return model.finish({model.node("Relu", {scores}, {}, "last")});
}

/// Each sample is its class's pattern under noise.
Samples learnableSamples(ModelBuilder& model, size_t count, size_t classes) {
    const std::vector<Feed> patterns = model.feeds(classes);
    std::vector<Feed> feeds = model.feeds(count);
    std::vector<int64_t> labels;
    for (Feed& feed : feeds) {
        labels.push_back(int64_t(labels.size() % classes));
        std::vector<float> values = feed["x"].toFloats();
        std::ranges::transform(values, patterns[labels.back()].at("x").floats(), values.begin(), std::plus());
        feed["x"] = Tensor(feed["x"].shape(), std::move(values));
    }
    return Samples(std::move(feeds), std::move(labels));
}

/// A calibrated four-bit model with samples to train it on.
struct Course {
    ModelBuilder model;
    Graph graph = residualClassifier(model);
    Target target = loadTarget("ort");
    Samples samples{model.feeds(96)};
    Samples heldOut{model.feeds(32)};
    Plan plan = calibratedPlan(graph, target, kFourBits, samples);
    PassReport report;

    Plan trained(const TrainingOptions& options, uint64_t seed = 1, const Context& context = {},
                 const TrainingCallback& onPoint = {}) {
        Training training(graph, plan, options);
        report = training.train(samples, heldOut, seed, context, onPoint);
        return training.convert(target);
    }

    [[nodiscard]] bool noted(std::string_view code) const {
        return std::ranges::count(report.notes, code, &Diagnostic::code) == 1;
    }
};

bool areSame(const Plan& a, const Plan& b) { return a.nodes == b.nodes && a.groups == b.groups; }

class TrainingTest : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void movingAverageFollowsPaddlesExample() {
        MovingAverages averages(1, 0.9F);
        QCOMPARE(averages.threshold(0), 0.001F);
        averages.observe(0, 2);
        COMPARE_NEAR(averages.threshold(0), 1.526316, 1e-6);
        averages.observe(0, 4);
        COMPARE_NEAR(averages.threshold(0), 2.439114, 1e-6);
    }

    void aBatchIsQuantizedWithTheScaleThatItsLargestValueGives() {
        ModelBuilder model;
        const std::string y =
            model.node("MatMul", {model.input("x", {1, 1}), model.constant(Tensor({1, 1}, std::vector{1.F}))});
        const Graph graph = model.finish({y});
        const Target target = loadTarget("ort");
        Training training(graph, placeLikePaddle(graph, target, {}),
                          {.quantizers = {QuantizerKind::MovingAverage, QuantizerKind::Fixed}});
        size_t step = 0;
        for (const auto& [largest, threshold] : {std::pair(2.F, 1.526316), std::pair(4.F, 2.439114)}) {
            // The largest value is in the last chunk, and the first must already be rounded to its grid.
            const std::array inputs{1.F, -largest};
            std::array<float, 2> outputs{};
            const auto chunk = [&](size_t i) {
                return Chunk{{{"x", Tensor({1, 1}, std::vector{inputs[i]})}}, [&, i](autodiff::Run& run) {
                                 outputs[i] = run.value(y).data[0];
                                 return 0.0;
                             }};
            };
            training.model().trainOn(2, chunk, {}, step++, {}, {});
            COMPARE_NEAR(outputs[0], std::round(127 / threshold) * threshold / 127, 1e-5);
            COMPARE_NEAR(outputs[1], -threshold, 1e-5);
        }
    }

    void referenceCaseHoldsFourteenQuantizersAndLearns() {
        ModelBuilder model;
        const Graph graph = referenceNetwork(model);
        const Plan plan = placeLikePaddle(graph, loadTarget("ort"), {});
        TrainingOptions options{
            .epochs = 10, .optimizer = OptimizerKind::Sgd, .learningRate = 0.01, .quantizers = kAbsMax};
        QCOMPARE(Training(graph, plan, options).model().activationQuantizers(), 10U);
        options.byName["last"] = kNoQuantizers;
        Training training(graph, plan, options);
        QCOMPARE(training.model().activationQuantizers(), 9U);
        QCOMPARE(training.model().weightQuantizers(), 5U);

        std::vector<TrainingPoint> curve;
        training.train(learnableSamples(model, 320, 10), {}, 1, {},
                       [&](const TrainingPoint& point) { curve.push_back(point); });
        QCOMPARE(curve.back().iteration, 100U);
        COMPARE_NEAR(curve.front().loss, std::log(10), 0.3);
        QCOMPARE_LT(curve.back().loss, 0.7 * curve.front().loss);
    }

    void theMostSpecificChoiceWins() {
        ModelBuilder model;
        const Graph graph = referenceNetwork(model);
        const Plan plan = placeLikePaddle(graph, loadTarget("ort"), {});
        TrainingOptions options{.quantizers = kAbsMax, .byType = {{"Conv", kNoQuantizers}, {"Relu", kNoQuantizers}}};
        options.byName["conv2"] = {QuantizerKind::None, QuantizerKind::LearnedStep};
        Training training(graph, plan, options);
        QCOMPARE(training.model().activationQuantizers(), 5U);  // two pools and three Gemms
        QCOMPARE(training.model().weightQuantizers(), 4U);

        options.byType["Convolution"] = kAbsMax;
        QCOMPARE(errorOf([&] { Training(graph, plan, options); }).code, "unknown-training-type");
        QCOMPARE(errorOf([&] { Training(graph, plan, {}); }).code, "uncalibrated-range");
        QCOMPARE(errorOf([&] { Training(graph, plan, {.quantizers = kNoQuantizers}); }).code, "nothing-to-train");
        QCOMPARE(errorOf([&] { Training(graph, plan, {.epochs = 0}); }).code, "bad-training-option");
    }

    void forwardPassAgreesWithTheConvertedModel_data() {
        QTest::addColumn<QString>("targetName");
        QTest::addColumn<int>("precision");
        QTest::addColumn<bool>("likePaddle");
        for (const std::string& name : targetNames())
            QTest::newRow(name.c_str()) << name.c_str() << int(Precision::Int8) << false;
        QTest::newRow("four bits") << "ort" << int(Precision::Int4) << false;
        QTest::newRow("paddle") << "ort" << int(Precision::Int8) << true;
    }
    void forwardPassAgreesWithTheConvertedModel() {
        QFETCH(QString, targetName);
        QFETCH(int, precision);
        QFETCH(bool, likePaddle);
        ModelBuilder model;
        const Graph graph = residualClassifier(model);
        const Target target = loadTarget(targetName.toStdString());
        const Samples samples(model.feeds(64));
        const PlacementOptions placement{.weights = Precision(precision), .activations = Precision(precision)};
        TrainingOptions options{.epochs = 4, .batchSize = 8};
        if (likePaddle) options.quantizers = kAbsMax;
        Training training(
            graph,
            likePaddle ? placeLikePaddle(graph, target, placement) : calibratedPlan(graph, target, placement, samples),
            options);
        training.train(samples, {}, 1, {});
        const Session converted(lower(graph, training.convert(target), target), Execution::Literal);
        const Session original(graph);
        Deviation fromConverted;
        Deviation fromFloat;
        const auto chunk = [&](size_t sample) {
            return Chunk{samples.load(sample), [&, sample](autodiff::Run& run) {
                             fromConverted.add(converted.run(samples.load(sample)).at("head.out"),
                                               run.tensor("head.out"));
                             fromFloat.add(original.run(samples.load(sample)).at("head.out"), run.tensor("head.out"));
                             return 0.0;
                         }};
        };
        training.model().evaluate(samples.size(), chunk, onThreads(1));
        // Sums in another order can tip a value that lies on a tie, so the two need not be identical.
        QCOMPARE_GT(fromConverted.snrDb(), std::max(60.0, fromFloat.snrDb() + 20));
    }

    void distillationBringsTheModelCloserToFloat() {
        Course course;
        const std::vector<Feed> unseen = course.model.feeds(64);
        const Plan trained = course.trained({.epochs = 12, .batchSize = 8});
        QVERIFY(course.noted("training-kept-step"));
        QCOMPARE(course.report.changedNodes, (NameSet{"stem", "expand", "depthwise", "project", "head"}));
        QCOMPARE(trained.group("x")->chooser, Chooser::Training);
        QCOMPARE_GT(snrOfPlan(course.graph, trained, course.target, unseen),
                    snrOfPlan(course.graph, course.plan, course.target, unseen) + 1);
    }

    void labelsTeachAModelWithAFixedBatch() {
        ModelBuilder model;
        const Graph graph = residualClassifier(model, 1);
        const auto [samples, heldOut] = learnableSamples(model, 160, 4).splitAt(120);
        Training training(graph, calibratedPlan(graph, loadTarget("ort"), {}, samples),
                          {.epochs = 8, .batchSize = 8, .learningRate = 0.02});
        std::vector<double> accuracies;
        training.train(samples, heldOut, 1, {}, [&](const TrainingPoint& point) {
            if (point.accuracy) accuracies.push_back(*point.accuracy);
        });
        QCOMPARE_LT(accuracies.front(), 50);
        QCOMPARE_GT(accuracies.back(), 85);
    }

    void aRangeThatTheUserSetStays() {
        Course course;
        course.plan.group("x")->chooser = Chooser::User;
        QCOMPARE(*course.trained({.epochs = 2}).group("x"), *course.plan.group("x"));
    }

    void theSeedDecidesAndTheCoresDoNot() {
        Course course;
        const TrainingOptions options{.epochs = 4, .batchSize = 16};
        const Plan first = course.trained(options, 1, onThreads(1));
        QVERIFY(areSame(first, course.trained(options, 1, onThreads(3))));
        QVERIFY(!areSame(first, course.trained(options, 2)));
    }

    void resumingGivesWhatAnUnbrokenRunGives_data() {
        QTest::addColumn<int>("kind");
        QTest::newRow("learned step") << int(QuantizerKind::LearnedStep);
        QTest::newRow("moving average") << int(QuantizerKind::MovingAverage);
    }
    void resumingGivesWhatAnUnbrokenRunGives() {
        QFETCH(int, kind);
        Course course;
        TrainingOptions options{.epochs = 4, .batchSize = 8, .quantizers = {QuantizerKind(kind), QuantizerKind(kind)}};
        std::vector<double> unbrokenLosses;
        const Plan unbroken =
            course.trained(options, 1, {}, [&](const TrainingPoint& point) { unbrokenLosses.push_back(point.loss); });
        const ScratchFolder folder;
        options.checkpoint = folder.path() / "run.checkpoint";
        std::stop_source source;
        Context stoppable;
        stoppable.stop = source.get_token();
        // Progress is reported just before a step, so this stops one in its middle.
        stoppable.onProgress = [&](const Context::Progress& progress) {
            if (progress.fraction > 0.4) source.request_stop();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, course.trained(options, 1, stoppable));
        std::vector<double> losses;
        QVERIFY(areSame(unbroken, course.trained(options, 1, {},
                                                 [&](const TrainingPoint& point) { losses.push_back(point.loss); })));
        QVERIFY(course.noted("training-resumed"));
        QCOMPARE(losses, unbrokenLosses);

        course.trained(options, 2);
        QVERIFY(course.noted("checkpoint-of-other-run"));
    }

    void aFileThatIsNoCheckpointIsLeftAlone() {
        Course course;
        const ScratchFolder folder;
        const TrainingOptions options{.checkpoint = folder.path() / "notes.txt"};
        writeFile(options.checkpoint, "notes");
        QCOMPARE(errorOf([&] { course.trained(options); }).code, "bad-checkpoint");
        QCOMPARE(readFile(options.checkpoint), "notes");
        writeZip(options.checkpoint, {{"progress.json", Bytes::of(R"({"version": 99})")}});
        QCOMPARE(errorOf([&] { course.trained(options); }).file, options.checkpoint);
    }

    void aDivergingLossStopsTheRun() {
        Course course;
        for (const OptimizerKind optimizer : {OptimizerKind::Sgd, OptimizerKind::Adam}) {
            QCOMPARE(errorOf([&] { course.trained({.epochs = 5, .optimizer = optimizer, .learningRate = 1e4}); }).code,
                     "training-diverged");
        }
    }

    void theStartIsKeptIfNothingBeatsIt() {
        Course course;
        const std::vector<Feed> unseen = course.model.feeds(8);
        // Samples that are all zero teach nothing about the others.
        course.samples = Samples(std::vector(16, Feed{{"x", Tensor({1, 3, 8, 8}, std::vector<float>(192))}}));
        const Plan trained = course.trained({.epochs = 4, .learningRate = 0.2, .schedule = Schedule::Constant});
        QVERIFY(course.noted("training-did-not-help"));
        QVERIFY(course.report.changedNodes.empty());
        COMPARE_NEAR(snrOfPlan(course.graph, trained, course.target, unseen),
                     snrOfPlan(course.graph, course.plan, course.target, unseen), 1e-6);
    }

    void labelsThatDoNotFitAreRefused() {
        Course course;
        course.samples = Samples(course.model.feeds(2), {1, 4});
        course.heldOut = {};
        const Diagnostic error = errorOf([&] { course.trained({}); });
        QCOMPARE(error.code, "label-beyond-classes");
        QCOMPARE(error.arguments, (Names{"1", "4", "4"}));
    }

    void optimizersTakeTheTextbookSteps() {
        Variable weight{{1, 1}, {2, 0}};
        weight.gradient = {0.5, 0.5};
        const Optimizer sgd{OptimizerKind::Sgd, 0.1, 0.9, Schedule::Constant};
        sgd.apply(weight, 0);
        sgd.apply(weight, 1);
        COMPARE_NEAR(weight.values[0], 1 - 0.1 * 0.5 - 0.1 * 0.95, 1e-6);
        QCOMPARE(weight.values[1], 1.F);

        // Under a steady gradient, Adam moves by its rate whatever the gradient's size.
        Variable other{{1}, {2}, {-30}};
        const Optimizer adam{OptimizerKind::Adam, 0.1, 0.9, Schedule::Constant};
        for (size_t step = 0; step < 3; ++step) adam.apply(other, step);
        COMPARE_NEAR(other.values[0], 1 + 3 * 0.1 * 2, 1e-4);

        const Optimizer cosine{.learningRate = 1, .steps = 300};
        COMPARE_NEAR(cosine.rateAt(0), 1.0 / 6, 1e-9);
        COMPARE_NEAR(cosine.rateAt(100), 0.75, 1e-9);
        COMPARE_NEAR((Optimizer{.learningRate = 1, .schedule = Schedule::Linear, .steps = 300}.rateAt(75)), 0.75, 1e-9);
    }
};

EQUANT_SUITE(TrainingTest)

}  // namespace equant::test

#include "training_test.moc"
