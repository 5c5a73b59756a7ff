#include "core/tasks/average_precision.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr int kRecallSteps = 100;

double sharedArea(const Box& first, const Box& second) {
    const double width = double(std::min(first.right, second.right)) - std::max(first.left, second.left);
    const double height = double(std::min(first.bottom, second.bottom)) - std::max(first.top, second.top);
    return width > 0 && height > 0 ? width * height : 0;
}

struct Candidate {
    size_t truth;
    double overlap;
    bool isCrowd;
    bool counts;
};

/// `taken` has a bit for each overlap at which a true box has its detection already.
MatchedPhoto::Hit hitOf(const Box& box, const std::vector<Candidate>& candidates, std::vector<uint16_t>& taken) {
    MatchedPhoto::Hit hit{box.score, box.kind, 0, 0};
    for (int level = 0; level < 10 && !candidates.empty(); ++level) {
        const double least = level == 9 ? 0.95 : 0.5 + level * ((0.95 - 0.5) / 9);
        const auto bit = uint16_t(1 << level);
        const Candidate* best = nullptr;
        for (const Candidate& candidate : candidates) {
            const bool isFree = candidate.isCrowd || (taken[candidate.truth] & bit) == 0;
            if (isFree && candidate.overlap >= least &&
                (best == nullptr ||
                 std::pair(candidate.counts, candidate.overlap) >= std::pair(best->counts, best->overlap)))
                best = &candidate;
        }
        if (best == nullptr) continue;
        taken[best->truth] |= bit;
        (best->counts ? hit.right : hit.ignored) |= bit;
    }
    return hit;
}

struct CurvePoint {
    double recall;
    double precision;
};

/// At each step of recall, the best precision from there on.
double averageOf(const std::vector<CurvePoint>& points) {
    double sum = 0;
    double best = 0;
    auto point = points.rbegin();
    for (int step = kRecallSteps; step >= 0; --step) {
        for (; point != points.rend() && point->recall >= step * 0.01; ++point) best = std::max(best, point->precision);
        sum += best;
    }
    return 100 * sum / (kRecallSteps + 1);
}

/// ProbIoU, as in Ultralytics: one less the Hellinger distance between the normal distributions that fill the boxes.
double turnedOverlapOf(const Box& first, const Box& second) {
    const auto covarianceOf = [](const Box& box) {
        const double along = std::pow(box.right - box.left, 2) / 12;
        const double across = std::pow(box.bottom - box.top, 2) / 12;
        const double cosine = std::cos(box.angle.value_or(0));
        const double sine = std::sin(box.angle.value_or(0));
        return std::array{along * cosine * cosine + across * sine * sine,
                          along * sine * sine + across * cosine * cosine, (along - across) * cosine * sine};
    };
    if (first.area() <= 0 || second.area() <= 0) return 0;
    const auto one = covarianceOf(first);
    const auto other = covarianceOf(second);
    const double xx = one[0] + other[0];
    const double yy = one[1] + other[1];
    const double xy = one[2] + other[2];
    const double determinant = xx * yy - xy * xy;
    const double dx = (first.left + first.right - second.left - second.right) / 2;
    const double dy = (first.top + first.bottom - second.top - second.bottom) / 2;
    const double distance = (xx * dy * dy + yy * dx * dx - 2 * xy * dx * dy) / (4 * determinant) +
                            std::log(36 * determinant / (first.area() * second.area())) / 2;
    return 1 - std::sqrt(1 - std::exp(-std::max(distance, 0.0)));
}

}  // namespace

double overlapOf(const Box& first, const Box& second) {
    if (first.angle || second.angle) return turnedOverlapOf(first, second);
    const double shared = sharedArea(first, second);
    return shared > 0 ? shared / (first.area() + second.area() - shared) : 0;
}

double boxLikeness(const Box& found, const Box& truth) {
    return truth.isCrowd ? sharedArea(found, truth) / found.area() : overlapOf(found, truth);
}

MatchedPhoto matchBoxes(std::vector<Box> found, const std::vector<Box>& truths, int64_t order, const Likeness& likeness,
                        size_t most) {
    MatchedPhoto photo{.order = order};
    for (const Box& truth : truths) {
        if (!truth.isCrowd && !truth.isIgnored) photo.objects.push_back(truth.kind);
    }
    std::ranges::stable_sort(found, {}, [](const Box& box) { return std::pair(box.kind, -box.score); });
    std::vector<uint16_t> taken(truths.size());
    std::vector<Candidate> candidates;
    for (size_t i = 0; i < found.size(); ++i) {
        const Box& box = found[i];
        if (i >= most && found[i - most].kind == box.kind) continue;
        candidates.clear();
        for (size_t k = 0; k < truths.size(); ++k) {
            if (truths[k].kind != box.kind) continue;
            const double overlap = likeness(box, truths[k]);
            if (overlap >= 0.5)
                candidates.push_back({k, overlap, truths[k].isCrowd, !truths[k].isCrowd && !truths[k].isIgnored});
        }
        photo.hits.push_back(hitOf(box, candidates, taken));
    }
    return photo;
}

PrecisionCurves::PrecisionCurves(const std::vector<const MatchedPhoto*>& photos) {
    std::vector<uint32_t> order(photos.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](uint32_t photo) { return photos[photo]->order; });
    for (const uint32_t photo : order) {
        for (const int32_t kind : photos[photo]->objects) {
            m_curves.resize(std::max(m_curves.size(), size_t(kind) + 1));
            m_curves[kind].objectPhotos.push_back(photo);
        }
    }
    std::vector<std::vector<std::pair<MatchedPhoto::Hit, uint32_t>>> byKind(m_curves.size());
    for (const uint32_t photo : order) {
        for (const MatchedPhoto::Hit& hit : photos[photo]->hits) {
            if (size_t(hit.kind) < byKind.size()) byKind[hit.kind].emplace_back(hit, photo);
        }
    }
    for (size_t kind = 0; kind < byKind.size(); ++kind) {
        std::ranges::stable_sort(byKind[kind], std::greater(), [](const auto& entry) { return entry.first.score; });
        Curve& curve = m_curves[kind];
        for (const auto& [hit, photo] : byKind[kind]) {
            for (size_t level = 0; (hit.right | hit.ignored) >> level != 0; ++level) {
                if (((hit.right | hit.ignored) >> level & 1) != 0)
                    curve.events[level].push_back({uint32_t(curve.photos.size()), (hit.right >> level & 1) != 0});
            }
            curve.photos.push_back(photo);
        }
    }
}

std::vector<double> PrecisionCurves::score(std::span<const uint32_t> weights) const {
    std::vector<double> figures{0, 0};
    double kinds = 0;
    std::vector<uint32_t> seen;
    std::vector<CurvePoint> points;
    for (const Curve& curve : m_curves) {
        double objects = 0;
        for (const uint32_t photo : curve.objectPhotos) objects += weights[photo];
        figures.push_back(objects > 0 ? 0 : NAN);
        if (objects == 0) continue;
        ++kinds;
        seen.resize(curve.photos.size());
        uint32_t count = 0;
        for (size_t rank = 0; rank < seen.size(); ++rank) seen[rank] = count += weights[curve.photos[rank]];
        for (size_t level = 0; level < kOverlaps; ++level) {
            points.clear();
            double right = 0;
            double ignored = 0;
            for (const Event& event : curve.events[level]) {
                const uint32_t weight = weights[curve.photos[event.rank]];
                (event.isRight ? right : ignored) += weight;
                if (event.isRight && weight > 0)
                    points.push_back({right / objects, right / (seen[event.rank] - ignored)});
            }
            const double average = averageOf(points);
            figures.back() += average / kOverlaps;
            if (level == 0) figures[1] += average;
        }
        figures[0] += figures.back();
    }
    figures[0] /= kinds;
    figures[1] /= kinds;
    return figures;
}

}  // namespace equant
