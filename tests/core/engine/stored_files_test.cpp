#include "core/base/json.h"
#include "core/graph/model_file.h"
#include "core/planner/options.h"
#include "core/quant/lowering.h"
#include "core/report/report.h"
#include "core/speed/rewrite.h"
#include "core/spelling/spellings.h"
#include "core/store/project.h"
#include "core/store/recipe_file.h"
#include "core/tasks/box_layout.h"
#include "core/train/checkpoint.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class StoredFilesTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    Document m_document;

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder b;
        Graph model = smallCnn(b, 100);
        model.node("third").name = "<script>%2";
        m_document =
            measureLayers(verify(applyEdit(m_bench.quantize(model, b.feeds(32), {}), edits::Dequantize{{"skip"}})));
    }

    void aProjectOpensWholeWithoutARerun() {
        saveProject(m_document, m_bench.path("work.equant"));
        const Document opened = loadProject(m_bench.path("work.equant"));
        QCOMPARE(jsonReport(opened), jsonReport(m_document));
        QVERIFY(opened.statistics.at("x")->histogram == m_document.statistics.at("x")->histogram);
        const auto bytesOf = [](const Document& d) {
            return toSkeleton(lower(*d.graph, *d.plan, d.target), SIZE_MAX).model;
        };
        QVERIFY(bytesOf(opened) == bytesOf(m_document));
    }

    void aMovedOrChangedModelIsNoticed() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = smallCnn(b);
        saveProject(bench.quantize(model, b.feeds(4)), bench.write("moved/p.equant", ""));
        std::filesystem::rename(bench.path("model.onnx"), bench.path("elsewhere.onnx"));
        const Document alone = loadProject(bench.path("moved/p.equant"));
        QVERIFY(hasCode(alone.modelFindings, "model-moved"));
        QVERIFY(verify(alone).evaluation->accuracy.worstSnrDb() > 25);
        bench.write("model.onnx", "something else");
        QVERIFY(hasCode(loadProject(bench.path("moved/p.equant")).modelFindings, "model-changed"));
        std::filesystem::rename(bench.path("elsewhere.onnx"), bench.path("moved/model.onnx"));
        QCOMPARE(loadProject(bench.path("moved/p.equant")).source.file, bench.path("moved/model.onnx"));
    }

    void filesOfVersion1StillOpen() {
        const Document project = loadProject(testData("version-1.equant"));
        QCOMPARE(project.recipe.edits.size(), 1);
        QCOMPARE(project.evaluation->accuracy.samples, 32);
        QCOMPARE(project.layerErrors.size(), 7);
        ModelBuilder b;
        const Graph model = smallCnn(b, 100);
        QVERIFY(snrBetween(model, lower(*project.graph, *project.plan, project.target), b.feeds(32)) > 30);
        QVERIFY(loadRecipe(testData("version-1.recipe.json")).edits.at(0) == edits::Dequantize{{"skip"}});
        QCOMPARE(loadTarget(testData("version-1.target.json").string()).rule("Conv")->fuses, Names{"Relu"});
    }

    void inVersion1OrtMeansUnsignedWeights() {
        const Document project = loadProject(testData("version-1.equant"));
        QCOMPARE(project.recipe.target, "ort-u8");
        QCOMPARE(project.target.name, "ort-u8");
        QCOMPARE(loadRecipe(testData("version-1.recipe.json")).target, "ort-u8");
        QCOMPARE(loadRecipe(m_bench.write("r.json", "{}")).target, "ort");
        QCOMPARE(loadRecipe(m_bench.write("r.json", R"({"version": 2})")).target, "ort");
        QCOMPARE(parseRecipe("{}").target, "ort");
        QVERIFY(!loadTarget(m_bench.write("t.json", R"({"version": 1, "extends": "ort"})").string()).weights.isSigned);
        QVERIFY(
            loadTarget(m_bench.write("t.json", R"({"version": 2, "extends": "ort"})").string()).weights.boundedPairs);
    }

    void filesOfVersion2StillOpen() {
        const Document project = loadProject(testData("version-2.equant"));
        QCOMPARE(project.recipe.target, "ort");
        QVERIFY(project.plan->nodes.at("first").weights->pairAxis == 1);
        QVERIFY(project.plan->nodes.at("third").onlyStoresWeights());
        QCOMPARE(project.plan->rewrites, Names{"pad-channels"});
        ModelBuilder b;
        const Graph model = smallCnn(b, 100);
        QVERIFY(snrBetween(model, lowerForExport(*project.graph, *project.plan, project.target), b.feeds(32)) > 30);
        const Recipe recipe = loadRecipe(testData("version-2.recipe.json"));
        QVERIFY(recipe.options.get<PlannerChoices>().fastest.widenings ==
                (std::vector<Widening>{{"third", "", Precision::Float, true}}));
        QVERIFY(!loadTarget(testData("version-2.target.json").string()).keepsFastKernels);
    }

    void aRecipeOfVersion2KeepsItsMeaning() {
        const auto plans = [](const char* keys) {
            return parseRecipe(fmt::format(R"({{"data": {{"path": "d"}}, {}}})", keys)).plans();
        };
        QVERIFY(!plans(R"("version": 2)") && !plans(R"("version": 2, "optimize": "accuracy")"));
        QVERIFY(plans(R"("version": 3)") && plans(R"("version": 2, "optimize": "speed")"));
        QCOMPARE(parseRecipe(R"({"version": 2, "optimize": "size"})").startingWeights(), Precision::Int4);
    }

    void everyKeyOfVersion2IsKept() {
        Json stored = parseJson(readFile(testData("version-2-full.recipe.json")));
        const Json read = toJson(parseRecipe(stored.dump())).flatten();
        for (const char* migrated : {"version", "speed"}) stored.erase(migrated);
        const Json leaves = stored.flatten();
        QVERIFY(leaves.size() > 150);
        for (const auto& [key, value] : leaves.items())
            QVERIFY2(value.is_null() || read.value(key, Json()) == value, key.c_str());

        Document project = loadProject(testData("version-2-full.equant"));
#ifdef _WIN32
        // Its paths gain a drive when it is first saved.
        saveProject(project, m_bench.path("again.equant"));
        project = loadProject(m_bench.path("again.equant"));
#endif
        QVERIFY(project.search && project.remedies && !project.earlierRuns.empty() && !project.trainingCurve.empty());
        saveProject(project, m_bench.path("again.equant"));
        QCOMPARE(jsonReport(loadProject(m_bench.path("again.equant"))), jsonReport(project));
        QCOMPARE(Session(lowerForExport(*project.graph, *project.plan, project.target)).outputNames(),
                 project.original->outputNames());
    }

    void filesOfVersion3StillOpen() {
        const Recipe recipe = loadRecipe(testData("version-3.recipe.json"));
        QVERIFY(recipe.plans() && !recipe.weights && recipe.goal.maxSize == 1e6 && recipe.goal.maxTime == 4);
        const auto choices = recipe.options.get<PlannerChoices>();
        const Document project = loadProject(testData("version-3.equant"));
        QVERIFY(project.search->adoptedPoint()->isMeasured &&
                project.search->adoptedPoint()->assignment == choices.chosen);
        QCOMPARE(project.evaluation->samplesRead, 32);
        ModelBuilder b;
        const Graph model = smallCnn(b, 100);
        QVERIFY(snrBetween(model, lowerForExport(*project.graph, *project.plan, project.target), b.feeds(32)) > 30);
    }

    void aLayoutAndACheckpointOfVersion1StillOpen() {
        Json stored = parseJson(readFile(testData("version-1.layout.json")));
        stored.erase("version");
        QCOMPARE(toJson(loadBoxLayout(testData("version-1.layout.json").string())).dump(), stored.dump());

        Variable variable;
        variable.values = variable.momentum = variable.variance = {0, 0};
        TrainingProgress progress{.run = 11};
        QVERIFY(loadCheckpoint(testData("version-1.checkpoint"), progress, std::array{&variable}));
        QCOMPARE(progress.step, 5);
        QCOMPARE(progress.best, (std::vector<std::vector<float>>{{7, 8}}));
        QCOMPARE(variable.values, (std::vector<float>{1, 2}));
        QCOMPARE(variable.variance, (std::vector<float>{5, 6}));
    }

    void aRecipeMayComeFromWindows() {
        const Recipe recipe = loadRecipe(m_bench.write(
            "r.json", "\xEF\xBB\xBF{\r\n// mine\r\n\"preset\": \"fast\", \"data\": {\"path\": \"a\\\\b\",},\r\n}\r\n"));
        QCOMPARE(recipe.preset, Preset::Fast);
        QCOMPARE(recipe.data.path, m_bench.path("a/b"));
        QCOMPARE(loadRecipe(m_bench.write("r.json", std::string("\xFF\xFE{\0\"\0s\0e\0e\0d\0\"\0:\0"
                                                                "7\0}\0",
                                                                22)))
                     .seed,
                 7);
    }

    void aRecipesMistakesAreNamed_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("says");
        QTest::newRow("misspelt key") << R"({"equalize": {"ronds": 2}})"
                                      << "'equalize.ronds' is not known. Did you mean 'rounds'?";
        QTest::newRow("unknown choice") << R"({"split": {"method": "even"}})" << "balance, random";
        QTest::newRow("wrong type") << R"({"samples": "many"})" << "'samples' is \"many\"";
        QTest::newRow("out of range") << R"({"percentile": 5})" << "'percentile' is out of range";
        QTest::newRow("repeated key") << R"({"seed": 1, "seed": 2})" << "stands twice";
        QTest::newRow("newer version") << R"({"version": 99})" << "Update Equant";
        QTest::newRow("no JSON") << "{\n  seed" << "line 2";
    }
    void aRecipesMistakesAreNamed() {
        QFETCH(QString, text);
        QFETCH(QString, says);
        const QString message =
            QString::fromStdString(errorOf([&] { loadRecipe(m_bench.write("r.json", text.toStdString())); }).text());
        QVERIFY2(message.contains(says) && message.contains("r.json"), qPrintable(message));
    }

    void theCommandLineUsesFlagsWhereItCan() {
        Recipe recipe{.preset = Preset::Fast,
                      .keepFloat = {"it's"},
                      .data = {"my photos"},
                      .preprocessing = preprocessingPreset("imagenet")};
        QCOMPARE(cli::commandLine(recipe, "m.onnx", "o.onnx", "r.json"),
                 "equant quantize m.onnx --data 'my photos' --preprocess imagenet --preset fast --keep-float "
                 "'it'\\''s' -o o.onnx");
        recipe.edits.emplace_back();
        QCOMPARE(cli::commandLine(recipe, "m.onnx", "o.onnx", "r.json"),
                 "equant quantize m.onnx --recipe r.json -o o.onnx");
    }

    void theReportStandsAloneAndKeepsNamesAsText() {
        const QString page = QString::fromStdString(htmlReport(m_document));
        for (const char* part : {"Summary", "Findings", "Pair losses", "Layers", "Recipe", "ONNX Runtime 1.", "<svg",
                                 "&#60;script&#62;%2"})
            QVERIFY2(page.contains(part), part);
        for (const char* part : {"<script", "http", "src="}) QVERIFY2(!page.contains(part), part);
    }
};

EQUANT_SUITE(StoredFilesTest)

}  // namespace equant::test

#include "stored_files_test.moc"
