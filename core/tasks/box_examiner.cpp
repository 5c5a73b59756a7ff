#include "core/tasks/box_examiner.h"

#include <complex>

namespace equant {
namespace {

constexpr Message kPhotoSizeDiffers{"photo-size-differs",
                                    "The labels say that '%1' has %2×%3 pixels, but it has %4×%5.",
                                    "Give the photos as they were labelled, neither cropped nor turned."};
constexpr Message kNoLayoutFits{"layout-unknown", "The model's outputs have none of the built-in detectors' layouts.",
                                "Name one with --decode, or describe it in a .json file."};
constexpr Message kFindsNothing{
    "accuracy-at-chance", "The float model has an mAP of only %1 on these samples.",
    "Check the preprocessing, the detector's layout, and that the labels' classes are the model's."};

/// The boxes a little below those that are shown still decide the ranking that mAP rests on.
constexpr float kWeighedScore = 0.1F;
constexpr double kPoorestMap = 1;

std::vector<Box> above(std::vector<Box> boxes, float score) {
    std::erase_if(boxes, [&](const Box& box) { return box.score <= score; });
    return boxes;
}

/// For each of `boxes`, how far it is from the likest of `others`: 0 for the same box and score, 1 for none.
double distanceTo(const Box& box, const std::vector<Box>& others) {
    double least = 1;
    for (const Box& other : others) {
        if (other.kind != box.kind) continue;
        const double apart = 1 - overlapOf(box, other);
        least = std::min(least, apart * apart + std::pow(box.score - other.score, 2));
    }
    return least;
}

/// As many as could be found again, so that a model has an mAP of 100 against itself.
std::vector<Box> asLabels(const std::vector<Box>& boxes) {
    std::map<int32_t, size_t> counts;
    std::vector<Box> labels;
    for (const Box& box : boxes) {
        if (++counts[box.kind] <= kMostDetections && overlapOf(box, box) > 0) labels.push_back(box);
    }
    return labels;
}

/// From its four corners in turn, as x and y.
Box turnedBoxOf(const std::vector<double>& corners, double across, double down, int32_t kind) {
    const auto corner = [&](size_t i) { return std::complex(corners[2 * i] * across, corners[2 * i + 1] * down); };
    const auto centre = (corner(0) + corner(1) + corner(2) + corner(3)) / 4.0;
    const auto along = (corner(1) - corner(0) + corner(2) - corner(3)) / 4.0;
    const std::complex half(std::abs(along), std::abs(corner(3) - corner(0) + corner(2) - corner(1)) / 4);
    return {.left = float((centre - half).real()),
            .top = float((centre - half).imag()),
            .right = float((centre + half).real()),
            .bottom = float((centre + half).imag()),
            .kind = kind,
            .angle = float(std::arg(along))};
}

/// The upright box around one that may be turned.
Box uprightAround(Box box) {
    const float cosine = std::abs(std::cos(box.angle.value_or(0)));
    const float sine = std::abs(std::sin(box.angle.value_or(0)));
    const float width = box.right - box.left;
    const float height = box.bottom - box.top;
    const float wider = (width * (cosine - 1) + height * sine) / 2;
    const float taller = (height * (cosine - 1) + width * sine) / 2;
    return {box.left - wider, box.top - taller, box.right + wider, box.bottom + taller};
}

BoxLayout requiredLayoutOf(const Subject& subject) {
    const std::optional<BoxLayout> layout = boxLayoutOf(subject);
    if (!layout) throw Error(failure(kNoLayoutFits).in(subject.graph.file));
    return *layout;
}

}  // namespace

BoxExaminer::BoxExaminer(const Subject& subject) : m_layout(requiredLayoutOf(subject)), m_outputs(subject.outputs()) {
    const Detections first =
        decodeBoxes(m_layout, m_outputs, subject.results, subject.samples.framing(0), subject.feed);
    m_match = matchClasses(subject.samples.truths(), subject.classNames, first.classes);
    classes = m_match.names;
    isLabelled = subject.labels() == Truths::Kind::Boxes;
    measures = {{Message{"metric-map", "mAP"}}, {Message{"metric-map50", "mAP50"}}};
    if (isLabelled) std::ignore = truthOf({subject.samples, 0});
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): other tasks change their copy
Both<MatchedPhoto> BoxExaminer::match(const Case& /*one*/, const Both<Detections>& found, std::vector<Box> truth,
                                      int64_t order) const {
    return {matchBoxes(found[0].boxes, truth, order), matchBoxes(found[1].boxes, truth, order)};
}

Outcome BoxExaminer::examine(const Case& one) const {
    const Both<Detections> found = detect(one);
    Outcome outcome{.details = isLabelled ? match(one, found, truthOf(one), one.samples.truth(one.position).order)
                                          : match(one, found, asLabels(above(found[0].boxes, kShownScore)), 0)};
    for (const size_t side : {0, 1}) {
        for (const Box& box : above(found[side].boxes, kShownScore))
            outcome.damage += box.score * distanceTo(box, found[1 - side].boxes);
    }
    return outcome;
}

Scorer BoxExaminer::scorerOf(std::span<const Outcome> outcomes) const {
    const auto curvesOf = [&](size_t side) {
        std::vector<const MatchedPhoto*> photos;
        for (const Outcome& outcome : outcomes)
            photos.push_back(&std::any_cast<const Both<MatchedPhoto>&>(outcome.details)[side]);
        return PrecisionCurves(photos);
    };
    return [curves = Both<PrecisionCurves>{curvesOf(0), curvesOf(1)}](size_t side, std::span<const uint32_t> weights) {
        return curves[side].score(weights);
    };
}

std::optional<Examiner::Noise> BoxExaminer::noiseIn(const Case& one) const {
    const Both<Detections> found = detect(one);
    Noise noise;
    for (const Box& box : above(found[0].boxes, kWeighedScore)) {
        // One box that is lost to a tie in the suppression must not outweigh a shift of all others.
        constexpr double kMostDistance = 0.25;
        noise.error += box.score * box.score * std::min(distanceTo(box, found[1].boxes), kMostDistance);
        noise.signal += box.score * box.score;
    }
    return noise;
}

Diagnostics BoxExaminer::doubtsAbout(double floatFigure) const {
    return isLabelled && floatFigure < kPoorestMap
               ? Diagnostics{warning(kFindsNothing, fmt::format("{:.1f}", floatFigure))}
               : Diagnostics();
}

Exhibit BoxExaminer::show(const Case& one, const Both<Names>& /*answers*/) const {
    Exhibit exhibit = bothPanes(one.samples.picture(one.position));
    const Framing framing = one.samples.framing(one.position);
    const auto width = float(framing.x.photo);
    const auto height = float(framing.y.photo);
    const Both<Detections> found = detect(one);
    for (const size_t side : {0, 1}) {
        const std::vector<Box> others = above(found[1 - side].boxes, kLowestShownScore);
        for (const Box& box : above(found[side].boxes, kLowestShownScore)) {
            const auto isTwin = [&](const Box& other) {
                return other.kind == box.kind && (other.score > kShownScore || box.score <= kShownScore) &&
                       overlapOf(box, other) >= 0.5;
            };
            const Box shown = uprightAround(box);
            exhibit.panes[side].boxes.push_back({{shown.left / width, shown.top / height, shown.right / width,
                                                  shown.bottom / height, box.kind, box.score},
                                                 fmt::format("{} {:.2f}", nameOfClass(box.kind), box.score),
                                                 markOf(side, std::ranges::none_of(others, isTwin))});
        }
    }
    return exhibit;
}

Both<Detections> BoxExaminer::detect(const Case& one) const {
    Both<Detections> found;
    for (const size_t side : {0, 1}) {
        found[side] = decodeBoxes(m_layout, m_outputs, one.results[side], one.samples.framing(one.position), one.feed);
        for (Box& box : found[side].boxes) box.kind = m_match.kindOf(box.kind);
        std::erase_if(found[side].boxes, [](const Box& box) { return box.kind < 0; });
    }
    return found;
}

std::array<double, 2> BoxExaminer::labelScale(const Case& one) {
    const Truth& truth = one.samples.truth(one.position);
    if (truth.width <= 0 || truth.height <= 0) return {1, 1};
    const Framing framing = one.samples.framing(one.position);
    const double across = framing.x.photo / truth.width;
    const double down = framing.y.photo / truth.height;
    if (framing.isOfPhoto && truth.width > 1 && std::abs(across / down - 1) > 0.02) {
        throw Error(failure(kPhotoSizeDiffers, one.samples.name(one.position), truth.width, truth.height,
                            framing.x.photo, framing.y.photo)
                        .in(one.samples.truths().source));
    }
    return {across, down};
}

std::vector<Box> BoxExaminer::truthOf(const Case& one) const {
    const Truth& truth = one.samples.truth(one.position);
    const auto [across, down] = labelScale(one);
    std::vector<Box> boxes;
    for (const Box& box : truth.boxes)
        boxes.push_back({.left = float(box.left * across),
                         .top = float(box.top * down),
                         .right = float(box.right * across),
                         .bottom = float(box.bottom * down),
                         .kind = box.kind,
                         .isCrowd = box.isCrowd,
                         .row = uint32_t(boxes.size())});
    for (const auto& [position, outline] : truth.outlines) {
        if (m_layout.angle && outline.polygons.size() == 1 && outline.polygons[0].size() == 8)
            boxes[position] = turnedBoxOf(outline.polygons[0], across, down, boxes[position].kind);
    }
    return boxes;
}

size_t restWidthOf(const Subject& subject) {
    const std::optional<BoxLayout> layout = boxLayoutOf(subject);
    const Shape& shape = subject.results.at(subject.outputs()[0]).shape();
    if (!layout || shape.size() != 3 || layout->angle || (!layout->labels && layout->classes == 0)) return 0;
    const size_t used = layout->labels ? layout->labels->column + 1 : layout->scores.column + layout->classes;
    return std::max<size_t>(shape[layout->transposed ? 1 : 2], used) - used;
}

bool labelsAllow(const Subject& subject, const std::function<bool(const Outline&)>& test) {
    return subject.labels() == Truths::Kind::None ||
           std::ranges::any_of(subject.samples.truths().each, [&](const Truth& truth) {
               return std::ranges::any_of(truth.outlines, [&](const auto& entry) { return test(entry.second); });
           });
}

}  // namespace equant
