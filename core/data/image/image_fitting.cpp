#include "core/base/simd.h"
#include "core/data/image/image.h"

#include <algorithm>
#include <cmath>
#include <numbers>

// The geometry and the arithmetic are those of the libraries that models are trained with, since a model's accuracy
// depends on them.
namespace equant {
namespace {

constexpr uint8_t kPaddingGrey = 114;
/// Pillow's fixed point.
constexpr int kWeightBits = 22;

/// Along one axis: the image is resized to `resized` pixels, whose first lies at `start` in the result.
struct Placing {
    int64_t resized;
    int64_t start;
};

/// The source pixels from `first` on, and their weights, for one pixel of the result.
struct Taps {
    int64_t first = 0;
    std::vector<int32_t> weights;
};

double radiusOf(Interpolation interpolation) {
    return interpolation == Interpolation::Lanczos ? 3 : (interpolation == Interpolation::Bicubic ? 2 : 1);
}

double filterAt(double distance, Interpolation interpolation) {
    const double x = std::abs(distance);
    const auto sinc = [](double at) { return at == 0 ? 1 : std::sin(std::numbers::pi * at) / (std::numbers::pi * at); };
    if (x >= radiusOf(interpolation)) return 0;
    if (interpolation == Interpolation::Lanczos) return sinc(x) * sinc(x / 3);
    if (interpolation != Interpolation::Bicubic) return 1 - x;
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : ((2.5 - 0.5 * x) * x - 4) * x + 2;
}

Taps tapsAt(int64_t pixel, int64_t source, int64_t resized, Interpolation interpolation) {
    const double step = double(source) / double(resized);
    const double stretch = interpolation == Interpolation::OpenCvLinear ? 1 : std::max(step, 1.0);
    const double radius = stretch * radiusOf(interpolation);
    const double centre = (double(pixel) + 0.5) * step;
    if (interpolation == Interpolation::Nearest) return {std::min(int64_t(centre), source - 1), {1 << kWeightBits}};
    Taps taps{std::max<int64_t>(std::lround(centre - radius), 0)};
    std::vector<double> weights;
    double total = 0;
    for (int64_t i = taps.first; i < std::min<int64_t>(std::lround(centre + radius), source); ++i)
        total += weights.emplace_back(filterAt((double(i) + 0.5 - centre) / stretch, interpolation));
    for (const double weight : weights)
        taps.weights.push_back(int32_t(std::lround(weight / total * (1 << kWeightBits))));
    return taps;
}

/// Only for the pixels that the result shows, so a panorama costs no more than its centre.
std::vector<Taps> tapsOf(int source, Placing placing, int size, Interpolation interpolation) {
    std::vector<Taps> taps;
    const int64_t end = std::min(placing.resized, size - placing.start);
    for (int64_t pixel = std::max<int64_t>(-placing.start, 0); pixel < end; ++pixel)
        taps.push_back(tapsAt(pixel, source, placing.resized, interpolation));
    return taps;
}

uint8_t roundedToByte(int32_t sum) {
    return uint8_t(std::clamp((sum + (1 << (kWeightBits - 1))) >> kWeightBits, 0, 255));
}

void resizeRow(const uint8_t* row, const std::vector<Taps>& across, uint8_t* result) {
    for (const Taps& taps : across) {
        std::array<int32_t, 3> sums{};
        const uint8_t* pixel = row + taps.first * 3;
        for (const int32_t weight : taps.weights) {
            for (int32_t& sum : sums) sum += *pixel++ * weight;
        }
        for (const int32_t sum : sums) *result++ = roundedToByte(sum);
    }
}

EQUANT_VECTORIZED void blendRows(const uint8_t* rows, size_t length, const std::vector<int32_t>& weights,
                                 uint8_t* result) {
    std::vector<int32_t> sums(length);
    int32_t* const sum = sums.data();
    for (const int32_t weight : weights) {
#pragma omp simd
        for (size_t i = 0; i < length; ++i) sum[i] += rows[i] * weight;
        rows += length;
    }
    std::ranges::transform(sums, result, roundedToByte);
}

int64_t roundedBy(SizeRounding rounding, SizeRounding usual, double value) {
    if (rounding == SizeRounding::Usual) rounding = usual;
    if (rounding == SizeRounding::Nearest) return int64_t(std::nearbyint(value));
    return int64_t(rounding == SizeRounding::Up ? std::ceil(value) : std::floor(value));
}

/// As Transformers has it: the shorter side is whole, and the longer one is cut off.
std::array<double, 2> withShortestSide(const Image& image, int side, int longest) {
    const auto [shorter, longer] = std::minmax(image.width, image.height);
    const double exact =
        longest > 0 && double(longer) / shorter * side > longest ? double(longest) * shorter / longer : side;
    const double whole = std::nearbyint(exact);
    const double other = whole == shorter ? longer : std::floor(exact * longer / shorter);
    return image.width < image.height ? std::array{whole, other} : std::array{other, whole};
}

std::array<Placing, 2> placingsOf(const Image& image, int width, int height, const Preprocessing& options) {
    if (!options.crops() && !options.pads()) return {{{width, 0}, {height, 0}}};
    if (options.crops()) {
        // The image is resized to cover a box, with sides rounded down. In torchvision, a crop's half goes to even.
        const auto enlarged = [&](int side) { return int64_t(std::min(side / options.crop + 1e-6, 1e9)); };
        const auto centred = [&](int64_t resized, int size) {
            return Placing{resized, -roundedBy(options.rounding, SizeRounding::Nearest, double(resized - size) / 2)};
        };
        const int64_t boxWidth = enlarged(width);
        const int64_t boxHeight = enlarged(height);
        if (options.fit == Fit::StretchCrop) return {centred(boxWidth, width), centred(boxHeight, height)};
        return {centred(std::max(boxWidth, boxHeight * image.width / image.height), width),
                centred(std::max(boxHeight, boxWidth * image.height / image.width), height)};
    }
    // Ultralytics rounds the sides, and YOLOX cuts their fractions off.
    const double ratio = std::min(double(width) / image.width, double(height) / image.height);
    const auto padded = [&](int side, int size) {
        const SizeRounding usual = options.fit == Fit::Pad ? SizeRounding::Nearest : SizeRounding::Down;
        const int64_t resized = std::clamp<int64_t>(roundedBy(options.rounding, usual, side * ratio), 1, size);
        return Placing{resized, options.fit == Fit::Pad ? (size - resized) / 2 : 0};
    };
    return {padded(image.width, width), padded(image.height, height)};
}

}  // namespace

std::array<int, 2> openSizeFor(const Image& image, int width, int height, const Preprocessing& options) {
    std::array sides{double(width), double(height)};
    if (options.fit == Fit::Shortest) sides = withShortestSide(image, std::min(width, height), options.longest);
    if (options.fit == Fit::Closest) {
        const double across = double(width) / image.width;
        const double down = double(height) / image.height;
        const double ratio = std::abs(1 - across) < std::abs(1 - down) ? across : down;
        sides = {ratio * image.width, ratio * image.height};
    }
    const int multiple = options.crops() || options.pads() ? 1 : options.multiple;
    const auto whole = [&](double side) {
        return multiple * int(std::clamp<int64_t>(roundedBy(options.rounding, SizeRounding::Nearest, side / multiple),
                                                  1, INT32_MAX / multiple));
    };
    return {whole(sides[0]), whole(sides[1])};
}

Framing framingOf(const Image& image, int width, int height, const Preprocessing& options) {
    const auto [x, y] = placingsOf(image, width, height, options);
    return {{image.width, width, double(x.start), double(x.resized)},
            {image.height, height, double(y.start), double(y.resized)},
            true};
}

Image shrunk(const Image& image, int side) {
    const int64_t longer = std::max(image.width, image.height);
    const auto scaled = [&](int64_t own) { return int(std::max<int64_t>(own * side / longer, 1)); };
    return longer <= side ? image : fitted(image, scaled(image.width), scaled(image.height), {});
}

Image fitted(const Image& image, int width, int height, const Preprocessing& options) {
    const auto [x, y] = placingsOf(image, width, height, options);
    if (x.resized == image.width && y.resized == image.height && width == image.width && height == image.height)
        return image;
    const std::vector<Taps> across = tapsOf(image.width, x, width, options.interpolation);
    const std::vector<Taps> down = tapsOf(image.height, y, height, options.interpolation);
    const size_t length = across.size() * 3;
    Image result{width, height, std::vector<uint8_t>(size_t(width) * height * 3, kPaddingGrey)};
    uint8_t* target = &result.pixels[(std::max<int64_t>(y.start, 0) * width + std::max<int64_t>(x.start, 0)) * 3];
    // The source rows from `top` on, resized across. Only those that the current row blends are held.
    std::vector<uint8_t> rows;
    int64_t top = 0;
    for (size_t row = 0; row < down.size(); ++row) {
        const Taps& taps = down[row];
        rows.erase(rows.begin(), rows.begin() + ptrdiff_t(std::min((taps.first - top) * length, rows.size())));
        top = taps.first;
        for (size_t held = rows.size() / length; held < taps.weights.size(); ++held) {
            rows.resize(rows.size() + length);
            resizeRow(&image.pixels[(top + held) * image.width * 3], across, &rows[held * length]);
        }
        blendRows(rows.data(), length, taps.weights, target + row * width * 3);
    }
    return result;
}

}  // namespace equant
