#pragma once

#include "core/data/samples/samples.h"

namespace equant {

/// Samples in stacks that are large enough to keep a core busy, and small enough for its cache.
struct Stacks {
    Samples samples;
    size_t height = 1;  ///< batches of `samples` in each stack

    /// How many samples a graph is best given at once; 1 unless its first axis is free and counts samples.
    static size_t heightFor(const Graph& graph, const Samples& samples);

    [[nodiscard]] size_t size() const { return (samples.batchCount() + height - 1) / height; }
    [[nodiscard]] Batch operator[](size_t index) const;
};

}  // namespace equant
