#include "ui/graph/layout.h"

#include "ui/graph/layering.h"

#include <algorithm>
#include <map>

namespace equant::ui {
namespace {

constexpr int kLongestLane = 48;  // ranks; enough for the residual branch around a transformer's attention
constexpr double kRankGap = 46;

std::vector<int> rankBoxes(size_t count, const std::vector<LayoutEdge>& edges) {
    std::vector<std::vector<int>> readers(count);
    std::vector<size_t> sources(count);
    for (const LayoutEdge& edge : edges) {
        readers[edge.from].push_back(edge.to);
        ++sources[edge.to];
    }
    std::vector<int> ranks(count);
    for (size_t box = 0; box < count; ++box) {
        for (const int reader : readers[box]) ranks[reader] = std::max(ranks[reader], ranks[box] + 1);
    }
    // Side chains sink to where they are used, wherever that makes the edges no longer in sum.
    for (size_t box = count; box-- > 0;) {
        if (readers[box].empty() || readers[box].size() < sources[box]) continue;
        ranks[box] = ranks[std::ranges::min(readers[box], {}, [&](int reader) { return ranks[reader]; })] - 1;
    }
    return ranks;
}

/// Links the boxes through lanes, and returns the vertices that each edge passes; none for a stub.
std::vector<std::vector<int>> threadEdges(Layering& layering, const std::vector<LayoutEdge>& edges) {
    auto& vertices = layering.vertices;
    const auto link = [&](int from, int to) {
        if (std::ranges::find(vertices[to].above, from) != vertices[to].above.end()) return;
        vertices[from].below.push_back(to);
        vertices[to].above.push_back(from);
    };
    std::map<int, std::vector<int>> lanes;
    std::vector<std::vector<int>> paths;
    for (const LayoutEdge& edge : edges) {
        std::vector<int>& path = paths.emplace_back();
        const int span = vertices[edge.to].rank - vertices[edge.from].rank;
        if (span > kLongestLane) continue;
        std::vector<int>& lane = lanes.try_emplace(edge.bundle, 1, edge.from).first->second;
        while (std::ssize(lane) < span) {
            vertices.push_back({.rank = vertices[lane.back()].rank + 1, .isLane = true});
            link(lane.back(), int(vertices.size()) - 1);
            lane.push_back(int(vertices.size()) - 1);
        }
        path.assign(lane.begin(), lane.begin() + span);
        link(path.back(), edge.to);
        path.push_back(edge.to);
    }
    return paths;
}

/// Where each edge enters its box: side by side, in the order in which they come from the left.
std::vector<double> entryPoints(const std::vector<QRectF>& boxes, const std::vector<LayoutEdge>& edges,
                                const std::vector<std::vector<int>>& paths, const std::vector<double>& x) {
    std::vector<std::vector<std::pair<double, size_t>>> arriving(boxes.size());
    for (size_t i = 0; i < edges.size(); ++i) {
        const double origin = paths[i].empty() ? std::numeric_limits<double>::max() : x[paths[i][paths[i].size() - 2]];
        arriving[edges[i].to].emplace_back(origin, i);
    }
    std::vector<double> entries(edges.size());
    for (size_t box = 0; box < boxes.size(); ++box) {
        std::ranges::sort(arriving[box]);
        const auto count = double(arriving[box].size());
        const double step = std::min(24.0, boxes[box].width() / (count + 1));
        double entry = x[box] - step * (count - 1) / 2;
        for (const auto& [origin, edge] : arriving[box]) entries[edge] = std::exchange(entry, entry + step);
    }
    return entries;
}

}  // namespace

GraphLayout layOut(const std::vector<QSizeF>& sizes, const std::vector<LayoutEdge>& edges, const Context& context) {
    if (sizes.empty()) return {};
    const std::vector<int> ranks = rankBoxes(sizes.size(), edges);
    Layering layering;
    for (size_t box = 0; box < sizes.size(); ++box) {
        layering.vertices.push_back({.rank = ranks[box], .width = sizes[box].width()});
    }
    const std::vector<std::vector<int>> paths = threadEdges(layering, edges);
    orderRanks(layering, context);
    const std::vector<double> x = placeHorizontally(layering, context);

    std::vector<double> heights(layering.ranks.size());
    for (size_t box = 0; box < sizes.size(); ++box) {
        heights[ranks[box]] = std::max(heights[ranks[box]], sizes[box].height());
    }
    std::vector<double> tops{0};
    for (const double height : heights) tops.push_back(tops.back() + height + kRankGap);

    GraphLayout layout;
    for (size_t box = 0; box < sizes.size(); ++box) {
        layout.boxes.emplace_back(QPointF(x[box] - sizes[box].width() / 2, tops[ranks[box]]), sizes[box]);
        layout.bounds |= layout.boxes.back();
    }
    layout.bounds.setLeft(std::min(layout.bounds.left(), std::ranges::min(x)));
    layout.bounds.setRight(std::max(layout.bounds.right(), std::ranges::max(x)));

    const std::vector<double> entries = entryPoints(layout.boxes, edges, paths, x);
    for (size_t i = 0; i < edges.size(); ++i) {
        const QRectF& from = layout.boxes[edges[i].from];
        const QPointF end(entries[i], layout.boxes[edges[i].to].top());
        Route& route = layout.routes.emplace_back(Route{.stub = paths[i].empty()});
        if (route.stub) {
            route.points = {{from.right(), from.center().y()}, end};
            continue;
        }
        for (size_t step = 0; step + 1 < paths[i].size(); ++step) {
            const int vertex = paths[i][step];
            const int rank = layering.vertices[vertex].rank;
            route.points.emplace_back(x[vertex], step == 0 ? from.bottom() : tops[rank]);
            route.points.emplace_back(x[vertex], tops[rank] + heights[rank]);
        }
        route.points.insert(route.points.end(), 2, end);
    }
    return layout;
}

}  // namespace equant::ui
