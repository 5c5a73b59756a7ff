#pragma once

#include "ui/graph/diagram_painter.h"

#include <QPixmap>
#include <QWidget>

namespace equant::ui {

/// A diagram to pan, zoom and pick from, with a minimap. It paints only what is in sight.
class GraphView : public QWidget {
    Q_OBJECT
public:
    GraphView();

    /// Opens at the inputs, unless it is the same part of the same model in another layout.
    void setDiagram(std::shared_ptr<const Diagram> diagram, Dressing dressing, bool keepPlace);
    void setDressing(Dressing dressing);
    /// Scrolls to the selection only if it is near or past the edge.
    void setSelection(const Selection& selection);
    void setWorkingOn(const std::string& node);

    [[nodiscard]] const Picture& picture() const { return m_picture; }
    [[nodiscard]] double zoom() const { return m_zoom; }
    /// Where a node is in the widget.
    [[nodiscard]] QRectF placeOf(const std::string& node) const;

    /// The tooltip at a place in the widget.
    [[nodiscard]] QString tipAt(QPointF place) const;

    void zoomTo(double zoom) { zoomAt(zoom, rect().center()); }
    void fit();
    void panBy(QPointF pixels);

Q_SIGNALS:
    void picked(const equant::ui::Selection& selection);
    /// A node or a folded module was double-clicked, or Enter pressed on it.
    void entered(const std::string& node);
    void zoomChanged();

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;

private:
    enum class Drag { None, Undecided, Pan, Minimap, Band };

    [[nodiscard]] QTransform toWidget() const;
    [[nodiscard]] QRectF visibleArea() const;
    [[nodiscard]] double fittingZoom() const;
    [[nodiscard]] QRect minimapArea() const;
    [[nodiscard]] QTransform toMinimap() const;
    [[nodiscard]] int boxAt(QPointF place) const;
    [[nodiscard]] int selectedBox() const;
    [[nodiscard]] Selection selectionAt(QPointF place) const;
    [[nodiscard]] int neighbourOf(int box, int key) const;
    void centreOn(QPointF point);
    void zoomAt(double zoom, QPointF place);
    void paintMinimap(QPainter& painter);
    void click(QPointF place, Qt::KeyboardModifiers modifiers);

    Picture m_picture;
    Selection m_selection;
    QPointF m_centre;
    double m_zoom = 1;
    QPixmap m_minimap;
    Drag m_drag = Drag::None;
    QPointF m_pressed;
    QPointF m_pointer;
};

}  // namespace equant::ui
