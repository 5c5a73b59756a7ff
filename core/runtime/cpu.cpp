#include "core/runtime/cpu.h"

#include "core/base/text.h"

#include <sys/utsname.h>

#include <array>

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace equant {

std::string cpuName() {
#ifdef __x86_64__
    constexpr unsigned kFirstLeaf = 0x80000002;
    std::array<unsigned, 13> words{};
    for (size_t at = 0; at < 12; at += 4)
        __get_cpuid(kFirstLeaf + at / 4, &words[at], &words[at + 1], &words[at + 2], &words[at + 3]);
    return std::string(trimmed(reinterpret_cast<const char*>(words.data()))) +
           (cpuHasDotProduct() ? " (VNNI)" : " (no VNNI)");
#else
    utsname system{};
    uname(&system);
    return system.machine;
#endif
}

bool cpuHasDotProduct() {
#ifdef __x86_64__
    unsigned eax = 0;
    unsigned ebx = 0;
    unsigned ecx = 0;
    unsigned edx = 0;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) != 0 && (ecx & bit_AVX512VNNI) != 0) return true;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0 && (eax & bit_AVXVNNI) != 0;
#else
    return true;
#endif
}

}  // namespace equant
