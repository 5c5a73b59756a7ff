#include "core/runtime/timing.h"

#include "core/base/random.h"
#include "core/base/text.h"

#include <cmath>
#include <ctime>

namespace equant {
namespace {

constexpr Message kBadTimingShape{"bad-timing-shape", "The timing shape '%1' is not an input's name and its sizes.",
                                  "Write it as in %2=1x3x224x224, with at most %3 values in all."};
constexpr Message kTimingShapeUnfit{"bad-timing-shape", "The timing shape '%1' does not fit that input, which is %2.",
                                    "Give every axis, and change only those that the model leaves open."};

constexpr double kMostTimedValues = 1 << 30;

std::pair<std::string, Shape> parseTimingShape(const Graph& graph, const std::string& text) {
    const size_t equals = text.rfind('=');
    const std::string first = graph.inputs.empty() ? "input" : graph.inputs[0].name;
    const std::string name = equals == std::string::npos && graph.inputs.size() == 1 ? first : text.substr(0, equals);
    Shape shape;
    double values = 1;
    for (size_t start = equals + 1; start <= text.size();) {
        const size_t end = std::min(text.find_first_of("xX,", start), text.size());
        shape.push_back(parseInteger(trimmed(std::string_view(text).substr(start, end - start))).value_or(0));
        values *= double(std::max<int64_t>(shape.back(), 0));
        start = end + 1;
    }
    if (!graph.isInput(name) || values < 1 || values > kMostTimedValues)
        throw Error(failure(kBadTimingShape, text, first, int64_t(kMostTimedValues)).in(graph.file));
    const auto declared = graph.info(name).shape;
    if (declared &&
        !std::ranges::equal(*declared, shape, [](int64_t own, int64_t size) { return own < 0 || own == size; }))
        throw Error(failure(kTimingShapeUnfit, text, graph.info(name).shapeText()).in(graph.file));
    return {name, shape};
}

/// Whole numbers are 1, which suits an index, a length and a mask alike.
Tensor madeUp(DataType type) {
    constexpr size_t kVariety = 251;
    if (type == DataType::String) return Tensor::ofStrings({1}, {"a"});
    Random random(0);
    std::vector<float> values(kVariety, 1);
    for (float& value : values) value = isFloating(type) ? random.unit() : 1;
    return Tensor::list(std::move(values)).cast(type);
}

Tensor repeatedTo(const Tensor& tensor, const Shape& shape) {
    const size_t count = elementCount(shape);
    if (tensor.size() == 0) return repeatedTo(madeUp(tensor.type()), shape);
    if (tensor.type() == DataType::String) return Tensor::ofStrings(shape, Names(count, tensor.strings()[0]));
    const size_t size = count * tensor.byteSize() / tensor.size();
    std::string bytes;
    while (bytes.size() < size) bytes += tensor.bytes().view.substr(0, size - bytes.size());
    return {tensor.type(), shape, Bytes::of(std::move(bytes))};
}

double quantileOf(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values.at(size_t(share * double(values.size() - 1)));
}

}  // namespace

Feed timingFeed(const Graph& graph, Feed sample, const TimingOptions& options) {
    for (const ValueInfo& input : graph.inputs) {
        if (sample.contains(input.name) || !input.mustBeFed()) continue;
        Shape shape = input.shape.value_or(Shape{1});
        for (size_t axis = 0; axis < shape.size(); ++axis) {
            // A decoder's mask has an axis such as "past + new".
            if (shape[axis] < 0)
                shape[axis] = 1 + (axis < input.axisNames.size() ? std::ranges::count(input.axisNames[axis], '+') : 0);
        }
        sample[input.name] = repeatedTo(madeUp(input.type), shape);
    }
    for (const std::string& text : options.shape) {
        const auto [name, shape] = parseTimingShape(graph, text);
        sample[name] = repeatedTo(sample.contains(name) ? sample.at(name) : madeUp(graph.info(name).type), shape);
    }
    return sample;
}

std::string shapesOf(const Graph& graph, const Feed& feed) {
    Names parts;
    for (const std::string& name : graph.inputNames()) {
        if (feed.contains(name) && feed.at(name).rank() > 0)
            parts.push_back(fmt::format("{} {}", name, fmt::join(feed.at(name).shape(), "x")));
    }
    return joinedFew(parts);
}

double Timing::ms() const { return quantileOf(roundsMs, 0.25); }

double Timing::shareOf(const Timing& other) const {
    std::vector<double> ratios;
    std::ranges::transform(roundsMs, other.roundsMs, std::back_inserter(ratios), std::divides());
    return quantileOf(ratios, 0.5);
}

std::pair<Feed, double> timedRun(const Session& model, const Feed& feed, const std::stop_token& stop) {
    const Stopwatch clock;
    const double start = threadSeconds();
    Feed results = model.run(feed, stop);
    return {std::move(results),
            std::max(1000 * (model.usesOwnThread() ? threadSeconds() - start : clock.seconds()), 1e-6)};
}

std::vector<Timing> timeInTurn(const std::vector<Session>& models, const Feed& feed, size_t fewestRounds,
                               double seconds, const Context& context) {
    // More rounds no longer move a quartile.
    constexpr size_t kMostRounds = 100;
    // A longer run refills the caches within a small part of its time.
    constexpr double kColdMs = 10;
    // Such a run evens out its own noise, and gains little from a first one.
    constexpr double kLongMs = 500;
    constexpr size_t kRoundsOfLong = 3;
    double spentMs = 0;
    const auto msOfRun = [&](const Session& model) {
        const double ms = timedRun(model, feed, context.stop).second;
        spentMs += ms;
        return ms;
    };
    std::vector<Timing> timings(models.size());
    for (size_t round = 0; round < fewestRounds || (round < kMostRounds && spentMs < 1000 * seconds); ++round) {
        for (size_t i = 0; i < models.size(); ++i) {
            // The other models have emptied the caches, so a short run is repeated.
            const double ms = msOfRun(models[i]);
            timings[i].roundsMs.push_back(ms < kColdMs || (round == 0 && ms < kLongMs) ? msOfRun(models[i]) : ms);
        }
        if (round + 1 >= kRoundsOfLong && spentMs >= kLongMs * double(models.size() * (round + 2))) break;
    }
    return timings;
}

}  // namespace equant
