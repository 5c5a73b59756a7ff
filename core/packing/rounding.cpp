#include "core/packing/rounding.h"

#include "core/quant/pairs.h"
#include "core/train/autodiff/kernel.h"

#include <Eigen/Core>

#include <bit>

namespace equant {
namespace {

using autodiff::clamped;
using autodiff::MatrixView;
using autodiff::vectorized;

constexpr size_t kOutputsInTile = 192;
constexpr size_t kInputsInPanel = 64;

/// To the nearest whole number, on any vector unit.
float whole(float value) { return (value + 12582912.F) - 12582912.F; }

/// Never much below it, so that a tiny scale clips nothing.
Eigen::half halfScale(float scale) {
    const Eigen::half near(std::min(scale, 65000.F));
    return float(near) > 0.999F * scale
               ? near
               : Eigen::numext::bit_cast<Eigen::half>(uint16_t(Eigen::numext::bit_cast<uint16_t>(near) + 1));
}

/// What all tiles of a matrix share, and write into.
struct PackingJob {
    MatrixView weights;
    Precision precision;
    PackingRules rules;
    std::vector<float> factors;
    const InputMoments* moments;  ///< null unless it compensates
    size_t block = rules.blockFor(precision, weights.rows);
    size_t blocks = (weights.rows + block - 1) / block;
    size_t blockBytes = precision == Precision::Int4 ? block / 2 : block;
    std::vector<uint8_t> codes = std::vector<uint8_t>(weights.columns * blocks * blockBytes);
    std::vector<float> scales = std::vector<float>(weights.columns * blocks);
    std::vector<uint8_t> zeroPoints =
        std::vector<uint8_t>(precision == Precision::Int4 ? weights.columns * ((blocks + 1) / 2) : 0);
};

/// Some outputs of a matrix, with a row for each input or block, so that all loops run along the outputs.
class PackingTile {
public:
    PackingTile(PackingJob& job, size_t first)
        : m_job(job),
          m_first(first),
          m_count(std::min(kOutputsInTile, job.weights.columns - first)),
          m_depth(job.weights.rows),
          m_weights(m_depth * m_count),
          m_steps(m_weights.size()),
          m_scales(job.blocks * m_count),
          m_lowest(m_scales.size(), -127),
          m_highest(m_scales.size(), 127) {
        const MatrixView own = job.weights.someColumns(first, m_count);
        if (own.columnStep != 1) autodiff::transpose(own.data, m_count, m_depth, m_weights.data());
        for (size_t k = 0; k < m_depth; ++k) {
            float* row = &m_weights[k * m_count];
            vectorized(m_count, [=, from = own.columnStep == 1 ? own.data + k * own.rowStep : row,
                                 by = 1 / job.factors[k]](size_t i) { row[i] = from[i] * by; });
        }
    }

    void fitScales() {
        for (size_t block = 0; block < m_job.blocks; ++block) {
            const size_t start = block * m_job.block;
            const size_t end = std::min(start + m_job.block, m_depth);
            std::vector<float> lows(m_count);
            std::vector<float> highs(m_count);
            for (size_t k = start; k < end; ++k) {
                vectorized(m_count, [row = &m_weights[k * m_count], low = lows.data(), high = highs.data()](size_t i) {
                    low[i] = autodiff::lesser(low[i], row[i]);
                    high[i] = autodiff::greater(high[i], row[i]);
                });
            }
            const std::span scales(&m_scales[block * m_count], m_count);
            for (size_t i = 0; i < m_count; ++i) scales[i] = std::max({-lows[i], highs[i], 1e-30F}) / 127;
            if (m_job.precision == Precision::Int4) searchClipping(block, end, lows.data(), highs.data());
            if (m_job.precision != Precision::Dynamic) {
                for (float& scale : scales) scale = float(halfScale(scale));
            }
        }
        for (size_t k = 0; boundsPairs() && k + 1 < m_depth; k += 2) {
            vectorized(m_count, [row = &m_weights[k * m_count], next = m_count, scale = m_scales.data()](size_t i) {
                scale[i] = autodiff::greater(scale[i], std::abs(row[i] + row[next + i]) / kLargestPairSum);
            });
        }
    }

    void round(const Context& context) {
        const std::vector<float> none(m_count);
        if (m_job.moments == nullptr) {
            for (size_t k = 0; k < m_depth; ++k) roundInput(k, none.data());
            return;
        }
        // From the strongest input to the weakest. This back-substitution equals GPTQ's updates.
        const MatrixView lower{m_job.moments->lower.data(), m_depth, m_depth};
        std::vector<float> errors(m_weights.size());
        std::vector<float> owed(kInputsInPanel * m_count);
        for (size_t end = m_depth; end > 0;) {
            context.check();
            const size_t start = (end - 1) / kInputsInPanel * kInputsInPanel;
            autodiff::multiply(lower.someRows(end, m_depth - end).someColumns(start, end - start).transposed(),
                               {errors.data() + end * m_count, m_depth - end, m_count}, owed.data(), m_count,
                               autodiff::Write::Replace);
            for (size_t place = end; place-- > start;) {
                const size_t k = m_job.moments->order[place];
                roundInput(k, &owed[(place - start) * m_count]);
                vectorized(m_count, [error = &errors[place * m_count], row = &m_weights[k * m_count],
                                     steps = &m_steps[k * m_count], scale = scalesOf(k), factor = m_job.factors[k]](
                                        size_t i) { error[i] = (row[i] - steps[i] * scale[i]) * factor; });
                passOn(lower.data + place * m_depth + start, place - start, &errors[place * m_count], owed.data());
            }
            end = start;
        }
    }

    void store() const {
        if (m_job.precision == Precision::Dynamic) return storeByInput();
        const size_t blocks = m_job.blocks;
        const bool hasHalves = m_job.precision == Precision::Int4;
        for (size_t block = 0; block < blocks; ++block) {
            const size_t count = std::min(m_job.block, m_depth - block * m_job.block);
            for (size_t i = 0; i < m_count; ++i) {
                const size_t at = (m_first + i) * blocks + block;
                const float* steps = &m_steps[block * m_job.block * m_count + i];
                const int zero = hasHalves ? -int(m_lowest[block * m_count + i]) : 128;
                const auto code = [&](size_t k) { return k < count ? int(steps[k * m_count]) + zero : zero; };
                uint8_t* bytes = &m_job.codes[at * m_job.blockBytes];
                for (size_t k = 0; k < m_job.blockBytes; ++k)
                    bytes[k] = uint8_t(hasHalves ? code(2 * k) + 16 * code(2 * k + 1) : code(k));
                m_job.scales[at] = m_scales[block * m_count + i];
                if (hasHalves)
                    m_job.zeroPoints[(m_first + i) * ((blocks + 1) / 2) + block / 2] |= zero << (block % 2 * 4);
            }
        }
    }

    /// Turns the steps into weights. Returns the energy of their errors, and that of the float weights.
    std::pair<double, double> decode() {
        std::pair<double, double> energies;
        for (size_t k = 0; k < m_depth; ++k) {
            float* steps = &m_steps[k * m_count];
            const float* row = &m_weights[k * m_count];
            vectorized(m_count, [=, scale = scalesOf(k)](size_t i) { steps[i] *= scale[i]; });
            const double weight = m_job.factors[k] * m_job.factors[k];
            energies.first += weight * autodiff::vectorSum(m_count, [=](size_t i) {
                                  return (row[i] - steps[i]) * (row[i] - steps[i]);
                              });
            energies.second += weight * autodiff::vectorSum(m_count, [=](size_t i) { return row[i] * row[i]; });
        }
        return energies;
    }
    [[nodiscard]] MatrixView decoded() const { return {m_steps.data(), m_depth, m_count}; }

private:
    [[nodiscard]] bool boundsPairs() const { return m_job.precision == Precision::Dynamic && m_job.rules.boundsPairs; }
    [[nodiscard]] const float* scalesOf(size_t input) const { return &m_scales[input / m_job.block * m_count]; }

    /// Each block gets the span that leaves the least error, where strong inputs count more.
    void searchClipping(size_t block, size_t end, const float* lows, const float* highs) {
        std::vector<float> best(m_count, INFINITY);
        std::vector<float> trial(3 * m_count);
        float* inverse = trial.data();
        float* lowest = inverse + m_count;
        float* error = lowest + m_count;
        for (const float kept : {1.F, 0.96F, 0.92F, 0.88F, 0.84F, 0.8F}) {
            vectorized(m_count, [=](size_t i) {
                inverse[i] = 15 / autodiff::greater((highs[i] - lows[i]) * kept, 1e-30F);
                lowest[i] = whole(clamped((highs[i] + lows[i]) / 2 * inverse[i] - 7.5F, -15, 0));
                error[i] = 0;
            });
            for (size_t k = block * m_job.block; k < end; ++k) {
                const float cost =
                    (m_job.moments != nullptr ? m_job.moments->costs[k] : 1) * m_job.factors[k] * m_job.factors[k];
                vectorized(m_count, [=, row = &m_weights[k * m_count]](size_t i) {
                    const float steps = row[i] * inverse[i];
                    const float missed = steps - whole(clamped(steps, lowest[i], lowest[i] + 15));
                    error[i] += cost * missed * missed;
                });
            }
            for (size_t i = 0, at = block * m_count; i < m_count; ++i, ++at) {
                if (!(error[i] * kept * kept < best[i])) continue;
                best[i] = error[i] * kept * kept;
                m_scales[at] = 1 / inverse[i];
                m_lowest[at] = lowest[i];
                m_highest[at] = lowest[i] + 15;
            }
        }
    }

    void roundInput(size_t k, const float* owed) {
        const size_t block = k / m_job.block * m_count;
        float* steps = &m_steps[k * m_count];
        vectorized(m_count, [=, row = &m_weights[k * m_count], by = 1 / m_job.factors[k], scale = &m_scales[block],
                             low = &m_lowest[block], high = &m_highest[block]](size_t i) {
            steps[i] = whole(clamped((row[i] + owed[i] * by) / scale[i], low[i], high[i]));
        });
        if (!boundsPairs() || (k ^ 1) >= m_depth) return;
        // The first of a pair finds zeros there, and the second gets the room that is left.
        vectorized(m_count, [=, other = &m_steps[(k ^ 1) * m_count]](size_t i) {
            steps[i] = clamped(steps[i], -kLargestPairSum - other[i], kLargestPairSum - other[i]);
        });
    }

    EQUANT_KERNEL void passOn(const float* shares, size_t inputs, const float* errors, float* owed) const {
        for (size_t k = 0; k < inputs; ++k) {
            const float share = shares[k];
#pragma omp simd
            for (size_t i = 0; i < m_count; ++i) owed[k * m_count + i] += share * errors[i];
        }
    }

    void storeByInput() const {
        const int zero = m_job.rules.isSigned ? 0 : 128;
        for (size_t k = 0; k < m_depth; ++k) {
            vectorized(m_count,
                       [zero, codes = &m_job.codes[k * m_job.weights.columns + m_first],
                        steps = &m_steps[k * m_count]](size_t i) { codes[i] = uint8_t(int(steps[i]) + zero); });
        }
        std::ranges::copy(m_scales, &m_job.scales[m_first]);
    }

    PackingJob& m_job;
    size_t m_first;
    size_t m_count;
    size_t m_depth;
    std::vector<float> m_weights;
    std::vector<float> m_steps;  ///< codes less their zero point
    std::vector<float> m_scales;
    std::vector<float> m_lowest;
    std::vector<float> m_highest;
};

PackedForm formOf(PackingJob job) {
    const auto inputs = int64_t(job.weights.rows);
    const auto outputs = int64_t(job.weights.columns);
    const auto blocks = int64_t(job.blocks);
    PackedForm form{job.precision};
    if (job.precision == Precision::Dynamic) {
        form.codes = Tensor(job.rules.isSigned ? DataType::Int8 : DataType::UInt8, {inputs, outputs},
                            Tensor::adopt(std::move(job.codes)));
        form.scales = Tensor::list(std::move(job.scales));
        return form;
    }
    form.codes = Tensor({outputs, blocks, int64_t(job.blockBytes)}, std::move(job.codes));
    form.scales = Tensor({outputs, blocks}, std::move(job.scales)).cast(DataType::Float16);
    if (job.precision == Precision::Int4)
        form.zeroPoints = Tensor({outputs, (blocks + 1) / 2}, std::move(job.zeroPoints));
    return form;
}

}  // namespace

size_t PackingRules::blockFor(Precision precision, size_t inputs) const {
    if (precision == Precision::Dynamic) return inputs;
    if (precision == Precision::Int4) return blockSize;
    // Larger blocks are faster and smaller, unless the last is padded.
    return std::clamp<size_t>(size_t(1) << std::countr_zero(inputs), 32, 128);
}

PackedForm packWeights(MatrixView weights, Precision precision, const PackingRules& rules, std::vector<float> factors,
                       const InputMoments* moments, const Context& context, const RoundedVisitor& visit) {
    const Tensor stated = factors.empty() ? Tensor() : Tensor::list(factors);
    factors.resize(weights.rows, 1);
    // In blocks of 8 bits, the kernel's rounding of the input outweighs that of the weights.
    const bool compensates = moments != nullptr && !moments->lower.empty() && precision != Precision::Int8;
    PackingJob job{weights, precision, rules, std::move(factors), compensates ? moments : nullptr};
    std::vector<std::pair<double, double>> energies((weights.columns + kOutputsInTile - 1) / kOutputsInTile);
    context.forEach(energies.size(), [&](size_t index, size_t) {
        PackingTile tile(job, index * kOutputsInTile);
        tile.fitScales();
        tile.round(context);
        tile.store();
        energies[index] = tile.decode();
        if (visit) visit(index * kOutputsInTile, tile.decoded());
    });
    PackedForm form = formOf(std::move(job));
    form.factors = stated;
    double total = 1e-30;
    for (const auto& [error, energy] : energies) {
        form.noise += error;
        total += energy;
    }
    form.noise /= total;
    return form;
}

}  // namespace equant
