#pragma once

#include "core/tasks/task.h"

namespace equant {

using Direction = std::vector<float>;
float cosineOf(const Direction& first, const Direction& second);

/// Reads a sample's embedding off a model's results.
struct Embedder {
    explicit Embedder(const Subject& subject);

    /// Pooled over the tokens that are no padding, with a length of 1.
    [[nodiscard]] Direction directionIn(const Case& one, size_t side) const;

    std::string output;  ///< one that is pooled already, or else the first
    Pooling pooling;
};

}  // namespace equant
