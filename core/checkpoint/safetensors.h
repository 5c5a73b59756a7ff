#pragma once

#include "core/graph/tensor.h"

#include <map>

namespace equant {

using NamedTensors = std::map<std::string, Tensor>;

/// The tensors stay where they lie, in their own type: float32, float16 or bfloat16. The header may have 100 MB.
NamedTensors parseSafetensors(const Bytes& file);

}  // namespace equant
