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

    [[nodiscard]] std::vector<double> means() const {
        std::vector<double> result = m_varies ? std::vector<double>() : m_sums;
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
};

}  // namespace

std::map<std::string, ChannelMeans> measureChannelMeans(const Graph& graph, const std::map<std::string, int>& axes,
                                                        const Samples& samples, const Context& context) {
    Names taps;
    for (const auto& [name, axis] : axes) taps.push_back(name);
    const TappedSession session(graph, taps, {}, context.backend);
    std::vector partial(2 * context.workers(), std::vector<ChannelSums>(taps.size()));
    samples.forEachBatch(context, [&](const Batch& batch, size_t index, size_t worker) {
        const auto add = [&](size_t tap, const Tensor& tensor) {
            partial[2 * worker + index % 2][tap].add(tensor, axes.at(taps[tap]), batch.weight);
        };
        std::ignore = session.run(batch.feed, add, context.stop);
    });
    std::map<std::string, ChannelMeans> means;
    for (size_t tap = 0; tap < taps.size(); ++tap) {
        std::array<ChannelSums, 2> halves;
        for (size_t i = 0; i < partial.size(); ++i) halves.at(i % 2).merge(partial[i][tap]);
        means[taps[tap]] = {halves[0].means(), halves[1].means()};
    }
    return means;
}

ChannelMeans channelMeansThrough(const std::function<Tensor(const Tensor&)>& affine, int axis,
                                 const ActivationCache& cache, const std::string& held, const Context& context) {
    ChannelMeans means;
    context.forEach(means.size(), [&](size_t half, size_t) {
        std::map<Shape, TensorSum> sums;
        for (size_t batch = half; batch < cache.batchCount(); batch += 2) {
            context.check();
            const Tensor tensor = cache.get(batch, {held}).at(held);
            sums[tensor.shape()].add(tensor, cache.weight(batch));
        }
        ChannelSums total;
        for (const auto& [shape, sum] : sums) {
            std::vector<float> mean(sum.values.size());
            for (size_t i = 0; i < mean.size(); ++i) mean[i] = float(sum.values[i] / sum.weight);
            total.add(affine(Tensor(shape, std::move(mean))), axis, sum.weight);
        }
        means.at(half) = total.means();
    });
    return means;
}

}  // namespace equant
