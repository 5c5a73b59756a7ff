#include "core/runtime/block_allocator.h"

#include "core/runtime/ort_library.h"

#include <cstdint>
#include <memory>

namespace equant {
namespace {

constexpr size_t kBlockAlignment = 64;
/// Some integer kernels read a little past their tensor's end.
constexpr size_t kOverrun = 64;

/// The block's own address stands just before the aligned one.
void* allocateAligned(OrtAllocator* /*self*/, size_t size) {
    if (size == 0) return nullptr;
    if (size > PTRDIFF_MAX) throw std::bad_alloc();
    size_t room = size + kOverrun + kBlockAlignment;
    void* block = ::operator new(sizeof(void*) + room);
    void* aligned = static_cast<char*>(block) + sizeof(void*);
    std::align(kBlockAlignment, size + kOverrun, aligned, room);
    static_cast<void**>(aligned)[-1] = block;
    return aligned;
}

void freeAligned(OrtAllocator* /*self*/, void* aligned) {
    if (aligned != nullptr) ::operator delete(static_cast<void**>(aligned)[-1]);
}

const OrtMemoryInfo* cpuMemory(const OrtAllocator* /*self*/) {
    // Never destroyed, like the environment that refers to it.
    static const OrtMemoryInfo* const info =
        Ort::MemoryInfo::CreateCpu(OrtDeviceAllocator, OrtMemTypeDefault).release();
    return info;
}

}  // namespace

OrtAllocator* blockAllocator() {
    loadOnnxRuntime();
    static OrtAllocator allocator{.version = kOrtInterface,
                                  .Alloc = allocateAligned,
                                  .Free = freeAligned,
                                  .Info = cpuMemory,
                                  .Reserve = allocateAligned};
    return &allocator;
}

}  // namespace equant
