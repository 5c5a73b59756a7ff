#pragma once

struct OrtAllocator;

namespace equant {

/// Aligned memory for ONNX Runtime, cut from plain blocks. Its own allocator asks glibc for aligned ones, and glibc
/// cannot reuse such a block for the same size once something small has settled beside it. The process would then grow
/// by a tensor with every sample.
OrtAllocator* blockAllocator();

}  // namespace equant
