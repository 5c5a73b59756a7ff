#pragma once

#include "core/data/samples/samples.h"
#include "core/quant/quantizer.h"

namespace equant {

/// Bins that are anchored at zero and a power of two wide, so that the counts depend on neither the order of the
/// samples nor their batching. Bin i spans [(i - kHalf) * width, (i - kHalf + 1) * width). Zeros are counted apart.
struct Histogram {
    static constexpr int kHalf = 2048;
    int exponent = std::numeric_limits<int>::min();  ///< width = 2^exponent
    std::vector<uint64_t> counts;                    ///< empty until a value other than zero is seen
    uint64_t zeros = 0;

    [[nodiscard]] double width() const;
    [[nodiscard]] double centre(size_t bin) const { return (double(bin) - kHalf + 0.5) * width(); }
    [[nodiscard]] uint64_t total() const;
    /// The share of all values that lie outside `range`, to the nearest bin.
    [[nodiscard]] double shareOutside(Range range) const;

    /// `magnitude` bounds the finite values; others are skipped.
    void add(std::span<const float> values, float magnitude, uint32_t weight = 1);
    void merge(const Histogram& other);

    bool operator==(const Histogram&) const = default;
    void fields(auto& field) { field("exponent", exponent)("counts", counts)("zeros", zeros); }
};

struct ChannelStatistics {
    Range range;
    double sum = 0;
    double squares = 0;
    double peaks = 0;    ///< the sum, over samples, of each one's largest positive value
    double troughs = 0;  ///< and of each one's lowest negative value

    void fields(auto& field) {
        field("range", range)("sum", sum)("squares", squares)("peaks", peaks)("troughs", troughs);
    }
};

/// What one pass over the samples learned about a tensor. Its size does not grow with the number of samples.
struct TensorStatistics {
    Range range;  ///< of the finite values
    Histogram histogram;
    uint64_t nonFinite = 0;
    int channelAxis = 1;
    std::vector<ChannelStatistics> channels;  ///< empty if their number varies
    uint64_t valuesPerChannel = 0;
    uint64_t samples = 0;

    [[nodiscard]] double mean(size_t channel) const { return channels[channel].sum / double(valuesPerChannel); }
    [[nodiscard]] double meanSquare(size_t channel) const {
        return channels[channel].squares / double(valuesPerChannel);
    }

    /// By how much a new sample typically overshoots a channel's lowest and highest value, when it does. The samples'
    /// extremes are taken to follow a Gumbel distribution.
    [[nodiscard]] Range tailScales(size_t channel) const;
    /// The channel's range with room for samples that were not seen. The fewer values there are, the more a single miss
    /// costs, and the more room there is.
    [[nodiscard]] Range likelyReach(size_t channel) const;

    void add(const Tensor& tensor, uint32_t weight = 1);
    void merge(const TensorStatistics& other);

    void fields(auto& field) {
        field("range", range)("histogram", histogram)("nonFinite", nonFinite)("channelAxis", channelAxis);
        field("channels", channels)("valuesPerChannel", valuesPerChannel)("samples", samples);
    }
};

using Statistics = std::map<std::string, std::shared_ptr<const TensorStatistics>>;

/// The axis along which the layers around a tensor see channels: -1 beside a MatMul, otherwise 1.
int channelAxisOf(const GraphIndex& index, const std::string& tensor);

/// Takes the graph's outputs for one batch, from any thread.
using OutputSink = std::function<void(size_t batch, const Feed& outputs)>;

/// Adds those of `tensors` that `statistics` lacks, in one streaming pass over the samples.
void collectMissing(Statistics& statistics, const Graph& graph, const Names& tensors, const Samples& samples,
                    const Context& context, const OutputSink& onOutputs = {});

/// The statistics of both sets of samples, for the tensors that both describe.
Statistics merged(const Statistics& a, const Statistics& b);

}  // namespace equant
