// studio_screenshots FOLDER                                            the manual's pictures, of the demo
// studio_screenshots FOLDER MODEL RECIPE.json                          the views of that model's answers
// studio_screenshots FOLDER MODEL RECIPE.json QUANTIZED                the views for inspecting, in every look
// studio_screenshots FOLDER MODEL DATA [PREPROCESSING [LABELS]]        every view in both sizes, themes and languages

#include "core/store/recipe_file.h"
#include "tests/ui/tools/tool.h"
#include "ui/base/preferences.h"
#include "ui/base/table.h"
#include "ui/graph/graph_view.h"
#include "ui/graph/overlay.h"
#include "ui/window/workbench.h"

#include <QComboBox>
#include <QDir>
#include <QDockWidget>
#include <QLineEdit>
#include <QPushButton>

namespace equant::test {
namespace {

void shoot(QWidget& widget, const QString& file) {
    for (int turn = 0; turn < 12; ++turn) letEventsRun(30);  // in turns, so that a busy machine still catches up
    if (!widget.grab().save(file + ".png")) throw std::runtime_error("cannot write " + file.toStdString());
}

void setLook(Driver& driver, QSize size, ui::Theme theme, const QString& language) {
    ui::applyTheme(theme);
    ui::saveLanguage(language);
    Q_EMIT driver.window().languageChanged();
    letEventsRun();
    driver.window().resize(size);
    letEventsRun();
    if (driver.document()) driver.trigger("resetLayout");
}

/// The layer whose pair was scaled furthest, since it has the most to show.
void selectTellingLayer(Driver& driver) {
    const ui::Snapshot document = driver.document();
    const auto pair = std::ranges::max_element(document->pairs, {}, [](const PairInfo& each) {
        return each.scales.empty() ? 0 : std::ranges::max(each.scales) / std::ranges::min(each.scales);
    });
    driver.workspace().select(
        {.nodes = {pair != document->pairs.end() ? pair->producers.front() : document->graph->nodes.at(0).name}});
}

/// Gives the draft a goal that the model misses as it stands.
void raiseTheGoal(Driver& driver) {
    constexpr double kRiseDb = 8;
    const double goal = std::round(driver.document()->evaluation->accuracy.worstSnrDb() + kRiseDb);
    driver.workspace().changeDraft([&](Recipe& recipe) { recipe.goal.set(kMinSnr, goal); });
}

void showView(Driver& driver, const QString& bottom, const QString& side, int overlay) {
    driver.window().workbench()->reveal(bottom);
    driver.window().workbench()->reveal(side);
    driver.find<QComboBox>("overlay").setCurrentIndex(overlay);
}

void walkWizard(
    Driver& driver, const std::function<void(ui::Wizard&)>& atEachPage,
    const std::function<void(ui::Wizard&)>& duringRun = [](ui::Wizard&) {}) {
    ui::Wizard& wizard = driver.startWizard();
    while (true) {
        if (wizard.page() == ui::Wizard::Export) {
            driver.type("output", ui::fromPath(driver.file(ui::savedLanguage() + ".onnx")));
            driver.next();
        }
        if (wizard.page() == ui::Wizard::Run && driver.workspace().busy()) duringRun(wizard);
        waitUntil([&] { return driver.find<QPushButton>("next").isEnabled(); }, 3600);
        driver.settle();
        atEachPage(wizard);
        if (wizard.page() == ui::Wizard::Export) break;
        driver.next();
    }
    driver.next();
    letEventsRun();
}

void shootManual(Driver& driver, const QDir& folder) {
    // Relative paths keep this machine's folders out of the pictures.
    std::filesystem::current_path(driver.file({}));
    Demo demo = unpackDemo("demo");
    demo.recipe.granularity = Granularity::Tensor;
    demo.recipe.target = "ort-arm";
    driver.open(absolute(demo.model));
    driver.workspace().setDraft(demo.recipe);
    setLook(driver, {1440, 900}, ui::Theme::Light, "en");
    walkWizard(driver, [&](ui::Wizard& wizard) {
        if (wizard.page() == ui::Wizard::Data) shoot(wizard, folder.filePath("wizard-data"));
        if (wizard.page() == ui::Wizard::Review) shoot(wizard, folder.filePath("wizard-review"));
    });
    setLook(driver, {1440, 900}, ui::Theme::Light, "en");  // a new window, whose status bar names no file
    selectTellingLayer(driver);
    showView(driver, "ranges", "inspector", 0);
    shoot(driver.window(), folder.filePath("studio"));
    showView(driver, "pairs", "inspector", 0);
    shoot(driver.find<QDockWidget>("pairs"), folder.filePath("pair-losses"));
    setLook(driver, {1440, 900}, ui::Theme::Dark, "zh_CN");
    showView(driver, "layers", "findings", 2);
    shoot(driver.window(), folder.filePath("studio-dark-zh"));

    setLook(driver, {1440, 900}, ui::Theme::Light, "en");
    raiseTheGoal(driver);
    driver.trigger("run");
    driver.settle();
    showView(driver, "frontier", "inspector", int(ui::Overlay::Precision));
    shoot(driver.window(), folder.filePath("frontier"));

    driver.workspace().changeDraft([](Recipe& recipe) {
        recipe.goal = {};
        recipe.target = "ort";
        recipe.optimize = Aim::Speed;
    });
    for (const char* action : {"run", "timeLayers"}) {
        driver.trigger(action);
        driver.settle();
    }
    showView(driver, "time", "findings", int(ui::Overlay::Time));
    shoot(driver.window(), folder.filePath("time"));
}

void inEveryLook(Driver& driver, const std::function<void(const QString& look)>& take) {
    for (const QSize size : {QSize(1366, 768), QSize(1920, 1080)}) {
        for (const ui::Theme theme : {ui::Theme::Light, ui::Theme::Dark}) {
            for (const QString language : {"en", "zh_CN"}) {
                setLook(driver, size, theme, language);
                take(QString("%1-%2-%3-").arg(size.height()).arg(ui::isDark() ? "dark" : "light", language));
            }
        }
    }
}

void shootEverything(Driver& driver, const QDir& folder, const Demo& subject) {
    shoot(driver.window(), folder.filePath("start"));
    driver.open(subject.model);
    shoot(driver.window(), folder.filePath("opened"));
    driver.workspace().setDraft(subject.recipe);
    driver.trigger("run");
    driver.settle();
    shoot(driver.window(), folder.filePath("no-goal"));
    raiseTheGoal(driver);
    for (const QString language : {"en", "zh_CN"}) {
        setLook(driver, {1366, 768}, language == "en" ? ui::Theme::Light : ui::Theme::Dark, language);
        walkWizard(
            driver,
            [&](ui::Wizard& wizard) {
                shoot(wizard, folder.filePath(QString("wizard-%1-%2").arg(language).arg(wizard.page() + 1)));
            },
            [&](ui::Wizard& wizard) {
                const ui::Workspace& workspace = driver.workspace();
                waitUntil([&] { return workspace.live().tradeOffs.size() > 1 || !workspace.busy(); }, 3600);
                shoot(wizard, folder.filePath("wizard-searching"));
            });
    }
    inEveryLook(driver, [&](const QString& look) {
        selectTellingLayer(driver);
        int overlay = 0;
        for (const QString view : {"ranges", "pairs", "layers", "frontier"}) {
            showView(driver, view, overlay / 2 == 1 ? "findings" : "inspector",
                     std::min(overlay, int(ui::Overlay::Sensitivity)));
            shoot(driver.window(), folder.filePath(look + view));
            ++overlay;
        }
    });
}

/// It accepts every default of the wizard, on a laptop's screen, and exports into the folder.
void shootAnswers(Driver& driver, const QDir& folder, const Path& model, const Recipe& recipe) {
    driver.open(model);
    const QString name = ui::fromPath(ui::nameOfModel(*driver.document()).stem());
    driver.workspace().setDraft(recipe);
    setLook(driver, {1366, 768}, ui::Theme::Light, "en");
    walkWizard(driver, [&](ui::Wizard& wizard) {
        if (wizard.page() == ui::Wizard::Data) shoot(wizard, folder.filePath(name + "-data"));
        if (wizard.page() == ui::Wizard::Review) shoot(wizard, folder.filePath(name + "-review"));
    });
    for (const Path& file : driver.document()->exportedFiles)
        copy_file(file, ui::toPath(folder.filePath(name + '-')) += file.filename(),
                  std::filesystem::copy_options::overwrite_existing);
    for (const QString language : {"zh_CN", "en"}) {
        setLook(driver, {1366, 768}, language == "en" ? ui::Theme::Light : ui::Theme::Dark, language);
        showView(driver, "frontier", "inspector", int(ui::Overlay::Precision));
        waitUntil([&] { return !driver.find<ui::GraphView>().picture().diagram->boxes.empty(); });
        shoot(driver.window(), folder.filePath(name + "-frontier-" + language));
    }
    showView(driver, "outputs", "findings", 0);
    driver.find<ui::GraphView>().zoomTo(0.5);
    waitUntil([&] {
        return !driver.document()->evaluation->accuracy.task ||
               !driver.find<ui::Table>("sampleLayers").model()->index(0, 0).data().isNull();
    });
    shoot(driver.window(), folder.filePath(name + "-outputs"));
}

void shootInspection(Driver& driver, const QDir& folder, const Demo& subject, const Path& quantized) {
    const auto take = [&](const QString& name, const QString& bottom, const QString& side) {
        showView(driver, bottom, side, int(ui::Overlay::LayerError));
        shoot(driver.window(), folder.filePath(name));
    };
    driver.workspace().openPair(subject.model, quantized);
    driver.settle();
    driver.workspace().setDraft(subject.recipe);
    driver.click("comparePair");
    driver.settle();
    inEveryLook(driver, [&](const QString& look) {
        driver.workspace().select({});
        driver.trigger("modules");
        take(look + "comparison", "layers", "findings");
        driver.workspace().select(
            {.nodes = {std::ranges::min(driver.document()->layerErrors, {}, &LayerError::aloneSnrDb).node}});
        take(look + "features", "features", "inspector");
    });
    driver.trigger("fixes");
    waitUntil([&] { return driver.document()->remedies.has_value(); }, 3600);
    driver.settle();
    inEveryLook(driver, [&](const QString& look) { take(look + "fixes", "weights", "fixes"); });
    driver.click("applyFix");
    driver.settle();
    inEveryLook(driver, [&](const QString& look) {
        showView(driver, "frontier", "edits", 0);
        letEventsRun(200);
        auto& runs = driver.find<ui::Table>("choiceTable");
        for (const int run : {0, 1})
            runs.selectionModel()->select(runs.model()->index(run, 0),
                                          QItemSelectionModel::Select | QItemSelectionModel::Rows);
        take(look + "edits", "frontier", "edits");
    });
}

void shootInto(Driver& driver, const QStringList& words) {
    const QDir folder(QDir(words.value(0, "docs/images")).absolutePath());
    folder.mkpath(".");
    if (words.value(2).endsWith(".json") && words.size() > 3)
        return shootInspection(driver, folder,
                               {absolute(ui::toPath(words[1])), withAbsolutePaths(loadRecipe(ui::toPath(words[2])))},
                               absolute(ui::toPath(words[3])));
    if (words.value(2).endsWith(".json"))
        return shootAnswers(driver, folder, absolute(ui::toPath(words[1])),
                            withAbsolutePaths(loadRecipe(ui::toPath(words[2]), usualRecipeFor(ui::toPath(words[1])))));
    if (words.size() > 1) return shootEverything(driver, folder, subjectOf(words.mid(1)));
    shootManual(driver, folder);
}

}  // namespace
}  // namespace equant::test

int main(int argc, char** argv) { equant::test::runTool(argc, argv, equant::test::shootInto); }
