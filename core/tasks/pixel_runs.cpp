#include "core/tasks/pixel_runs.h"

#include <algorithm>
#include <cmath>

namespace equant {
namespace {

/// Values below 0 go up too, so that a mask has COCO's pixels.
int roundedAsCoco(double value) { return int(std::trunc(value + 0.5)); }

/// COCO traces an outline on a grid that is this much finer than the pixels.
constexpr int kFineness = 5;

using FinePoint = std::array<int, 2>;

/// Notes the pixel below each place where the line passes the middle of a column.
void addCrossings(FinePoint from, FinePoint to, int width, int height, std::vector<uint32_t>& crossings) {
    const size_t along = std::abs(to[0] - from[0]) >= std::abs(to[1] - from[1]) ? 0 : 1;
    if (from[along] > to[along]) std::swap(from, to);
    const int steps = to[along] - from[along];
    FinePoint last{};
    for (int step = 0; step <= steps && steps > 0; ++step) {
        FinePoint point{};
        point[along] = from[along] + step;
        point[1 - along] = roundedAsCoco(from[1 - along] + double(to[1 - along] - from[1 - along]) / steps * step);
        const int left = std::min(point[0], last[0]);
        if (step > 0 && point[0] != last[0] && left >= 0 && left % kFineness == kFineness / 2 &&
            left / kFineness < width) {
            const double row = std::clamp((std::min(point[1], last[1]) + 0.5) / kFineness - 0.5, 0.0, double(height));
            crossings.push_back(uint32_t(left / kFineness * height + int(std::ceil(row))));
        }
        last = point;
    }
}

}  // namespace

PixelRuns PixelRuns::of(const Outline& outline, std::array<double, 2> scale, int width, int height) {
    std::vector<std::pair<uint32_t, uint32_t>> runs;
    for (size_t i = 0, at = 0; i < outline.runs.size(); at += outline.runs[i++]) {
        if (i % 2 == 1 && at + outline.runs[i] <= size_t(width) * height) runs.emplace_back(at, at + outline.runs[i]);
    }
    for (const std::vector<double>& polygon : outline.polygons) {
        const size_t corners = polygon.size() / 2;
        const auto corner = [&](size_t i) {
            const auto fine = [&](size_t axis) {
                return roundedAsCoco(std::clamp(polygon[2 * (i % corners) + axis] * scale[axis], -1e5, 1e5) *
                                     kFineness);
            };
            return FinePoint{fine(0), fine(1)};
        };
        std::vector<uint32_t> crossings;
        for (size_t i = 0; i < corners; ++i) addCrossings(corner(i), corner(i + 1), width, height, crossings);
        std::ranges::sort(crossings);
        for (size_t i = 0; i + 1 < crossings.size(); i += 2) runs.emplace_back(crossings[i], crossings[i + 1]);
    }
    std::ranges::sort(runs);
    PixelRuns all;
    for (const auto& [start, end] : runs) {
        if (all.edges.empty() || start > all.edges.back()) all.edges.insert(all.edges.end(), {start, end});
        all.edges.back() = std::max(all.edges.back(), end);
    }
    return all;
}

double PixelRuns::area() const {
    double sum = 0;
    for (size_t i = 0; i < edges.size(); i += 2) sum += edges[i + 1] - edges[i];
    return sum;
}

double PixelRuns::sharedWith(const PixelRuns& other) const {
    double sum = 0;
    for (size_t i = 0, k = 0; i < edges.size() && k < other.edges.size();
         (edges[i + 1] < other.edges[k + 1] ? i : k) += 2)
        sum += std::max(double(std::min(edges[i + 1], other.edges[k + 1])) - std::max(edges[i], other.edges[k]), 0.0);
    return sum;
}

}  // namespace equant
