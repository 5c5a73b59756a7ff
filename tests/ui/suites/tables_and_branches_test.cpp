#include "tests/support/suite.h"
#include "tests/support/workbench.h"
#include "tests/ui/driver.h"
#include "ui/graph/graph_view.h"

#include <QAction>
#include <QComboBox>
#include <QLabel>
#include <QTextBrowser>

namespace equant::test {
namespace {

constexpr const char* kGatherName = "<b>rows</b>";

std::shared_ptr<const Graph> branchWith(const std::string& layer, const std::string& input) {
    ModelBuilder inner(2);
    Graph body = inner.finish({inner.node("MatMul", {input, layer + ".weight"}, {}, layer)});
    body.constants = {{layer + ".weight", inner.random({16, 16})}};
    body.outputs[0].type = DataType::Float;
    return std::make_shared<const Graph>(body);
}

}  // namespace

/// The model looks rows up in a table, and its only layers lie in the branches of an If.
class TestTablesAndBranches : public QObject {
    Q_OBJECT
    Workbench m_bench;
    std::unique_ptr<Driver> m_driver;

    QString badgeOf(const std::string& node) {
        const ui::Picture& picture = m_driver->find<ui::GraphView>().picture();
        const auto& boxes = picture.diagram->boxes;
        const auto box = std::ranges::find(boxes, node, &ui::Diagram::Box::name);
        return box == boxes.end() ? QString() : picture.dressing.boxes.at(box - boxes.begin()).badge;
    }
    QString properties() { return m_driver->find<QTextBrowser>("properties").toPlainText(); }

private Q_SLOTS:
    void initTestCase() {
        ModelBuilder model;
        const std::string rows =
            model.node("Gather", {model.weights({256, 16}), model.input("ids", {2}, DataType::Int64)}, {}, kGatherName);
        const Graph graph = model.finish({model.node(
            "If", {model.input("flag", {}, DataType::Bool)},
            {{"then_branch", branchWith("taken", rows)}, {"else_branch", branchWith("idle", rows)}}, "choice")});
        std::vector<Feed> feeds;
        for (int64_t i = 0; i < 31; ++i) {
            feeds.push_back({{"ids", Tensor::list(std::vector<int64_t>{i, i + 1})},
                             {"flag", Tensor::scalar<uint8_t>(1).cast(DataType::Bool)}});
        }
        m_driver = std::make_unique<Driver>();
        m_driver->run(m_bench.save(graph), {.activations = Precision::Int8, .data = {m_bench.saveFeeds(feeds)}});
    }
    void cleanupTestCase() { m_driver.reset(); }

    void isDequantizedAndRestored_data() {
        QTest::addColumn<QString>("node");
        QTest::addColumn<QString>("property");
        QTest::addColumn<QString>("badge");
        QTest::newRow("a table") << kGatherName << "256 scales" << "w8";
        QTest::newRow("an If") << "choice" << "1 of 1 layers are quantized" << "int8";
    }
    void isDequantizedAndRestored() {
        QFETCH(QString, node);
        QFETCH(QString, property);
        QFETCH(QString, badge);
        const std::string name = node.toStdString();
        const double snrDb = m_driver->document()->evaluation->accuracy.worstSnrDb();
        m_driver->workspace().select({.nodes = {name}});
        QTRY_COMPARE(badgeOf(name), badge);
        QTRY_VERIFY(properties().contains(property));
        QVERIFY(!m_driver->find<QAction>("restore").isEnabled());

        m_driver->trigger("keepFloat");
        m_driver->settle();
        QCOMPARE(badgeOf(name), "float");
        QTRY_VERIFY(properties().contains("Dequantized"));
        QVERIFY(m_driver->document()->evaluation->accuracy.worstSnrDb() != snrDb);
        m_driver->trigger("restore");
        m_driver->settle();
        QCOMPARE(badgeOf(name), badge);
        COMPARE_NEAR(m_driver->document()->evaluation->accuracy.worstSnrDb(), snrDb, 0.01);
    }

    void theWholeGraphIsDequantizedAndRestored() {
        m_driver->workspace().select({});
        m_driver->trigger("dequantizeAll");
        m_driver->settle();
        QTRY_VERIFY(properties().contains("Quantized layers\n0"));
        m_driver->trigger("restoreAll");
        m_driver->settle();
        QTRY_VERIFY(properties().contains("Quantized layers\n2"));
    }

    void aNameStaysTextInTheSensitivityTooltip() {
        m_driver->trigger("rankQuantizers");
        m_driver->settle();
        m_driver->find<QComboBox>("overlay").setCurrentIndex(int(ui::Overlay::Sensitivity));
        const auto& view = m_driver->find<ui::GraphView>();
        const QString tip = view.tipAt(view.placeOf(kGatherName).center());
        QVERIFY(tip.contains("&lt;b&gt;rows&lt;/b&gt;") && tip.contains("Embedding table: "));
        QVERIFY(view.tipAt(view.placeOf("choice").center()).contains("Branches: "));
        m_driver->find<QComboBox>("overlay").setCurrentIndex(int(ui::Overlay::Precision));
    }

    void theStepsAndLayersOfABranchAreShown() {
        QVERIFY(m_driver->find<QLabel>("state-calibrate").text().startsWith("Applied"));
        m_driver->workspace().select({.nodes = {"taken"}});
        QTRY_COMPARE(badgeOf("taken"), "int8");
        QTRY_VERIFY(properties().contains("lies in a branch") && properties().contains("calibrator chose it"));
        m_driver->workspace().select({.nodes = {"idle"}});
        QTRY_COMPARE(badgeOf("idle"), "dyn8");
    }
};

EQUANT_SUITE(TestTablesAndBranches)

}  // namespace equant::test

#include "tables_and_branches_test.moc"
