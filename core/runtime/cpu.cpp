#include "core/runtime/cpu.h"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace equant {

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
