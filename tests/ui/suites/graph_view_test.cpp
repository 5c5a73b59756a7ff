#include "ui/graph/graph_view.h"

#include "core/graph/model_file.h"
#include "tests/support/model_builder.h"
#include "tests/support/suite.h"
#include "tests/ui/driver.h"
#include "ui/base/table.h"

#include <QMenu>
#include <QTextBrowser>
#include <QXmlStreamReader>

namespace equant::test {
namespace {

const std::string kMarkupName = "<b>bold</b> & %2";

Attribute branchOf(const std::string& op) {
    Graph body;
    body.nodes = {{.name = "inner" + op, .op = op, .inputs = {"second.out"}, .outputs = {op + ".out"}}};
    body.outputs = {{op + ".out", DataType::Float}};
    return std::make_shared<const Graph>(std::move(body));
}

void openBranchingModel(Driver& driver) {
    ModelBuilder model;
    const std::string first = model.conv(kMarkupName, model.input("x", {1, 3, 8, 8}), 3, 5);
    model.conv("second", first, 5, 7);
    const std::string choice =
        model.node("If", {model.input("flag", {}, DataType::Bool)},
                   {{"then_branch", branchOf("Tanh")}, {"else_branch", branchOf("Abs")}}, "choice");
    saveModel(model.finish({choice}), driver.file("model.onnx"));
    driver.open(driver.file("model.onnx"));
}

}  // namespace

class TestGraphView : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void clicksAndArrowsSelectAndNamesStayPlain() {
        Driver driver;
        openBranchingModel(driver);
        auto& view = driver.find<ui::GraphView>();
        QTest::mouseClick(&view, Qt::LeftButton, {}, view.placeOf(kMarkupName).center().toPoint());
        QCOMPARE(driver.workspace().selection().nodes, Names{kMarkupName});
        QTRY_VERIFY(driver.find<QTextBrowser>("properties").toPlainText().contains("Conv\n" + ui::qs(kMarkupName)));
        QTest::keyClick(&view, Qt::Key_Down);
        QCOMPARE(driver.workspace().selection().nodes, Names{"second"});
        QVERIFY(QRectF(view.rect()).contains(view.placeOf("second")));
        driver.workspace().selectPrevious();
        QCOMPARE(driver.workspace().selection().nodes, Names{kMarkupName});
    }

    void fitShowsEveryNode() {
        Driver driver;
        driver.open(quickDemo().model);
        driver.trigger("fit");
        const auto& view = driver.find<ui::GraphView>();
        for (const Node& node : driver.document()->graph->nodes)
            QVERIFY(QRectF(view.rect()).contains(view.placeOf(node.name)));
    }

    void search_data() {
        QTest::addColumn<QString>("query");
        QTest::addColumn<int>("found");
        QTest::newRow("a type, in any case") << "conv" << 2;
        QTest::newRow("all words must match") << "conv second" << 1;
        QTest::newRow("a part of a name finds the node and its tensor") << "second" << 2;
        QTest::newRow("quotes ask for the whole name") << "\"second\"" << 1;
        QTest::newRow("a shape, typed with x") << "7x5x1x1" << 1;
    }
    void search() {
        QFETCH(QString, query);
        Driver driver;
        openBranchingModel(driver);
        driver.trigger("search");
        driver.type("searchQuery", query);
        auto& results = driver.find<ui::Table>("searchResults");
        QTEST(results.model()->rowCount(), "found");
        results.setCurrentIndex(results.model()->index(0, 0));
        QVERIFY(!driver.workspace().selection().empty());
    }

    void aBodyOpensAndCloses() {
        Driver driver;
        openBranchingModel(driver);
        auto& view = driver.find<ui::GraphView>();
        driver.workspace().select({.nodes = {"choice"}});
        QTest::keyClick(&view, Qt::Key_Return);
        driver.find<QMenu>("bodies").actions().back()->trigger();
        driver.find<QMenu>("bodies").close();
        QTRY_VERIFY(!view.placeOf("innerTanh").isEmpty());
        QVERIFY(view.placeOf("choice").isEmpty());
        driver.trigger("back");
        QTRY_VERIFY(!view.placeOf("choice").isEmpty());
    }

    void exportsSvgAndPng() {
        Driver driver;
        openBranchingModel(driver);
        for (const char* name : {"graph.svg", "graph.png"}) {
            chooseFileNext(driver.file(name));
            driver.trigger("image");
            QTRY_VERIFY(exists(driver.file(name)));
        }
        QVERIFY(QImage(ui::fromPath(driver.file("graph.png"))).height() > 400);
        QXmlStreamReader svg(ui::qs(readFile(driver.file("graph.svg"))));
        svg.readNextStartElement();
        QVERIFY(svg.readElementText(QXmlStreamReader::IncludeChildElements).contains(ui::qs(kMarkupName)));
        QVERIFY(!svg.hasError());
    }
};

EQUANT_SUITE(TestGraphView)

}  // namespace equant::test

#include "graph_view_test.moc"
