#include "core/report/report.h"
#include "core/store/project.h"
#include "core/store/recipe_file.h"
#include "tests/app/program.h"
#include "tests/support/suite.h"

#include <QRegularExpression>

namespace equant::test {

/// Runs under a locale with a decimal comma and no UTF-8, which is compiled here since few systems have one installed.
class LocaleTest : public QObject {
    Q_OBJECT

    static constexpr const char* kGerman = "de_DE.ISO-8859-1";

    static void use(const char* name) {
        qputenv("LC_ALL", name);
        // This sets the C locale too, as Qt does in the studio.
        std::locale::global(std::locale(name));
    }

    /// What is written from a recipe and labels with decimal points, in every form that holds numbers as text.
    [[nodiscard]] std::string written(const char* target) const {
        Recipe recipe = loadRecipe(m_bench.path("配方 1.json"));
        recipe.target = target;
        Document document =
            exportModel(runRecipe(openModel(m_bench.path("модель 1.onnx")), recipe), m_bench.path("出 力.onnx"));
        document.evaluation->latency.reset();
        document.evaluation->findings.clear();
        for (StepReport& step : document.steps) step.seconds = 0.5;
        saveProject(document, m_bench.path("έργο.equant"));
        std::string all =
            jsonReport(loadProject(m_bench.path("έργο.equant"))) + htmlReport(document) + recipeText(recipe);
        for (const Path& file : document.exportedFiles) all += readFile(file);
        return all;
    }

    Workbench m_bench;

private Q_SLOTS:
    void initTestCase() {
        QCOMPARE(QProcess::execute("localedef", {"-i", "de_DE", "-f", "ISO-8859-1", m_bench.path(kGerman).c_str()}), 0);
        qputenv("LOCPATH", m_bench.path("").c_str());
        use(kGerman);
        QCOMPARE(std::to_string(0.5), "0,500000");

        ModelBuilder b;
        m_bench.save(smallCnn(b), "модель 1.onnx");
        m_bench.saveFeeds(b.feeds(3), "データ 1");
        m_bench.write("标签.csv", "000.npz,1.0\n001.npz,2.0\n002.npz,0.0\n");
        m_bench.write("配方 1.json",
                      R"({"preset": "fast", "activations": "int8", "calibrator": "percentile", "percentile": 99.5,
                                        "data": {"path": "データ 1", "labels": "标签.csv"}})");
    }

    void cleanup() { use("C"); }

    void theFilesAreTheSame() {
        for (const char* target : {"ort", "ncnn", "qnn"}) {
            use("C");
            const std::string expected = written(target);
            QVERIFY(expected.find("\"percentile\": 99.5") != std::string::npos);
            use(kGerman);
            QVERIFY2(written(target) == expected, target);
        }
    }

    void theCommandLineReadsAndPrintsPoints() {
        use(kGerman);
        const Program::Outcome outcome =
            Program(
                m_bench,
                R"(quantize "модель 1.onnx" --recipe "配方 1.json" --percentile 99.25 -o "出 力.onnx" --save-recipe 新.json)")
                .finish();
        QVERIFY2(outcome.status == 0, qPrintable(outcome.errors));
        QVERIFY(outcome.out.contains(QRegularExpression(R"(\d\.\d dB)")) && outcome.out.contains("出 力.onnx"));
        QCOMPARE(loadRecipe(m_bench.path("新.json")).percentile, 99.25);
    }
};

EQUANT_SUITE(LocaleTest)

}  // namespace equant::test

#include "locale_test.moc"
