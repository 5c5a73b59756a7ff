#include "core/data/formats/npy.h"
#include "core/graph/model_file.h"
#include "core/store/demo.h"
#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <QFile>
#include <QThread>
#include <csignal>

namespace equant::test {

class FaultsTest : public QObject {
    Q_OBJECT

    /// Every file and its content.
    [[nodiscard]] std::map<Path, QByteArray> contents() const {
        std::map<Path, QByteArray> files;
        for (const auto& entry : std::filesystem::recursive_directory_iterator(m_bench.path(""))) {
            QFile file(entry.path());
            files[entry.path()] = file.open(QFile::ReadOnly) ? file.readAll() : QByteArray();
        }
        return files;
    }

    /// Whether an export to `folder` has begun to write its draft.
    static bool holdsDraft(const Path& folder) {
        std::error_code vanished;
        return std::ranges::any_of(std::filesystem::directory_iterator(folder), [&](const auto& entry) {
            return entry.is_directory(vanished) && !std::filesystem::is_empty(entry.path(), vanished);
        });
    }

    /// The script finds the program in $0.
    [[nodiscard]] Program::Outcome inShell(const QString& script) const {
        QProcess shell;
        shell.setWorkingDirectory(m_bench.path("").c_str());
        shell.start("/bin/sh", {"-c", script, QCoreApplication::applicationDirPath() + "/equant"});
        shell.waitForFinished(-1);
        return {shell.exitCode(), shell.readAllStandardOutput(), shell.readAllStandardError()};
    }

    Workbench m_bench;

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder b;
        Graph model = smallCnn(b);
        const std::string bytes = readFile(m_bench.save(model));
        m_bench.saveFeeds(b.feeds(2));
        m_bench.write("labels.csv", "000.npz,1\n001.npz,2\n");
        m_bench.write("stack.npy", toNpy(b.random({2, 3, 8, 8})));
        m_bench.write("fast.json", R"({"preset": "fast"})");
        m_bench.write("config.json", "{}");
        m_bench.write("chip.json", R"({"extends": "ort"})");
        std::filesystem::create_symlink("model.onnx", m_bench.path("symbolic.onnx"));
        std::filesystem::create_symlink(".", m_bench.path("here"));
        std::filesystem::create_hard_link(m_bench.path("model.onnx"), m_bench.path("hard.onnx"));

        m_bench.write("empty.onnx", "");
        m_bench.write("truncated.onnx", bytes.substr(0, bytes.size() / 2));
        m_bench.write("pointer.onnx", "version https://git-lfs.github.com/spec/v1\n");
        m_bench.write("torch.pt", "PK\3\4");
        m_bench.write("pickle.npy", "\x80\x04");
        m_bench.write("nan/a.npy", toNpy(b.random({3, 8, 8})));
        m_bench.write("nan/b.npy", toNpy(Tensor({3, 8, 8}, std::vector<float>(192, NAN))));
        m_bench.write("typo.json", R"({"presets": "fast"})");
        Graph large = model;
        large.constants["unused"] = b.random({2000});
        std::filesystem::remove(saveModel(large, m_bench.path("alone.onnx"), {.externalAbove = 0}).front());
        Graph diverged = model;
        diverged.constants[model.node("head").input(2)] = Tensor::list<float>({0, 1, NAN, 3, 4});
        m_bench.save(diverged, "diverged.onnx");
        model.node("first").inputs[0] = "relu2.out";
        m_bench.save(model, "cycle.onnx");
    }

    void refusesAndChangesNoFile_data() {
        QTest::addColumn<QString>("arguments");
        QTest::addColumn<QString>("says");
        for (const auto& [file, cause] :
             std::map<QString, QString>{{"empty.onnx", "The file is empty"},
                                        {"truncated.onnx", "This is not an ONNX model"},
                                        {"pointer.onnx", "This is a Git LFS pointer"},
                                        {"torch.pt", "This looks like a PyTorch"},
                                        {"alone.onnx", "The weight 'unused'"},
                                        {"cycle.onnx", "node 'first': It depends on its own output"}}) {
            QTest::newRow(qPrintable(file)) << file + " --data data -o out.onnx" << file + ": " + cause;
        }
        QTest::newRow("NaN in a weight") << "diverged.onnx --data data -o out.onnx"
                                         << "diverged.onnx: node 'head': Its weight";
        QTest::newRow("a pickle") << "model.onnx --data pickle.npy -o out.onnx" << "pickle.npy: It holds pickled";
        QTest::newRow("NaN") << "model.onnx --data nan -o out.onnx"
                             << "nan/b.npy: The values for the input 'x' include NaN";
        QTest::newRow("a misspelt recipe") << "model.onnx --recipe typo.json -o out.onnx"
                                           << "typo.json: The key 'presets' is not known. Did you mean 'preset'?";

        const auto overwriting = [](const char* name, const QString& arguments) {
            QTest::addRow("over %s", name)
                << arguments << arguments.section(' ', -1) + ": Writing here would overwrite an input";
        };
        overwriting("the model", "model.onnx --data data -o data/../model.onnx");
        overwriting("a symbolic link to the model", "model.onnx --data data -o symbolic.onnx");
        overwriting("the model that a link names", "symbolic.onnx --data data -o model.onnx");
        overwriting("a hard link to the model", "model.onnx --data data -o hard.onnx");
        overwriting("the model in a linked folder", "model.onnx --data data -o here/model.onnx");
        overwriting("the model, by the report", "model.onnx --data data -o out.onnx --report model.onnx");
        overwriting("the model, by the recipe", "model.onnx --data data -o out.onnx --save-recipe hard.onnx");
        overwriting("the samples", "model.onnx --data stack.npy -o stack.npy");
        overwriting("the samples of one input", "model.onnx --data x=stack.npy -o stack.npy");
        overwriting("one sample of a folder", "model.onnx --data data -o here/data/001.npz");
        overwriting("the recipe", "model.onnx --data data --recipe fast.json -o out.onnx --report fast.json");
        overwriting("the labels", "model.onnx --data data --labels labels.csv -o labels.csv");
        overwriting("the model's settings", "model.onnx --data data -o out.onnx --save-recipe config.json");
        QTest::newRow("the report over the side file")
            << "model.onnx --data data --target ncnn -o out.onnx --report out.table" << "Two outputs";
        QTest::newRow("a damaged evaluation sample") << "model.onnx --data data --eval-data nan -o out.onnx"
                                                     << "nan/b.npy: The values";
        overwriting("the target", "model.onnx --data data --target chip.json -o out.onnx --report chip.json");
    }
    void refusesAndChangesNoFile() {
        QFETCH(QString, arguments);
        QFETCH(QString, says);
        const auto before = contents();
        const Program::Outcome outcome = Program(m_bench, "quantize " + arguments).finish();
        QVERIFY2(outcome.errors.contains(says), qPrintable(outcome.errors));
        QCOMPARE(outcome.status, 1);
        QVERIFY(contents() == before);
    }

    void aSignalWhileTheReportIsPreparedLeavesTheEarlierOutput() {
        const Workbench bench;
        unpackDemo(bench.path(""));
        const Path output = bench.write("kept.onnx", "earlier");
        Program program(
            bench, "quantize fashion-mobile.onnx --data images --preset fast --threads 1 -o kept.onnx --report r.html");
        program.setReadChannel(QProcess::StandardError);
        for (QByteArray progress; !progress.contains("each layer's error"); progress += program.readAll())
            QVERIFY(program.waitForReadyRead());
        QCOMPARE(kill(pid_t(program.processId()), SIGTERM), 0);
        QCOMPARE(program.finish().status, 1);
        QCOMPARE(readFile(output), "earlier");
    }

    void aFirstCtrlCWritesTheBestModelSoFar() {
        const Workbench bench;
        unpackDemo(bench.path(""));
        Program program(bench, "quantize fashion-mobile.onnx --data images --preprocess fashion-mnist -o early.onnx");
        program.setReadChannel(QProcess::StandardError);
        for (QByteArray progress; !progress.contains("Timing variants"); progress += program.readAll())
            QVERIFY(program.waitForReadyRead());
        QCOMPARE(kill(pid_t(program.processId()), SIGINT), 0);
        const Program::Outcome outcome = program.finish();
        QCOMPARE(outcome.status, 0);
        QVERIFY2(outcome.out.contains("cut short"), qPrintable(outcome.out));
        QVERIFY(std::filesystem::file_size(bench.path("early.onnx")) <
                std::filesystem::file_size(bench.path("fashion-mobile.onnx")));
    }

    void troubleAroundTheProgramGetsAPlainMessage_data() {
        QTest::addColumn<QString>("script");
        QTest::addColumn<QString>("says");
        const QString run = "\"$0\" quantize model.onnx --data data --preset fast -o around.onnx";
        QTest::newRow("a full disk behind standard output")
            << "\"$0\" inspect model.onnx --json >/dev/full; echo $?" << "cannot be written to standard output";
        QTest::newRow("no folder for temporary files") << "TMPDIR=nowhere " + run + "; echo $?" << "Set TMPDIR";
        QTest::newRow("an empty number") << run + " --min-snr ''; echo $(($? - 1))" << "--min-snr: the value is empty";
    }
    void troubleAroundTheProgramGetsAPlainMessage() {
        QFETCH(QString, script);
        QFETCH(QString, says);
        const auto before = contents();
        const Program::Outcome outcome = inShell(script);
        QVERIFY2(outcome.errors.contains(says), qPrintable(outcome.errors));
        QCOMPARE(outcome.out, "1\n");
        QVERIFY(contents() == before);
    }

    void aClosedPipeLeavesNoDraft() {
        const auto before = contents();
        const QString run = "\"$0\" quantize model.onnx --data data --memory-budget 0.5GB -o piped.onnx 2>&1 | true";
        QCOMPARE(inShell(run + "; rm piped.onnx").status, 0);
        QVERIFY(contents() == before);
    }

    void namesCannotSteerTheTerminal() {
        ModelBuilder b;
        const Workbench bench;
        bench.save(
            b.finish({b.conv("a\u009B31mb\xE2\x80\xAE"
                             "c\xE2\x80\xAC",
                             b.input("x", {1, 1, 2, 2}), 1, 1)}));
        QVERIFY(Program(bench, "inspect model.onnx").finish().out.contains("a 31mb c "));
        QVERIFY(Program(bench, "inspect model.onnx --json").finish().out.contains(R"(a\u009b31mb\u202ec)"));
    }

    void aSignalDuringTheExportLeavesTheEarlierOutput_data() {
        QTest::addColumn<int>("number");
        QTest::newRow("a request to end") << SIGTERM;
        QTest::newRow("a hang-up") << SIGHUP;
        QTest::newRow("kill -9") << SIGKILL;
    }
    void aSignalDuringTheExportLeavesTheEarlierOutput() {
        QFETCH(int, number);
        const Workbench bench;
        const Path model = unpackDemo(bench.path("")).model;
        const std::string source = readFile(model);
        const Path output = bench.write("out/kept.onnx", "earlier");
        // Measuring the draft on all of the images takes long enough to be caught.
        Program program(
            bench, "quantize fashion-mobile.onnx --data images --samples 8 --preset fast --threads 1 -o out/kept.onnx");
        QVERIFY(program.waitForStarted());
        for (int waited = 0; waited < 60'000 && !holdsDraft(output.parent_path()); ++waited) QThread::msleep(1);
        QCOMPARE(kill(pid_t(program.processId()), number), 0);
        QCOMPARE(program.finish().status, number == SIGKILL ? -1 : 1);
        QCOMPARE(readFile(output), "earlier");
        QVERIFY(readFile(model) == source);
        QCOMPARE(holdsDraft(output.parent_path()), number == SIGKILL);
    }
};

EQUANT_SUITE(FaultsTest)

}  // namespace equant::test

#include "faults_test.moc"
