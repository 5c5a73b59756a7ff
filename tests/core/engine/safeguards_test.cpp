#include "core/engine/corpus.h"
#include "core/export/side_files.h"
#include "core/graph/branch.h"
#include "core/graph/model_file.h"
#include "core/store/saved_statistics.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <fstream>

namespace equant::test {

class SafeguardsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = smallCnn(m_builder, 100);
    std::vector<Feed> m_feeds = m_builder.feeds(32);

private Q_SLOTS:
    void aStepThatIsRunLaterIsNotFittedToTheSamplesThatJudgeIt() {
        // The same fitting samples must give the same trials, whatever the held-out ones hold.
        const auto lossesOf = [](const Document& document) {
            std::vector<double> losses;
            for (const PairTrial& trial : document.trials) losses.push_back(float(trial.loss));
            return losses;
        };
        Document fast = m_bench.quantize(m_model, m_feeds);
        const Samples fit = Corpus::of(fast, {}).parts({}).fit;
        const Document later = applyEdit(fast, edits::RunStep{.step = "equalize"});
        Recipe recipe{.preset = Preset::Fast};
        recipe.setRuns("equalize", true);
        // A quarter of the 32 serves the verdict, and a quarter of the rest is held out.
        QCOMPARE(fit.size(), 18);
        QVERIFY(!later.trials.empty() && later.steps.back().verdict == Verdict::Kept);
        COMPARE_NEAR(lossesOf(later)[0] / lossesOf(m_bench.quantize(m_model, m_feeds, recipe))[0], 1, 1e-4);
        for (const auto& [name, statistics] : later.statistics) QVERIFY2(statistics->samples != 18, name.c_str());
    }

    void aFinalFitThatIsCutShortIsNamed() {
        const Document document = m_bench.quantize(m_model, m_feeds, {.goal = {.timeLimit = 1e-9}});
        QVERIFY(hasCode(document.findings(), "final-fit-skipped"));
    }

    void savedStatisticsCountEachSampleOnce() {
        Recipe recipe{.preset = Preset::Fast, .data = {m_bench.saveFeeds(m_feeds)}};
        const Document opened = openModel(m_bench.save(m_model));
        saveStatistics(collectStatistics(opened, recipe, {}, {}), m_bench.path("a.statistics"));
        recipe.statistics = {m_bench.path("a.statistics"), m_bench.path("a.statistics")};
        recipe.setRuns("clip-weights", true);
        const Document document = runRecipe(opened, recipe);
        QCOMPARE(document.statistics.at("x")->samples, 32);
        QVERIFY(hasCode(document.findings(), "statistics-repeated"));
    }

    void dequantizingATensorReachesOnlyTheNodesAroundIt() {
        const Document edited =
            applyEdit(m_bench.quantize(m_model, m_feeds), edits::Dequantize{.tensors = {"relu1.out"}});
        QVERIFY(edited.plan->active("first") == nullptr && edited.plan->active("depthwise") == nullptr);
        QVERIFY(edited.plan->active("third") != nullptr && edited.plan->active("head") != nullptr);
    }

    void aWeightScaleThatWasWidenedForItsBiasReturns() {
        const Document start = m_bench.quantize(m_model, m_feeds);
        const auto withRange = [](const Document& document, Range range) {
            return applyEdit(document, edits::SetRange{.tensors = {"x"}, .range = range});
        };
        const Document tiny = withRange(start, {0, 1e-9F});
        QVERIFY(tiny.plan->nodes.at("first").weights != start.plan->nodes.at("first").weights);
        QVERIFY(withRange(tiny, start.plan->group("x")->range).plan->nodes.at("first").weights ==
                start.plan->nodes.at("first").weights);
    }

    void theCheckersRefusalIsToldWhenTheSourceHasGone() {
        Document document = m_bench.quantize(m_model, m_feeds);
        Graph shapeless = *document.graph;
        shapeless.outputs[0] = {shapeless.outputs[0].name, DataType::Float};
        document.graph = std::make_shared<const Graph>(shapeless);
        QCOMPARE(errorOf([&] { verify(document); }).code, "check-failed");
        std::filesystem::remove(document.source.file);
        QVERIFY(hasCode(verify(document).findings(), "refused-source-gone"));
    }

    void externalWeightsStayAsTheyWereRead() {
        ModelBuilder b;
        const std::string weights = b.weights({64, 64});
        const Graph model = b.finish({b.node("MatMul", {b.input("x", {1, 64}), weights})});
        const std::vector<Path> files = saveModel(model, m_bench.path("large.onnx"), {.externalAbove = 0});
        const Document document = openModel(files.back());
        std::fstream(files.front(), std::ios::in | std::ios::out | std::ios::binary) << std::string(4096, '\0');
        QVERIFY(document.graph->constants.at(weights) == model.constants.at(weights));
    }

    void aLineBreakInANameDoesNotBreakTheCalibrationCache() {
        const Graph model = renamedGraph(m_model, {{"relu1.out", "two\nlines"}});
        const Recipe recipe{.preset = Preset::Fast, .target = "tensorrt", .format = "tensorrt-cache"};
        const Document document = exportModel(m_bench.quantize(model, m_feeds, recipe), m_bench.path("trt.onnx"));
        const Graph exported = loadModel(document.exportedFiles[0]).graph;
        const GraphIndex index(exported);
        const QStringList lines = QString::fromStdString(readFile(document.exportedFiles[1])).trimmed().split('\n');
        QVERIFY(lines.filter("two_lines").size() == 1);
        for (const QString& line : lines.mid(1)) {
            const std::string name = line.section(": ", 0, 0).toStdString();
            QVERIFY2(exported.isInput(name) || index.producer(name) != nullptr, name.c_str());
        }
    }

    void aSimulatedFigureComesFromALiteralRunInEveryFormat() {
        const Path target = m_bench.write("far.json", R"({"extends": "ort-vnni", "runsInOnnxRuntime": false})");
        const auto evaluationIn = [&](const char* format) {
            return *verify(m_bench.quantize(m_model, m_feeds,
                                            {.preset = Preset::Fast, .target = target.string(), .format = format}))
                        .evaluation;
        };
        QCOMPARE(evaluationIn("qoperator").bytes, evaluationIn("qdq").bytes);
    }

    void keepingANodeWithoutAQuantizerInFloatIsRemarkedOn() {
        const auto warns = [&](const std::string& node) {
            return hasCode(m_bench.quantize(m_model, m_feeds, {.preset = Preset::Fast, .keepFloat = {node}}).findings(),
                           "keep-float-idle");
        };
        QVERIFY(warns("relu1") && !warns("first"));
    }

    void aLackOfMemoryIsCalledSoHoweverItArrives() {
        QCOMPARE(diagnose(std::runtime_error("Exception during initialization: std::bad_alloc")).code, "out-of-memory");
        QCOMPARE(diagnose(std::system_error(EAGAIN, std::generic_category())).code, "out-of-memory");
        QCOMPARE(diagnose(std::runtime_error("other")).code, "unexpected");
    }
};

EQUANT_SUITE(SafeguardsTest)

}  // namespace equant::test

#include "safeguards_test.moc"
