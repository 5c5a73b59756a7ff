#include "core/graph/model_file.h"
#include "core/report/report.h"
#include "core/store/project.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>

namespace equant::test {

/// Each kind of file is written by a child process that runs out of room, or is killed, after the first 100 bytes.
class FailedWritesTest : public QObject {
    Q_OBJECT

    void write(const Path& file) const {
        const std::string kind = file.stem();
        if (kind == "model") saveModel(*m_document.graph, file);
        if (kind == "model with external data") saveModel(*m_document.graph, file, {.externalAbove = 0});
        if (kind == "export") exportModel(m_document, file);
        if (kind == "project") saveProject(m_document, file);
        if (kind == "recipe") saveRecipe(m_document.recipe, file);
        if (kind == "report") saveReport(m_document, file);
    }

    /// The child's wait status. It exits with 0 if it got the error for a file that cannot be written.
    int writeInChild(const Path& file, void (*atTheLimit)(int)) const {
        const pid_t child = fork();
        if (child == 0) {
            const rlimit limit{100, 100};
            setrlimit(RLIMIT_FSIZE, &limit);
            std::signal(SIGXFSZ, atTheLimit);
            const Diagnostic error = errorOf([&] { write(file); });
            _exit(error.code == "cannot-write" && error.text().starts_with(file.string()) ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        return status;
    }

    static void addKinds() {
        QTest::addColumn<QString>("kind");
        for (const char* kind : {"model", "model with external data", "export", "project", "recipe", "report"})
            QTest::newRow(kind) << kind;
    }

    Workbench m_bench;
    Document m_document;

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder b;
        const Graph model = b.finish({b.node("MatMul", {b.input("x", {1, 64}), b.weights({64, 64})})});
        m_document = verify(m_bench.quantize(model, b.feeds(4)));
    }

    void aFullDiskLeavesTheEarlierFileAndNothingElse_data() { addKinds(); }
    void aFullDiskLeavesTheEarlierFileAndNothingElse() {
        QFETCH(QString, kind);
        const Workbench bench;
        const Path file = bench.write(kind.toStdString(), "earlier");
        QCOMPARE(writeInChild(file, SIG_IGN), 0);
        QCOMPARE(readFile(file), "earlier");
        QCOMPARE(std::ranges::distance(std::filesystem::directory_iterator(bench.path(""))), 1);
    }

    void aKillLeavesTheEarlierFileAndTheSource_data() { addKinds(); }
    void aKillLeavesTheEarlierFileAndTheSource() {
        QFETCH(QString, kind);
        const Workbench bench;
        const Path file = bench.write(kind.toStdString(), "earlier");
        const int status = writeInChild(file, [](int) { raise(SIGKILL); });
        QVERIFY(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
        QCOMPARE(readFile(file), "earlier");
        QVERIFY(m_document.source.isIntact());
        write(file);
        QVERIFY(readFile(file).size() > 100);
    }
};

EQUANT_SUITE(FailedWritesTest)

}  // namespace equant::test

#include "failed_writes_test.moc"
