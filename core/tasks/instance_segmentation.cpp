#include "core/tasks/box_examiner.h"
#include "core/tasks/pixel_runs.h"

#include <numeric>
#include <utility>

namespace equant {
namespace {

constexpr Message kObjectWithoutOutline{"labels-unfit",
                                        "An object in '%1' has a box but no outline, while others have one.",
                                        "Give each object an outline, or judge the boxes with --task detection."};
constexpr Message kRunsOfOtherSize{"photo-size-differs", "A mask of '%1' was made for a photo of another size.",
                                   "Give the photos as they were labelled, neither cropped nor turned."};

/// The output of planes that each object's mask is mixed from; empty if there is none.
std::string prototypesOf(const Subject& subject) {
    const Names outputs = subject.outputs();
    const auto found =
        std::ranges::find_if(outputs, [&](const std::string& name) { return subject.results.at(name).rank() == 4; });
    return found != outputs.end() && size_t(subject.results.at(*found).shape()[1]) == restWidthOf(subject) ? *found
                                                                                                           : "";
}

/// Where a row or a column of the photo lies between two of a plane's.
struct Between {
    size_t low;
    size_t high;
    float share;

    static std::vector<Between> of(const Framing::Axis& axis, int first, int end, int64_t size) {
        std::vector<Between> all;
        for (int pixel = first; pixel < end; ++pixel) {
            const double at = std::clamp(axis.toShare(pixel + 0.5) * double(size) - 0.5, 0.0, double(size - 1));
            all.push_back({size_t(at), std::min<size_t>(size_t(at) + 1, size - 1), float(at - std::floor(at))});
        }
        return all;
    }
};

/// The pixels of the box in which the mix of the planes, enlarged to the photo, is above 0.
PixelRuns maskOf(const Box& box, const std::vector<float>& mix, const Tensor& planes, const Framing& framing) {
    const auto edge = [](float value, int size) { return int(std::ceil(std::clamp(value, 0.F, float(size)))); };
    const int left = edge(box.left, framing.x.photo);
    const int top = edge(box.top, framing.y.photo);
    const int64_t width = planes.shape()[3];
    const std::vector<Between> columns = Between::of(framing.x, left, edge(box.right, framing.x.photo), width);
    const std::vector<Between> rows = Between::of(framing.y, top, edge(box.bottom, framing.y.photo), planes.shape()[2]);
    if (columns.empty() || rows.empty()) return {};
    std::vector<float> mixed(planes.shape()[2] * width);
    for (size_t plane = 0; plane < mix.size(); ++plane) {
        const float* values = &planes.floats()[plane * mixed.size()];
        for (size_t at = rows[0].low * width; at < (rows.back().high + 1) * width; ++at)
            mixed[at] += mix[plane] * values[at];
    }
    PixelRuns mask;
    for (size_t x = 0; x < columns.size(); ++x) {
        const auto inRow = [&, across = columns[x]](size_t row) {
            return mixed[row * width + across.low] * (1 - across.share) +
                   mixed[row * width + across.high] * across.share;
        };
        for (size_t y = 0; y <= rows.size(); ++y) {
            const bool isInside =
                y < rows.size() && inRow(rows[y].low) * (1 - rows[y].share) + inRow(rows[y].high) * rows[y].share > 0;
            if (isInside != (mask.edges.size() % 2 == 1))
                mask.edges.push_back(uint32_t((left + x) * framing.y.photo + top + y));
        }
    }
    return mask;
}

void tint(Image& picture, const PixelRuns& mask, const Framing& framing) {
    for (int x = 0; x < picture.width; ++x) {
        for (int y = 0; y < picture.height; ++y) {
            const auto pixel = uint32_t(int64_t(x) * framing.x.photo / picture.width * framing.y.photo +
                                        int64_t(y) * framing.y.photo / picture.height);
            if ((std::ranges::upper_bound(mask.edges, pixel) - mask.edges.begin()) % 2 == 0) continue;
            uint8_t& last = picture.pixels[(size_t(y) * picture.width + x + 1) * 3 - 1];
            last = uint8_t(last / 3 + 170);
        }
    }
}

class InstanceExaminer : public BoxExaminer {
public:
    explicit InstanceExaminer(const Subject& subject) : BoxExaminer(subject), m_planes(prototypesOf(subject)) {
        measures = {{Message{"metric-mask-map", "mAP of masks"}}, {Message{"metric-mask-map50", "mAP50 of masks"}}};
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& answers) const override {
        Exhibit exhibit = BoxExaminer::show(one, answers);
        const Framing framing = one.samples.framing(one.position);
        const Both<Detections> found = detect(one);
        for (const size_t side : {0, 1}) {
            const Tensor planes = one.results[side].at(m_planes).cast(DataType::Float);
            for (const Box& box : found[side].boxes) {
                if (box.score > kShownScore && exhibit.panes[side].picture)
                    tint(*exhibit.panes[side].picture, maskOf(box, found[side].rests[box.row], planes, framing),
                         framing);
            }
        }
        return exhibit;
    }

protected:
    [[nodiscard]] Both<MatchedPhoto> match(const Case& one, const Both<Detections>& found, std::vector<Box> truth,
                                           int64_t order) const override {
        const Framing framing = one.samples.framing(one.position);
        const Both<Tensor> planes{one.results[0].at(m_planes).cast(DataType::Float),
                                  one.results[1].at(m_planes).cast(DataType::Float)};
        std::map<uint32_t, PixelRuns> right;
        for (const Box& box : truth)
            right[box.row] =
                isLabelled ? labelOf(one, box.row) : maskOf(box, found[0].rests[box.row], planes[0], framing);
        if (!isLabelled) std::erase_if(truth, [&](const Box& box) { return right.at(box.row).edges.empty(); });
        const auto matchSide = [&](size_t side) {
            // A detection meets all true objects before the next one does.
            std::optional<uint32_t> latest;
            PixelRuns mask;
            return matchBoxes(found[side].boxes, truth, order, [&](const Box& box, const Box& object) {
                if (std::exchange(latest, box.row) != box.row)
                    mask = maskOf(box, found[side].rests[box.row], planes[side], framing);
                const double shared = mask.sharedWith(right.at(object.row));
                return shared > 0 ? shared / (mask.area() + (object.isCrowd ? 0 : right.at(object.row).area() - shared))
                                  : 0;
            });
        };
        return {matchSide(0), matchSide(1)};
    }

private:
    static PixelRuns labelOf(const Case& one, size_t position) {
        const Truth& truth = one.samples.truth(one.position);
        const Framing framing = one.samples.framing(one.position);
        const auto refusal = [&](const Message& why) {
            return Error(failure(why, one.samples.name(one.position)).in(one.samples.truths().source));
        };
        if (!truth.outlines.contains(position)) throw refusal(kObjectWithoutOutline);
        const Outline& outline = truth.outlines.at(position);
        if (!outline.runs.empty() && std::accumulate(outline.runs.begin(), outline.runs.end(), int64_t(0)) !=
                                         int64_t(framing.x.photo) * framing.y.photo)
            throw refusal(kRunsOfOtherSize);
        return PixelRuns::of(outline, labelScale(one), framing.x.photo, framing.y.photo);
    }

    std::string m_planes;
};

Suits suitsInstances(const Subject& subject) {
    const bool isWanted =
        subject.description().task == "instance-segmentation" || subject.options.name == "instance-segmentation";
    const auto hasMask = [](const Outline& outline) { return !outline.polygons.empty() || !outline.runs.empty(); };
    return isWanted && !prototypesOf(subject).empty() && labelsAllow(subject, hasMask) ? Suits::Possibly : Suits::No;
}

}  // namespace

Task instanceSegmentationTask() {
    return {"instance-segmentation", Message{"task-instance-segmentation", "Instance segmentation"}, suitsInstances,
            [](const Subject& subject) { return std::make_unique<InstanceExaminer>(subject); }};
}

}  // namespace equant
