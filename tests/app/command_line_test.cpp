#include "core/base/json.h"
#include "core/graph/model_file.h"
#include "core/store/demo.h"
#include "tests/support/suite.h"
#include "tests/support/tiny_checkpoint.h"
#include "tests/support/workbench.h"

#include <sys/resource.h>
#include <QProcess>

namespace equant::test {

class CommandLineTest : public QObject {
    Q_OBJECT

    struct Outcome {
        int status;
        QString out;
        QString errors;
    };

    void start(QProcess& process, const QStringList& arguments) const {
        QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
        environment.insert("XDG_CACHE_HOME", m_bench.path("cache").c_str());
        environment.insert("LC_ALL", "de_DE.UTF-8");
        process.setProcessEnvironment(environment);
        process.setWorkingDirectory(m_bench.path("").c_str());
        process.start(QCoreApplication::applicationDirPath() + "/equant", arguments);
    }

    static Outcome finish(QProcess& process) {
        process.waitForFinished(-1);
        return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1, process.readAllStandardOutput(),
                process.readAllStandardError()};
    }

    Outcome run(const QString& line) const {
        QProcess process;
        start(process, QProcess::splitCommand(line));
        return finish(process);
    }

    [[nodiscard]] size_t leftovers() const {
        return std::ranges::count_if(std::filesystem::directory_iterator(m_bench.path("")), [](const auto& entry) {
            return entry.path().filename().string().starts_with('.');
        });
    }

    Workbench m_bench;
    Graph m_model;
    std::vector<Feed> m_feeds;

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder b;
        m_model = smallCnn(b, 50);
        m_feeds = b.feeds(16);
        m_bench.save(m_model);
        m_bench.saveFeeds(m_feeds);
        unpackDemo(m_bench.path("démo 图"));
    }

    void runsTheDemo() {
        const Outcome outcome = run("demo");
        QCOMPARE(outcome.status, 0);
        QVERIFY(outcome.out.contains("Top-1") && outcome.out.contains("of 18 weighted") &&
                !outcome.out.contains("% Calibrate"));
        QVERIFY(outcome.errors.contains("% Calibrate"));
    }

    void tellsAMetGoalFromAMissedOne() {
        const Outcome met =
            run("quantize model.onnx --data data -o goal.onnx --min-snr 50 --sensitivity --report goal.json");
        QCOMPARE(met.status, 0);
        QVERIFY(met.out.contains("chosen") && met.out.contains("The goal was met") && met.out.contains("worst first"));
        QVERIFY(Json::parse(readFile(m_bench.path("goal.json")))["goalMet"].get<bool>());
        const Outcome missed = run("quantize model.onnx --data data -o best.onnx --min-snr 190 --time-limit 60");
        QCOMPARE(missed.status, 3);
        QVERIFY(snrBetween(m_model, loadModel(m_bench.path("best.onnx")).graph, m_feeds) > 50);
        QCOMPARE(run("quantize model.onnx --data data -o goal.onnx --max-drop -1").status, 2);
    }

    void comparesAnyExportWithAGoal() {
        QCOMPARE(run("quantize model.onnx --data data --preset fast --activations int8 -o gated.onnx").status, 0);
        QCOMPARE(run("compare model.onnx gated.onnx --data data --min-snr 5").status, 0);
        const Outcome missed = run("compare model.onnx gated.onnx --data data --min-snr 90 --json");
        QCOMPARE(missed.status, 3);
        QCOMPARE(Json::parse(missed.out.toStdString())["goalMet"].dump(), "false");
    }

    void takesACheckpoint() {
        const std::string config = readFile(TinyCheckpoint().save(m_bench) / "config.json");
        QCOMPARE(run("transform checkpoint -o built").status, 0);
        QCOMPARE(run("quantize checkpoint --activations dynamic -o small").status, 0);
        QCOMPARE(Json::parse(readFile(m_bench.path("small/genai_config.json")))["model"]["decoder"]["head_size"].dump(),
                 "16");
        QCOMPARE_LT(file_size(m_bench.path("small/model.onnx")), file_size(m_bench.path("built/model.onnx")));
        for (const char* line :
             {"transform checkpoint -o checkpoint", "quantize checkpoint --activations dynamic -o checkpoint",
              "quantize checkpoint --activations dynamic -o other --report checkpoint/config.json"})
            QCOMPARE(run(line).status, 1);
        QCOMPARE(readFile(m_bench.path("checkpoint/config.json")), config);
    }

    void collectsMergesAndReusesStatistics() {
        QVERIFY(run("collect model.onnx --data data --shard 1/3 -o a.stats").out.contains("on 6 samples"));
        QVERIFY(run("collect model.onnx --data data --shard 3/3 -o b.stats").out.contains("on 5 samples"));
        QVERIFY(run("collect model.onnx --statistics a.stats --statistics b.stats -o c.stats")
                    .out.contains("on 11 samples"));
        m_bench.saveFeeds({{{"x", Tensor({1, 3, 8, 8}, std::vector<float>(192, 510))}}}, "bright");
        QCOMPARE(run("collect model.onnx --data bright -o d.stats").status, 0);
        QCOMPARE(run("quantize model.onnx --data data --statistics d.stats --preset fast --activations int8 "
                     "--calibrator minmax -o reused.onnx")
                     .status,
                 0);
        QCOMPARE(loadModel(m_bench.path("reused.onnx")).graph.scalar("x/scale"), 2);
        QCOMPARE(run("collect model.onnx --data data --shard 0/3 -o a.stats").status, 2);
        QCOMPARE(run("collect model.onnx --statistics a.stats -o a.stats").status, 1);
    }

    void profilesAModelWithoutData() {
        const Outcome outcome = run("profile model.onnx --json --timing-shape x=2x3x8x8");
        QCOMPARE(outcome.status, 0);
        const Json profile = Json::parse(outcome.out.toStdString());
        QVERIFY(std::ranges::any_of(
            profile["layers"], [](const Json& layer) { return layer["node"] == "head" && layer["ms"].is_number(); }));
        QVERIFY(run("quantize model.onnx --data data -o quick.onnx --optimize speed --timing-threads 2")
                    .out.contains("threads: 2; input: x 1x3x8x8"));
    }

    void namesAFlagThatHasNoEffect() {
        const Outcome outcome = run("quantize model.onnx --data data -o idle.onnx --preset fast --loss-threshold 0.5");
        QCOMPARE(outcome.status, 0);
        QVERIFY(
            outcome.out.contains("warning: '--loss-threshold' has no effect, since the step 'equalize' does not run."));
    }

    void namesTheProvidersThatThereAre() {
        QCOMPARE(run("quantize model.onnx --data data -o cpu.onnx --preset fast --provider cpu").status, 0);
        const Outcome outcome = run("quantize model.onnx --data data -o none.onnx --provider abacus");
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.errors.contains("'abacus'") && outcome.errors.contains("CPU"));
    }

    void inspects() {
        const Json model = Json::parse(run("inspect model.onnx --json").out.toStdString());
        // 8·64·27 + 8·64·9 + 8·64·8 + 8·64·3 + 5·8
        QCOMPARE(model["macs"].get<int>(), 24104);
        QCOMPARE(model["inputs"][0]["shape"].dump(), R"(["batch",3,8,8])");
        QVERIFY(run("inspect model.onnx").out.contains("depthwise"));
    }

    void theFiguresAreThoseOfTheExportedFile() {
        const QString model = R"("démo 图/fashion-mobile.onnx" )";
        const QString images = R"( "démo 图/images" --mean 72.93 --std 90.015 --size 28x28)";
        QCOMPARE(
            run("quantize " + model +
                R"(-o "a b.onnx" --preset fast --weights int4 --eval-data "démo 图/images" --report r.json --data)" +
                images)
                .status,
            0);
        const Json reported = Json::parse(readFile(m_bench.path("r.json")))["evaluation"];
        const Json compared =
            Json::parse(run("compare " + model + R"("a b.onnx" --json --data)" + images).out.toStdString());
        QVERIFY(reported["accuracy"]["top1"] > 70);
        for (const char* key : {"samples", "floatTop1", "top1", "agreement"})
            QCOMPARE(reported["accuracy"][key].dump(), compared["accuracy"][key].dump());
        const auto snrIn = [](const Json& figures) { return figures["accuracy"]["outputs"][0]["snrDb"].get<double>(); };
        COMPARE_NEAR(snrIn(reported), snrIn(compared), 1e-3);
        QCOMPARE(reported["bytes"].get<size_t>(), std::filesystem::file_size(m_bench.path("a b.onnx")));
    }

    void flagsChangeASavedRecipe() {
        QCOMPARE(run("quantize model.onnx --data data -o a.onnx --activations int8 --per-tensor --no-clip-weights "
                     "--keep-float head "
                     "--save-recipe r.json")
                     .status,
                 0);
        QCOMPARE(run("quantize model.onnx --recipe r.json -o b.onnx --threads 1").status, 0);
        QVERIFY(readFile(m_bench.path("a.onnx")) == readFile(m_bench.path("b.onnx")));
        QVERIFY(run("quantize model.onnx --recipe r.json -o b.onnx --keep-float skip")
                    .out.contains("3 of 5 weighted layers for"));
    }

    void transformAppliesExactlyThePassesNamed() {
        const Outcome outcome =
            run("transform model.onnx -o t.onnx --equalize dfq --split third --split head --split-threshold 0.1");
        QCOMPARE(outcome.status, 0);
        QCOMPARE(outcome.out.count("applied"), 2);
        const Graph out = loadModel(m_bench.path("t.onnx")).graph;
        QCOMPARE(out.nodes.size(), m_model.nodes.size() + 4);
        QVERIFY(snrBetween(m_model, out, m_feeds) > 100);
        QVERIFY(run("transform model.onnx -o t.onnx --equalize ssd --data data").out.contains("float output is kept"));
    }

    void exitsWithTheRightStatus_data() {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("says");
        QTest::newRow("help") << "quantize --help" << 0 << "--eval-data";
        QTest::newRow("no command") << "" << 2 << "subcommand";
        QTest::newRow("no data") << "quantize model.onnx -o o.onnx" << 2 << "--data";
        QTest::newRow("unknown method") << "transform model.onnx -o o.onnx --split head --split-method even" << 2
                                        << "balance";
        QTest::newRow("out of range") << "quantize model.onnx --data data -o o.onnx --crop 3" << 2 << "crop";
        QTest::newRow("no model") << "inspect gone.onnx" << 1 << "gone.onnx";
        QTest::newRow("missing data") << "quantize model.onnx --data gone -o o.onnx" << 1 << "gone";
        QTest::newRow("unknown node") << "quantize model.onnx --data data -o o.onnx --keep-float thrid" << 1
                                      << "Did you mean 'third'";
        QTest::newRow("output is the input") << "quantize model.onnx --data data -o ./model.onnx" << 1 << "overwrite";
        QTest::newRow("no such folder") << "quantize model.onnx --data data -o gone/o.onnx" << 1 << "gone/o.onnx";
    }
    void exitsWithTheRightStatus() {
        QFETCH(QString, line);
        QFETCH(QString, says);
        const Outcome outcome = run(line);
        QTEST(outcome.status, "status");
        QVERIFY2((outcome.status == 0 ? outcome.out : outcome.errors).contains(says), qPrintable(outcome.errors));
        QVERIFY(!std::filesystem::exists(m_bench.path("o.onnx")));
    }

    void aFullDiskLeavesTheEarlierOutput() {
        m_bench.write("kept.onnx", "earlier");
        // The planner needs room for its profiles, before anything is exported.
        for (const auto& [widths, says] : {std::pair("int8", "kept.onnx: It cannot be written"), {"auto", "TMPDIR"}}) {
            QProcess process;
            process.setChildProcessModifier([] {
                const rlimit limit{1000, 1000};
                setrlimit(RLIMIT_FSIZE, &limit);
            });
            start(process, {"quantize", "model.onnx", "--data", "data", "--activations", widths, "-o", "kept.onnx"});
            const Outcome outcome = finish(process);
            QCOMPARE(outcome.status, 1);
            QVERIFY2(outcome.errors.contains(says), qPrintable(outcome.errors));
        }
        QCOMPARE(readFile(m_bench.path("kept.onnx")), "earlier");
        QCOMPARE(leftovers(), 0);
    }

    void anInterruptLeavesTheEarlierOutput() {
        m_bench.write("kept.onnx", "earlier");
        QProcess process;
        process.setReadChannel(QProcess::StandardError);
        start(process, {"quantize", "démo 图/fashion-mobile.onnx", "--data", "démo 图/images", "-o", "kept.onnx"});
        QVERIFY(process.waitForReadyRead());
        process.terminate();
        const Outcome outcome = finish(process);
        QCOMPARE(outcome.status, 1);
        QVERIFY(outcome.errors.contains("Cancelled"));
        QCOMPARE(readFile(m_bench.path("kept.onnx")), "earlier");
        QCOMPARE(leftovers(), 0);
    }
};

EQUANT_SUITE(CommandLineTest)

}  // namespace equant::test

#include "command_line_test.moc"
