#include "ui/graph/diagram_painter.h"

#include "core/base/text.h"
#include "ui/base/text.h"
#include "ui/base/theme.h"

#include <QBuffer>
#include <QPainter>
#include <QPainterPath>
#ifdef QT_SVG_LIB
#include <QSvgGenerator>
#endif

namespace equant::ui {
namespace {

[[maybe_unused]] constexpr Message kNoSvg{"no-svg", "This build of the studio cannot write SVG.",
                                          "Save the graph as PNG."};

constexpr double kTextZoom = 0.55;
constexpr double kShapeZoom = 0.25;

class DiagramPainter {
public:
    DiagramPainter(QPainter& painter, const Picture& picture, const QRectF& visible, double zoom)
        : m_painter(painter),
          m_picture(picture),
          m_diagram(*picture.diagram),
          m_visible(visible.adjusted(-120, -40, 40, 40)),  // labels reach beyond their boxes
          m_zoom(zoom),
          m_paper(picture.palette.base().color()),
          m_ink(picture.palette.text().color()),
          m_line(blend(m_paper, m_ink, 0.45)),
          m_accent(picture.palette.link().color()) {}

    void paint() {
        m_painter.setRenderHint(QPainter::Antialiasing, m_zoom >= kShapeZoom);
        if (m_zoom < kShapeZoom) return paintFromAfar();
        m_painter.setFont(m_diagram.rowFont);
        for (const bool lit : {false, true}) {
            for (const Diagram::Edge& edge : m_diagram.edges) {
                if (edge.bounds.intersects(m_visible) && isLit(edge) == lit) paintEdge(edge, lit);
            }
        }
        for (size_t i = 0; i < m_diagram.boxes.size(); ++i) {
            if (m_diagram.boxes[i].area.intersects(m_visible))
                paintBox(m_diagram.boxes[i], m_picture.dressing.boxes[i]);
        }
        paintLabels();
    }

private:
    [[nodiscard]] bool isLit(const Diagram::Edge& edge) const { return edge.tensor == m_picture.selectedTensor; }

    /// The colour of the ring around a box that is selected or being worked on; invalid for any other.
    [[nodiscard]] QColor ringOf(const Diagram::Box& box) const {
        if (box.op.empty()) return box.name == m_picture.selectedTensor ? m_accent : QColor();
        if (!box.members.empty()) {
            if (contains(box.members, m_picture.workingOn)) return m_picture.workColour;
            return m_picture.selectedNodes.contains(box.members[0]) ? m_accent : QColor();
        }
        if (box.name == m_picture.workingOn) return m_picture.workColour;
        return m_picture.selectedNodes.contains(box.name) ? m_accent : QColor();
    }

    void paintFromAfar() {
        QList<QLineF> lines;
        for (const Diagram::Edge& edge : m_diagram.edges) {
            if (edge.route.stub || edge.bounds.height() * m_zoom < 1 || !edge.bounds.intersects(m_visible)) continue;
            const std::vector<QPointF>& points = edge.route.points;
            for (size_t i = 1; i < points.size(); ++i) lines.emplace_back(points[i - 1], points[i]);
        }
        m_painter.setPen(QPen(m_line, 0));
        m_painter.drawLines(lines);
        const double pixel = 1 / m_zoom;
        for (size_t i = 0; i < m_diagram.boxes.size(); ++i) {
            QRectF area = m_diagram.boxes[i].area;
            if (!area.intersects(m_visible)) continue;
            area.setSize(area.size().expandedTo({2 * pixel, pixel}));
            if (const QColor ring = ringOf(m_diagram.boxes[i]); ring.isValid()) {
                m_painter.fillRect(area + QMarginsF(3, 3, 3, 3) * pixel, ring);
            }
            m_painter.fillRect(area, m_picture.dressing.boxes[i].colour);
        }
    }

    void paintEdge(const Diagram::Edge& edge, bool lit) {
        const std::vector<QPointF>& points = edge.route.points;
        const QColor stroke = lit ? m_accent : m_line;
        // A hairline takes Qt's fast path.
        m_painter.setPen(QPen(stroke, lit ? 2.2 : (m_zoom <= 1 ? 0 : 1)));
        m_painter.setBrush(Qt::NoBrush);
        const QPointF end = points.back();
        if (edge.route.stub) {
            paintStubs(edge);
        } else {
            QPainterPath path(points.front());
            for (size_t i = 1; i + 1 < points.size(); i += 2) {
                const QPointF to = points[i + 1] - QPointF(0, i + 3 == points.size() ? 6 : 0);
                if (to.y() < m_visible.top() || points[i - 1].y() > m_visible.bottom()) {
                    path.moveTo(to);
                    continue;
                }
                const double middle = (points[i].y() + to.y()) / 2;
                path.lineTo(points[i]);
                path.cubicTo({points[i].x(), middle + 6}, {to.x(), middle}, to);
            }
            m_painter.drawPath(path);
        }
        if (m_zoom < kTextZoom || !m_visible.contains(end)) return;
        paintCoding(edge);
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(stroke);
        m_painter.drawConvexPolygon(QPolygonF({end, end + QPointF(-3.5, -7), end + QPointF(3.5, -7)}));
    }

    /// Once for each tensor, below its shape.
    void paintCoding(const Diagram::Edge& edge) {
        const auto coding = m_picture.dressing.codings.find(edge.tensor);
        if (coding == m_picture.dressing.codings.end() || !m_coded.insert(edge.from).second) return;
        const QRectF& from = m_diagram.boxes[edge.from].area;
        m_labels.emplace_back(QPointF(from.center().x(), from.bottom() + 19), coding->second);
    }

    void paintLabels() {
        m_painter.setFont(m_diagram.rowFont);
        m_painter.setPen(m_accent);
        for (const auto& [top, text] : m_labels) {
            const double width = m_painter.fontMetrics().horizontalAdvance(text);
            const QRectF label(top.x() - width / 2, top.y(), width, 12);
            m_painter.fillRect(label, m_paper);
            m_painter.drawText(label.bottomLeft() - QPointF(0, 2), text);
        }
    }

    void paintStubs(const Diagram::Edge& edge) {
        const QPointF start = edge.route.points.front();
        const QPointF end = edge.route.points.back();
        // One tensor may have many stubs, which all start alike.
        if (m_visible.contains(start) && m_stubsStarted.insert(edge.from).second) {
            m_painter.drawLine(start, start + QPointF(12, 0));
            m_painter.drawEllipse(start + QPointF(15, 0), 3, 3);
        }
        if (!m_visible.contains(end)) return;
        m_painter.drawLine(end - QPointF(0, 13), end);
        m_painter.drawEllipse(end - QPointF(0, 16), 3, 3);
        if (m_zoom >= kTextZoom) m_painter.drawText(end + QPointF(7, -12), edge.stubLabel);
    }

    void paintBox(const Diagram::Box& box, const Dressing::Box& look) {
        const QRectF& area = box.area;
        const double radius = box.op.empty() ? area.height() / 2 : 5;
        const QColor tint = blend(m_paper, look.colour, m_zoom < kTextZoom ? 0.6 : 0.27);
        if (const QColor ring = ringOf(box); ring.isValid()) {
            m_painter.setPen(QPen(ring, 2.5 / std::min(m_zoom, 1.0)));
            m_painter.setBrush(blend(m_paper, ring, 0.25));
            m_painter.drawRoundedRect(area.adjusted(-4, -4, 4, 4), radius + 3, radius + 3);
        }
        if (m_zoom < kTextZoom) {
            m_painter.setRenderHint(QPainter::Antialiasing, false);
            m_painter.fillRect(area, tint);
            paintTitleAlone(box);
            return;
        }
        m_painter.setPen(QPen(look.colour, m_zoom <= 1 ? 0 : 1));
        m_painter.setBrush(tint);
        m_painter.drawRoundedRect(area, radius, radius);
        if (!box.rows.empty()) m_painter.fillRect(area.adjusted(1.5, Diagram::kHeaderHeight, -1.5, -2), m_paper);
        paintTexts(box, look);
    }

    /// It keeps its size on the screen, and is shortened to fit.
    void paintTitleAlone(const Diagram::Box& box) {
        constexpr double kLegiblePixels = 9.5;
        QFont font = m_diagram.titleFont;
        font.setPixelSize(int(kLegiblePixels / m_zoom));
        if (font.pixelSize() > box.area.height()) return;
        m_painter.setFont(font);
        m_painter.setPen(m_ink);
        m_painter.drawText(box.area, Qt::AlignCenter,
                           m_painter.fontMetrics().elidedText(box.title, Qt::ElideRight, int(box.area.width())));
    }

    void paintTexts(const Diagram::Box& box, const Dressing::Box& look) {
        const QRectF& area = box.area;
        const QRectF header(area.left() + Diagram::kPadding, area.top(), area.width() - 2 * Diagram::kPadding,
                            Diagram::kHeaderHeight);
        m_painter.setPen(m_ink);
        m_painter.setFont(m_diagram.titleFont);
        m_painter.drawText(header.topLeft() + QPointF(box.op.empty() ? 4 : 0, 16.5), box.title);
        m_painter.setFont(m_diagram.rowFont);
        if (!look.badge.isEmpty()) m_painter.drawText(header, Qt::AlignRight | Qt::AlignVCenter, look.badge);

        m_painter.setPen(blend(m_paper, m_ink, 0.75));
        QPointF baseline = header.bottomLeft() + QPointF(0, 13);
        for (const QString& text : box.rows) {
            m_painter.drawText(baseline, text);
            baseline.ry() += Diagram::kRowHeight;
        }
        if (!look.summary.isEmpty()) m_painter.drawText(baseline - QPointF(0, Diagram::kRowHeight), look.summary);
        if (!box.shape.isEmpty()) {
            const QRectF label(area.center().x() - box.shapeWidth / 2, area.bottom() + 6, box.shapeWidth, 12);
            m_painter.fillRect(label, m_paper);
            m_painter.drawText(label.bottomLeft() - QPointF(0, 2), box.shape);
        }
        if (!look.pairs.isEmpty()) {
            m_painter.setPen(m_picture.pairColour);
            const QString mark = "◆ " + look.pairs;
            const double width = m_painter.fontMetrics().horizontalAdvance(mark);
            const QRectF above(area.center().x() - width - 8, area.top() - 18, width, 11);
            m_painter.fillRect(above, m_paper);
            m_painter.drawText(above.bottomLeft() - QPointF(0, 2), mark);
        }
    }

    QPainter& m_painter;
    const Picture& m_picture;
    const Diagram& m_diagram;
    QRectF m_visible;
    double m_zoom;
    QColor m_paper;
    QColor m_ink;
    QColor m_line;
    QColor m_accent;
    std::set<int> m_stubsStarted;
    std::set<int> m_coded;
    std::vector<std::pair<QPointF, QString>> m_labels;
};

void paintPage(QPaintDevice& device, const Picture& picture, const QRectF& page, double scale) {
    QPainter painter(&device);
    painter.scale(scale, scale);
    painter.translate(-page.topLeft());
    painter.fillRect(page, picture.palette.base());
    paintDiagram(painter, picture, page, scale);
    painter.setFont(picture.diagram->rowFont);
    painter.setPen(picture.palette.text().color());
    QPointF at = page.topLeft() + QPointF(12, 20);
    for (const auto& [swatch, text] : picture.dressing.legend) {
        painter.fillRect(QRectF(at, QSizeF(10, 10)), swatch);
        painter.drawText(at + QPointF(16, 9), text);
        at.ry() += Diagram::kRowHeight;
    }
}

}  // namespace

void paintDiagram(QPainter& painter, const Picture& picture, const QRectF& visible, double zoom) {
    DiagramPainter(painter, picture, visible, zoom).paint();
}

void savePicture(const Picture& picture, const Path& file) {
    QRectF page = picture.diagram->bounds.adjusted(-110, 0, 60, 0);
    page.setHeight(std::max(page.height(), 150.0));
    QBuffer bytes;
    if (extensionOf(file) == ".svg") {
#ifdef QT_SVG_LIB
        QSvgGenerator svg;
        svg.setOutputDevice(&bytes);
        svg.setSize(page.size().toSize());
        svg.setViewBox(QRectF({}, page.size()));
        svg.setTitle(fromPath(file.stem()).toHtmlEscaped());
        svg.setDescription("Equant");
        paintPage(svg, picture, page, 1);
#else
        throw Error(failure(kNoSvg).in(file));
#endif
    } else {
        // Qt paints on no image with a side above 32,767 pixels.
        const double scale = std::min(
            {2.0, 32000 / std::max(page.width(), page.height()), std::sqrt(1e8 / (page.width() * page.height()))});
        QImage image((page.size() * scale).toSize().expandedTo({1, 1}), QImage::Format_RGB32);
        if (image.isNull()) throw std::bad_alloc();
        paintPage(image, picture, page, scale);
        image.save(&bytes, "PNG");
    }
    writeFile(file, {bytes.data().constData(), size_t(bytes.size())});
}

}  // namespace equant::ui
