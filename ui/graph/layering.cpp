#include "ui/graph/layering.h"

#include <algorithm>
#include <numeric>
#include <set>

namespace equant::ui {
namespace {

using Vertex = Layering::Vertex;

void numberPositions(Layering& layering, const std::vector<int>& rank) {
    for (size_t i = 0; i < rank.size(); ++i) layering.vertices[rank[i]].position = int(i);
}

/// Depth first, so that a branch starts out in one piece.
void seedOrder(Layering& layering) {
    std::vector<bool> seen(layering.vertices.size());
    std::vector<int> pending(seen.size());
    std::iota(pending.rbegin(), pending.rend(), 0);
    while (!pending.empty()) {
        const int id = pending.back();
        pending.pop_back();
        if (seen[id]) continue;
        seen[id] = true;
        Vertex& vertex = layering.vertices[id];
        if (vertex.rank >= std::ssize(layering.ranks)) layering.ranks.resize(vertex.rank + 1);
        vertex.position = int(layering.ranks[vertex.rank].size());
        layering.ranks[vertex.rank].push_back(id);
        pending.insert(pending.end(), vertex.below.rbegin(), vertex.below.rend());
    }
}

/// Counts inversions with a binary indexed tree.
size_t countCrossings(const Layering& layering) {
    size_t crossings = 0;
    std::vector<size_t> tree;
    for (size_t rank = 0; rank + 1 < layering.ranks.size(); ++rank) {
        const int size = int(layering.ranks[rank + 1].size());
        tree.assign(size + 1, 0);
        const auto fromRight = [&](int id) { return size - layering.vertices[id].position; };
        for (const int id : layering.ranks[rank]) {
            for (const int end : layering.vertices[id].below) {
                for (int i = fromRight(end) - 1; i > 0; i -= i & -i) crossings += tree[i];
            }
            for (const int end : layering.vertices[id].below) {
                for (int i = fromRight(end); i <= size; i += i & -i) ++tree[i];
            }
        }
    }
    return crossings;
}

/// Sorts a rank by the mean position of each vertex's neighbours. A vertex without any keeps its place.
void sortByNeighbours(Layering& layering, std::vector<int>& rank, bool downwards) {
    if (rank.size() < 2) return;
    std::vector<std::pair<double, int>> movable;
    std::vector<int> places;
    for (const int id : rank) {
        const Vertex& vertex = layering.vertices[id];
        const std::vector<int>& neighbours = downwards ? vertex.above : vertex.below;
        if (neighbours.empty()) continue;
        double sum = 0;
        for (const int other : neighbours) sum += layering.vertices[other].position;
        movable.emplace_back(sum / double(neighbours.size()), id);
        places.push_back(vertex.position);
    }
    std::ranges::sort(movable, {}, [&](const auto& entry) {
        return std::pair(entry.first, layering.vertices[entry.second].position);
    });
    for (size_t i = 0; i < places.size(); ++i) rank[places[i]] = movable[i].second;
    numberPositions(layering, rank);
}

using Links = std::set<std::pair<int, int>>;

/// The links that cross a lane. They give way, so that lanes stay straight.
Links linksCrossingLanes(const Layering& layering) {
    Links crossing;
    const auto laneOrigin = [&](int id) {
        const Vertex& vertex = layering.vertices[id];
        const bool inner = vertex.isLane && layering.vertices[vertex.above.front()].isLane;
        return inner ? layering.vertices[vertex.above.front()].position : -1;
    };
    for (const std::vector<int>& rank : layering.ranks) {
        int left = 0;
        size_t scanned = 0;
        for (size_t i = 0; i < rank.size(); ++i) {
            const int origin = laneOrigin(rank[i]);
            if (origin < 0 && i + 1 < rank.size()) continue;
            const int right = origin < 0 ? std::numeric_limits<int>::max() : origin;
            for (; scanned <= i; ++scanned) {
                for (const int from : layering.vertices[rank[scanned]].above) {
                    const int position = layering.vertices[from].position;
                    if (position < left || position > right) crossing.insert(std::minmax(from, rank[scanned]));
                }
            }
            left = right;
        }
    }
    return crossing;
}

/// One of the four ways to sweep over a layering.
struct Sweep {
    const Layering& layering;
    bool downwards;
    bool rightwards;

    [[nodiscard]] int position(int id) const {
        const Vertex& vertex = layering.vertices[id];
        return rightwards ? vertex.position : int(layering.ranks[vertex.rank].size()) - 1 - vertex.position;
    }
    [[nodiscard]] int at(size_t rank, size_t place) const {
        const std::vector<int>& members = layering.ranks[downwards ? rank : layering.ranks.size() - 1 - rank];
        if (place >= members.size()) return -1;
        return members[rightwards ? place : members.size() - 1 - place];
    }
};

/// Joins each vertex to a median neighbour where it can. Returns each vertex's block, named by its first vertex.
std::vector<int> alignBlocks(const Sweep& sweep, const Links& givingWay) {
    std::vector<int> block(sweep.layering.vertices.size());
    std::iota(block.begin(), block.end(), 0);
    std::vector<int> neighbours;
    for (size_t rank = 0; rank < sweep.layering.ranks.size(); ++rank) {
        int taken = -1;
        for (size_t place = 0; sweep.at(rank, place) >= 0; ++place) {
            const int id = sweep.at(rank, place);
            neighbours = sweep.downwards ? sweep.layering.vertices[id].above : sweep.layering.vertices[id].below;
            if (neighbours.empty()) continue;
            std::ranges::sort(neighbours, {}, [&](int other) { return sweep.position(other); });
            for (const int median : {neighbours[(neighbours.size() - 1) / 2], neighbours[neighbours.size() / 2]}) {
                if (sweep.position(median) <= taken || givingWay.contains(std::minmax(id, median))) continue;
                block[id] = block[median];
                taken = sweep.position(median);
                break;
            }
        }
    }
    return block;
}

/// Packs the blocks against one side, and then lets those with room to spare close up on their neighbours.
std::vector<double> packBlocks(const Sweep& sweep, const std::vector<int>& block) {
    constexpr double kBoxGap = 28;
    constexpr double kLaneGap = 16;
    const auto& vertices = sweep.layering.vertices;
    std::vector<std::vector<std::pair<int, double>>> next(block.size());
    std::vector<int> waiting(block.size());
    for (size_t rank = 0; rank < sweep.layering.ranks.size(); ++rank) {
        for (size_t place = 1; sweep.at(rank, place) >= 0; ++place) {
            const int a = sweep.at(rank, place - 1);
            const int b = sweep.at(rank, place);
            const double gap = vertices[a].isLane || vertices[b].isLane ? kLaneGap : kBoxGap;
            next[block[a]].emplace_back(block[b], (vertices[a].width + vertices[b].width) / 2 + gap);
            ++waiting[block[b]];
        }
    }
    std::vector<int> order;
    for (int id = 0; id < std::ssize(block); ++id) {
        if (block[id] == id && waiting[id] == 0) order.push_back(id);
    }
    std::vector<double> x(block.size());
    for (size_t i = 0; i < order.size(); ++i) {
        for (const auto& [other, distance] : next[order[i]]) {
            x[other] = std::max(x[other], x[order[i]] + distance);
            if (--waiting[other] == 0) order.push_back(other);
        }
    }
    for (size_t i = order.size(); i-- > 0;) {
        double limit = std::numeric_limits<double>::max();
        for (const auto& [other, distance] : next[order[i]]) limit = std::min(limit, x[other] - distance);
        if (!next[order[i]].empty()) x[order[i]] = limit;
    }
    std::vector<double> centres(block.size());
    for (size_t id = 0; id < block.size(); ++id) centres[id] = sweep.rightwards ? x[block[id]] : -x[block[id]];
    return centres;
}

}  // namespace

void orderRanks(Layering& layering, const Context& context) {
    constexpr int kSweeps = 8;
    seedOrder(layering);
    size_t fewest = countCrossings(layering);
    std::vector<std::vector<int>> best = layering.ranks;
    for (int sweep = 0; sweep < kSweeps && fewest > 0; ++sweep) {
        context.check();
        const bool downwards = sweep % 2 == 0;
        for (size_t i = 0; i < best.size(); ++i) {
            sortByNeighbours(layering, layering.ranks[downwards ? i : best.size() - 1 - i], downwards);
        }
        if (const size_t crossings = countCrossings(layering); crossings < fewest) {
            fewest = crossings;
            best = layering.ranks;
        }
    }
    layering.ranks = std::move(best);
    for (const std::vector<int>& rank : layering.ranks) numberPositions(layering, rank);
}

std::vector<double> placeHorizontally(const Layering& layering, const Context& context) {
    const Links givingWay = linksCrossingLanes(layering);
    std::array<std::vector<double>, 4> placements;
    for (size_t i = 0; i < placements.size(); ++i) {
        context.check();
        const Sweep sweep{layering, i < 2, i % 2 == 0};
        placements.at(i) = packBlocks(sweep, alignBlocks(sweep, givingWay));
    }
    const auto narrowest = std::ranges::minmax(*std::ranges::min_element(
        placements, {}, [](const auto& x) { return std::ranges::max(x) - std::ranges::min(x); }));
    std::array<double, 4> shifts{};
    for (size_t i = 0; i < shifts.size(); ++i) {
        const auto own = std::ranges::minmax(placements.at(i));
        shifts.at(i) = i % 2 == 0 ? narrowest.min - own.min : narrowest.max - own.max;
    }
    std::vector<double> centres(layering.vertices.size());
    for (size_t id = 0; id < centres.size(); ++id) {
        std::array<double, 4> x = shifts;
        for (size_t i = 0; i < x.size(); ++i) x.at(i) += placements.at(i)[id];
        std::ranges::sort(x);
        centres[id] = (x[1] + x[2]) / 2;
    }
    return centres;
}

}  // namespace equant::ui
