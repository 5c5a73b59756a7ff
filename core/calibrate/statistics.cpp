#include "core/calibrate/statistics.h"

#include "core/base/lanes.h"
#include "core/base/simd.h"
#include "core/runtime/tapped_session.h"

#include <cmath>
#include <cstring>

namespace equant {
namespace {

constexpr size_t kMostChannels = 1 << 15;

struct RunSums {
    Range range;
    float sum = 0;
    float squares = 0;
};

/// For channels whose values lie side by side, as in NCHW: one result for each run.
EQUANT_VECTORIZED void sumRuns(const float* values, size_t length, std::span<RunSums> runs) {
    for (RunSums& run : runs) {
        Lanes low = Lanes{} + Range().min;
        Lanes high = Lanes{} + Range().max;
        Lanes sum{};
        Lanes squares{};
        size_t i = 0;
        for (; i + kLanes <= length; i += kLanes) {
            Lanes next;
            std::memcpy(&next, values + i, sizeof next);
            low = next < low ? next : low;
            high = next > high ? next : high;
            sum += next;
            squares += next * next;
        }
        RunSums total;
#pragma GCC unroll 8
        for (size_t lane = 0; lane < kLanes; ++lane)
            total = {total.range.united({low[lane], high[lane]}), total.sum + sum[lane], total.squares + squares[lane]};
        for (; i < length; ++i)
            total = {total.range.united({values[i], values[i]}), total.sum + values[i],
                     total.squares + values[i] * values[i]};
        run = total;
        values += length;
    }
}

/// For channels on the last axis.
EQUANT_VECTORIZED void sumColumns(const float* values, size_t rows, std::span<RunSums> columns) {
    const size_t width = columns.size();
    std::vector<float> lanes(4 * width);
    float* low = lanes.data();
    float* high = low + width;
    float* sum = high + width;
    float* squares = sum + width;
    std::fill_n(low, width, Range().min);
    std::fill_n(high, width, Range().max);
    for (size_t row = 0; row < rows; ++row, values += width) {
#pragma omp simd
        for (size_t i = 0; i < width; ++i) {
            low[i] = values[i] < low[i] ? values[i] : low[i];
            high[i] = values[i] > high[i] ? values[i] : high[i];
            sum[i] += values[i];
            squares[i] += values[i] * values[i];
        }
    }
    for (size_t i = 0; i < width; ++i) columns[i] = {{low[i], high[i]}, sum[i], squares[i]};
}

/// One result for each channel of each sample.
std::vector<RunSums> sumChannels(std::span<const float> values, const AxisView& view, size_t samples) {
    std::vector<RunSums> sums(samples * view.channels);
    if (view.inner > 1) {
        sumRuns(values.data(), view.inner, sums);
        return sums;
    }
    for (size_t sample = 0; sample < samples; ++sample) {
        sumColumns(&values[values.size() / samples * sample], view.outer / samples,
                   std::span(sums).subspan(sample * view.channels, view.channels));
    }
    return sums;
}

/// How often each sample was counted: once, or as often as a fixed batch size.
uint64_t timesCounted(const Samples& samples) {
    if (samples.empty()) return 1;
    const Feed single = samples.load(0);
    size_t times = 1;
    for (const auto& [name, tensor] : samples.batch(0).feed)
        times = std::max(times, tensor.size() / std::max<size_t>(single.at(name).size(), 1));
    return times;
}

void countOnce(TensorStatistics& statistics, uint64_t times) {
    const auto divide = [&](uint64_t& count) { count = (count + times - 1) / times; };
    std::ranges::for_each(statistics.histogram.counts, divide);
    for (uint64_t* count : {&statistics.histogram.zeros, &statistics.samples, &statistics.valuesPerChannel})
        divide(*count);
    for (ChannelStatistics& channel : statistics.channels) {
        for (double* sum : {&channel.sum, &channel.squares, &channel.peaks, &channel.troughs}) *sum /= double(times);
    }
}

}  // namespace

Range TensorStatistics::tailScales(size_t channel) const {
    const Range range = channels[channel].range.withZero();
    // Real extremes have shorter tails than the Gumbel distribution, and room costs resolution.
    constexpr double kTrustedShare = 0.5;
    const auto count = double(samples);
    const auto scale = [&](double extreme, double sum) {
        return float(kTrustedShare * std::max(extreme - sum / count, 0.0) / std::log(count + 2));
    };
    return {scale(-range.min, -channels[channel].troughs), scale(range.max, channels[channel].peaks)};
}

Range TensorStatistics::likelyReach(size_t channel) const {
    const Range own = channels[channel].range.withZero();
    const auto room = [&](double tail) {
        return tail > 0 ? float(tail * std::clamp(std::log(tail / (own.max - own.min) * 2e6 / double(valuesPerChannel)),
                                                  0.5, 6.0))
                        : 0;
    };
    const Range tails = tailScales(channel);
    return {own.min - room(tails.min), own.max + room(tails.max)};
}

void TensorStatistics::add(const Tensor& tensor, uint32_t weight) {
    if (tensor.type() != DataType::Float || tensor.size() == 0) return;
    std::span<const float> values = tensor.floats();
    const AxisView view = AxisView::of(tensor.shape(), channelAxis);
    const size_t count = view.inner > 1 || tensor.rank() < 2
                             ? view.outer
                             : size_t(std::min<int64_t>(tensor.shape()[0], int64_t(view.outer)));
    std::vector<RunSums> sums = sumChannels(values, view, count);

    std::vector<float> finite;
    if (!std::ranges::all_of(sums, [](const RunSums& run) { return std::isfinite(run.sum); })) {
        finite.assign(values.begin(), values.end());
        for (float& value : finite) {
            nonFinite += std::isfinite(value) ? 0 : 1;
            if (!std::isfinite(value)) value = 0;
        }
        sums = sumChannels(finite, view, count);
    }
    if (samples == 0 && view.channels <= kMostChannels) channels.resize(view.channels);
    if (channels.size() != view.channels) channels.clear();
    for (size_t i = 0; i < sums.size(); ++i) {
        range = range.united(sums[i].range);
        if (channels.empty()) continue;
        ChannelStatistics& channel = channels[i % view.channels];
        channel.range = channel.range.united(sums[i].range);
        channel.sum += double(sums[i].sum) * weight;
        channel.squares += double(sums[i].squares) * weight;
        channel.peaks += double(std::max(sums[i].range.max, 0.F)) * weight;
        channel.troughs += double(std::min(sums[i].range.min, 0.F)) * weight;
    }
    valuesPerChannel += view.outer * view.inner * weight;
    samples += count * weight;
    histogram.add(values, range.magnitude(), weight);
}

void TensorStatistics::merge(const TensorStatistics& other) {
    if (other.samples == 0) return;
    if (samples == 0) channels.resize(other.channels.size());
    if (channels.size() != other.channels.size()) channels.clear();
    for (size_t i = 0; i < channels.size(); ++i) {
        channels[i].range = channels[i].range.united(other.channels[i].range);
        channels[i].sum += other.channels[i].sum;
        channels[i].squares += other.channels[i].squares;
        channels[i].peaks += other.channels[i].peaks;
        channels[i].troughs += other.channels[i].troughs;
    }
    range = range.united(other.range);
    histogram.merge(other.histogram);
    nonFinite += other.nonFinite;
    valuesPerChannel += other.valuesPerChannel;
    samples += other.samples;
}

int channelAxisOf(const GraphIndex& index, const std::string& tensor) {
    const Node* producer = index.producer(tensor);
    std::vector<const Node*> around = index.consumers(tensor);
    if (producer != nullptr) around.insert(around.begin(), producer);
    for (const Node* node : around) {
        if (node->is({"Conv", "ConvTranspose"})) return 1;
        if (node->is("MatMul")) return -1;
    }
    return 1;
}

void collectMissing(Statistics& statistics, const Graph& graph, const Names& tensors, const Samples& samples,
                    const Context& context, const OutputSink& onOutputs) {
    const GraphIndex index(graph);
    std::map<std::string, TensorStatistics> blank;
    Names tapped;
    for (const std::string& name : tensors) {
        if (statistics.contains(name) || blank.contains(name)) continue;
        TensorStatistics fresh{.channelAxis = channelAxisOf(index, name)};
        if (const Tensor* constant = graph.constant(name)) {
            fresh.add(*constant);
            statistics[name] = std::make_shared<const TensorStatistics>(std::move(fresh));
            continue;
        }
        blank[name] = fresh;
        if (!graph.isInput(name)) tapped.push_back(name);
    }
    if (blank.empty() && !onOutputs) return;
    std::optional<TappedSession> session;
    if (!tapped.empty() || onOutputs)
        session.emplace(graph, tapped, onOutputs ? graph.outputNames() : Names(), context.backend);
    std::vector partial(context.workers(), blank);
    samples.forEachBatch(context, [&](const Batch& batch, size_t number, size_t worker) {
        auto& sums = partial[worker];
        for (const auto& [name, tensor] : batch.feed) {
            if (sums.contains(name)) sums.at(name).add(tensor, batch.weight);
        }
        const auto add = [&](size_t tap, const Tensor& tensor) { sums.at(tapped[tap]).add(tensor, batch.weight); };
        const Feed outputs = session ? session->run(batch.feed, add, context.stop) : Feed();
        if (onOutputs) onOutputs(number, outputs);
    });
    const uint64_t times = timesCounted(samples);
    for (auto& [name, total] : blank) {
        for (const auto& part : partial) total.merge(part.at(name));
        if (times > 1) countOnce(total, times);
        statistics[name] = std::make_shared<const TensorStatistics>(std::move(total));
    }
}

Statistics merged(const Statistics& a, const Statistics& b) {
    Statistics both;
    for (const auto& [name, first] : a) {
        if (!b.contains(name)) continue;
        TensorStatistics total = *first;
        total.merge(*b.at(name));
        both[name] = std::make_shared<const TensorStatistics>(std::move(total));
    }
    return both;
}

}  // namespace equant
