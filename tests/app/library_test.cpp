#include "core/base/json.h"
#include "core/graph/model_file.h"
#include "core/store/demo.h"
#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <equant/equant.h>

#include <future>

namespace equant::test {

/// The public interface, through the shared library.
class LibraryTest : public QObject {
    Q_OBJECT

    [[nodiscard]] Options fast() const {
        return {.data = m_bench.path("data"), .recipe = R"({"preset": "fast", "activations": "int8"})"};
    }

    Result quantized(const Options& options, const std::string& output = "out.onnx") const {
        return equant::quantize(m_bench.path("model.onnx"), m_bench.path(output), options);
    }

    static std::string failureOf(const std::function<void()>& work) {
        try {
            work();
        } catch (const Failure& failure) {
            return failure.code() + " " + failure.what();
        }
        return {};
    }

    Workbench m_bench;
    Graph m_model;
    std::vector<Feed> m_feeds;

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder b;
        m_model = smallCnn(b);
        m_feeds = b.feeds(8);
        m_bench.save(m_model);
        m_bench.saveFeeds(m_feeds);
    }

    void writesWhatTheCommandLineWritesAndMeasuresThat() {
        const Result result = quantized(fast());
        QCOMPARE(Program(m_bench, "quantize model.onnx --data data --preset fast --activations int8 -o same.onnx")
                     .finish()
                     .status,
                 0);
        QVERIFY(readFile(result.files.at(0)) == readFile(m_bench.path("same.onnx")));
        COMPARE_NEAR(result.snrDb, snrBetween(m_model, loadModel(result.files[0]).graph, m_feeds), 0.01);
        QCOMPARE(result.samples, 8);
        QCOMPARE(result.bytes, std::filesystem::file_size(result.files[0]));
        QCOMPARE(result.floatBytes, std::filesystem::file_size(m_bench.path("model.onnx")));
        QVERIFY(!result.goalMet && !result.top1Percent);
        QVERIFY(!result.warnings.empty());  // eight samples are few
        QCOMPARE(Json::parse(result.json)["equant"].get<std::string>(), libraryVersion());
    }

    void takesSamplesFromASourceThatIsReadOnce() {
        const std::string expected = readFile(quantized(fast()).files.at(0));
        size_t given = 0;
        Tensor batch;
        const BatchSource inPairs = [&]() -> std::vector<Array> {
            if (given == m_feeds.size()) return {};
            batch = Tensor::concatenate(std::array{m_feeds[given].at("x"), m_feeds[given + 1].at("x")});
            given += 2;
            return {{.shape = batch.shape(), .values = batch.floats().data()}};
        };
        const auto run = [&] {
            return equant::quantize(m_bench.path("model.onnx"), m_bench.path("fed.onnx"), {.recipe = fast().recipe},
                                    {.data = inPairs});
        };
        QCOMPARE(run().samples, 8);
        QVERIFY(readFile(m_bench.path("fed.onnx")) == expected);
        QVERIFY(failureOf(run).starts_with("no-samples"));
    }

    void comparesTwoModels() {
        // y = x picks class 0, 1, 1 and 1; y = [0.9, 1.1] · x picks 1 throughout.
        const auto scaling = [&](const std::string& name, std::vector<float> factors) {
            ModelBuilder b;
            return m_bench.save(
                b.finish({b.node("Mul", {b.input("x", {1, 2}), b.constant(Tensor::list(std::move(factors)))})}), name);
        };
        std::vector<Feed> feeds;
        for (const float first : {1.1F, 0.5F, 0.5F, 0.5F})
            feeds.push_back({{"x", Tensor({1, 2}, std::vector{first, 1.F})}});
        Options options{.data = m_bench.saveFeeds(feeds, "pairs"),
                        .labels = m_bench.write("l.txt", "0\n1\n1\n0\n"),
                        .maxDropPoints = 25};
        const Path exact = scaling("exact.onnx", {1, 1});
        const Path skewed = scaling("skewed.onnx", {0.9F, 1.1F});
        const Result result = equant::compare(exact, skewed, options);
        COMPARE_NEAR(result.snrDb, 20, 1e-4);
        QCOMPARE(result.floatTop1Percent, 75);
        QCOMPARE(result.top1Percent, 50);
        QCOMPARE(result.agreementPercent, 75);
        // Four samples cannot show that the drop is no larger than they make it.
        QCOMPARE(result.goalMet, false);
        options.maxDropPoints.reset();
        options.minSnrDb = 10;
        QCOMPARE(equant::compare(exact, skewed, options).goalMet, true);
    }

    void saysWhetherTheGoalWasMet() {
        Options options = fast();
        options.minSnrDb = 10;
        QCOMPARE(quantized(options).goalMet, true);
        options.minSnrDb = 150;
        options.timeLimitSeconds = 1e-3;
        const Result missed = quantized(options, "missed.onnx");
        QCOMPARE(missed.goalMet, false);
        QVERIFY(std::filesystem::exists(m_bench.path("missed.onnx")));
    }

    void reportsProgressAndCanBeCancelled() {
        std::vector<double> shares;
        Options options = fast();
        options.onProgress = [&](double done, std::string_view) {
            shares.push_back(done);
            return true;
        };
        quantized(options);
        QVERIFY(shares.front() == 0 && shares.back() > 0.9 && shares.back() <= 1);
        options.onProgress = [](double done, std::string_view) { return done < 0.6; };
        m_bench.write("kept.onnx", "earlier");
        QCOMPARE(failureOf([&] { quantized(options, "kept.onnx"); }), "cancelled Cancelled.");
        QCOMPARE(readFile(m_bench.path("kept.onnx")), "earlier");
    }

    void throwsOneTypeOfError() {
        const Path empty = m_bench.write("empty.onnx", "");
        QVERIFY(failureOf([&] { equant::compare(empty, empty, fast()); }).starts_with("empty-file " + empty.string()));
        QVERIFY(failureOf([&] { quantized({.recipe = R"({"sed": 1})"}); }).ends_with("Did you mean 'seed'?"));
        QVERIFY(failureOf([&] { quantized({}); }).starts_with("no-data"));
        QVERIFY(failureOf([&] { quantized(fast(), "model.onnx"); }).starts_with("overwrites-input"));
    }

    void servesSeveralThreads() {
        auto other = std::async(std::launch::async, [&] { return quantized(fast(), "second.onnx"); });
        const Result first = quantized(fast(), "first.onnx");
        QVERIFY(readFile(other.get().files.at(0)) == readFile(first.files.at(0)));
    }

    void theExampleRuns() {
        unpackDemo(m_bench.path("demo"));
        const Program::Outcome outcome =
            Program(m_bench, "demo/fashion-mobile.onnx demo/images fashion-mnist int8.onnx", "quantize_example")
                .finish();
        QVERIFY2(outcome.status == 0 && outcome.out.contains("Top-1"), qPrintable(outcome.errors));
        QCOMPARE_LT(std::filesystem::file_size(m_bench.path("int8.onnx")),
                    std::filesystem::file_size(m_bench.path("demo/fashion-mobile.onnx")));
    }
};

EQUANT_SUITE(LibraryTest)

}  // namespace equant::test

#include "library_test.moc"
