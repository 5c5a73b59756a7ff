#include "core/graph/model_file.h"
#include "core/store/project.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"
#include "tests/ui/driver.h"
#include "ui/base/preferences.h"
#include "ui/base/widgets.h"
#include "ui/graph/graph_panel.h"
#include "ui/graph/graph_view.h"
#include "ui/window/workbench.h"

#include <QDockWidget>
#include <QDropEvent>
#include <QMenu>
#include <QMimeData>
#include <QScopeGuard>
#include <QScreen>
#include <QSettings>
#include <QStandardPaths>

namespace equant::test {
namespace {

Recipe fastRecipe() {
    Recipe recipe = quickDemo().recipe;
    recipe.preset = Preset::Fast;
    return recipe;
}

}  // namespace

class TestWindow : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void init() { QSettings().clear(); }

    void opensRunsCancelsEditsUndoesSavesReopensAndExports() {
        Driver driver;
        chooseFileNext(quickDemo().model);
        driver.trigger("open");
        driver.settle();
        const ui::Snapshot opened = driver.document();
        QVERIFY(driver.window().windowTitle().startsWith("fashion-mobile.onnx"));
        QVERIFY(!driver.find<QAction>("export").isEnabled());

        driver.workspace().setDraft(quickDemo().recipe);
        driver.trigger("run");
        driver.trigger("stop");
        driver.settle();
        QVERIFY(driver.document() == opened);
        QVERIFY(driver.find<ui::Banner>("problem").isHidden());

        driver.trigger("run");
        driver.settle();
        QVERIFY(*driver.document()->evaluation->accuracy.top1 > 85);
        QVERIFY(driver.window().isWindowModified());

        const std::string layer = driver.document()->layerErrors.at(0).node;
        driver.workspace().select({.nodes = {layer}});
        driver.trigger("keepFloat");
        driver.settle();
        QVERIFY(driver.document()->plan->active(layer) == nullptr);
        driver.trigger("undo");
        QVERIFY(driver.document()->plan->active(layer) != nullptr);
        driver.trigger("redo");
        QVERIFY(driver.document()->plan->active(layer) == nullptr);
        const double snr = driver.document()->evaluation->accuracy.worstSnrDb();

        chooseFileNext(driver.file("work"));
        driver.trigger("save");
        driver.settle();
        QVERIFY(!driver.window().isWindowModified());
        driver.trigger("close");
        QVERIFY(!driver.document());
        Q_EMIT driver.find<QLabel>("recent").linkActivated({});
        driver.settle();
        QCOMPARE(driver.workspace().projectFile(), driver.file("work.equant"));
        QCOMPARE(driver.document()->evaluation->accuracy.worstSnrDb(), snr);

        for (const auto& [action, name] :
             {std::pair("export", "out.onnx"), {"report", "out.html"}, {"saveRecipe", "out.json"}}) {
            chooseFileNext(driver.file(name));
            driver.trigger(action);
            driver.settle();
            QTRY_VERIFY(exists(driver.file(name)));
        }
        QVERIFY(readFile(driver.file("out.html")).find(layer) != std::string::npos);
        exportModel(runRecipe(openModel(quickDemo().model), loadRecipe(driver.file("out.json"))),
                    driver.file("again.onnx"));
        QVERIFY(loadModel(driver.file("again.onnx")).graph.constants ==
                loadModel(driver.file("out.onnx")).graph.constants);
    }

    void noFileIsSavedOverTheModel() {
        Driver driver;
        const Path model = driver.file("model.onnx");
        std::filesystem::copy_file(quickDemo().model, model);
        driver.open(model);
        std::string refusal;
        connect(&driver.workspace(), &ui::Workspace::failed, this,
                [&](const Diagnostic& error) { refusal = error.code; });
        driver.workspace().saveRecipe(model);
        QTRY_COMPARE(refusal, "overwrites-input");
        QVERIFY(readFile(model) == readFile(quickDemo().model));
    }

    void fitsASmallScreen() {
        Driver driver;
        QVERIFY(driver.window().height() < driver.window().screen()->availableSize().height());
        driver.run(quickDemo().model, fastRecipe());
        QCOMPARE(driver.window().minimumSizeHint().expandedTo({1200, 680}), QSize(1200, 680));
    }

    void aFailedJobSaysWhyAndChangesNothing() {
        Driver driver;
        driver.open(quickDemo().model);
        const ui::Snapshot opened = driver.document();
        writeFile(driver.file("broken.onnx"), "not a model");
        driver.workspace().open(driver.file("broken.onnx"));
        driver.settle();
        QVERIFY(driver.find<ui::Banner>("problem").text().contains("broken.onnx"));
        driver.workspace().setDraft({.data = {driver.file("nowhere")}});
        driver.trigger("run");
        driver.settle();
        QVERIFY(driver.find<ui::Banner>("problem").text().contains("nowhere"));
        QVERIFY(driver.document() == opened);
    }

    void closingDuringAJobStopsIt() {
        Driver driver;
        driver.click("start-demo");
        waitUntil([&] { return driver.workspace().live().step != nullptr; });
        QVERIFY(driver.window().close());
        driver.settle();
        QVERIFY(!driver.workspace().hasPlan());
    }

    void unsavedWorkIsAskedAbout() {
        Driver driver;
        driver.run(quickDemo().model, fastRecipe());
        pressNext("Cancel");
        driver.window().close();
        letEventsRun();
        QVERIFY(driver.window().isVisible());

        onNextDialog([&](QDialog& question) {
            chooseFileNext(driver.file("kept.equant"));
            for (QPushButton* answer : question.findChildren<QPushButton*>()) {
                if (answer->text() == "Save") answer->click();
            }
        });
        driver.window().close();
        QTRY_VERIFY(!driver.window().isVisible());
        QVERIFY(loadProject(driver.file("kept.equant")).plan);
    }

    void unsavedWorkSurvivesACrash() {
        const Path root = ui::toPath(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)) / "recovery";
        {
            Driver driver;
            driver.run(quickDemo().model, fastRecipe());
            Path copy;
            waitUntil([&] {
                for (const auto& entry : std::filesystem::recursive_directory_iterator(root)) {
                    if (entry.path().filename() == "fashion-mobile.equant") copy = entry.path();
                }
                return !copy.empty() && loadProject(copy).plan.has_value();  // a slow run leaves an earlier copy first
            });
            QVERIFY(ui::Recovery::orphans().empty());  // its owner is alive
            // A crash leaves the copy with nobody holding its lock.
            create_directory(root / "crashed");
            copy_file(copy, root / "crashed" / copy.filename());
        }
        QCOMPARE(ui::Recovery::orphans().size(), 1);
        Driver driver;
        driver.click("recover");
        driver.settle();
        QVERIFY(driver.workspace().hasPlan());
        QVERIFY(driver.window().isWindowModified());
        QVERIFY(ui::Recovery::orphans().empty());
    }

    void aKilledRunLeavesItsSettingsAndItsProjectsName() {
        const Path root = ui::toPath(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)) / "recovery";
        Recipe wanted = fastRecipe();
        wanted.seed = 77;
        {
            Driver driver;
            driver.open(quickDemo().model);
            driver.workspace().save(driver.file("thesis.equant"));
            driver.settle();
            driver.workspace().setDraft(wanted);
            waitUntil([&] {
                for (const auto& entry : std::filesystem::directory_iterator(root)) {
                    if (!exists(entry.path() / "thesis.equant")) continue;
                    copy(entry.path(), root / "killed");
                    return true;
                }
                return false;
            });
        }
        Driver driver;
        driver.click("recover");
        driver.settle();
        QVERIFY(driver.workspace().draft() == wanted);
        QCOMPARE(driver.workspace().projectFile().filename(), "thesis.equant");
    }

    void aProjectMovesWithItsFilesAndKeepsUnrunSettings() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = smallCnn(b);
        std::filesystem::create_directories(bench.path("old/models"));
        Driver driver;
        driver.run(bench.save(model, "old/models/a.onnx"),
                   {.preset = Preset::Fast, .data = {bench.saveFeeds(b.feeds(8), "old/data")}});
        driver.workspace().changeDraft([](Recipe& recipe) { recipe.seed = 5; });
        driver.workspace().save(bench.path("old/a.equant"));
        driver.settle();
        QVERIFY(!driver.workspace().isModified());
        rename(bench.path("old"), bench.path("new"));

        Driver other;
        other.open(bench.path("new/a.equant"));
        QCOMPARE(other.workspace().draft().seed, 5);
        QCOMPARE(other.document()->source.file, bench.path("new/models/a.onnx"));
        QCOMPARE(other.document()->recipe.data.path, bench.path("new/data"));
        other.settle();
        // Data that has gone elsewhere only has to be pointed at.
        rename(bench.path("new/data"), bench.path("elsewhere"));
        other.workspace().changeDraft([&](Recipe& recipe) { recipe.data.path = bench.path("elsewhere"); });
        other.workspace().exportModel(bench.path("out.onnx"));
        other.settle();
        QVERIFY(exists(bench.path("out.onnx")));
    }

    void undoForgetsTheOldestWeightsFirst() {
        const auto holding = [](float value) {
            return std::make_shared<const Document>(Document{
                .graph =
                    std::make_shared<const Graph>(Graph{.constants = {{"w", Tensor::list(std::vector(100, value))}}})});
        };
        ui::History history;
        history.mostBytes = 1000;
        history.reset(holding(0));
        for (const float value : {1.F, 2.F, 3.F, 4.F}) history.push(holding(value), {});
        for (const float value : {3.F, 0.F}) {
            history.undo();
            QCOMPARE(history.current()->graph->constants.at("w").floats()[0], value);
        }
    }

    void rangesShowWhileTheRepairsRunAndOneKeyMaximizes() {
        Driver driver;
        bool sawRanges = false;
        connect(&driver.workspace(), &ui::Workspace::shownChanged, this,
                [&] { sawRanges |= !driver.workspace().hasPlan() && !driver.workspace().shown()->statistics.empty(); });
        driver.run(quickDemo().model, quickDemo().recipe);
        QVERIFY(sawRanges);
        driver.window().workbench()->graph()->view()->setFocus();
        for (const bool isShown : {false, true}) {
            driver.trigger("maximize");
            QCOMPARE(driver.find<QDockWidget>("pipeline").isVisible(), isShown);
        }
    }

    void aDroppedProjectOpensAndItsMovedModelIsNoticed() {
        Driver driver;
        copy_file(quickDemo().model, driver.file("model.onnx"));
        saveProject(openModel(driver.file("model.onnx")), driver.file("work.equant"));
        remove(driver.file("model.onnx"));
        QMimeData content;
        content.setUrls({QUrl::fromLocalFile(ui::fromPath(driver.file("work.equant")))});
        QDragEnterEvent enter({9, 9}, Qt::CopyAction, &content, Qt::LeftButton, {});
        QDropEvent drop({9, 9}, Qt::CopyAction, &content, Qt::LeftButton, {});
        QCoreApplication::sendEvent(&driver.window(), &enter);
        QCoreApplication::sendEvent(&driver.window(), &drop);
        QTRY_VERIFY(driver.document());
        QVERIFY(driver.find<ui::Banner>("problem").text().contains("model.onnx"));
    }

    void theLayoutPersistsAndCanBeRestored() {
        {
            Driver driver;
            driver.open(quickDemo().model);
            driver.find<QDockWidget>("pipeline").close();
            driver.window().close();
        }
        Driver driver;
        driver.open(quickDemo().model);
        QVERIFY(!driver.find<QDockWidget>("pipeline").isVisible());
        driver.trigger("resetLayout");
        QVERIFY(driver.find<QDockWidget>("pipeline").isVisible());
    }

    void anotherLanguageOrThemeKeepsTheWork() {
        const auto forget = qScopeGuard([] { ui::saveLanguage({}); });  // the suites that follow read English
        Driver driver;
        driver.open(quickDemo().model);
        driver.find<QMenu>("languages").actions().back()->trigger();
        QTRY_COMPARE(driver.find<QAction>("save").text(), "保存");
        QCOMPARE(ui::translated(steps().at("calibrate").about.problem), "校准");
        QTRY_VERIFY(!driver.find<ui::GraphView>().picture().diagram->boxes.empty());
        ui::applyTheme(ui::Theme::Dark);
        QTRY_VERIFY(driver.find<ui::GraphView>().grab().toImage().pixelColor(2, 2).lightness() < 60);
    }
};

EQUANT_SUITE(TestWindow)

}  // namespace equant::test

#include "window_test.moc"
