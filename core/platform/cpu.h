#pragma once

#include <string>

namespace equant {

/// As the CPU names itself, and whether it has dot products.
std::string cpuName();

/// Whether its uint8 × int8 kernels saturate, as they do on x86 without VNNI. On ARM they never do.
bool cpuSaturatesProducts();

/// How many floats the CPU multiplies and adds at once.
int cpuFloatLanes();

}  // namespace equant
