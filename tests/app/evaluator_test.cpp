#include "core/base/json.h"
#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <equant/equant.h>

namespace equant::test {

class EvaluatorTest : public QObject {
    Q_OBJECT

    Program::Outcome quantize(const QString& flags) {
        return Program(m_bench, "quantize model.onnx --data data --preset fast -o out.onnx " + flags).finish();
    }
    /// A script that notes each call.
    QString script(const std::string& body) {
        m_bench.write("calls", "");
        m_bench.write("metric.sh", "echo \"$1\" >> calls\n" + body);
        return "--evaluator \"sh metric.sh\" ";
    }
    [[nodiscard]] ptrdiff_t calls() const { return std::ranges::count(readFile(m_bench.path("calls")), '\n'); }

    Workbench m_bench;

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder b;
        std::ignore = m_bench.save(smallCnn(b));
        std::ignore = m_bench.saveFeeds(b.feeds(8));
    }

    void runsOnTheFloatModelAndTheExport() {
        QCOMPARE(
            quantize(script("echo working; grep -q /quantized \"$1\" && echo 0.75 || echo 0.875") + "--report r.json")
                .status,
            0);
        const Json task = parseJson(readFile(m_bench.path("r.json")))["task"];
        QCOMPARE(task["metric"].get<std::string>(), "evaluator");
        QCOMPARE(task["float"].get<double>(), 0.875);
        QCOMPARE(task["quantized"].get<double>(), 0.75);
        QCOMPARE(calls(), 2);
    }

    void theGoalIsInItsUnit() {
        const QString flag = script("grep -q /quantized \"$1\" && echo 700 || echo 900");
        QCOMPARE(quantize(flag + "--max-drop 201").status, 0);
        QCOMPARE(quantize(flag + "--max-drop 199").status, 3);
        QVERIFY(calls() < 16);
    }

    void aFailureShowsItsOutput() {
        for (const auto& [body, flags, cause] :
             {std::tuple("echo no such split >&2; exit 4", "", "status 4"),
              std::tuple("echo no such split", "", "one number"),
              std::tuple("echo no such split; sleep 60", "--evaluator-timeout 0.3", "0.3 s")}) {
            const Program::Outcome outcome = quantize(script(body) + flags);
            QCOMPARE(outcome.status, 1);
            QVERIFY2(outcome.errors.contains("no such split") && outcome.errors.contains(cause),
                     qPrintable(outcome.errors));
        }
    }

    void aRecipeNeverRunsIt() {
        script("echo 1");
        m_bench.write("recipe.json", R"({"version": 2, "evaluator": "sh metric.sh"})");
        const Program::Outcome outcome = quantize("--recipe recipe.json");
        QVERIFY(outcome.status == 0 && outcome.out.contains("was not run"));
        QCOMPARE(quantize("--recipe recipe.json --max-drop 1").status, 1);
        QCOMPARE(calls(), 0);
    }

    void theLibraryTakesACallback() {
        const Options options{.data = m_bench.path("data"), .recipe = R"({"preset": "fast"})", .maxDropPoints = 3};
        const Hooks hooks{[&](const Path& model) { return model == m_bench.path("model.onnx") ? 10 : 8; }};
        const TaskReport report =
            equant::quantize(m_bench.path("model.onnx"), m_bench.path("out.onnx"), options, hooks);
        QCOMPARE(report.task.value().metric, "evaluator");
        QCOMPARE(report.task->floatValue - report.task->quantizedValue, 2);
        QCOMPARE(report.goalMet, true);
    }
};

EQUANT_SUITE(EvaluatorTest)

}  // namespace equant::test

#include "evaluator_test.moc"
