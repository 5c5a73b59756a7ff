#include "ui/graph/graph_view.h"

#include "core/base/text.h"
#include "ui/base/text.h"
#include "ui/base/theme.h"

#include <QApplication>
#include <QPainter>
#include <QToolTip>
#include <QWheelEvent>

namespace equant::ui {
namespace {

Selection selectionOfBox(const Diagram::Box& box) {
    if (!box.members.empty()) return {.nodes = box.members};
    return box.op.empty() ? Selection{.tensor = box.name} : Selection{.nodes = {box.name}};
}

double distanceToSegment(QPointF point, QPointF from, QPointF to) {
    const QPointF along = to - from;
    const double length = std::max(QPointF::dotProduct(along, along), 1e-9);
    return QLineF(point, from + along * std::clamp(QPointF::dotProduct(point - from, along) / length, 0.0, 1.0))
        .length();
}

bool passesNear(const Route& route, QPointF point, double reach) {
    if (route.stub) return distanceToSegment(point, route.points.back() - QPointF(0, 20), route.points.back()) < reach;
    for (size_t i = 1; i < route.points.size(); ++i) {
        if (distanceToSegment(point, route.points[i - 1], route.points[i]) < reach) return true;
    }
    return false;
}

}  // namespace

GraphView::GraphView() {
    m_picture.diagram = std::make_shared<const Diagram>();
    setFocusPolicy(Qt::StrongFocus);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(200, 100);
    setAccessibleName(tr("Graph"));
}

void GraphView::setDiagram(std::shared_ptr<const Diagram> diagram, Dressing dressing, bool keepPlace) {
    // Whatever was nearest to the middle stays where it is.
    const auto& before = m_picture.diagram->boxes;
    const auto anchor = std::ranges::min_element(
        before, {}, [&](const Diagram::Box& box) { return (box.area.center() - m_centre).manhattanLength(); });
    QPointF centre = m_centre;
    if (keepPlace && anchor != before.end()) {
        const auto same = std::ranges::find(diagram->boxes, anchor->name, &Diagram::Box::name);
        if (same != diagram->boxes.end()) centre += same->area.center() - anchor->area.center();
        // A module that was folded or unfolded is found again by a node of it.
        const std::string& node = anchor->members.empty() ? anchor->name : anchor->members[0];
        const auto heir = std::ranges::find_if(
            diagram->boxes, [&](const Diagram::Box& box) { return box.name == node || contains(box.members, node); });
        if (same == diagram->boxes.end() && heir != diagram->boxes.end())
            centre += heir->area.center() - anchor->area.center();
    } else if (!diagram->boxes.empty()) {
        m_zoom = 1;
        const auto top = std::ranges::min_element(diagram->boxes, {}, [](const auto& box) { return box.area.top(); });
        centre = {top->area.center().x(), diagram->bounds.top()};
    }
    m_picture.diagram = std::move(diagram);
    setDressing(std::move(dressing));
    centreOn(centre);
    Q_EMIT zoomChanged();
}

void GraphView::setDressing(Dressing dressing) {
    m_picture.dressing = std::move(dressing);
    m_picture.palette = palette();
    m_picture.pairColour = colour(Hue::Purple);
    m_picture.workColour = colour(Hue::Yellow);
    m_minimap = {};
    update();
}

void GraphView::setSelection(const Selection& selection) {
    const bool grew = !m_selection.nodes.empty() && selection.nodes.size() > 1 && selection.pair.empty() &&
                      contains(selection.nodes, m_selection.nodes[0]);
    m_selection = selection;
    m_picture.selectedNodes = {selection.nodes.begin(), selection.nodes.end()};
    m_picture.selectedTensor = selection.tensor;
    update();
    const int box = selectedBox();
    if (box < 0 || grew || m_drag != Drag::None) return;
    const QRectF area = m_picture.diagram->boxes[box].area;
    if (!visibleArea().adjusted(8, 8, -8, -8).contains(area)) centreOn(area.center());
}

void GraphView::setWorkingOn(const std::string& node) {
    if (std::exchange(m_picture.workingOn, node) != node) update();
}

QRectF GraphView::placeOf(const std::string& node) const {
    const auto& boxes = m_picture.diagram->boxes;
    const auto box =
        std::ranges::find_if(boxes, [&](const auto& each) { return !each.op.empty() && each.name == node; });
    return box == boxes.end() ? QRectF() : toWidget().mapRect(box->area);
}

QTransform GraphView::toWidget() const {
    const QPoint offset = (QRectF(rect()).center() - m_centre * m_zoom).toPoint();
    return {m_zoom, 0, 0, m_zoom, offset.x() + 0.5, offset.y() + 0.5};
}

QRectF GraphView::visibleArea() const { return toWidget().inverted().mapRect(QRectF(rect())); }

double GraphView::fittingZoom() const {
    const QSizeF size = m_picture.diagram->bounds.size().expandedTo({1, 1});
    return std::min({1.0, width() / size.width(), height() / size.height()});
}

void GraphView::fit() {
    zoomTo(fittingZoom());
    centreOn(m_picture.diagram->bounds.center());
}

void GraphView::panBy(QPointF pixels) { centreOn(m_centre - pixels / m_zoom); }

void GraphView::centreOn(QPointF point) {
    const QRectF& bounds = m_picture.diagram->bounds;
    const double inset = std::min(height() / m_zoom, bounds.height()) / 2;
    m_centre = {std::clamp(point.x(), bounds.left(), bounds.right()),
                std::max(bounds.top() + inset, std::min(point.y(), bounds.bottom() - inset))};
    update();
}

void GraphView::zoomAt(double zoom, QPointF place) {
    const QPointF offset = place - QRectF(rect()).center();
    const QPointF fixed = m_centre + offset / m_zoom;
    m_zoom = std::clamp(zoom, std::min(fittingZoom(), 0.15), 3.0);
    centreOn(fixed - offset / m_zoom);
    Q_EMIT zoomChanged();
}

QRect GraphView::minimapArea() const {
    if (m_picture.diagram->boxes.empty() || m_zoom <= fittingZoom() * 1.01) return {};
    return {width() - 72, 8, 64, std::min(height() - 16, 420)};
}

QTransform GraphView::toMinimap() const {
    // Networks are far taller than wide, so each axis has its own scale.
    const QRectF& bounds = m_picture.diagram->bounds;
    const QSizeF room = minimapArea().size() - QSizeF(8, 8);
    return QTransform::fromTranslate(room.width() / 2 + 4, 4)
        .scale(room.width() / std::max(bounds.width(), 500.0), room.height() / bounds.height())
        .translate(-bounds.center().x(), -bounds.top());
}

void GraphView::paintMinimap(QPainter& painter) {
    const QRect area = minimapArea();
    if (area.isEmpty()) return;
    const QTransform map = toMinimap();
    if (m_minimap.size() != area.size() * devicePixelRatio()) {
        m_minimap = QPixmap(area.size() * devicePixelRatio());
        m_minimap.setDevicePixelRatio(devicePixelRatio());
        m_minimap.fill(palette().alternateBase().color());
        QPainter small(&m_minimap);
        for (size_t i = 0; i < m_picture.diagram->boxes.size(); ++i) {
            const QRectF box = map.mapRect(m_picture.diagram->boxes[i].area);
            small.fillRect(QRectF(box.topLeft(), box.size().expandedTo({1, 1})), m_picture.dressing.boxes[i].colour);
        }
    }
    painter.drawPixmap(area.topLeft(), m_minimap);
    painter.setBrush(Qt::NoBrush);
    painter.setPen(palette().mid().color());
    painter.drawRect(area);
    painter.setPen(QPen(palette().text(), 1));
    painter.drawRect(map.mapRect(visibleArea()).toAlignedRect().translated(area.topLeft()) & area);
}

void GraphView::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.save();
    painter.setTransform(toWidget());
    paintDiagram(painter, m_picture, visibleArea(), m_zoom);
    painter.restore();
    paintMinimap(painter);
    if (m_drag != Drag::Band) return;
    painter.setPen(QPen(palette().link(), 1, Qt::DashLine));
    painter.drawRect(QRectF(m_pressed, m_pointer));
}

void GraphView::resizeEvent(QResizeEvent* event) {
    // The top edge stays, as in a text.
    const int grown = event->oldSize().isValid() ? height() - event->oldSize().height() : 0;
    centreOn(m_centre + QPointF(0, grown / m_zoom / 2));
}

int GraphView::boxAt(QPointF place) const {
    const QPointF point = toWidget().inverted().map(place);
    const auto& boxes = m_picture.diagram->boxes;
    const auto box = std::ranges::find_if(boxes, [&](const auto& each) { return each.area.contains(point); });
    return box == boxes.end() ? -1 : int(box - boxes.begin());
}

int GraphView::selectedBox() const {
    const Diagram& diagram = *m_picture.diagram;
    for (size_t i = 0; i < diagram.boxes.size(); ++i) {
        const Diagram::Box& box = diagram.boxes[i];
        if (box.op.empty() ? box.name == m_selection.tensor
                           : m_picture.selectedNodes.contains(box.members.empty() ? box.name : box.members[0]))
            return int(i);
    }
    const auto edge = std::ranges::find(diagram.edges, m_selection.tensor, &Diagram::Edge::tensor);
    return edge == diagram.edges.end() ? -1 : edge->from;
}

QString GraphView::tipAt(QPointF place) const {
    const Selection under = selectionAt(place);
    const std::string& name = under.nodes.empty() ? under.tensor : m_picture.diagram->boxes[boxAt(place)].name;
    const auto& tips = under.nodes.empty() ? m_picture.dressing.tensorTips : m_picture.dressing.nodeTips;
    const auto tip = tips.find(name);
    return plainTip(tip == tips.end() ? qs(name) : qs(name) + '\n' + tip->second);
}

Selection GraphView::selectionAt(QPointF place) const {
    if (const int box = boxAt(place); box >= 0) return selectionOfBox(m_picture.diagram->boxes[box]);
    const QPointF point = toWidget().inverted().map(place);
    for (const Diagram::Edge& edge : m_picture.diagram->edges) {
        if (passesNear(edge.route, point, 8 / m_zoom)) return {.tensor = edge.tensor};
    }
    return {};
}

int GraphView::neighbourOf(int box, int key) const {
    const Diagram& diagram = *m_picture.diagram;
    if (box < 0) return diagram.boxes.empty() ? -1 : 0;
    const QRectF& here = diagram.boxes[box].area;
    std::vector<int> candidates;
    for (const Diagram::Edge& edge : diagram.edges) {
        if (key == Qt::Key_Down && edge.from == box) candidates.push_back(edge.to);
        if (key == Qt::Key_Up && edge.to == box) candidates.push_back(edge.from);
    }
    for (int i = 0; i < std::ssize(diagram.boxes); ++i) {
        const QRectF& there = diagram.boxes[i].area;
        if (std::abs(there.top() - here.top()) > 300) continue;
        if (key == Qt::Key_Left && there.right() < here.left()) candidates.push_back(i);
        if (key == Qt::Key_Right && there.left() > here.right()) candidates.push_back(i);
    }
    if (candidates.empty()) return box;
    return std::ranges::min(candidates, {}, [&](int other) {
        const QPointF apart = diagram.boxes[other].area.center() - here.center();
        return std::abs(apart.x()) + 4 * std::abs(apart.y());
    });
}

bool GraphView::event(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), tipAt(help->pos()), this);
        return true;
    }
    if (event->type() == QEvent::NativeGesture) {
        const auto* pinch = static_cast<QNativeGestureEvent*>(event);
        if (pinch->gestureType() == Qt::ZoomNativeGesture) zoomAt(m_zoom * (1 + pinch->value()), pinch->position());
        return true;
    }
    return QWidget::event(event);
}

void GraphView::wheelEvent(QWheelEvent* event) {
    if (event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier)) {
        zoomAt(m_zoom * std::pow(1.2, event->angleDelta().y() / 120.0), event->position());
    } else {
        panBy(event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta());
    }
}

void GraphView::keyPressEvent(QKeyEvent* event) {
    const Diagram& diagram = *m_picture.diagram;
    switch (event->key()) {
        case Qt::Key_Up:
        case Qt::Key_Down:
        case Qt::Key_Left:
        case Qt::Key_Right:
            if (const int box = neighbourOf(selectedBox(), event->key()); box >= 0) {
                Q_EMIT picked(selectionOfBox(diagram.boxes[box]));
            }
            break;
        case Qt::Key_Return:
        case Qt::Key_Enter:
            if (const int box = selectedBox(); box >= 0 && !m_selection.nodes.empty())
                Q_EMIT entered(diagram.boxes[box].name);
            break;
        case Qt::Key_PageUp: panBy({0, height() * 0.9}); break;
        case Qt::Key_PageDown: panBy({0, -height() * 0.9}); break;
        case Qt::Key_Home: centreOn({m_centre.x(), diagram.bounds.top()}); break;
        case Qt::Key_End: centreOn({m_centre.x(), diagram.bounds.bottom()}); break;
        case Qt::Key_Escape: Q_EMIT picked({}); break;
        default: QWidget::keyPressEvent(event);
    }
}

void GraphView::mousePressEvent(QMouseEvent* event) {
    m_pressed = m_pointer = event->position();
    if (event->button() == Qt::RightButton) {
        // The context menu is about what is under the pointer, which may be a part of a larger selection.
        const Selection under = selectionAt(m_pressed);
        if (under.nodes.empty() || !m_picture.selectedNodes.contains(under.nodes.front())) Q_EMIT picked(under);
        return;
    }
    m_drag = minimapArea().contains(event->pos()) ? Drag::Minimap : Drag::Undecided;
    if (m_drag == Drag::Minimap) mouseMoveEvent(event);
}

void GraphView::mouseMoveEvent(QMouseEvent* event) {
    if (m_drag == Drag::Undecided) {
        if ((event->position() - m_pressed).manhattanLength() < QApplication::startDragDistance()) return;
        m_drag = event->modifiers().testFlag(Qt::ShiftModifier) ? Drag::Band : Drag::Pan;
        setCursor(m_drag == Drag::Pan ? Qt::ClosedHandCursor : Qt::CrossCursor);
    }
    if (m_drag == Drag::Pan) panBy(event->position() - m_pointer);
    if (m_drag == Drag::Minimap) centreOn(toMinimap().inverted().map(event->position() - minimapArea().topLeft()));
    m_pointer = event->position();
    update();
}

void GraphView::mouseReleaseEvent(QMouseEvent* event) {
    if (m_drag == Drag::Undecided) click(event->position(), event->modifiers());
    if (m_drag == Drag::Band) {
        const QRectF band = toWidget().inverted().mapRect(QRectF(m_pressed, m_pointer).normalized());
        Selection inside;
        for (const Diagram::Box& box : m_picture.diagram->boxes) {
            if (band.intersects(box.area))
                std::ranges::copy(selectionOfBox(box).nodes, std::back_inserter(inside.nodes));
        }
        Q_EMIT picked(inside);
    }
    m_drag = Drag::None;
    unsetCursor();
    update();
}

void GraphView::click(QPointF place, Qt::KeyboardModifiers modifiers) {
    Selection under = selectionAt(place);
    if (modifiers.testAnyFlags(Qt::ControlModifier | Qt::ShiftModifier) && !under.nodes.empty()) {
        for (const std::string& node : std::exchange(under.nodes, m_selection.nodes)) {
            if (std::erase(under.nodes, node) == 0) under.nodes.push_back(node);
        }
    }
    Q_EMIT picked(under);
}

void GraphView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const int box = boxAt(event->position()); box >= 0) Q_EMIT entered(m_picture.diagram->boxes[box].name);
}

}  // namespace equant::ui
