#pragma once

#include <string>

namespace equant {

/// As the CPU names itself, and whether it has dot products.
std::string cpuName();

/// Whether this CPU has integer dot-product instructions. Without them, uint8 × int8 kernels saturate and int8 is slow.
bool cpuHasDotProduct();

/// How many floats the CPU multiplies and adds at once.
int cpuFloatLanes();

}  // namespace equant
