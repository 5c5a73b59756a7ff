#include "core/tasks/planes.h"

#include <cmath>

namespace equant {
namespace {

constexpr size_t kWindow = 7;

/// Of x, y, x² + y² and xy.
struct WindowSums {
    double x = 0;
    double y = 0;
    double squares = 0;
    double product = 0;

    void add(double a, double b, double sign) { add({a, b, a * a + b * b, a * b}, sign); }
    void add(const WindowSums& other, double sign) {
        x += sign * other.x;
        y += sign * other.y;
        squares += sign * other.squares;
        product += sign * other.product;
    }
    [[nodiscard]] double similarity(double span) const {
        constexpr double kCount = kWindow * kWindow;
        const double a = 1e-4 * span * span;
        const double b = 9e-4 * span * span;
        const double means = x * y / (kCount * kCount);
        const double meanSquares = (x * x + y * y) / (kCount * kCount);
        const double covariance = (product - kCount * means) / (kCount - 1);
        const double variances = (squares - kCount * meanSquares) / (kCount - 1);
        return (2 * means + a) * (2 * covariance + b) / ((meanSquares + a) * (variances + b));
    }
};

double summedSimilarity(std::span<const float> first, std::span<const float> second, size_t width, double span) {
    double total = 0;
    std::vector<WindowSums> columns(width);
    for (size_t row = 0; row * width < first.size(); ++row) {
        for (size_t x = 0; x < width; ++x) {
            columns[x].add(first[row * width + x], second[row * width + x], 1);
            if (row >= kWindow)
                columns[x].add(first[(row - kWindow) * width + x], second[(row - kWindow) * width + x], -1);
        }
        WindowSums window;
        for (size_t x = 0; row + 1 >= kWindow && x < width; ++x) {
            window.add(columns[x], 1);
            if (x >= kWindow) window.add(columns[x - kWindow], -1);
            if (x + 1 >= kWindow) total += window.similarity(span);
        }
    }
    return total;
}

}  // namespace

std::optional<Planes> Planes::of(const Tensor& tensor, bool channelsLast) {
    if (tensor.rank() < 3 || tensor.rank() > 4 || tensor.shape()[0] != 1 || tensor.type() == DataType::String)
        return {};
    Tensor values = tensor.cast(DataType::Float);
    if (tensor.rank() == 4) values = channelsLast ? values.row(0).transposed({2, 0, 1}) : values.row(0);
    const Shape& shape = values.shape();
    if (shape[0] < 1 || size_t(std::min(shape[1], shape[2])) < kWindow) return {};
    return Planes{size_t(shape[0]), size_t(shape[1]), size_t(shape[2]), values};
}

bool keepsChannelsLast(const Tensor& picture) {
    return picture.rank() == 4 && picture.shape()[1] > 4 && picture.shape()[3] <= 4;
}

double peakSnrDb(const Planes& expected, const Planes& got, double span) {
    constexpr double kExactMatchDb = 200;
    const std::span<const float> first = expected.values.floats();
    const std::span<const float> second = got.values.floats();
    double squares = 0;
    for (size_t i = 0; i < first.size(); ++i)
        squares += (double(first[i]) - second[i]) * (double(first[i]) - second[i]);
    return std::min(10 * std::log10(span * span * double(first.size()) / squares), kExactMatchDb);
}

double structuralSimilarity(const Planes& expected, const Planes& got, double span) {
    double total = 0;
    for (size_t channel = 0; channel < expected.channels; ++channel)
        total += summedSimilarity(expected.plane(channel), got.plane(channel), expected.width, span);
    return total / double(expected.channels * (expected.height - kWindow + 1) * (expected.width - kWindow + 1));
}

}  // namespace equant
