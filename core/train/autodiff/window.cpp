#include "core/train/autodiff/window.h"

#include <algorithm>

namespace equant::autodiff {
namespace {

struct WindowAxis {
    int64_t kernel = 1;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t before = 0;
    int64_t after = 0;
    int64_t wide = 0;
    int64_t narrow = 0;

    [[nodiscard]] int64_t reach() const { return (kernel - 1) * dilation + 1; }

    /// Pads by what the sizes of the two sides leave over.
    void padToFit(int64_t extra, bool oddOneAtEnd) {
        const int64_t total = std::max<int64_t>((narrow - 1) * stride + reach() + extra - wide, 0);
        before = oddOneAtEnd ? total / 2 : total - total / 2;
        after = total - before;
    }

    /// The source of a tap along this axis, joined to its source along the axes before.
    [[nodiscard]] int32_t source(int32_t outer, int64_t position, int64_t tap) const {
        const int64_t at = position * stride + tap * dilation - before;
        if (at >= wide + after) return Window::kBeyondPadding;
        if (outer < 0) return outer;
        return at < 0 || at >= wide ? Window::kPadding : int32_t(outer * wide + at);
    }
};

WindowAxis windowAxis(const Node& node, size_t axis, size_t axes, int64_t size, int64_t kernel) {
    const auto entry = [&](const std::string& key, size_t index, int64_t fallback) {
        const auto values = node.attribute<Shape>(key);
        return index < values.size() ? values[index] : fallback;
    };
    WindowAxis result{kernel, entry("strides", axis, 1), entry("dilations", axis, 1), entry("pads", axis, 0),
                      entry("pads", axes + axis, 0)};
    const auto mode = node.attribute<std::string>("auto_pad");
    const bool keepsSize = mode.starts_with("SAME");
    if (node.is("ConvTranspose")) {
        const int64_t extra = entry("output_padding", axis, 0);
        const auto wanted = node.attribute<Shape>("output_shape");
        result.narrow = size;
        result.wide = (size - 1) * result.stride + result.reach() + extra - result.before - result.after;
        if (wanted.empty() && !keepsSize) return result;
        result.wide =
            wanted.empty() ? std::min(size * result.stride, result.wide) : wanted[wanted.size() - axes + axis];
        result.padToFit(extra, mode == "SAME_UPPER");
        return result;
    }
    result.wide = size;
    if (keepsSize) {
        result.narrow = (size + result.stride - 1) / result.stride;
        result.padToFit(0, mode == "SAME_UPPER");
        return result;
    }
    const int64_t room = size + result.before + result.after - result.reach();
    result.narrow = room / result.stride + 1;
    const bool startsInside = result.narrow * result.stride < size + result.before;
    if (node.integer("ceil_mode") != 0 && room % result.stride > 0 && startsInside) ++result.narrow;
    return result;
}

}  // namespace

Window Window::of(const Node& node, const Shape& inputShape, const Shape& kernel) {
    Window window{.widePositions = 1, .narrowPositions = 1, .taps = 1, .sources = {0}};
    for (size_t i = 0; i < kernel.size(); ++i) {
        const WindowAxis axis = windowAxis(node, i, kernel.size(), inputShape.at(i + 2), kernel[i]);
        std::vector<int32_t> sources;
        sources.reserve(window.sources.size() * elementCount(Shape{axis.narrow, axis.kernel}));
        for (size_t position = 0; position < window.narrowPositions * axis.narrow; ++position) {
            const int32_t* outer = &window.sources[position / axis.narrow * window.taps];
            const auto own = int64_t(position % axis.narrow);
            for (size_t tap = 0; tap < window.taps; ++tap) {
                for (int64_t k = 0; k < axis.kernel; ++k) sources.push_back(axis.source(outer[tap], own, k));
            }
        }
        window.sources = std::move(sources);
        window.wide.push_back(axis.wide);
        window.narrow.push_back(axis.narrow);
        window.widePositions *= axis.wide;
        window.narrowPositions *= axis.narrow;
        window.taps *= axis.kernel;
    }
    return window;
}

Shape imageShape(int64_t samples, int64_t channels, const Shape& spatial) {
    Shape shape{samples, channels};
    for (const int64_t size : spatial) shape.push_back(size);
    return shape;
}

}  // namespace equant::autodiff
