#pragma once

#include "core/runtime/session.h"

// ONNX Runtime needs half as much memory again as a packed model's file has. So a large one runs in parts.
namespace equant {

/// Loads one part of the file after another, and moves all feeds through it. Calls `take(position, value)` with the
/// first output for each feed, and returns the milliseconds that each took in all.
std::vector<double> runInParts(const Path& file, std::vector<Feed> feeds,
                               const std::function<void(size_t, const Tensor&)>& take, const Context& context);

}  // namespace equant
