#include "tests/support/suite.h"
#include "tests/support/workbench.h"
#include "tests/ui/driver.h"
#include "ui/base/table.h"
#include "ui/graph/overlay.h"
#include "ui/plots/chart.h"
#include "ui/window/workbench.h"

#include <QCheckBox>
#include <QComboBox>

namespace equant::test {

class TestTime : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void optimizesForSpeedAndShowsWhereTheTimeGoes() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = smallCnn(b);
        Driver driver;
        driver.run(bench.save(model), {.preset = Preset::Fast, .data = {bench.saveFeeds(b.feeds(8))}});
        QVERIFY(driver.find<QCheckBox>("runs-optimize-speed").isChecked());
        QCOMPARE(driver.document()->steps.back().step, "reach-goal");
        QVERIFY(driver.workspace().isUpToDate());

        driver.window().workbench()->reveal("frontier");
        letEventsRun();
        const auto costHeading = [&] {
            return driver.find<ui::Table>("choiceTable").model()->headerData(1, Qt::Horizontal).toString();
        };
        QTRY_COMPARE(costHeading(), "Time");
        driver.find<QComboBox>("costAxis").setCurrentIndex(1);
        QTRY_COMPARE(driver.find<ui::Chart>("frontierChart").shown().xTitle, "Size (MB)");

        driver.find<QComboBox>("overlay").setCurrentIndex(int(ui::Overlay::Time));
        driver.click("measureForOverlay");
        driver.settle();
        driver.window().workbench()->reveal("time");
        QTRY_VERIFY(driver.find<ui::Table>("timeTable").csv().find("depthwise") != std::string::npos);
    }
};

EQUANT_SUITE(TestTime)

}  // namespace equant::test

#include "time_test.moc"
