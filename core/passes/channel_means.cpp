#include "core/passes/channel_means.h"

#include "core/base/simd.h"
#include "core/runtime/tapped_session.h"

namespace equant {
namespace {

EQUANT_VECTORIZED void addChannelSums(const float* values, const AxisView& view, double weight, double* sums) {
    for (size_t run = 0; run < view.outer * view.channels; ++run, values += view.inner) {
        float sum = 0;
#pragma omp simd reduction(+ : sum)
        for (size_t i = 0; i < view.inner; ++i) sum += values[i];
        sums[run % view.channels] += weight * sum;
    }
}

class ChannelSums {
public:
    void add(const Tensor& tensor, int axis, double weight) {
        const AxisView view = AxisView::of(tensor.shape(), axis);
        if (!takes(view.channels)) return;
        addChannelSums(tensor.floats().data(), view, weight, m_sums.data());
        m_count += weight * double(view.outer * view.inner);
    }

    void merge(const ChannelSums& other) {
        m_varies |= other.m_varies;
        if (other.m_sums.empty() || !takes(other.m_sums.size())) return;
        std::ranges::transform(m_sums, other.m_sums, m_sums.begin(), std::plus());
        m_count += other.m_count;
    }

    [[nodiscard]] ChannelMeans means() const {
        ChannelMeans result = m_varies ? ChannelMeans() : m_sums;
        for (double& mean : result) mean /= m_count;
        return result;
    }

private:
    bool takes(size_t channels) {
        if (m_sums.empty()) m_sums.resize(channels);
        m_varies |= m_sums.size() != channels;
        return !m_varies;
    }

    std::vector<double> m_sums;
    double m_count = 0;
    bool m_varies = false;
};

template <class T>
void addElements(std::span<const T> values, double weight, double* sums) {
#pragma omp simd
    for (size_t i = 0; i < values.size(); ++i) sums[i] += weight * values[i];
}

struct TensorSum {
    std::vector<double> values;
    double weight = 0;

    void add(const Tensor& tensor, double times) {
        values.resize(tensor.size());
        weight += times;
        if (tensor.type() == DataType::UInt8) return addElements(tensor.values<uint8_t>(), times, values.data());
        addElements(tensor.cast(DataType::Float).floats(), times, values.data());
    }

    void merge(const TensorSum& other) {
        values.resize(other.values.size());
        weight += other.weight;
        addElements<double>(other.values, 1, values.data());
    }
};

}  // namespace

std::map<std::string, ChannelMeans> measureChannelMeans(const Graph& graph, const std::map<std::string, int>& axes,
                                                        const Samples& samples, const Context& context) {
    Names taps;
    for (const auto& [name, axis] : axes) taps.push_back(name);
    const TappedSession session(graph, taps, {}, context.backend);
    std::vector partial(context.workers(), std::vector<ChannelSums>(taps.size()));
    samples.forEachBatch(context, [&](const Batch& batch, size_t, size_t worker) {
        const auto add = [&](size_t tap, const Tensor& tensor) {
            partial[worker][tap].add(tensor, axes.at(taps[tap]), batch.weight);
        };
        std::ignore = session.run(batch.feed, add, context.stop);
    });
    std::map<std::string, ChannelMeans> means;
    for (size_t tap = 0; tap < taps.size(); ++tap) {
        ChannelSums total;
        for (const auto& sums : partial) total.merge(sums[tap]);
        means[taps[tap]] = total.means();
    }
    return means;
}

ChannelMeans channelMeansThrough(const std::function<Tensor(const Tensor&)>& affine, int axis,
                                 const ActivationCache& cache, const std::string& held, const Context& context) {
    std::vector<std::map<Shape, TensorSum>> partial(context.workers());
    context.forEach(cache.batchCount(), [&](size_t batch, size_t worker) {
        const Tensor tensor = cache.get(batch, {held}).at(held);
        partial[worker][tensor.shape()].add(tensor, cache.weight(batch));
    });
    for (const auto& sums : std::span(partial).subspan(1)) {
        for (const auto& [shape, sum] : sums) partial[0][shape].merge(sum);
    }
    ChannelSums total;
    for (const auto& [shape, sum] : partial[0]) {
        std::vector<float> mean(sum.values.size());
        for (size_t i = 0; i < mean.size(); ++i) mean[i] = float(sum.values[i] / sum.weight);
        total.add(affine(Tensor(shape, std::move(mean))), axis, sum.weight);
    }
    return total.means();
}

}  // namespace equant
