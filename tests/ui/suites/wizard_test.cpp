#include "core/graph/model_file.h"
#include "tests/support/model_builder.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"
#include "tests/ui/driver.h"
#include "ui/base/table.h"
#include "ui/base/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QLineEdit>
#include <QListWidget>
#include <QPlainTextEdit>

namespace equant::test {
namespace {

bool refuses(Driver& driver, const QString& reason) {
    const auto says = [&] { return driver.find<QLabel>("refusal").text().contains(reason); };
    return QTest::qWaitFor(says, 60000) && !driver.find<QPushButton>("next").isEnabled();
}

/// Leaves the wizard on its Effort page, with the demo and the given recipe.
ui::Wizard& walkToEffort(Driver& driver, const Recipe& recipe) {
    driver.open(quickDemo().model);
    driver.workspace().setDraft(recipe);
    ui::Wizard& wizard = driver.startWizard();
    while (wizard.page() != ui::Wizard::Effort) driver.next();
    return wizard;
}

}  // namespace

class TestWizard : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void leadsFromAFolderOfImagesToAnExport() {
        Driver driver;
        const ui::Wizard& wizard = driver.startWizard();
        driver.type("modelFile", ui::fromPath(quickDemo().model));
        driver.next();
        driver.type("samples", ui::fromPath(quickDemo().recipe.data.path));
        driver.find<QComboBox>("preprocessing").setCurrentText("fashion-mnist");
        driver.next();
        QVERIFY(driver.find<QListWidget>("previews").count() > 0);
        driver.next();
        driver.next();
        QVERIFY(refuses(driver, "Running"));
        driver.next();
        QCOMPARE(wizard.page(), ui::Wizard::Review);
        QTRY_VERIFY_WITH_TIMEOUT(driver.document()->remedies.has_value(), 60000);
        QVERIFY(driver.find<QPushButton>("card-speed").isChecked());
        QVERIFY(driver.find<ui::Table>("changedSamples").model()->rowCount() > 0);
        driver.next();

        QTRY_VERIFY(qobject_cast<QLineEdit*>(wizard.focusWidget()) != nullptr);
        driver.type("output", ui::fromPath(quickDemo().model));
        QVERIFY(refuses(driver, "overwrite"));
        driver.type("output", ui::fromPath(driver.file("missing/out.onnx")));
        QVERIFY(refuses(driver, "folder"));
        driver.type("output", ui::fromPath(driver.file("out.txt")));
        QVERIFY(refuses(driver, ".onnx"));
        driver.type("output", ui::fromPath(driver.file("out.onnx")));
        driver.next();
        driver.settle();
        QCOMPARE_LT(file_size(driver.file("out.onnx")), file_size(quickDemo().model));
        QVERIFY(driver.find<QPlainTextEdit>("usage").toPlainText().contains("out.onnx"));
        QVERIFY(driver.find<QPlainTextEdit>("commandLine").toPlainText().startsWith("equant quantize"));
        driver.click("writeReport");
        driver.settle();
        QVERIFY(exists(driver.file("out.html")));
        driver.next();
        QTRY_VERIFY(driver.window().findChild<ui::Wizard*>() == nullptr);
        QVERIFY(*driver.document()->evaluation->accuracy.top1 > 85);
    }

    void theModelPageRefuses() {
        Driver driver;
        driver.startWizard();
        QVERIFY(refuses(driver, "Choose a model"));
        writeFile(driver.file("broken.onnx"), "not a model");
        driver.type("modelFile", ui::fromPath(driver.file("broken.onnx")));
        QVERIFY(refuses(driver, "not a model"));
        QVERIFY(driver.find<ui::Banner>("wizardProblem").text().contains("broken.onnx"));

        ModelBuilder model;
        saveModel(model.finish({model.node("Relu", {model.input("x", {1, 4})})}), driver.file("empty.onnx"));
        driver.type("modelFile", ui::fromPath(driver.file("empty.onnx")));
        QVERIFY(refuses(driver, "not quantized"));
    }

    void theDataPageRefusesAndCatchesAWrongRange() {
        Driver driver;
        driver.open(quickDemo().model);
        const ui::Wizard& wizard = driver.startWizard();
        driver.next();
        QVERIFY(refuses(driver, "Choose the samples"));
        driver.type("samples", ui::fromPath(driver.file("nowhere")));
        QVERIFY(refuses(driver, "cannot be used"));
        driver.type("samples", ui::fromPath(quickDemo().recipe.data.path));
        driver.workspace().changeDraft([](Recipe& recipe) { recipe.preprocessing.deviation = {1}; });
        QVERIFY(refuses(driver, "looks wrong"));
        driver.click("anyway");
        QVERIFY(driver.find<QPushButton>("next").isEnabled());
        driver.click("useBetterPreset");
        driver.type("evaluationSamples", ui::fromPath(driver.file("nowhere")));
        QVERIFY(refuses(driver, "cannot be used"));
        driver.type("evaluationSamples", "");
        driver.next();
        QCOMPARE(wizard.page(), ui::Wizard::Target);
        QVERIFY(driver.workspace().draft().preprocessing == quickDemo().recipe.preprocessing);
    }

    void theFocusChoosesNoTarget() {
        Driver driver;
        Recipe recipe = quickDemo().recipe;
        recipe.target = "qnn";
        driver.open(quickDemo().model);
        driver.workspace().setDraft(recipe);
        driver.startWizard();
        QFocusEvent focus(QEvent::FocusIn, Qt::TabFocusReason);
        QCoreApplication::sendEvent(&driver.find<QListWidget>("targets"), &focus);
        QCOMPARE(driver.workspace().draft().target, "qnn");
    }

    void theTargetPageRefusesAndBackLosesNothing() {
        Driver driver;
        const ui::Wizard& wizard = walkToEffort(driver, quickDemo().recipe);
        driver.click("fast");
        driver.click("back");
        auto& targets = driver.find<QListWidget>("targets");
        targets.setCurrentRow(targets.count() - 1);
        QVERIFY(refuses(driver, "Choose a rule file"));
        writeFile(driver.file("rules.json"), "{");
        driver.type("ruleFile", ui::fromPath(driver.file("rules.json")));
        QVERIFY(refuses(driver, "cannot be used"));
        targets.setCurrentRow(2);

        const Recipe chosen = driver.workspace().draft();
        QVERIFY(chosen.preset == Preset::Fast && chosen.target == targetNames()[2]);
        while (wizard.page() != ui::Wizard::Model) driver.click("back");
        while (wizard.page() != ui::Wizard::Effort) driver.next();
        QVERIFY(driver.workspace().draft() == chosen);
    }

    void aGoalIsSearchedForAndReachesTheCommandLine() {
        Driver driver;
        Recipe recipe = quickDemo().recipe;
        recipe.options.edit<EqualizeOptions>() = {};  // so that flags can say all of it
        const ui::Wizard& wizard = walkToEffort(driver, recipe);
        QVERIFY(wizard.findChild<QCheckBox*>("maxDropOn")->isEnabled());
        wizard.findChild<QCheckBox*>("minSnrOn")->click();
        wizard.findChild<QDoubleSpinBox*>("minSnr")->setValue(45);
        wizard.findChild<QCheckBox*>("timeLimitOn")->click();
        driver.next();
        QVERIFY(wizard.findChild<QToolButton*>("finishJob")->isVisible());
        const auto* variants = wizard.findChild<ui::Table*>("choiceTable");
        QTRY_VERIFY_WITH_TIMEOUT(variants->model()->rowCount() > 1, 120000);
        driver.next();
        QVERIFY(wizard.findChild<QLabel*>("goalVerdict")->text().startsWith("Goal met: at least 45 dB."));
        driver.next();
        QVERIFY(driver.find<QPlainTextEdit>("commandLine").toPlainText().contains("--min-snr 45 --time-limit 300"));
    }

    void aModelWithoutAMetricTakesNoLimitOnItsDrop() {
        const Workbench bench;
        ModelBuilder model;
        const std::string maps = model.conv("only", model.input("x", {1, 3, 8, 8}), 3, 4);
        const Graph graph = model.finish({model.node("Reshape", {maps, model.integers({1, 2, 2, 2, -1})})});
        Driver driver;
        driver.open(bench.save(graph));
        driver.workspace().setDraft({.goal = Goal::of(kMaxDrop, 1), .data = {bench.saveFeeds(model.feeds(20))}});
        const ui::Wizard& wizard = driver.startWizard();
        while (wizard.page() != ui::Wizard::Effort) driver.next();
        QVERIFY(refuses(driver, "no metric"));
        auto* limit = wizard.findChild<QCheckBox*>("maxDropOn");
        limit->click();
        QVERIFY(!limit->isEnabled() && driver.find<QPushButton>("next").isEnabled());
    }

    void theModelPageCountsTransformerBlocks() {
        ModelBuilder model;
        const std::string normal = model.node("LayerNormalization", {model.input("x", {1, 4, 8}), model.weights({8})});
        Driver driver;
        saveModel(model.finish({model.node("MatMul", {normal, model.weights({8, 8})})}), driver.file("model.onnx"));
        driver.open(driver.file("model.onnx"));
        const ui::Wizard& wizard = driver.startWizard();
        QTRY_COMPARE(std::ranges::count(wizard.findChildren<QLabel*>(), "LayerNorm (1)", &QLabel::text), 1);
    }

    void aCancelledRunCanBeRepeatedAndAFixTakesOneClick() {
        Driver driver;
        Recipe recipe = quickDemo().recipe;
        recipe.preset = Preset::Fast;
        recipe.weights = Precision::Int4;
        recipe.granularity = Granularity::Tensor;
        const ui::Wizard& wizard = walkToEffort(driver, recipe);
        driver.next();
        wizard.findChild<QToolButton*>("stopJob")->click();
        QVERIFY(refuses(driver, "did not finish"));
        driver.click("runAgain");
        driver.next();
        driver.settle();
        QTRY_VERIFY(wizard.findChild<QLabel*>("fix") != nullptr);
        Q_EMIT wizard.findChild<QLabel*>("fix")->linkActivated({});
        QCOMPARE(wizard.page(), ui::Wizard::Run);
        driver.next();
        QVERIFY(driver.document()->recipe != recipe);
    }
};

EQUANT_SUITE(TestWizard)

}  // namespace equant::test

#include "wizard_test.moc"
