#include "core/data/formats/npy.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"
#include "tests/ui/driver.h"
#include "ui/base/names.h"
#include "ui/base/table.h"
#include "ui/base/widgets.h"
#include "ui/graph/graph_panel.h"
#include "ui/panels/weights_panel.h"
#include "ui/plots/heat_map.h"
#include "ui/window/workbench.h"

#include <QtWidgets>

namespace equant::test {

class TestInspection : public QObject {
    Q_OBJECT
    Workbench m_bench;

    /// Its middle layer reads a channel that is a hundred times as large as the others.
    static Graph withOutlier(ModelBuilder& b, bool isTransformer) {
        const Shape shape = isTransformer ? Shape{1, 4, 16} : Shape{1, 16, 4, 4};
        const auto layer = [&](const char* name, const std::string& input, float first) {
            std::vector<float> weights = b.random({16, 16}, 0.25F).toFloats();
            for (size_t i = 0; i < 16; ++i) weights[isTransformer ? i : i * 16] *= first;
            return b.node(isTransformer ? "MatMul" : "Conv",
                          {input, b.constant(Tensor(isTransformer ? Shape{16, 16} : Shape{16, 16, 1, 1}, weights))}, {},
                          name);
        };
        std::vector<float> gains(16, 1);
        gains[0] = 100;
        const std::string bent = b.node(isTransformer ? "Erf" : "Tanh", {layer("first", b.input("x", shape), 1)});
        const std::string wide =
            b.node("Mul", {bent, b.constant(Tensor(isTransformer ? Shape{16} : Shape{16, 1, 1}, gains))});
        return b.finish({layer("last", b.node("Tanh", {layer("middle", wide, 0.01F)}), 1)});
    }

    static Graph manyBlocks(ModelBuilder& b) {
        std::string tensor = b.input("x", {1, 2, 4, 4});
        for (int block = 0; block < 80; ++block)
            tensor = b.node("Tanh", {b.conv(fmt::format("/layer.{}/conv", block), tensor, 2, 2)}, {},
                            fmt::format("/layer.{}/tanh", block));
        return b.finish({tensor});
    }

private Q_SLOTS:
    void fromTheFileToAFixInFiveClicks() {
        for (const bool isTransformer : {true, false}) {
            const Workbench bench;
            ModelBuilder b;
            Driver driver;
            driver.open(bench.save(withOutlier(b, isTransformer)));
            driver.workspace().changeDraft([](Recipe& recipe) {
                recipe.preset = Preset::Fast;
                recipe.activations = Precision::Int8;
            });
            onNextDialog([&](QDialog&) {
                driver.type("samples", ui::fromPath(bench.saveFeeds(b.feeds(32))));
                driver.click("dataDone");
            });
            driver.trigger("fixes");
            waitUntil([&] { return driver.document()->remedies.has_value(); });
            driver.settle();
            letEventsRun();
            const double before = driver.document()->evaluation->accuracy.worstSnrDb();
            const QString card = driver.find<ui::Banner>("fixCard").text();
            QVERIFY2(card.startsWith("middle") && card.contains("Channel 0 is"), qPrintable(card));
            driver.click("applyFix");
            driver.settle();
            QVERIFY(driver.document()->evaluation->accuracy.worstSnrDb() > before + 10);
        }
    }

    void editsAreListedSwitchedOffAndRemoved() {
        ModelBuilder b;
        const Graph model = withOutlier(b, false);
        Driver driver;
        driver.run(m_bench.save(model),
                   {.preset = Preset::Fast, .activations = Precision::Int8, .data = {m_bench.saveFeeds(b.feeds(8))}});
        for (const char* node : {"first", "middle", "middle"}) {
            driver.workspace().edit(edits::Dequantize{.nodes = {node}}, {});
            driver.settle();
        }
        QVERIFY(driver.find<ui::Banner>("problem").text().contains("change nothing"));
        driver.window().workbench()->reveal("edits");
        auto& list = driver.find<QListWidget>("editList");
        QTRY_VERIFY(list.count() == 2 && list.isEnabled());
        list.item(0)->setCheckState(Qt::Unchecked);
        driver.settle();
        QVERIFY(driver.document()->plan->active("first") && !driver.document()->plan->active("middle"));
        QTRY_VERIFY(list.isEnabled());
        list.setCurrentRow(1);
        driver.click("removeEdit");
        driver.settle();
        QVERIFY(driver.document()->plan->active("middle") && driver.document()->recipe.edits.size() == 1);

        driver.window().workbench()->reveal("frontier");
        auto& runs = driver.find<ui::Table>("choiceTable");
        QTRY_COMPARE(runs.model()->rowCount(), 5);
        runs.clearSelection();
        for (const int run : {1, 2})
            runs.selectionModel()->select(runs.model()->index(run, 0),
                                          QItemSelectionModel::Select | QItemSelectionModel::Rows);
        QCOMPARE(driver.find<ui::Table>("choiceLayers").model()->index(0, 0).data().toString(), "middle");
    }

    void aQuantizedModelIsComparedAndRedone() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = withOutlier(b, false);
        const Document own = bench.quantize(model, b.feeds(16), {.preset = Preset::Fast});
        const Path quantized = bench.save(bench.exported(own), "other.onnx");
        Driver driver;
        driver.open(quantized);
        const auto shows = [&](const char* op) {
            const auto& boxes = driver.find<ui::GraphView>().picture().diagram->boxes;
            return std::ranges::count(boxes, op, &ui::Diagram::Box::op) > 0;
        };
        QVERIFY(shows("Conv") && !shows("QuantizeLinear") && !driver.find<QAction>("export").isEnabled());
        driver.trigger("showSource");
        QTRY_VERIFY(shows("QuantizeLinear"));

        chooseFileNext(own.source.file);
        driver.click("chooseFloat");
        driver.settle();
        driver.workspace().setDraft({.data = own.recipe.data});
        driver.click("comparePair");
        driver.settle();
        QCOMPARE(driver.document()->runFindings.at(0).node, "middle");
        const double before = driver.document()->evaluation->accuracy.worstSnrDb();
        driver.click("redoPair");
        driver.settle();
        QVERIFY(driver.workspace().canEdit() && driver.document()->evaluation->accuracy.worstSnrDb() > before + 6);
    }

    void modulesFoldAndUnfold() {
        ModelBuilder b;
        Driver driver;
        driver.open(m_bench.save(manyBlocks(b), "blocks.onnx"));
        const auto boxes = [&] { return driver.find<ui::GraphView>().picture().diagram->boxes.size(); };
        QCOMPARE(boxes(), 82);
        driver.workspace().select({.nodes = {"/layer.7/conv"}});
        QTRY_COMPARE(boxes(), 83);
        driver.find<ui::GraphPanel>().findChild<QAction*>("back")->trigger();
        QTRY_COMPARE(boxes(), 82);
        QTest::keyClick(&driver.find<ui::GraphView>(), Qt::Key_Return);
        QTRY_COMPARE(boxes(), 83);
        driver.trigger("modules");
        driver.find<QTreeWidget>("moduleList").topLevelItem(0)->setExpanded(true);
        QTRY_COMPARE(boxes(), 84);
        driver.trigger("unfoldAll");
        QTRY_COMPARE(boxes(), 162);
    }

    void weightsAndFeatureMapsAreShown() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = withOutlier(b, false);
        Driver driver;
        driver.run(bench.save(model), {.preset = Preset::Fast, .data = {bench.saveFeeds(b.feeds(4))}});
        driver.workspace().select({.nodes = {"first"}});
        QTRY_VERIFY(driver.find<QTextBrowser>("properties").toPlainText().contains("convolution operator"));
        driver.window().workbench()->reveal("weights");
        const auto* values = driver.find<ui::Table>("weightValues").model();
        QTRY_COMPARE(values->rowCount(), 200);
        driver.find<QSpinBox>("weightPage").setValue(2);
        QCOMPARE(values->index(0, 0).data().toString(), "12, 8, 0, 0");
        driver.find<ui::WeightsPanel>().saveArray(bench.path("w.npy"));
        QTRY_VERIFY(exists(bench.path("w.npy")));
        QVERIFY(parseNpy(Bytes::of(readFile(bench.path("w.npy")))) == model.constants.at(model.node("first").input(1)));

        driver.window().workbench()->reveal("features");
        const auto reachOf = [&](const char* name) { return driver.find<ui::HeatMap>(name).shown().reach; };
        QTRY_VERIFY(reachOf("featureErrors") > 0);
        QVERIFY(reachOf("featureErrors") < 0.2 * reachOf("floatFeatures"));
    }

    void aDocksKeyRaisesItEveryTime() {
        ModelBuilder b;
        Driver driver;
        driver.open(m_bench.save(withOutlier(b, false)));
        for (int press = 0; press < 2; ++press) {
            driver.window().workbench()->viewActions().at(2)->trigger();
            letEventsRun();
            QVERIFY(ui::isInFront(driver.find<QDockWidget>("findings")));
        }
        for (const auto* table : driver.window().findChildren<ui::Table*>())
            QVERIFY(!table->accessibleName().isEmpty());
    }

    void theWizardSurvivesEscapeAndItsStepsLeadBack() {
        ModelBuilder b;
        Driver driver;
        driver.open(m_bench.save(withOutlier(b, false)));
        ui::Wizard& wizard = driver.startWizard();
        driver.next();
        QTest::keyClick(&wizard, Qt::Key_Escape);
        QVERIFY(wizard.isVisible());
        auto& steps = driver.find<QListWidget>("wizardSteps");
        for (const auto& [step, expected] :
             {std::pair(ui::Wizard::Effort, ui::Wizard::Data), {ui::Wizard::Model, ui::Wizard::Model}}) {
            QTest::mouseClick(steps.viewport(), Qt::LeftButton, {}, steps.visualItemRect(steps.item(step)).center());
            QCOMPARE(wizard.page(), expected);
        }
    }

    void longNamesLoseTheirCommonParts() {
        QCOMPARE(ui::withoutCommonParts({"/bert/encoder/layer.0/query/MatMul", "/bert/encoder/layer.1/key/MatMul",
                                         "/bert/encoder/blocks/blocks.5/Conv"}),
                 (QStringList{"…layer.0/query/MatMul", "…layer.1/key/MatMul", "…blocks.5/Conv"}));
    }
};

EQUANT_SUITE(TestInspection)

}  // namespace equant::test

#include "inspection_test.moc"
