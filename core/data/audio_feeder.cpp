#include "core/data/audio_feeder.h"

#include "core/base/text.h"
#include "core/data/audio.h"
#include "core/data/model_folder.h"

#include <bit>
#include <numeric>

namespace equant {
namespace {

constexpr Message kNoAudioInput{"no-audio-input", "The input '%1' has the shape %2, which does not take audio as '%3'.",
                                "Choose another form with --audio, or give the model's features as .npz files."};
constexpr Message kFrameSizeOpen{"frame-size-open", "The input '%1' does not say how many audio samples one run takes.",
                                 "Give --frame-size, and a smaller --frame-overlap."};
constexpr int kUsualRate = 16000;
constexpr int64_t kWhisperFrames = 3000;

bool namesRate(const ValueInfo& input) { return isOneOf(input.name, {"sr", "sample_rate", "sampling_rate"}); }

AudioForm formOf(const Shape& shape, const Json& config) {
    if (isSpectrumShape(shape)) return AudioForm::Stft;
    if (shape.size() == 3 &&
        (shape[2] == kWhisperFrames || config.value("feature_extractor_type", Json()) == "WhisperFeatureExtractor"))
        return AudioForm::LogMel;
    return config.value("do_normalize", Json()) == true ? AudioForm::NormalizedWaveform : AudioForm::Waveform;
}

void standardize(std::vector<float>& wave) {
    const double mean = std::accumulate(wave.begin(), wave.end(), 0.0) / double(wave.size());
    double variance = 0;
    for (const float value : wave) variance += (value - mean) * (value - mean) / double(wave.size());
    for (float& value : wave) value = float((value - mean) / std::sqrt(variance + 1e-7));
}

}  // namespace

bool isSpectrumShape(const Shape& shape) {
    const auto isBins = [](int64_t size) { return size > 16 && std::has_single_bit(uint64_t(size - 1)); };
    return shape.size() == 4 && shape[3] == 2 && isBins(shape[1]) && shape[2] <= 1;
}

AudioFeeder::AudioFeeder(const std::vector<ValueInfo>& inputs, const SequenceOptions& options, const Path& model,
                         bool streams)
    : m_inputs(inputs), m_streams(streams) {
    const Json config = settingsAround(model, "preprocessor_config.json");
    const auto main = std::ranges::find_if(
        inputs, [](const ValueInfo& input) { return isFloating(input.type) && input.mustBeFed(); });
    m_main = main != inputs.end() ? *main : inputs.at(0);
    m_shape = m_main.shape.value_or(Shape{1, kUnknownSize});
    m_form = options.audio != AudioForm::Auto ? options.audio : formOf(m_shape, config);
    const Json rate = config.value("sampling_rate", Json());
    m_rate = options.sampleRate > 0 ? options.sampleRate
                                    : std::clamp(rate.is_number() ? rate.get<int>() : kUsualRate, 1, 384000);

    bool fits = !m_shape.empty() && m_shape.size() <= 3 && (m_shape.size() < 3 || m_shape[1] <= 1);
    if (m_form == AudioForm::Stft) fits = isSpectrumShape(m_shape);
    if (m_form == AudioForm::LogMel) fits = m_shape.size() == 3;
    if (!fits || !isFloating(m_main.type))
        throw Error(failure(kNoAudioInput, m_main.name, m_main.shapeText(), nameOf(m_form)));
    if (const Json bands = config.value("feature_size", Json(80)); m_form == AudioForm::LogMel && m_shape[1] < 0)
        m_shape[1] = bands.is_number_unsigned() ? bands.get<int>() : 80;
    if (!streams || m_form == AudioForm::Stft || m_form == AudioForm::LogMel) return;

    m_frameSize = options.frameSize > 0 ? options.frameSize : m_shape.back();
    // Silero's detector, known by its input for the rate, takes 32 ms and the 4 ms before them.
    const bool isSilero =
        (m_frameSize < 0 && std::ranges::any_of(inputs, namesRate)) || m_frameSize == m_rate * 36 / 1000;
    if (isSilero) m_frameSize = m_rate * 36 / 1000;
    m_overlap = options.frameOverlap.value_or(isSilero ? m_rate * 4 / 1000 : 0);
    if (m_frameSize <= m_overlap) throw Error(failure(kFrameSizeOpen, m_main.name));
}

Tensor AudioFeeder::framesOf(const std::vector<float>& wave) const {
    const int64_t hop = m_frameSize - m_overlap;
    Shape shape(m_shape.size() + 1, 1);
    shape.front() = (std::ssize(wave) + hop - 1) / hop;
    shape.back() = m_frameSize;
    std::vector<float> values(elementCount(shape));
    for (int64_t i = 0; i < std::ssize(values); ++i) {
        const int64_t at = i / m_frameSize * hop + i % m_frameSize - m_overlap;
        values[i] = at >= 0 && at < std::ssize(wave) ? wave[at] : 0;
    }
    return {shape, std::move(values)};
}

Tensor AudioFeeder::wholeOf(std::vector<float> wave) const {
    if (m_form == AudioForm::LogMel)
        return logMelOf(std::move(wave), m_shape[1], m_shape[2] > 0 ? m_shape[2] : kWhisperFrames);
    if (m_form == AudioForm::Stft) {
        const Tensor frames = stftOf(wave, 2 * (m_shape[1] - 1));
        const int64_t count = frames.shape()[0];
        return m_streams ? frames.reshaped({count, 1, m_shape[1], 1, 2})
                         : frames.transposed({1, 0, 2}).reshaped({1, m_shape[1], count, 2});
    }
    if (m_form == AudioForm::NormalizedWaveform) standardize(wave);
    if (m_streams) return framesOf(wave);
    Shape shape(m_shape.size(), 1);
    shape.back() = m_shape.back() > 0 ? m_shape.back() : std::ssize(wave);
    wave.resize(shape.back());
    return {shape, std::move(wave)};
}

Feed AudioFeeder::feedOf(const Path& file) const {
    const std::vector<float> wave = readAudio(file, m_rate);
    Feed feed{{m_main.name, wholeOf(wave)}};
    for (const ValueInfo& input : m_inputs) {
        if (namesRate(input)) feed[input.name] = Tensor(Shape(input.shape.value_or(Shape()).size(), 1), Shape{m_rate});
        if (input.name != "attention_mask") continue;
        Shape mask(wave.size(), 1);
        mask.resize(feed.at(m_main.name).shape().back());
        feed[input.name] = Tensor({1, std::ssize(mask)}, mask);
    }
    return feed;
}

}  // namespace equant
