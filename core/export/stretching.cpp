#include "core/export/stretching.h"

#include "core/analysis/accuracy.h"
#include "core/base/text.h"
#include "core/goals/ruling.h"
#include "core/runtime/timing.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kWorseWhenLonger{"worse-when-longer",
                                   "On a larger input than the samples (%1), the export keeps %2 dB instead of %3 dB.",
                                   "Add samples of the largest size that you will use."};

/// One sample's figure moves by nearly this much from chance alone.
constexpr double kChanceDb = 10;
/// A larger input would take longer than the rest of the verification.
constexpr size_t kMostStretchedValues = 1 << 21;
/// Attention takes memory by the square of this.
constexpr int64_t kLongestQuadrupled = 256;

Tensor repeatedAlong(const Tensor& tensor, int axis, int64_t times) {
    const AxisView view = AxisView::of(tensor.shape(), axis);
    Shape shape = tensor.shape();
    shape[axis] *= times;
    const size_t block = tensor.byteSize() / view.outer;
    std::string bytes;
    for (size_t i = 0; i < view.outer * times; ++i) bytes += tensor.bytes().view.substr(i / times * block, block);
    Tensor repeated(tensor.type(), shape, Bytes::of(std::move(bytes)));
    if (isFloating(tensor.type()) || view.inner > 1 || view.channels < 2) return repeated;
    std::vector<int64_t> values = repeated.toIntegers();
    for (size_t i = 1; i < view.channels; ++i) {
        if (values[i] != values[i - 1] + 1) return repeated;
    }
    for (size_t i = 0; i < values.size(); ++i) values[i] += int64_t(i / view.channels % times * view.channels);
    return Tensor(shape, std::move(values)).cast(tensor.type());
}

}  // namespace

std::optional<Feed> stretched(const Graph& graph, Feed feed) {
    std::vector<std::pair<Tensor*, int>> axes;
    bool isShort = true;
    for (const ValueInfo& input : graph.inputs) {
        if (!input.shape || !feed.contains(input.name)) continue;
        Tensor& value = feed.at(input.name);
        if (value.size() == 0 || value.type() == DataType::String || value.rank() != std::ssize(*input.shape)) continue;
        if (value.size() > kMostStretchedValues) return {};
        for (int axis = 1; axis < value.rank(); ++axis) {
            if ((*input.shape)[axis] >= 0) continue;
            isShort &= value.shape()[axis] <= kLongestQuadrupled && (axes.empty() || axes.back().first != &value);
            axes.emplace_back(&value, axis);
        }
    }
    for (const auto& [value, axis] : axes) *value = repeatedAlong(*value, axis, isShort ? 4 : 2);
    return axes.empty() ? std::nullopt : std::optional(std::move(feed));
}

std::optional<Diagnostic> checkLongerInputs(const Graph& graph, const Session& floatModel, const Session& exported,
                                            const Feed& feed, const Context& context) {
    const std::optional<Feed> longer = stretched(graph, feed);
    if (!longer) return {};
    const auto snrOn = [&](const Feed& one) {
        Reference reference(graph, Samples(std::vector{one}));
        reference.fill(floatModel, context.quiet());
        return reference.compare(exported, context.quiet()).worstSnrDb();
    };
    try {
        const double db = snrOn(*longer);
        const double usualDb = db < Floor().snrDb ? snrOn(feed) : db;
        if (db < usualDb - kChanceDb)
            return warning(kWorseWhenLonger, shapesOf(graph, *longer), formatDecimal(db), formatDecimal(usualDb));
    } catch (const Error& error) {
        // Many models have a longest input, or axes that only seem open.
        if (error.diagnostic().code != "runtime-cannot-run") throw;
    }
    return {};
}

}  // namespace equant
