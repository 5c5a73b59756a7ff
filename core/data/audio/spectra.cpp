#include "core/data/audio/audio.h"

#include <unsupported/Eigen/FFT>

#include <numbers>

namespace equant {
namespace {

using Spectrum = std::vector<std::complex<float>>;

std::vector<float> hannWindow(size_t size, float power) {
    std::vector<float> window(size);
    for (size_t i = 0; i < size; ++i)
        window[i] = float(std::pow(0.5 - 0.5 * std::cos(2 * std::numbers::pi * double(i) / double(size)), power));
    return window;
}

/// The wave is mirrored at its ends.
void forEachSpectrum(std::span<const float> wave, const std::vector<float>& window, size_t hop, size_t frames,
                     const std::function<void(size_t, const Spectrum&)>& visit) {
    Eigen::FFT<float> fft({}, Eigen::FFT<float>::HalfSpectrum);
    std::vector<float> frame(window.size());
    Spectrum spectrum;
    const ptrdiff_t last = std::ssize(wave) - 1;
    for (size_t index = 0; index < frames; ++index) {
        for (size_t i = 0; i < frame.size(); ++i) {
            const ptrdiff_t at = std::abs(ptrdiff_t(index * hop + i) - std::ssize(window) / 2);
            frame[i] = window[i] * wave[std::max<ptrdiff_t>(std::min(at, 2 * last - at), 0)];
        }
        fft.fwd(spectrum, frame);
        visit(index, spectrum);
    }
}

/// Slaney's scale: linear up to 1 kHz, which is 15 mel, and logarithmic above.
double hertzOf(double mel) { return mel < 15 ? mel * 200 / 3 : 1000 * std::pow(6.4, (mel - 15) / 27); }

/// Triangles of equal area up to 8 kHz, as bands by bins.
Eigen::MatrixXf melFilters(int64_t bands, int64_t bins, int rate) {
    constexpr double kHighest = 8000;
    const double step = (15 + 27 * std::log(kHighest / 1000) / std::log(6.4)) / double(bands + 1);
    Eigen::MatrixXf filters(bands, bins);
    for (int64_t band = 0; band < bands; ++band) {
        const auto edge = [&](int offset) { return hertzOf(double(band + offset) * step); };
        for (int64_t bin = 0; bin < bins; ++bin) {
            const double hertz = rate / 2.0 * double(bin) / double(bins - 1);
            const double height =
                std::min((hertz - edge(0)) / (edge(1) - edge(0)), (edge(2) - hertz) / (edge(2) - edge(1)));
            filters(band, bin) = float(std::max(height, 0.0) * 2 / (edge(2) - edge(0)));
        }
    }
    return filters;
}

}  // namespace

Tensor logMelOf(std::vector<float> wave, const AudioFeatures& features) {
    const int64_t bands = features.bands;
    const int64_t frames = features.frames;
    const int64_t bins = features.fftSize / 2 + 1;
    wave.resize(frames * features.hop);
    Eigen::MatrixXf power(bins, frames);
    forEachSpectrum(wave, hannWindow(features.fftSize, 1), features.hop, frames,
                    [&](size_t frame, const Spectrum& spectrum) {
                        for (int64_t bin = 0; bin < bins; ++bin) power(bin, int64_t(frame)) = std::norm(spectrum[bin]);
                    });
    std::vector<float> values(bands * frames);
    Eigen::Map<Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>> levels(values.data(), bands,
                                                                                            frames);
    levels = (melFilters(bands, bins, features.rate) * power).array().max(1e-10F).log10();
    levels = (levels.max(levels.maxCoeff() - 8) + 4) / 4;
    return {{1, bands, frames}, std::move(values)};
}

Tensor stftOf(std::span<const float> wave, size_t size) {
    const size_t frames = wave.size() / (size / 2) + 1;
    std::vector<float> values;
    forEachSpectrum(wave, hannWindow(size, 0.5F), size / 2, frames, [&](size_t, const Spectrum& spectrum) {
        for (const std::complex<float>& bin : spectrum) values.insert(values.end(), {bin.real(), bin.imag()});
    });
    return {{int64_t(frames), int64_t(size / 2 + 1), 2}, std::move(values)};
}

std::vector<float> inverseStftOf(const Tensor& frames) {
    const size_t count = frames.shape()[0];
    Spectrum spectrum(frames.size() / count / 2);
    const size_t hop = spectrum.size() - 1;
    const std::vector<float> window = hannWindow(2 * hop, 0.5F);
    Eigen::FFT<float> fft({}, Eigen::FFT<float>::HalfSpectrum);
    std::vector<float> wave((count + 1) * hop);
    std::vector<float> frame;
    for (size_t index = 0; index < count; ++index) {
        const auto values = frames.floats().subspan(2 * index * spectrum.size());
        for (size_t bin = 0; bin < spectrum.size(); ++bin) spectrum[bin] = {values[2 * bin], values[2 * bin + 1]};
        fft.inv(frame, spectrum);
        for (size_t i = 0; i < window.size(); ++i) wave[index * hop + i] += frame[i] * window[i];
    }
    return {wave.begin() + ptrdiff_t(hop), wave.end() - ptrdiff_t(hop)};
}

}  // namespace equant
