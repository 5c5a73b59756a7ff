#pragma once

#include "core/base/context.h"

#include <QRectF>

namespace equant::ui {

struct LayoutEdge {
    int from = 0;
    int to = 0;  ///< always above `from`: boxes come in an order in which they can run
    /// Edges of one bundle start at the same box and share a lane for as long as they go the same way.
    int bundle = 0;
};

struct Route {
    /// Pairs of points. A pair is a vertical run through a rank; curves join one pair to the next.
    std::vector<QPointF> points;
    /// Too long to follow by eye, so it is drawn as a labelled stub at each end. It then has just its two end points.
    bool stub = false;
};

struct GraphLayout {
    std::vector<QRectF> boxes;
    std::vector<Route> routes;
    QRectF bounds;
};

/// A layered layout from top to bottom. Its cost grows with the number of boxes and edges, not with their length.
GraphLayout layOut(const std::vector<QSizeF>& sizes, const std::vector<LayoutEdge>& edges, const Context& context);

}  // namespace equant::ui
