#include "tests/support/suite.h"
#include "tests/support/workbench.h"
#include "tests/ui/driver.h"
#include "ui/base/table.h"
#include "ui/window/workbench.h"

#include <QLabel>
#include <QListWidget>

namespace equant::test {

class TestOutputs : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsTheWorstSampleAndFollowsAnEdit() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = b.finish({b.conv("last", b.conv("first", b.input("x", {1, 3, 16, 16}), 3, 8, 3), 8, 3, 3)});
        Driver driver;
        driver.run(bench.save(model), {.preset = Preset::Fast, .data = {bench.saveFeeds(b.feeds(8))}});
        driver.window().workbench()->reveal("outputs");

        auto& strip = driver.find<QListWidget>("sampleStrip");
        QTRY_COMPARE(strip.count(), 8);
        QCOMPARE(strip.currentItem()->text().toStdString(),
                 driver.document()->evaluation->accuracy.mostChanged[0].name);
        QTRY_VERIFY(driver.find<ui::Table>("sampleLayers").csv().find("first") != std::string::npos);
        QVERIFY(driver.find<QWidget>("beforeAfter").isVisible());

        driver.workspace().edit(edits::Dequantize{}, "float");
        driver.settle();
        QTRY_VERIFY(driver.find<QLabel>("taskFigures").text().contains("PSNR 200"));
    }

    void asksBeforeItRunsAnEvaluator() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = smallCnn(b);
        const Recipe recipe{.preset = Preset::Fast,
                            .evaluator = fmt::format("touch '{}'; echo 7; :", bench.path("ran").string()),
                            .data = {bench.saveFeeds(b.feeds(8))}};
        Driver driver;
        driver.open(bench.save(model));
        driver.workspace().setDraft(recipe);
        for (const bool allows : {false, true}) {
            pressNext(allows ? "Run it" : "Go on without it");
            driver.trigger("run");
            driver.settle();
            QCOMPARE(exists(bench.path("ran")), allows);
            QCOMPARE(hasCode(driver.document()->findings(), "evaluator-not-run"), !allows);
        }
        QCOMPARE(driver.document()->evaluation->accuracy.evaluator.value().quantized, 7);
    }
};

EQUANT_SUITE(TestOutputs)

}  // namespace equant::test

#include "outputs_test.moc"
