#pragma once

namespace equant {

/// Whether this CPU has integer dot-product instructions. Without them, uint8 × int8 kernels saturate and int8 is slow.
bool cpuHasDotProduct();

}  // namespace equant
