#include "ui/graph/layout.h"

#include "tests/support/suite.h"

#include <random>

namespace equant::ui {
namespace {

GraphLayout layOutEqualBoxes(size_t count, const std::vector<LayoutEdge>& edges) {
    return layOut(std::vector<QSizeF>(count, {100, 40}), edges, {});
}

}  // namespace

class TestLayout : public QObject {
    Q_OBJECT
private Q_SLOTS:
    void aChainIsStraightWhateverItsWidths() {
        const GraphLayout layout = layOut({{60, 20}, {200, 50}, {90, 20}}, {{0, 1, 0}, {1, 2, 1}}, {});
        QCOMPARE(layout.boxes[0].center().x(), layout.boxes[1].center().x());
        QCOMPARE(layout.boxes[1].center().x(), layout.boxes[2].center().x());
    }

    void aSideInputSitsJustAboveItsReader() {
        const GraphLayout layout = layOutEqualBoxes(5, {{0, 2, 0}, {2, 3, 1}, {3, 4, 2}, {1, 4, 3}});
        QCOMPARE(layout.boxes[1].top(), layout.boxes[3].top());
    }

    void edgesThatNeedNotCrossDoNot() {
        const GraphLayout layout = layOutEqualBoxes(5, {{0, 3, 0}, {0, 4, 0}, {1, 3, 1}, {2, 4, 2}});
        const auto x = [&](int box) { return layout.boxes[box].x(); };
        QVERIFY((x(1) < x(0)) == (x(0) < x(2)));
        QVERIFY((x(1) < x(2)) == (x(3) < x(4)));
    }

    void onlyAVeryLongEdgeBecomesAStub() {
        std::vector<LayoutEdge> edges{{0, 20, 0}, {0, 199, 0}};
        for (int i = 0; i < 199; ++i) edges.push_back({i, i + 1, i});
        const GraphLayout layout = layOutEqualBoxes(200, edges);
        QVERIFY(!layout.routes[0].stub);
        QVERIFY(layout.routes[1].stub);
    }

    void inRandomGraphsNothingOverlapsAndEdgesRunDownwards() {
        std::mt19937 random(1);
        for (int trial = 0; trial < 40; ++trial) {
            std::vector<QSizeF> sizes;
            std::vector<LayoutEdge> edges;
            for (int box = 0; box < 60; ++box) {
                sizes.emplace_back(40 + random() % 160, 20 + random() % 60);
                for (auto count = random() % 4; count > 0 && box > 0; --count) {
                    const int from = box - 1 - int(random() % std::min(box, 15));
                    edges.push_back({from, box, from});
                }
            }
            const GraphLayout layout = layOut(sizes, edges, {});
            const auto boxesTouching = [&](const QRectF& area) {
                return std::ranges::count_if(layout.boxes, [&](const QRectF& box) { return box.intersects(area); });
            };
            for (const QRectF& box : layout.boxes) QCOMPARE(boxesTouching(box), 1);
            for (const Route& route : layout.routes) {
                QVERIFY(std::ranges::is_sorted(route.points, {}, &QPointF::y));
                for (size_t i = 2; i + 2 < route.points.size(); i += 2) {
                    QCOMPARE(boxesTouching(QRectF(route.points[i], route.points[i + 1] + QPointF(1, 0))), 0);
                }
            }
        }
    }
};

EQUANT_SUITE(TestLayout)

}  // namespace equant::ui

#include "layout_test.moc"
