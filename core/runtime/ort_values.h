#pragma once

#include "core/graph/tensor.h"
#include "core/runtime/ort_library.h"

namespace equant {

/// It borrows the tensor's memory.
Ort::Value toValue(const Tensor& tensor);
/// A map gives its values, in the order of its keys. A sequence gives its elements as rows, or one after another if
/// their shapes differ.
Tensor toTensor(Ort::Value value);

}  // namespace equant
