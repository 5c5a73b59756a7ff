#include "core/base/memory.h"

#include <atomic>
#include "core/platform/process.h"

namespace equant {
namespace {

std::atomic<bool> freedMemoryIsKept = false;

}  // namespace

bool keepsFreedMemory() { return freedMemoryIsKept; }

void returnFreedMemory() { platform::releaseFreedBlocks(); }

void keepFreedMemory() {
    freedMemoryIsKept = true;
    platform::keepFreedBlocks();
}

}  // namespace equant
