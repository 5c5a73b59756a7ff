#include "core/tasks/box_examiner.h"

#include <cfloat>

namespace equant {
namespace {

constexpr Message kOtherPoints{"labels-unfit", "The labels have %1 key points for an object, but the model gives %2.",
                               "Give the labels that belong to this model."};

/// How far people's labels of each joint scatter, from COCO.
constexpr std::array kBodySpreads{0.026, 0.025, 0.025, 0.035, 0.035, 0.079, 0.079, 0.072, 0.072,
                                  0.062, 0.062, 0.107, 0.107, 0.087, 0.087, 0.089, 0.089};
/// Of its box, where the labels give no area. Ultralytics takes the same.
constexpr double kUsualAreaShare = 0.53;
constexpr size_t kMostPoses = 20;

/// COCO's object keypoint similarity. Without labelled points, it counts how far they lie outside thrice the box.
double similarityOf(const std::vector<float>& found, const Outline& truth, const Box& box) {
    const size_t count = found.size() / 3;
    const double area = (truth.area > 0 ? truth.area : kUsualAreaShare * box.area()) + DBL_EPSILON;
    const auto outside = [](double value, double low, double high) {
        return std::max({2 * low - high - value, value - 2 * high + low, 0.0});
    };
    double sum = 0;
    double counted = 0;
    for (size_t i = 0; i < count; ++i) {
        if (!box.isIgnored && !(truth.points[3 * i + 2] > 0)) continue;
        const double dx =
            box.isIgnored ? outside(found[3 * i], box.left, box.right) : found[3 * i] - truth.points[3 * i];
        const double dy =
            box.isIgnored ? outside(found[3 * i + 1], box.top, box.bottom) : found[3 * i + 1] - truth.points[3 * i + 1];
        const double spread = count == kBodySpreads.size() ? kBodySpreads[i] : 1 / double(count);
        sum += std::exp(-(dx * dx + dy * dy) / (8 * spread * spread * area));
        ++counted;
    }
    return sum / counted;
}

class PoseExaminer : public BoxExaminer {
public:
    explicit PoseExaminer(const Subject& subject)
        : BoxExaminer(subject),
          m_width(subject.description().head.pointsHaveScores ? 3 : 2),
          m_count(restWidthOf(subject) / m_width) {
        measures = {{Message{"metric-point-map", "mAP of points"}}, {Message{"metric-point-map50", "mAP50 of points"}}};
        for (const Truth& truth : subject.samples.truths().each) {
            for (const auto& [position, outline] : truth.outlines) {
                if (!outline.points.empty() && outline.points.size() != 3 * m_count)
                    throw Error(failure(kOtherPoints, outline.points.size() / 3, m_count));
            }
        }
    }

    /// Each point is a small box without a caption.
    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& answers) const override {
        constexpr float kDot = 0.003F;
        Exhibit exhibit = BoxExaminer::show(one, answers);
        const Framing framing = one.samples.framing(one.position);
        const Both<Detections> found = detect(one);
        for (const size_t side : {0, 1}) {
            for (const Box& box : found[side].boxes) {
                const std::vector<float> points =
                    box.score > kShownScore ? pointsOf(found[side].rests[box.row], framing) : std::vector<float>();
                for (size_t at = 0; at < points.size(); at += 3) {
                    const float x = points[at] / float(framing.x.photo);
                    const float y = points[at + 1] / float(framing.y.photo);
                    if (points[at + 2] > 0)
                        exhibit.panes[side].boxes.push_back({{x - kDot, y - kDot, x + kDot, y + kDot}});
                }
            }
        }
        return exhibit;
    }

protected:
    [[nodiscard]] Both<MatchedPhoto> match(const Case& one, const Both<Detections>& found, std::vector<Box> truth,
                                           int64_t order) const override {
        const Framing framing = one.samples.framing(one.position);
        if (!isLabelled) truth.resize(std::min(truth.size(), kMostPoses));
        std::map<uint32_t, Outline> outlines;
        for (Box& box : truth) {
            const Outline& outline = outlines[box.row] =
                isLabelled ? labelOf(one, box.row) : Outline{.points = pointsOf(found[0].rests[box.row], framing)};
            box.isIgnored = true;
            for (size_t at = 2; at < outline.points.size(); at += 3) box.isIgnored &= !(outline.points[at] > 0);
        }
        const auto matchSide = [&](const Detections& own) {
            const auto likeness = [&](const Box& box, const Box& right) {
                return similarityOf(pointsOf(own.rests[box.row], framing), outlines.at(right.row), right);
            };
            return matchBoxes(own.boxes, truth, order, likeness, kMostPoses);
        };
        return {matchSide(found[0]), matchSide(found[1])};
    }

private:
    /// As labels have them, in the photo's pixels.
    [[nodiscard]] std::vector<float> pointsOf(const std::vector<float>& rest, const Framing& framing) const {
        std::vector<float> points;
        for (size_t at = 0; at + m_width <= rest.size() && points.size() < 3 * m_count; at += m_width)
            points.insert(points.end(), {float(framing.x.toPhoto(double(rest[at]) / framing.x.input)),
                                         float(framing.y.toPhoto(double(rest[at + 1]) / framing.y.input)),
                                         m_width == 2 || rest[at + 2] > 0.5F ? 1.F : 0.F});
        return points;
    }

    static Outline labelOf(const Case& one, size_t position) {
        const Truth& truth = one.samples.truth(one.position);
        if (!truth.outlines.contains(position)) return {};
        const std::array<double, 2> scale = labelScale(one);
        Outline outline{.points = truth.outlines.at(position).points,
                        .area = truth.outlines.at(position).area * scale[0] * scale[1]};
        for (size_t i = 0; i < outline.points.size(); ++i) outline.points[i] *= i % 3 < 2 ? float(scale[i % 3]) : 1;
        return outline;
    }

    size_t m_width;
    size_t m_count;
};

Suits suitsPose(const Subject& subject) {
    const bool isWanted = subject.description().head.hasPoints || subject.options.name == "pose";
    const size_t width = isWanted ? restWidthOf(subject) : 0;
    const bool fits = width > 0 && width % (subject.description().head.pointsHaveScores ? 3 : 2) == 0;
    return fits && labelsAllow(subject, [](const Outline& outline) { return !outline.points.empty(); })
               ? Suits::Possibly
               : Suits::No;
}

}  // namespace

Task poseTask() {
    return {"pose", Message{"task-pose", "Pose"}, suitsPose,
            [](const Subject& subject) { return std::make_unique<PoseExaminer>(subject); }};
}

}  // namespace equant
