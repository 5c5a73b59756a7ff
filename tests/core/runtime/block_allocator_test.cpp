#include "core/runtime/block_allocator.h"
#include "core/base/random.h"
#include "tests/support/suite.h"

#include <onnxruntime_c_api.h>

#include <span>

namespace equant::test {

class BlockAllocatorTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void blocksAreAlignedAndApart() {
        OrtAllocator* allocator = blockAllocator();
        std::vector<std::span<uint8_t>> blocks;
        for (const size_t size : Random(1).permutation(200)) {
            auto* start = static_cast<uint8_t*>(allocator->Alloc(allocator, size + 1));
            QCOMPARE(reinterpret_cast<uintptr_t>(start) % 64, 0U);
            std::ranges::fill(blocks.emplace_back(start, size + 1), uint8_t(size + 1));
        }
        for (const std::span<uint8_t> block : blocks) {
            QCOMPARE(size_t(std::ranges::count(block, uint8_t(block.size()))), block.size());
            allocator->Free(allocator, block.data());
        }
    }

    void aSizeThatWouldWrapIsRefused() {
        OrtAllocator* allocator = blockAllocator();
        QVERIFY_THROWS_EXCEPTION(std::bad_alloc, allocator->Alloc(allocator, SIZE_MAX - 8));
    }
};

EQUANT_SUITE(BlockAllocatorTest)

}  // namespace equant::test

#include "block_allocator_test.moc"
