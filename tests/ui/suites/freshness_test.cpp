#include "core/graph/model_file.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"
#include "tests/ui/driver.h"
#include "ui/base/widgets.h"
#include "ui/panels/property_sheet.h"

#include <QAction>

namespace equant::test {

/// What the window shows belongs to the files and the settings as they are now.
class TestFreshness : public QObject {
    Q_OBJECT

    void run(Driver& driver) {
        driver.run(m_bench.save(m_model), {.preset = Preset::Fast, .data = {m_bench.saveFeeds(m_feeds)}});
    }

    Workbench m_bench;
    ModelBuilder m_builder{1, 11};
    Graph m_model = smallCnn(m_builder);
    std::vector<Feed> m_feeds = m_builder.feeds(2);

private Q_SLOTS:
    void theNextRunReadsFilesThatWereEdited() {
        Driver driver;
        run(driver);
        QVERIFY(!driver.document()->evaluation->accuracy.top1);
        m_bench.saveFeeds(m_builder.feeds(3));
        m_bench.write("data/labels.csv", "000.npz,1\n001.npz,2\n002.npz,0\n");
        driver.trigger("run");
        driver.settle();
        QCOMPARE(driver.document()->evaluation->accuracy.samples, 3);
        QVERIFY(driver.document()->evaluation->accuracy.top1);
    }

    void resultsOfOtherSettingsAreMarkedAndNotExportedUnasked() {
        Driver driver;
        run(driver);
        QVERIFY(driver.find<QWidget>("stale").isHidden());
        driver.workspace().changeDraft([](Recipe& recipe) { recipe.activations = Precision::Int16; });
        QVERIFY(!driver.find<QWidget>("stale").isHidden());
        onNextDialog([&](QDialog& chooser) {
            chooseFileIn(chooser, driver.file("out.onnx"));
            pressNext("Run again, then export");
        });
        driver.trigger("export");
        waitUntil([&] { return !driver.document()->exportedFiles.empty(); });
        QCOMPARE(loadModel(driver.file("out.onnx")).graph.opset(), 21);  // the first with 16-bit quantizers
        QVERIFY(driver.find<QWidget>("stale").isHidden());
    }

    void anEditAddsARunAndKeepsTheOneBefore() {
        Driver driver;
        run(driver);
        driver.trigger("dequantizeAll");
        driver.settle();
        QCOMPARE(driver.document()->earlierRuns.size(), 1);
        QCOMPARE(driver.document()->earlierRuns[0].evaluation.quantizedLayers, 5);
    }

    void closingAModelTakesItsErrorAlong() {
        Driver driver;
        driver.open(m_bench.save(m_model));
        driver.workspace().loadRecipe(m_bench.path("missing.json"));
        driver.settle();
        QVERIFY(!driver.find<ui::Banner>("problem").isHidden());
        driver.trigger("close");
        QVERIFY(driver.find<ui::Banner>("problem").isHidden());
    }

    void theInspectorGivesTheFilesOwnOpset() {
        const QString sheet = ui::propertiesOf(openModel(m_bench.save(m_model)), {}, Qt::gray).html;
        QVERIFY(sheet.contains("Opset</font></td><td>11<") && sheet.contains("opset 13, "));
    }
};

EQUANT_SUITE(TestFreshness)

}  // namespace equant::test

#include "freshness_test.moc"
