#include "core/base/memory.h"

#include <malloc.h>
#include <atomic>

namespace equant {
namespace {

std::atomic<bool> freedMemoryIsKept = false;

}  // namespace

bool keepsFreedMemory() { return freedMemoryIsKept; }

void returnFreedMemory() {
#ifdef M_TOP_PAD
    malloc_trim(0);
#endif
}

void keepFreedMemory() {
    freedMemoryIsKept = true;
#ifdef M_TOP_PAD
    constexpr int kMegabyte = 1 << 20;
    // NOLINTBEGIN(concurrency-mt-unsafe): called before any thread starts
    mallopt(M_MMAP_THRESHOLD, 32 * kMegabyte);
    mallopt(M_TRIM_THRESHOLD, 128 * kMegabyte);
    mallopt(M_TOP_PAD, 64 * kMegabyte);
    // NOLINTEND(concurrency-mt-unsafe)
#endif
}

}  // namespace equant
