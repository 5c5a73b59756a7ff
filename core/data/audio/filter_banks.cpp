#include "core/data/audio/audio.h"

#include <unsupported/Eigen/FFT>

#include <bit>
#include <numbers>

namespace equant {
namespace {

using BandRows = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

constexpr float kPreEmphasis = 0.97F;
constexpr double kLowestHertz = 20;

Eigen::ArrayXf kaldiWindow(int64_t size, AudioWindow kind) {
    const Eigen::ArrayXf cosine = Eigen::ArrayXf::LinSpaced(size, 0, 2 * std::numbers::pi_v<float>).cos();
    if (kind == AudioWindow::Hamming) return 0.54F - 0.46F * cosine;
    return (0.5F - 0.5F * cosine).max(0).pow(kind == AudioWindow::Hann ? 1 : 0.85F);
}

/// Triangles of height 1 that are straight on the mel scale, as bands by bins.
Eigen::MatrixXf kaldiFilters(int64_t bands, int64_t bins, int rate) {
    const auto melOf = [](double hertz) { return 1127 * std::log1p(hertz / 700); };
    const double step = (melOf(rate / 2.0) - melOf(kLowestHertz)) / double(bands + 1);
    Eigen::MatrixXf filters(bands, bins);
    for (int64_t bin = 0; bin < bins; ++bin) {
        const double place = (melOf(rate / 2.0 * double(bin) / double(bins)) - melOf(kLowestHertz)) / step;
        for (int64_t band = 0; band < bands; ++band)
            filters(band, bin) = float(std::max(1 - std::abs(place - double(band + 1)), 0.0));
    }
    return filters;
}

BandRows logEnergiesOf(std::vector<float> wave, const AudioFeatures& features) {
    const int64_t size = std::max(features.rate / 40, 2);
    const int64_t hop = std::max(features.rate / 100, 1);
    const auto padded = int64_t(std::bit_ceil(uint64_t(size)));
    wave.resize(std::max<size_t>(wave.size(), size + (features.stacked - 1) * hop));
    const Eigen::ArrayXf window = kaldiWindow(size, features.window);
    const Eigen::MatrixXf filters = kaldiFilters(features.bands, padded / 2, features.rate);
    Eigen::FFT<float> fft({}, Eigen::FFT<float>::HalfSpectrum);
    BandRows rows(1 + (std::ssize(wave) - size) / hop, features.bands);
    Eigen::VectorXf frame = Eigen::VectorXf::Zero(padded);
    Eigen::VectorXcf spectrum;
    for (int64_t row = 0; row < rows.rows(); ++row) {
        Eigen::ArrayXf part = features.gain * Eigen::Map<const Eigen::ArrayXf>(&wave[row * hop], size);
        part -= part.mean();
        for (int64_t i = size - 1; i >= 0; --i) part[i] -= kPreEmphasis * part[std::max<int64_t>(i - 1, 0)];
        frame.head(size) = part * window;
        fft.fwd(spectrum, frame);
        rows.row(row) =
            (filters * spectrum.head(padded / 2).cwiseAbs2()).array().max(std::numeric_limits<float>::epsilon()).log();
    }
    return rows;
}

}  // namespace

Tensor filterBanksOf(std::vector<float> wave, const AudioFeatures& features) {
    BandRows rows = logEnergiesOf(std::move(wave), features);
    for (auto band : rows.colwise()) {
        const float mean = band.mean();
        const float variance =
            (band - mean).square().sum() / float(std::max<int64_t>(band.size() - features.freedoms.value_or(0), 1));
        if (features.form == AudioForm::CentredFilterBanks) band -= mean;
        if (features.freedoms) band /= std::sqrt(variance + 1e-7F);
    }
    const int64_t count = features.frames > 0 ? features.frames : rows.rows() / features.stacked;
    std::vector<float> values(rows.data(), rows.data() + rows.size());
    values.resize(count * features.stacked * features.bands);
    for (float& value : values) value = (value - features.mean) / features.deviation;
    return {{count, features.stacked * features.bands}, std::move(values)};
}

}  // namespace equant
