#include "core/planner/options.h"
#include "tests/support/suite.h"
#include "tests/ui/driver.h"
#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/graph/graph_view.h"
#include "ui/panels/choice_details.h"
#include "ui/plots/chart.h"
#include "ui/plots/frontier_chart.h"
#include "ui/window/workbench.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLabel>
#include <QPushButton>
#include <QSlider>
#include <QTextBrowser>
#include <QToolButton>

namespace equant::test {
namespace {

constexpr double kGoalDb = 36;

/// Without repairs, the planner has all the work. The target is not timed, so it chooses the same on every machine.
Recipe plainRecipe(const Goal& goal = {}) {
    Recipe recipe = quickDemo().recipe;
    for (const std::string& step : steps().names()) recipe.setRuns(step, step == "calibrate");
    recipe.samples = 96;
    recipe.target = "qnn";
    recipe.goal = goal;
    return recipe;
}

ui::Series seriesNamed(const ui::ChartData& chart, const QString& name) {
    const auto found = std::ranges::find(chart.series, name, &ui::Series::name);
    return found == chart.series.end() ? ui::Series() : *found;
}

QString captionOf(Driver& driver) {
    driver.window().workbench()->reveal("frontier");
    return driver.find<QLabel>("frontierCaption").text();
}

}  // namespace

class TestGoal : public QObject {
    Q_OBJECT
    std::unique_ptr<Driver> m_driver;
    ui::Snapshot m_searched;
    std::vector<TradeOff> m_livePoints;

    [[nodiscard]] const std::vector<TradeOff>& points() const { return m_searched->search->points; }
    [[nodiscard]] QString verdict() const { return m_driver->find<QLabel>("goalVerdict").text(); }
    ui::Chart& plot() {
        m_driver->window().workbench()->reveal("frontier");
        letEventsRun(200);
        auto& chart = m_driver->find<ui::Chart>("frontierChart");
        waitUntil([&] { return !seriesNamed(chart.shown(), "The model").x.isEmpty(); }, 20);
        return chart;
    }

private Q_SLOTS:
    void initTestCase() {
        m_driver = std::make_unique<Driver>();
        ui::Workspace& workspace = m_driver->workspace();
        connect(&workspace, &ui::Workspace::tradeOffsChanged, this, [&] { m_livePoints = workspace.live().tradeOffs; });
        m_driver->run(quickDemo().model, plainRecipe(Goal::of(kMinSnr, kGoalDb)));
        m_searched = m_driver->document();
        QVERIFY(!m_searched->search->adopted.empty());
    }
    void cleanup() {
        m_driver->settle();
        while (m_driver->workspace().history().previous()->plan) m_driver->workspace().undo();
        m_driver->workspace().setDraft(m_searched->recipe);
        m_driver->workspace().select({});
        m_driver->settle();
    }
    void cleanupTestCase() { m_driver.reset(); }

    void thePlotShowsEveryVariantThatArrivedLive() {
        QCOMPARE(std::ssize(m_livePoints), std::ranges::count(points(), true, &TradeOff::isMeasured));
        const ui::ChartData chart = plot().shown();
        QCOMPARE(chart.spots.size(), points().size());
        QCOMPARE(seriesNamed(chart, "Goal").y, QList{kGoalDb});
        QCOMPARE(seriesNamed(chart, "The model").y, QList{m_searched->search->adoptedPoint()->snrDb});
        const TradeOff& adopted = *m_searched->search->adoptedPoint();
        QVERIFY(std::ranges::find(chart.series, ui::Series::Kind::Whiskers, &ui::Series::kind)
                    ->low.contains(adopted.snrDb - adopted.snrError));
        QVERIFY2(verdict().startsWith("Goal met: at least 36 dB."), qPrintable(verdict()));

        m_driver->find<QComboBox>("yardstick").setCurrentIndex(int(ui::Yardstick::Drop));
        QCOMPARE(seriesNamed(plot().shown(), "The model").y, QList{*adopted.drop});
        m_driver->find<QComboBox>("yardstick").setCurrentIndex(int(ui::Yardstick::Noise));
    }

    void theWheelSpreadsCrowdedPointsAndAPickKeepsTheZoom() {
        ui::Chart& chart = plot();
        const QPointF first = chart.shown().spots.front().first;
        const QPointF last = chart.shown().spots.back().first;
        const auto apart = [&] { return chart.placeOf(last) - chart.placeOf(first); };
        const QPoint before = apart();
        QWheelEvent wheel(chart.placeOf(last), {}, {}, {0, 480}, Qt::NoButton, {}, Qt::NoScrollPhase, false);
        QCoreApplication::sendEvent(chart.canvas(), &wheel);
        QTest::mouseClick(chart.canvas(), Qt::LeftButton, {}, chart.placeOf(last));
        QCOMPARE(chart.shown().series.back().y, QList{last.y()});
        QVERIFY(apart().x() > before.x() * 1.5 && apart().y() < before.y() * 1.5);

        QTest::mouseDClick(chart.canvas(), Qt::LeftButton, {}, {1, 1});
        QVERIFY(apart().x() < before.x() * 1.1);
    }

    void anExactVariantDoesNotFlattenThePlot() {
        const ui::ChartData chart = ui::frontierChart(
            {Goal::of(kMinSnr, 30),
             ui::choicesOf(std::vector<TradeOff>{{.cost = 0.25, .snrDb = 20}, {.cost = 1, .snrDb = 300}})});
        QCOMPARE(chart.spots[1].first, QPointF(100, 35));
        QVERIFY(chart.spots[1].second.contains("exact"));
    }

    void aClickedPointRecoloursAtOnceAndIsWhatIsExported() {
        ui::Chart& chart = plot();
        const auto badges = [&] {
            QStringList all;
            for (const ui::Dressing::Box& box : m_driver->find<ui::GraphView>().picture().dressing.boxes)
                all << box.badge;
            return all;
        };
        const QStringList before = badges();
        QTest::mouseClick(chart.canvas(), Qt::LeftButton, {}, chart.placeOf(chart.shown().spots[0].first));
        const QStringList forecast = badges();
        QVERIFY(m_driver->document() == m_searched && forecast != before);
        m_driver->settle();
        QCOMPARE(badges(), forecast);
        QVERIFY(m_driver->document()->recipe.edits == std::vector<Edit>{edits::Adopt{}});
        QVERIFY(verdict().startsWith("Goal missed"));

        const Evaluation confirmed = *m_driver->document()->evaluation;
        m_driver->workspace().exportModel(m_driver->file("picked.onnx"));
        m_driver->settle();
        QCOMPARE(m_driver->document()->evaluation->bytes, confirmed.bytes);
        QCOMPARE(m_driver->document()->evaluation->accuracy.worstSnrDb(), confirmed.accuracy.worstSnrDb());
        QVERIFY(m_driver->find<ui::Banner>("exportNotice").text().contains("picked.onnx"));
        m_driver->trigger("undo");
        QVERIFY(m_driver->document() == m_searched);
    }

    void theLatestPickCountsAndAnotherGoalRerunsNoStep() {
        plot();
        auto& slider = m_driver->find<QSlider>("pointSlider");
        slider.setValue(0);
        slider.setValue(slider.maximum());
        m_driver->settle();
        QVERIFY(m_driver->document()->search->adopted ==
                std::ranges::max(points(), {}, &TradeOff::snrDb).assignment.widenings);
        QCOMPARE(m_driver->workspace().draft().edits.size(), 1);

        m_driver->find<QDoubleSpinBox>("minSnr").setValue(25);
        QVERIFY(m_driver->workspace().draft().edits.empty());
        m_driver->trigger("run");
        m_driver->settle();
        QCOMPARE(m_driver->document()->steps.at(0).seconds, m_searched->steps.at(0).seconds);
        QVERIFY(verdict().startsWith("Goal met: at least 25 dB."));
        QVERIFY(m_driver->document()->search->adopted.size() < m_searched->search->adopted.size());
    }

    void twoPointsShowTheirLayersAndTheirAnswers() {
        plot();
        auto& table = m_driver->find<ui::Table>("choiceTable");
        const int other = m_searched->search->adoptedPoint() == points().data() ? 1 : 0;
        table.selectionModel()->select(table.model()->index(other, 0),
                                       QItemSelectionModel::Select | QItemSelectionModel::Rows);
        const QAbstractItemModel& layers = *m_driver->find<ui::Table>("choiceLayers").model();
        QVERIFY(layers.index(0, 1).data() != layers.index(0, 2).data());
        m_driver->find<ui::ChoiceDetails>().setCurrentIndex(1);
        QTRY_VERIFY_WITH_TIMEOUT(m_driver->find<QLabel>("choiceSample").text().startsWith("They differ most"), 60000);
        QVERIFY(m_driver->document() == m_searched);
        m_driver->find<ui::ChoiceDetails>().setCurrentIndex(0);
    }

    void theWorstQuantizerLeadsTheOverlayAndTheInspector() {
        const Sensitivity& worst = m_searched->sensitivities.at(0);
        m_driver->workspace().select({.nodes = {worst.node}});
        QTRY_VERIFY(m_driver->find<QTextBrowser>("properties")
                        .toPlainText()
                        .contains(ui::decibels(worst.snrDb) + ", rank 1\n"));

        m_driver->find<QComboBox>("overlay").setCurrentIndex(int(ui::Overlay::Sensitivity));
        const auto& view = m_driver->find<ui::GraphView>();
        const auto& boxes = view.picture().diagram->boxes;
        const ui::Dressing& dressing = view.picture().dressing;
        const auto& look =
            dressing.boxes.at(std::ranges::find(boxes, worst.node, &ui::Diagram::Box::name) - boxes.begin());
        QCOMPARE(look.colour, dressing.legend.front().first);
        QCOMPARE(look.badge, ui::decimal(worst.snrDb, 0) + " dB");
        QVERIFY(view.tipAt(view.placeOf(worst.node).center()).contains(ui::decibels(worst.snrDb)));
    }

    void thePipelineSetsTheGoalAndTheStrength() {
        const Recipe& draft = m_driver->workspace().draft();
        m_driver->click("runs-reach-goal");
        QVERIFY(!draft.goal.isSet() && !m_driver->find<QCheckBox>("minSnrOn").isChecked());
        QVERIFY(!m_driver->find<QAction>("run-reach-goal").isEnabled());
        m_driver->click("maxDropOn");
        QVERIFY(draft.goal == Goal::of(kMaxDrop, 1) && m_driver->find<QCheckBox>("runs-reach-goal").isChecked());

        m_driver->trigger("options-smooth");
        m_driver->type("strength", "0.7");
        m_driver->type("strength", "much");
        QVERIFY(draft.options.get<SmoothOptions>().strength == 0.7);
        m_driver->type("strength", "");
        QVERIFY(!draft.options.get<SmoothOptions>().strength);
    }

    void stoppingKeepsTheBestSoFar() {
        ui::Workspace& workspace = m_driver->workspace();
        QObject stopper;
        connect(&workspace, &ui::Workspace::tradeOffsChanged, &stopper,
                [&] { m_driver->find<QToolButton>("finishJob").click(); });
        workspace.changeDraft([](Recipe& recipe) { recipe.options.edit<PlannerChoices>().remeasure = true; });
        m_driver->trigger("run");
        QVERIFY(m_driver->find<QAction>("finish").isEnabled());
        m_driver->settle();
        const ui::Snapshot kept = m_driver->document();
        QVERIFY(kept != m_searched && kept->evaluation && kept->search->cutShort);
        QVERIFY(kept->search->adoptedPoint()->isMeasured);
        plot();
        QVERIFY(m_driver->find<QLabel>("frontierCaption").text().contains("cut short"));
    }

    void stoppingAtOnceStillGivesAModel() {
        m_driver->workspace().changeDraft(
            [](Recipe& recipe) { recipe.options.edit<PlannerChoices>().remeasure = true; });
        m_driver->trigger("run");
        m_driver->trigger("finish");
        m_driver->settle();
        QVERIFY(verdict().startsWith("Goal missed"));
        QTRY_VERIFY(captionOf(*m_driver).contains("cut short"));
    }

    void aPlainRunOffersToMeasureAndTheSearchCanFollowIt() {
        ui::Workspace& workspace = m_driver->workspace();
        workspace.setDraft(plainRecipe());
        m_driver->trigger("run");
        m_driver->settle();
        QVERIFY2(!verdict().contains("Goal") && verdict().contains("smaller"), qPrintable(verdict()));
        QTRY_VERIFY(captionOf(*m_driver).startsWith("With automatic widths"));

        m_driver->find<QComboBox>("overlay").setCurrentIndex(int(ui::Overlay::Sensitivity));
        QVERIFY(m_driver->find<QPushButton>("measureForOverlay").isVisible());
        m_driver->click("measureForOverlay");
        m_driver->settle();
        QCOMPARE(m_driver->document()->sensitivities.size(), m_searched->sensitivities.size());
        QVERIFY(!m_driver->find<QPushButton>("measureForOverlay").isVisible());

        m_driver->click("minSnrOn");
        m_driver->find<QDoubleSpinBox>("minSnr").setValue(kGoalDb);
        m_driver->trigger("run-reach-goal");
        m_driver->settle();
        QVERIFY(m_driver->document()->search->adopted == m_searched->search->adopted);
    }

    void aReopenedProjectCanAdoptAnotherVariant() {
        m_driver->workspace().save(m_driver->file("goal.equant"));
        m_driver->settle();
        Driver other;
        other.open(m_driver->file("goal.equant"));
        other.window().workbench()->reveal("frontier");
        auto& table = other.find<ui::Table>("choiceTable");
        QTRY_COMPARE(size_t(table.model()->rowCount()), points().size());
        QTest::keyClick(&table, Qt::Key_Home);
        other.settle();
        QVERIFY(other.document()->plan->groups == m_searched->search->narrowPlan->groups);
    }
};

EQUANT_SUITE(TestGoal)

}  // namespace equant::test

#include "goal_test.moc"
