#include "core/data/formats/npy.h"
#include "core/graph/dataflow.h"
#include "core/tasks/planes.h"
#include "core/tasks/task.h"

namespace equant {
namespace {

constexpr Message kTargetShapeDiffers{"target-shape-differs", "It has the shape %1, but the model's output has %2.",
                                      "Give targets of the output's shape."};
constexpr Message kAmplifiedPane{"pane-amplified", "Difference, 10 times as strong"};
constexpr float kAmplification = 10;

/// The values of black and of white in a model's output.
struct Levels {
    float black = 0;
    float white = 1;
};

/// Most models answer in the levels that they are fed, and the others in one of three usual ones.
Levels levelsOf(const Planes& output, const Subject& subject) {
    const auto [low, high] = std::ranges::minmax(output.values.floats());
    const Preprocessing& fed = subject.samples.feeding().preprocessing;
    std::vector<Levels> usual{{0, 1}, {-1, 1}, {0, 255}};
    if (subject.samples.areImages() && fed.isSaid())
        usual.insert(usual.begin(), {-fed.mean[0] / fed.deviation[0], (255 - fed.mean[0]) / fed.deviation[0]});
    for (const Levels& levels : usual) {
        const float span = levels.white - levels.black;
        if (low >= levels.black - span / 3 && high <= levels.white + span / 3 && high - low > span / 32) return levels;
    }
    return high > low ? Levels{low, high} : Levels();
}

class ImageExaminer : public Examiner {
public:
    explicit ImageExaminer(const Subject& subject)
        : m_output(subject.outputs()[0]),
          m_channelsLast(keepsChannelsLast(pictureIn(subject.feed))),
          m_fitting(subject.samples.feeding().preprocessing) {
        const Planes first = planesIn(subject.results).value();
        m_levels = levelsOf(first, subject);
        isLabelled = subject.labels() == Truths::Kind::Files;
        measures = {{Message{"metric-psnr", "PSNR"}, "dB"}, {Message{"metric-ssim", "SSIM"}, ""}};
        if (isLabelled) std::ignore = targetOf(subject.samples.truth(0).file, first);
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        const Both<std::optional<Planes>> images{planesIn(one.results[0]), planesIn(one.results[1])};
        if (!images[0] || !images[1] || images[0]->values.shape() != images[1]->values.shape())
            return {{{{}, {NAN, NAN, 1}}}};
        const double span = m_levels.white - m_levels.black;
        Outcome outcome{.damage = -peakSnrDb(*images[0], *images[1], span)};
        const Planes target = isLabelled ? targetOf(one.samples.truth(one.position).file, *images[0]) : *images[0];
        for (size_t side = isLabelled ? 0 : 1; side < 2; ++side)
            outcome.sums[side] = {peakSnrDb(target, *images[side], span),
                                  structuralSimilarity(target, *images[side], span), 1};
        return outcome;
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& /*answers*/) const override {
        Exhibit exhibit = bothPanes();
        const Both<std::optional<Planes>> images{planesIn(one.results[0]), planesIn(one.results[1])};
        if (!images[0] || !images[1] || images[0]->values.shape() != images[1]->values.shape()) return exhibit;
        const Both<std::span<const float>> values{images[0]->values.floats(), images[1]->values.floats()};
        for (const size_t side : {0, 1})
            exhibit.panes[side].picture =
                pictureOf(*images[0], [&](size_t i) { return values[side][i] - m_levels.black; });
        exhibit.panes.push_back({kAmplifiedPane.problem, pictureOf(*images[0], [&](size_t i) {
                                     return kAmplification * std::abs(values[0][i] - values[1][i]);
                                 })});
        exhibit.slides = true;
        return exhibit;
    }

private:
    [[nodiscard]] std::optional<Planes> planesIn(const Feed& results) const {
        return Planes::of(results.at(m_output), m_channelsLast);
    }

    [[nodiscard]] Image pictureOf(const Planes& like, const std::function<float(size_t)>& aboveBlack) const {
        Image image{int(like.width), int(like.height), std::vector<uint8_t>(3 * like.area())};
        for (size_t i = 0; i < image.pixels.size(); ++i) {
            const size_t colour = m_fitting.channelOrder == ChannelOrder::Bgr ? 2 - i % 3 : i % 3;
            const float share =
                aboveBlack((like.channels == 3 ? colour : 0) * like.area() + i / 3) / (m_levels.white - m_levels.black);
            image.pixels[i] = uint8_t(std::lround(255 * std::fmin(std::fmax(share, 0.F), 1.F)));
        }
        return shrunk(image, kExhibitSide);
    }

    /// A photo is cropped as the input is, and gets the output's size and levels.
    [[nodiscard]] Planes targetOf(const Path& file, Planes like) const {
        return blaming(file, [&] {
            if (!isImageFile(file)) {
                const Tensor array = parseNpy(Bytes::of(readFile(file)));
                if (array.size() != like.values.size())
                    throw Error(
                        failure(kTargetShapeDiffers, formatShape(array.shape()), formatShape(like.values.shape())));
                const auto [channels, height, width] =
                    std::array{int64_t(like.channels), int64_t(like.height), int64_t(like.width)};
                return Planes::of(array.reshaped(m_channelsLast ? Shape{1, height, width, channels}
                                                                : Shape{1, channels, height, width}),
                                  m_channelsLast)
                    .value();
            }
            Preprocessing options = m_fitting;
            options.width = int(like.width);
            options.height = int(like.height);
            options.layout = Layout::Nchw;
            options.deviation = {255 / (m_levels.white - m_levels.black)};
            options.mean = {-m_levels.black * options.deviation[0]};
            like.values = preprocess(decodeImage(readFile(file)), options,
                                     {m_output, DataType::Float, Shape{1, int64_t(like.channels), -1, -1}})
                              .row(0);
            return like;
        });
    }

    std::string m_output;
    bool m_channelsLast;
    Preprocessing m_fitting;
    Levels m_levels;
};

Suits suitsImage(const Subject& subject) {
    const Tensor picture = pictureIn(subject.feed);
    const auto output = Planes::of(subject.results.at(subject.outputs()[0]), keepsChannelsLast(picture));
    if (!output || (output->channels != 1 && output->channels != 3)) return Suits::No;
    const auto input = picture.isNull() ? std::nullopt : Planes::of(picture, keepsChannelsLast(picture));
    if (!input) return output->channels == 3 ? Suits::Possibly : Suits::No;
    // A row of features for each patch can have the size of a grey picture.
    if (nameMentions(subject.outputs()[0], {"hidden", "embed", "feat"}) ||
        (input->channels == 3 && subject.results.at(subject.outputs()[0]).rank() == 3 &&
         output->width * input->height != output->height * input->width))
        return subject.options.name == kAutomatic ? Suits::No : Suits::Possibly;
    if (output->height < input->height / 2 || output->width < input->width / 2) return Suits::No;
    const Node* origin = Dataflow(subject.graph).originOf(subject.outputs()[0]);
    const bool couldBeMask = output->channels == 1 && output->width <= input->width &&
                             (input->channels != 1 || (origin != nullptr && origin->is("Sigmoid")));
    return !couldBeMask || subject.labels() == Truths::Kind::Files ? Suits::Likely : Suits::Possibly;
}

}  // namespace

Task imageTask() {
    return {"image", Message{"task-image", "Image to image"}, suitsImage,
            [](const Subject& subject) { return std::make_unique<ImageExaminer>(subject); }};
}

}  // namespace equant
