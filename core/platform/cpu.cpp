#include "core/platform/cpu.h"

#include <array>

#ifdef __x86_64__
#include <cpuid.h>
#elif defined(__linux__) && defined(__aarch64__)
#include <sys/auxv.h>
#endif

namespace equant {

#ifdef __x86_64__

bool cpuSaturatesProducts() {
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_AVX512VNNI) != 0) return false;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) == 0 || (eax & bit_AVXVNNI) == 0;
}

std::string cpuName() {
    constexpr unsigned kFirstLeaf = 0x80000002;
    std::array<unsigned, 13> words{};
    for (size_t at = 0; at < 12; at += 4)
        __get_cpuid(kFirstLeaf + at / 4, &words[at], &words[at + 1], &words[at + 2], &words[at + 3]);
    std::string name = reinterpret_cast<const char*>(words.data());
    name.erase(name.find_last_not_of(' ') + 1).erase(0, name.find_first_not_of(' '));
    return name + (cpuSaturatesProducts() ? " (no VNNI)" : " (VNNI)");
}

int cpuFloatLanes() {
    if (__builtin_cpu_supports("avx512f")) return 16;
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? 8 : 4;
}

#else

bool cpuSaturatesProducts() { return false; }

std::string cpuName() {
#if defined(__linux__) && defined(__aarch64__)
    return (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0 ? "ARM64 (dot products)" : "ARM64 (no dot products)";
#else
    return "CPU";
#endif
}

int cpuFloatLanes() { return 4; }

#endif

}  // namespace equant
