#include "core/data/samples/audio_feeder.h"

#include "core/base/text.h"
#include "core/data/audio/audio.h"
#include "core/data/samples/sample_source.h"

#include <bit>
#include <numeric>

namespace equant {
namespace {

constexpr Message kNoAudioInput{"no-audio-input", "The input '%1' has the shape %2, which does not take audio as '%3'.",
                                "Choose another form with --audio, or give the model's features as .npz files."};
constexpr Message kFrameSizeOpen{"frame-size-open", "The input '%1' does not say how many audio samples one run takes.",
                                 "Give --frame-size, and a smaller --frame-overlap."};
constexpr Message kTakesFeatures{
    "audio-unsaid", "The input '%1' has the shape %2, so it takes features of a recording, but nothing says which.",
    "Give --audio fbank for Kaldi's filter banks, or --audio fbank-mean for those less each band's mean, as speaker "
    "models take them. Or give the features as .npz files."};
constexpr Message kAudioAsFiled{"audio", "Recordings are fed as '%1' at %2 Hz, as %3 says."};
constexpr Message kAudioAsChosen{"audio",
                                 "Recordings are fed as '%1' at %2 Hz, by your options and the shape of the input."};
/// No whole recording is this short, and no model has more bands.
constexpr int64_t kMostFeatures = 512;
constexpr int64_t kWhisperFrames = 3000;

bool namesRate(const ValueInfo& input) { return isOneOf(input.name, {"sr", "sample_rate", "sampling_rate"}); }

AudioForm formByShape(const ValueInfo& input, const Shape& shape, bool streams) {
    if (isSpectrumShape(shape)) return AudioForm::Stft;
    if (shape.size() == 3 && shape[2] == kWhisperFrames) return AudioForm::LogMel;
    const bool endsInFeatures = !shape.empty() && shape.back() > 0 && shape.back() <= kMostFeatures;
    if (endsInFeatures && (!streams || (shape.size() > 2 && shape[1] != 1)))
        throw Error(failure(kTakesFeatures, input.name, input.shapeText()));
    return AudioForm::Waveform;
}

bool countsFrames(const ValueInfo& input) {
    return !isFloating(input.type) && input.shape && input.shape->size() == 1 &&
           lowerCase(input.name).find("len") != std::string::npos;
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

AudioFeeder::AudioFeeder(const std::vector<ValueInfo>& inputs, const Feeding& feeding, bool streams)
    : m_inputs(inputs), m_streams(streams) {
    const auto main = std::ranges::find_if(
        inputs, [](const ValueInfo& input) { return isFloating(input.type) && input.mustBeFed(); });
    m_main = main != inputs.end() ? *main : inputs.at(0);
    m_shape = m_main.shape.value_or(Shape{1, kUnknownSize});

    const SequenceOptions& options = feeding.sequence;
    const Stated<AudioFeatures>& stated = feeding.description.audio;
    m_features = options.audio == AudioForm::Auto ? stated.valueOr({}) : stated.value.value_or(AudioFeatures());
    if (options.audio != AudioForm::Auto && options.audio != m_features.form) {
        m_features = {.form = options.audio, .rate = m_features.rate};
    } else if (m_features.form == AudioForm::Auto) {
        m_features.form = formByShape(m_main, m_shape, streams);
    } else if (options.sampleRate == 0) {
        m_statedBy = stated.source;
    }
    if (options.sampleRate > 0) m_features.rate = options.sampleRate;
    if (options.audioWindow != AudioWindow::Auto) m_features.window = options.audioWindow;
    fitFeaturesToInput();
    if (streams && (m_features.form == AudioForm::Waveform || m_features.form == AudioForm::NormalizedWaveform))
        chooseFrames(options);
}

void AudioFeeder::fitFeaturesToInput() {
    const size_t rank = m_shape.size();
    bool fits = rank > 0 && rank <= 3 && (rank < 3 || m_shape[1] <= 1);
    if (m_features.form == AudioForm::Stft) fits = isSpectrumShape(m_shape);
    if (m_features.form == AudioForm::LogMel) fits = rank == 3;
    if (m_features.isFilterBanks()) fits = rank >= 2 && !m_streams;
    if (!fits || !isFloating(m_main.type))
        throw Error(failure(kNoAudioInput, m_main.name, m_main.shapeText(), nameOf(m_features.form)));
    if (m_features.form != AudioForm::LogMel && !m_features.isFilterBanks()) return;

    m_hasBandsFirst = m_features.form == AudioForm::LogMel || (m_shape.back() < 0 && m_shape[rank - 2] > 1);
    const int64_t bands = m_shape[rank - (m_hasBandsFirst ? 2 : 1)];
    const int64_t frames = m_shape[rank - (m_hasBandsFirst ? 1 : 2)];
    if (bands > 0) m_features.bands = std::max<int64_t>(bands / m_features.stacked, 1);
    if (frames > 0) m_features.frames = frames;
    if (m_features.frames == 0 && m_features.form == AudioForm::LogMel) m_features.frames = kWhisperFrames;
}

void AudioFeeder::chooseFrames(const SequenceOptions& options) {
    const int rate = m_features.rate;
    m_frameSize = options.frameSize > 0 ? options.frameSize : m_shape.back();
    // Silero's detector, known by its input for the rate, takes 32 ms and the 4 ms before them.
    const bool isSilero =
        (m_frameSize < 0 && std::ranges::any_of(m_inputs, namesRate)) || m_frameSize == rate * 36 / 1000;
    if (isSilero) m_frameSize = rate * 36 / 1000;
    m_overlap = options.frameOverlap.value_or(isSilero ? rate * 4 / 1000 : 0);
    if (m_frameSize <= m_overlap) throw Error(failure(kFrameSizeOpen, m_main.name));
}

void AudioFeeder::describeIn(SampleSource& source) const {
    source.sampleRate = m_features.rate;
    source.findings.push_back(m_statedBy.empty()
                                  ? note(kAudioAsChosen, nameOf(m_features.form), m_features.rate)
                                  : note(kAudioAsFiled, nameOf(m_features.form), m_features.rate, m_statedBy));
}

Tensor AudioFeeder::bandsOf(std::vector<float> wave) const {
    Tensor rows = filterBanksOf(std::move(wave), m_features);
    if (m_hasBandsFirst) rows = rows.transposed({1, 0});
    Shape shape = rows.shape();
    shape.insert(shape.begin(), m_shape.size() - 2, 1);
    return rows.reshaped(shape);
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
    if (m_features.isFilterBanks()) return bandsOf(std::move(wave));
    if (m_features.form == AudioForm::LogMel) return logMelOf(std::move(wave), m_features);
    if (m_features.form == AudioForm::Stft) {
        const Tensor frames = stftOf(wave, 2 * (m_shape[1] - 1));
        const int64_t count = frames.shape()[0];
        return m_streams ? frames.reshaped({count, 1, m_shape[1], 1, 2})
                         : frames.transposed({1, 0, 2}).reshaped({1, m_shape[1], count, 2});
    }
    if (m_features.form == AudioForm::NormalizedWaveform) standardize(wave);
    if (m_streams) return framesOf(wave);
    Shape shape(m_shape.size(), 1);
    shape.back() = m_shape.back() > 0 ? m_shape.back() : std::ssize(wave);
    wave.resize(shape.back());
    return {shape, std::move(wave)};
}

Feed AudioFeeder::feedOf(const Path& file) const {
    const std::vector<float> wave = readAudio(file, m_features.rate);
    Feed feed{{m_main.name, wholeOf(wave)}};
    const Shape shape = feed.at(m_main.name).shape();
    const int64_t length = shape[shape.size() - (m_features.isFilterBanks() && !m_hasBandsFirst ? 2 : 1)];
    for (const ValueInfo& input : m_inputs) {
        if (countsFrames(input) && !m_streams) feed[input.name] = Tensor::list(Shape{length});
        if (namesRate(input))
            feed[input.name] = Tensor(Shape(input.shape.value_or(Shape()).size(), 1), Shape{m_features.rate});
        if (input.name != "attention_mask") continue;
        Shape mask(wave.size(), 1);
        mask.resize(length);
        feed[input.name] = Tensor({1, std::ssize(mask)}, mask);
    }
    return feed;
}

}  // namespace equant
