#include "core/train/autodiff/kernel.h"
#include "core/train/autodiff/matrix.h"
#include "core/train/autodiff/operators.h"
#include "core/train/autodiff/window.h"

#include <ranges>

namespace equant::autodiff {
namespace {

/// Calls `work(i)` for each index below `count`. Runs of a fixed length need no checks that would outweigh a few
/// channels.
template <class Work>
void forEachChannel(size_t count, Work work) {
    size_t first = 0;
    for (; first + 8 <= count; first += 8) {
#pragma omp simd
        for (size_t i = 0; i < 8; ++i) work(first + i);
    }
    for (; first < count; ++first) work(first);
}

/// For a convolution in which each channel has a filter of its own. Calls `work(narrow, wide, weight)` with the places
/// of all values that meet, where the weights are taps by channels.
template <class Work>
EQUANT_KERNEL void forEachChannelsTap(const Window& window, size_t rows, size_t channels, Work work) {
    window.forEachTap(0, rows, [=](size_t row, size_t tap, size_t source) {
        forEachChannel(channels,
                       [=](size_t i) { work(row * channels + i, source * channels + i, tap * channels + i); });
    });
}

/// Some narrow rows of one group, with room for their patches.
struct PatchBlock {
    size_t group;
    size_t first;
    size_t count;
    float* patches;
};

/// Calls `work` with each value's place among the patches, and on the wide side.
template <class Work>
EQUANT_KERNEL void forEachPatchValue(const Window& window, PatchBlock block, size_t inputs, size_t groups, Work work) {
    window.forEachTap(block.first, block.count, [=, taps = window.taps](size_t row, size_t tap, size_t source) {
        forEachChannel(inputs, [=](size_t i) {
            work((row * taps + tap) * inputs + i, (source * groups + block.group) * inputs + i);
        });
    });
}

/// The three maps between the wide side, the narrow side and the weights of a convolution. The two sides have their
/// channels last. A transposed convolution uses the same three in other roles. A patch is all that one narrow position
/// reads of a group, as taps by channels.
class Convolution {
public:
    Convolution(Window window, int64_t samples, const Shape& kernel, int64_t groups)
        : wideShape(imageShape(samples, kernel[1] * groups, window.wide)),
          narrowShape(imageShape(samples, kernel[0], window.narrow)),
          m_window(std::move(window)),
          m_rows(samples * m_window.narrowPositions),
          m_wideSize(samples * m_window.widePositions * kernel[1] * groups),
          m_groups(groups),
          m_inputs(kernel[1]),
          m_outputs(kernel[0] / groups),
          m_patch(m_window.taps * m_inputs),
          m_isDepthwise(m_inputs == 1 && m_outputs == 1),
          m_isPointwise(std::ranges::equal(m_window.sources, std::views::iota(0, int32_t(m_window.widePositions))) &&
                        m_window.taps == 1) {}

    void toNarrow(Tape& tape, const float* wide, const float* weights, float* narrow) const {
        const std::vector<float> own = arranged(weights);
        const float* filters = isArranged() ? weights : own.data();
        if (m_isDepthwise) {
            std::fill_n(narrow, m_rows * m_groups, 0.F);
            return forEachChannelsTap(m_window, m_rows, m_groups,
                                      [=](size_t n, size_t w, size_t f) { narrow[n] += wide[w] * filters[f]; });
        }
        forEachBlock(tape, [&](const PatchBlock& block) {
            multiply(patchesOf(wide, block), filtersOf(filters, block).transposed(), narrow + startOf(block),
                     m_groups * m_outputs, Write::Replace);
        });
    }

    void toWide(Tape& tape, const float* narrow, const float* weights, float* wide) const {
        const std::vector<float> own = arranged(weights);
        const float* filters = isArranged() ? weights : own.data();
        if (m_isDepthwise || !m_isPointwise) std::fill_n(wide, m_wideSize, 0.F);
        if (m_isDepthwise)
            return forEachChannelsTap(m_window, m_rows, m_groups,
                                      [=](size_t n, size_t w, size_t f) { wide[w] += narrow[n] * filters[f]; });
        forEachBlock(tape, [&](const PatchBlock& block) {
            multiply(rowsOf(narrow, block), filtersOf(filters, block),
                     m_isPointwise ? wide + block.group * m_inputs : block.patches,
                     m_isPointwise ? m_groups * m_inputs : m_patch, Write::Replace);
            if (!m_isPointwise) addPatches(block, wide);
        });
    }

    void toWeights(Tape& tape, const float* wide, const float* narrow, float* weights) const {
        std::vector<float> own(isArranged() ? 0 : weightCount());
        float* sums = isArranged() ? weights : own.data();
        if (isArranged()) std::fill_n(sums, weightCount(), 0.F);
        if (m_isDepthwise) {
            forEachChannelsTap(m_window, m_rows, m_groups,
                               [=](size_t n, size_t w, size_t f) { sums[f] += narrow[n] * wide[w]; });
            return isArranged() ? void() : transpose(sums, m_window.taps, m_groups, weights);
        }
        forEachBlock(tape, [&](const PatchBlock& block) {
            multiply(rowsOf(narrow, block).transposed(), patchesOf(wide, block),
                     sums + block.group * m_outputs * m_patch, m_patch, Write::Add);
        });
        for (size_t at = 0; at < own.size(); at += m_patch) transpose(sums + at, m_window.taps, m_inputs, weights + at);
    }

    Shape wideShape;
    Shape narrowShape;

private:
    [[nodiscard]] size_t weightCount() const { return m_groups * m_outputs * m_patch; }
    [[nodiscard]] bool isArranged() const { return m_window.taps == 1 || (m_inputs == 1 && !m_isDepthwise); }
    [[nodiscard]] size_t startOf(const PatchBlock& block) const {
        return (block.first * m_groups + block.group) * m_outputs;
    }

    /// With the channels last, as in a patch. Empty if they are so already.
    [[nodiscard]] std::vector<float> arranged(const float* weights) const {
        std::vector<float> filters(isArranged() ? 0 : weightCount());
        const size_t channels = m_isDepthwise ? m_groups : m_inputs;
        for (size_t at = 0; at < filters.size(); at += channels * m_window.taps)
            transpose(weights + at, channels, m_window.taps, &filters[at]);
        return filters;
    }

    void forEachBlock(Tape& tape, const std::function<void(const PatchBlock&)>& work) const {
        // Enough to pay for laying out the weights again.
        const size_t most = m_isPointwise ? m_rows : std::min<size_t>(m_rows, 384);
        std::vector<float> patches(m_isPointwise ? 0 : most * m_patch);
        for (size_t first = 0; first < m_rows; first += most) {
            tape.check();
            for (size_t group = 0; group < m_groups; ++group)
                work({group, first, std::min(most, m_rows - first), patches.data()});
        }
    }

    [[nodiscard]] MatrixView filtersOf(const float* filters, const PatchBlock& block) const {
        return {filters + block.group * m_outputs * m_patch, m_outputs, m_patch};
    }

    [[nodiscard]] MatrixView rowsOf(const float* narrow, const PatchBlock& block) const {
        return {narrow + startOf(block), block.count, m_outputs, m_groups * m_outputs};
    }

    [[nodiscard]] MatrixView patchesOf(const float* wide, const PatchBlock& block) const {
        if (m_isPointwise) return {wide + block.group * m_inputs, m_rows, m_inputs, m_groups * m_inputs};
        std::fill_n(block.patches, block.count * m_patch, 0.F);
        forEachPatchValue(m_window, block, m_inputs, m_groups,
                          [patches = block.patches, wide](size_t own, size_t source) { patches[own] = wide[source]; });
        return {block.patches, block.count, m_patch};
    }

    void addPatches(const PatchBlock& block, float* wide) const {
        forEachPatchValue(m_window, block, m_inputs, m_groups,
                          [patches = block.patches, wide](size_t own, size_t source) { wide[source] += patches[own]; });
    }

    Window m_window;
    size_t m_rows;
    size_t m_wideSize;
    size_t m_groups;
    size_t m_inputs;  ///< these two for each group
    size_t m_outputs;
    size_t m_patch;
    bool m_isDepthwise;
    bool m_isPointwise;  ///< the wide side's rows are the patches
};

EQUANT_KERNEL void addToRows(float* rows, size_t size, const float* row, size_t length) {
    for (size_t at = 0; at < size; at += length) {
#pragma omp simd
        for (size_t i = 0; i < length; ++i) rows[at + i] += row[i];
    }
}

EQUANT_KERNEL void addRows(const float* rows, size_t size, float* sums, size_t length) {
    for (size_t at = 0; at < size; at += length) {
#pragma omp simd
        for (size_t i = 0; i < length; ++i) sums[i] += rows[at + i];
    }
}

void convolve(Call& call) {
    Tape& tape = call.tape;
    const bool widens = call.node.is("ConvTranspose");
    const Shape& kernel = call.input(1).shape;
    const int64_t groups = call.node.integer("group", 1);
    if (call.input(0).shape.at(1) != (widens ? kernel[0] : kernel[1] * groups))
        throw std::invalid_argument(call.node.name + " gets another number of channels than its weights have");
    const Convolution& maps = call.remembered(kEveryInput, [&] {
        const Shape& shape = call.input(0).shape;
        return Convolution(Window::of(call.node, shape, {kernel.begin() + 2, kernel.end()}), shape[0], kernel, groups);
    });
    Value& x = tape.inLayout(call.input(0), Layout::ChannelsLast);
    Value& w = tape.plain(call.input(1));
    Value* bias = call.optional(2);
    const Fresh y = tape.fresh(widens ? maps.wideShape : maps.narrowShape, Layout::ChannelsLast, true);
    const size_t channels = y.value.shape[1];
    (maps.*(widens ? &Convolution::toWide : &Convolution::toNarrow))(tape, x.data, w.data, y.data);
    if (bias != nullptr) addToRows(y.data, y.value.size, bias->data, channels);
    tape.record(y.value, [=, &maps, &tape, &x, &w, size = y.value.size](float* gradient) {
        if (bias != nullptr && bias->differentiable) addRows(gradient, size, tape.gradientOf(*bias), channels);
        if (w.differentiable) {
            float* ofWeights = tape.allocate(w.size);
            maps.toWeights(tape, widens ? gradient : x.data, widens ? x.data : gradient, ofWeights);
            tape.handOver(ofWeights, w);
        }
        if (x.differentiable) {
            float* ofInput = tape.allocate(x.size);
            (maps.*(widens ? &Convolution::toNarrow : &Convolution::toWide))(tape, gradient, w.data, ofInput);
            tape.handOver(ofInput, x);
        }
    });
    call.give(y.value);
}

}  // namespace

void addConvolutions(OperatorTable& table) { table["Conv"] = table["ConvTranspose"] = {convolve, kEveryInput}; }

}  // namespace equant::autodiff
