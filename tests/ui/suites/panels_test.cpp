#include "tests/support/suite.h"
#include "tests/ui/driver.h"
#include "ui/base/table.h"
#include "ui/graph/graph_view.h"
#include "ui/plots/chart.h"
#include "ui/window/workbench.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QTextBrowser>

namespace equant::test {

class TestPanels : public QObject {
    Q_OBJECT
    std::unique_ptr<Driver> m_driver;
    ui::Snapshot m_quantized;
    size_t m_liveTrials = 0;

    ui::Chart& chart(const QString& dock, const QString& name) {
        m_driver->window().workbench()->reveal(dock);
        letEventsRun(100);
        auto& found = m_driver->find<ui::Chart>(name);
        waitUntil([&] { return !found.shown().series.empty(); }, 20);
        return found;
    }
    [[nodiscard]] std::string secondLayer() const { return m_quantized->layerErrors.at(1).node; }

private Q_SLOTS:
    void initTestCase() {
        m_driver = std::make_unique<Driver>();
        ui::Workspace& workspace = m_driver->workspace();
        connect(&workspace, &ui::Workspace::trialsChanged, this, [&] {
            if (!workspace.hasPlan()) m_liveTrials = std::max(m_liveTrials, workspace.trials().size());
        });
        Recipe recipe = quickDemo().recipe;
        // This leaves equalization so much to do that it is sure to be kept.
        recipe.granularity = Granularity::Tensor;
        for (const std::string& step : steps().names()) recipe.setRuns(step, step == "calibrate" || step == "equalize");
        m_driver->run(quickDemo().model, recipe);
        m_quantized = m_driver->document();
        QCOMPARE(nameOf(m_quantized->steps.back().verdict), "kept");
    }
    void cleanup() {
        m_driver->settle();
        while (m_driver->workspace().history().previous()->plan) m_driver->workspace().undo();
        m_driver->workspace().setDraft(m_quantized->recipe);
        m_driver->workspace().select({});
        m_driver->settle();
    }
    void cleanupTestCase() { m_driver.reset(); }

    void pairLossesArriveLiveAndAClickSelectsThePair() {
        QCOMPARE(m_liveTrials, m_quantized->trials.size());
        ui::Chart& losses = chart("pairs", "pairLosses");
        const ui::Series winners = losses.shown().series.back();
        QCOMPARE(winners.x.size(), std::ranges::count_if(m_quantized->trials, [](const PairTrial& trial) {
                     return trial.accepted && trial.candidate != "standing";
                 }));
        QVERIFY(!winners.x.isEmpty());
        const PairInfo& pair = m_quantized->pairs.at(size_t(winners.x[0]) - 1);
        QTest::mouseClick(losses.canvas(), Qt::LeftButton, {}, losses.placeOf(winners.x[0]));
        QVERIFY(m_driver->find<ui::GraphView>().picture().selectedNodes.contains(pair.consumers.front()));
        QCOMPARE(chart("pairs", "pairScales").shown().series[0].y.front(), pair.scales.front());
    }

    void theInspectorFollowsTheSelectionAndNamesWhoChoseEachScale() {
        const auto& text = m_driver->find<QTextBrowser>("properties");
        for (const LayerError& layer : m_quantized->layerErrors) {
            m_driver->workspace().select({.nodes = {layer.node}});
            QTRY_COMPARE(text.toPlainText().split('\n', Qt::SkipEmptyParts).mid(0, 2),
                         QStringList({ui::qs(layer.op), ui::qs(layer.node)}));
            QVERIFY(text.toPlainText().contains("calibrator chose it"));
        }
    }

    void draggingAClipLineSetsTheRange() {
        const std::string tensor = m_quantized->layerErrors.at(0).tensor;
        m_driver->workspace().select({.tensor = tensor});
        ui::Chart& histogram = chart("ranges", "histogram");
        const float high = m_quantized->plan->group(tensor)->range.max;
        QTRY_VERIFY(histogram.shown().handles && histogram.shown().handles->second == high);
        QTest::mousePress(histogram.canvas(), Qt::LeftButton, {}, histogram.placeOf(high));
        QTest::mouseRelease(histogram.canvas(), Qt::LeftButton, {}, histogram.placeOf(high / 4));
        m_driver->settle();
        const ScaleGroup& group = *m_driver->document()->plan->group(tensor);
        COMPARE_NEAR(group.range.max, high / 4, high / 50);
        QVERIFY(group.chooser == Chooser::User);
        QVERIFY(m_driver->document()->evaluation->accuracy.worstSnrDb() <
                m_quantized->evaluation->accuracy.worstSnrDb());
    }

    void theLayerTableSortsFiltersSelectsAndExports() {
        chart("layers", "layerErrors");
        auto& table = m_driver->find<ui::Table>("layerTable");
        const QAbstractItemModelTester tester(table.model());
        table.sortByColumn(4, Qt::AscendingOrder);
        table.setCurrentIndex(table.model()->index(0, 0));
        const LayerError worst = std::ranges::min(m_quantized->layerErrors, {}, &LayerError::aloneSnrDb);
        QCOMPARE(m_driver->workspace().selection().nodes, Names{worst.node});

        m_driver->type("layerFilter", "gemm");
        chooseFileNext(m_driver->file("layers.csv"));
        m_driver->click("exportCsv");
        QTRY_VERIFY(exists(m_driver->file("layers.csv")));
        const QStringList lines = ui::qs(readFile(m_driver->file("layers.csv"))).trimmed().split('\n');
        QCOMPARE(lines.size(), 2);
        QVERIFY(lines[1].contains("\"Gemm\",\"int8\","));
    }

    void aNameThatLooksLikeAFormulaIsExportedAsText() {
        ui::Table table("table");
        table.setRows({"a", "b"}, {{"key", {{"=1+\"2\""}, {"-1.5 dB", -1.5}}}});
        QCOMPARE(table.csv(), "\"a\",\"b\"\n\"'=1+\"\"2\"\"\",-1.5\n");
    }

    void edits_data() {
        QTest::addColumn<QString>("action");
        QTest::addColumn<QString>("kind");
        QTest::newRow("width") << "activations-int16" << "set-precision";
        QTest::newRow("calibrator") << "calibrator-kl" << "set-calibrator";
        QTest::newRow("pair") << "equalizePair" << "equalize-pair";
        QTest::newRow("split") << "splitLayer" << "split-layer";
        QTest::newRow("one step") << "run-correct-bias" << "run-step";
    }
    void edits() {
        QFETCH(QString, action);
        // A pair that the run has equalized would stay as it is.
        if (action == "equalizePair") {
            m_driver->workspace().changeDraft([](Recipe& recipe) { recipe.setRuns(kEqualizeStep, false); });
            m_driver->trigger("run");
            m_driver->settle();
        }
        m_driver->workspace().select({.nodes = {secondLayer()}});
        m_driver->trigger(action);
        m_driver->settle();
        QCOMPARE(m_driver->document()->recipe.edits.size(), 1);
        QTEST(ui::qs(m_driver->document()->recipe.edits[0].kind()), "kind");
        QVERIFY(m_driver->document()->evaluation);
        QVERIFY(m_driver->workspace().isUpToDate());
        QTRY_VERIFY(m_driver->find<ui::GraphView>().picture().diagram->scope.graphs[0] == m_driver->document()->graph);
    }

    void theWholeGraphIsDequantizedAndRestored() {
        m_driver->trigger("dequantizeAll");
        m_driver->settle();
        QVERIFY(m_driver->document()->evaluation->accuracy.worstSnrDb() > 80);
        m_driver->trigger("restoreAll");
        m_driver->settle();
        COMPARE_NEAR(m_driver->document()->evaluation->accuracy.worstSnrDb(),
                     m_quantized->evaluation->accuracy.worstSnrDb(), 0.01);
    }

    void optionsReachTheRecipeAndRunsAreCompared() {
        m_driver->trigger("options-calibrate");
        m_driver->type("percentile", "99.5");
        m_driver->type("percentile", "many");
        QCOMPARE(m_driver->workspace().draft().percentile, 99.5);
        m_driver->find<QComboBox>("preset").setCurrentIndex(int(Preset::Fast));
        QVERIFY(!m_driver->find<QCheckBox>("runs-equalize").isChecked());
        m_driver->click("runAll");
        m_driver->settle();
        QVERIFY(m_driver->find<QLabel>("state-calibrate").text().startsWith("Applied"));

        m_driver->window().workbench()->reveal("frontier");
        auto& runs = m_driver->find<ui::Table>("choiceTable");
        QTRY_COMPARE(runs.model()->rowCount(), 2);
        runs.setCurrentIndex(runs.model()->index(0, 0));
        m_driver->click("reuseRecipe");
        QVERIFY(m_driver->workspace().draft() == m_quantized->recipe);
    }

    void trainingStopsAndResumes() {
        ui::Workspace& workspace = m_driver->workspace();
        workspace.changeDraft([](Recipe& recipe) { recipe.options.edit<TrainingOptions>().epochs = 30; });
        QObject stopper;
        connect(&workspace, &ui::Workspace::curveChanged, &stopper, [&] {
            if (!workspace.live().curve.empty() && workspace.live().curve.back().iteration >= 4)
                workspace.jobs().cancel();
        });
        m_driver->trigger("run-train");
        m_driver->settle();
        workspace.disconnect(&stopper);
        QVERIFY(m_driver->document() == m_quantized);
        QVERIFY(!chart("training", "trainingLoss").shown().series[1].x.isEmpty());

        m_driver->click("resumeTraining");
        m_driver->settle();
        QCOMPARE(std::ranges::count(m_driver->document()->steps.back().notes, "training-resumed", &Diagnostic::code),
                 1);
        QVERIFY(m_driver->document()->steps.back().step == "train");
        QVERIFY(m_driver->document()->recipe.options.get<TrainingOptions>().checkpoint.empty());
    }
};

EQUANT_SUITE(TestPanels)

}  // namespace equant::test

#include "panels_test.moc"
