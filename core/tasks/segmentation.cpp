#include "core/base/text.h"
#include "core/data/labels/mask.h"
#include "core/graph/dataflow.h"
#include "core/tasks/planes.h"
#include "core/tasks/task.h"

namespace equant {
namespace {

constexpr Message kMaskBeyondClasses{"label-beyond-classes", "There is a label %1, but the model has only %2 classes.",
                                     "Number the classes from 0, in the model's order."};
constexpr Message kMaskShapeDiffers{"mask-size-differs",
                                    "The mask has %1×%2 pixels, which is not the shape of its photo, %3×%4.",
                                    "Give each photo its own mask, neither cropped nor turned."};
constexpr uint16_t kIgnoredPixel = 255;
constexpr size_t kMostMapClasses = 4096;

std::optional<Planes> mapIn(const Feed& feed, const Tensor& output) {
    return Planes::of(output, keepsChannelsLast(pictureIn(feed)));
}

bool holdsProbabilities(const Subject& subject, const Planes& map) {
    const Node* origin = Dataflow(subject.graph).originOf(subject.outputs()[0]);
    const auto [low, high] = std::ranges::minmax(map.values.floats());
    return (origin != nullptr && origin->is({"Sigmoid", "HardSigmoid", "Softmax"})) || (low >= 0 && high <= 1);
}

std::set<uint16_t> valuesOfMasks(const Samples& samples, size_t most) {
    std::set<uint16_t> values;
    for (size_t i = 0; i < std::min(samples.size(), most); ++i) {
        std::vector<uint16_t> classes = readMask(samples.truth(i).file).classes;
        values.insert(classes.begin(), std::ranges::unique(classes).begin());
    }
    return values;
}

/// The cell of a map that covers a pixel of the photo at another size; -1 if the model did not see it.
std::vector<int> cellsAlong(const Framing::Axis& axis, int pixels, int cells) {
    std::vector<int> found;
    for (int pixel = 0; pixel < pixels; ++pixel) {
        const double share = axis.toShare((pixel + 0.5) * axis.photo / pixels);
        found.push_back(share >= 0 && share < 1 ? int(share * cells) : -1);
    }
    return found;
}

Mask resampled(const Mask& map, const Framing& framing, int width, int height) {
    constexpr uint16_t kUnseen = UINT16_MAX;
    const std::vector<int> columns = cellsAlong(framing.x, width, map.width);
    Mask mask{width, height};
    for (const int row : cellsAlong(framing.y, height, map.height)) {
        for (const int column : columns)
            mask.classes.push_back(row < 0 || column < 0 ? kUnseen : map.classes[row * map.width + column]);
    }
    return mask;
}

using Colour = std::array<uint8_t, 3>;

Image tinted(Image picture, const std::function<std::optional<Colour>(size_t pixel)>& colourOf) {
    for (size_t i = 0; i < picture.pixels.size(); i += 3) {
        const std::optional<Colour> colour = colourOf(i / 3);
        for (size_t k = 0; k < 3; ++k)
            picture.pixels[i + k] =
                uint8_t(colour ? (picture.pixels[i + k] + 2 * (*colour)[k]) / 3 : picture.pixels[i + k] * 2 / 3);
    }
    return picture;
}

class MaskExaminer : public Examiner {
public:
    explicit MaskExaminer(const Subject& subject) : m_output(subject.outputs()[0]) {
        const Tensor& output = subject.results.at(m_output);
        const Planes map = mapIn(subject.feed, output).value();
        m_isPicked = !isFloating(output.type());
        m_threshold = holdsProbabilities(subject, map) ? 0.5F : 0;
        m_classes = m_isPicked ? kMostMapClasses : std::max<size_t>(map.channels, 2);
        classes = subject.classNames;
        isLabelled = subject.labels() == Truths::Kind::Files;
        measures = {{Message{"metric-miou", "mIoU"}}};
        if (!isLabelled) return;
        m_whiteIsObject = m_classes == 2 && !valuesOfMasks(subject.samples, 64).contains(1);
        std::ignore = examine({subject.samples, 0, subject.feed, {subject.results, subject.results}});
    }

    /// Three sums for each class: the pixels in both masks, in the true one and in the found one.
    [[nodiscard]] Outcome examine(const Case& one) const override {
        Both<Mask> masks{maskIn(one, 0), maskIn(one, 1)};
        Outcome outcome;
        for (size_t i = 0; i < std::min(masks[0].classes.size(), masks[1].classes.size()); ++i)
            outcome.damage += masks[0].classes[i] != masks[1].classes[i] ? 1 : 0;
        const Mask truth = isLabelled ? truthOf(one) : masks[0];
        for (const size_t side : {0, 1}) {
            if (isLabelled)
                masks[side] = resampled(masks[side], one.samples.framing(one.position), truth.width, truth.height);
            std::vector<double>& sums = outcome.sums[side];
            for (size_t i = 0; i < std::min(truth.classes.size(), masks[side].classes.size()); ++i) {
                const size_t wanted = truth.classes[i];
                const size_t found = masks[side].classes[i];
                if (std::max(wanted, found) >= m_classes) continue;
                if (sums.size() <= 3 * std::max(wanted, found)) sums.resize(3 * std::max(wanted, found) + 3);
                sums[3 * wanted] += wanted == found ? 1 : 0;
                ++sums[3 * wanted + 1];
                ++sums[3 * found + 2];
            }
        }
        return outcome;
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& /*answers*/) const override {
        constexpr std::array<Colour, 8> kColours{{{0, 158, 115},
                                                  {86, 180, 233},
                                                  {230, 159, 0},
                                                  {204, 121, 167},
                                                  {240, 228, 66},
                                                  {0, 114, 178},
                                                  {213, 94, 0},
                                                  {160, 160, 255}}};
        const Framing framing = one.samples.framing(one.position);
        const Image grey{framing.x.input, framing.y.input,
                         std::vector<uint8_t>(size_t(3) * framing.x.input * framing.y.input, 128)};
        Exhibit exhibit = bothPanes(one.samples.picture(one.position).value_or(grey));
        const Image photo = exhibit.panes[0].picture.value();
        Both<Mask> masks;
        for (const size_t side : {0, 1}) {
            masks[side] = resampled(maskIn(one, side), framing, photo.width, photo.height);
            exhibit.panes[side].picture = tinted(photo, [&](size_t pixel) {
                const size_t kind = masks[side].classes[pixel];
                return kind == 0 || kind >= m_classes ? std::nullopt
                                                      : std::optional(kColours[(kind - 1) % kColours.size()]);
            });
        }
        exhibit.panes.push_back({kDifferencePane.problem, tinted(photo, [&](size_t pixel) {
                                     return masks[0].classes[pixel] == masks[1].classes[pixel]
                                                ? std::nullopt
                                                : std::optional(Colour{255, 0, 40});
                                 })});
        return exhibit;
    }

protected:
    [[nodiscard]] std::vector<double> figuresFrom(std::span<const double> sums) const override {
        std::vector<double> figures{0};
        double present = 0;
        for (size_t at = 0; at < sums.size(); at += 3) {
            figures.push_back(100 * sums[at] / (sums[at + 1] + sums[at + 2] - sums[at]));
            if (std::isnan(figures.back())) continue;
            figures[0] += figures.back();
            ++present;
        }
        figures[0] /= present;
        return figures;
    }

private:
    [[nodiscard]] Mask maskIn(const Case& one, size_t side) const {
        const std::optional<Planes> map = mapIn(one.feed, one.results[side].at(m_output));
        if (!map) return {1, 1, {UINT16_MAX}};
        Mask mask{int(map->width), int(map->height), std::vector<uint16_t>(map->area())};
        std::vector<float> best(map->plane(0).begin(), map->plane(0).end());
        for (size_t i = 0; map->channels == 1 && i < best.size(); ++i)
            mask.classes[i] =
                m_isPicked ? uint16_t(std::clamp<float>(best[i], 0, UINT16_MAX)) : uint16_t(best[i] > m_threshold);
        for (size_t channel = 1; channel < map->channels; ++channel) {
            const std::span<const float> scores = map->plane(channel);
            for (size_t i = 0; i < best.size(); ++i) {
                mask.classes[i] = scores[i] > best[i] ? uint16_t(channel) : mask.classes[i];
                best[i] = std::max(best[i], scores[i]);
            }
        }
        return mask;
    }

    [[nodiscard]] Mask truthOf(const Case& one) const {
        const Path& file = one.samples.truth(one.position).file;
        Mask mask = readMask(file);
        const auto [x, y, isOfPhoto] = one.samples.framing(one.position);
        if (isOfPhoto && std::abs(double(mask.width) * y.photo / mask.height / x.photo - 1) > 0.02)
            throw Error(failure(kMaskShapeDiffers, mask.width, mask.height, x.photo, y.photo).in(file));
        for (uint16_t& kind : mask.classes) {
            if (one.samples.feeding().description.reducesLabels && kind != kIgnoredPixel)
                kind = kind == 0 ? kIgnoredPixel : kind - 1;
            if (m_whiteIsObject) kind = kind > kIgnoredPixel / 2 ? 1 : 0;
            if (kind == kIgnoredPixel) {
                kind = UINT16_MAX;
            } else if (kind >= m_classes) {
                throw Error(failure(kMaskBeyondClasses, kind, m_classes).in(file));
            }
        }
        return mask;
    }

    std::string m_output;
    bool m_isPicked = false;
    bool m_whiteIsObject = false;
    float m_threshold = 0;
    size_t m_classes = 0;
};

bool labelsAreMasks(const Samples& samples, size_t classes) try {
    return valuesOfMasks(samples, 1).size() <= std::max<size_t>(classes, 2) + 1;
} catch (const Error&) {
    return false;
}

Suits suitsSegmentation(const Subject& subject) {
    const std::string name = subject.outputs()[0];
    const Tensor& output = subject.results.at(name);
    const Framing framing = subject.samples.framing(0);
    const std::optional<Planes> map = framing.exists() ? mapIn(subject.feed, output) : std::nullopt;
    if (!map || map->channels > kMostMapClasses) return Suits::No;
    const double across = double(map->width) / framing.x.input;
    if (across < 0.12 || std::abs(double(map->height) / framing.y.input / across - 1) > 0.1) return Suits::No;

    const size_t colours = pictureIn(subject.feed).size() / (size_t(framing.x.input) * framing.y.input);
    const bool couldBeImage = map->channels == colours && across >= 1;
    if (subject.labels() == Truths::Kind::Files)
        return !couldBeImage || labelsAreMasks(subject.samples, map->channels) ? Suits::Likely : Suits::Possibly;
    const Node* origin = Dataflow(subject.graph).originOf(name);
    const bool decides = origin != nullptr && (origin->is({"Softmax", "LogSoftmax", "ArgMax"}) ||
                                               (origin->is("Sigmoid") && map->channels == 1 && !couldBeImage));
    const bool scoresEachPixel = across == 1 && map->channels > 1 && map->channels != 3 && !couldBeImage;
    return decides || scoresEachPixel || nameMentions(name, {"logit", "seg", "mask"}) ? Suits::Likely : Suits::Possibly;
}

}  // namespace

Task segmentationTask() {
    return {"segmentation", Message{"task-segmentation", "Segmentation"}, suitsSegmentation,
            [](const Subject& subject) { return std::make_unique<MaskExaminer>(subject); }};
}

}  // namespace equant
