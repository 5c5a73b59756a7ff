#pragma once

#include "core/runtime/session.h"

#include <mutex>

namespace equant {

/// Tensors for many batches: in memory up to a budget, and in a scratch file beyond it. Safe across threads.
class FeedStore {
public:
    FeedStore(size_t batches, uint64_t budget) : m_slots(batches), m_budget(budget) {}

    [[nodiscard]] size_t size() const { return m_slots.size(); }
    void put(size_t batch, const Feed& tensors);
    /// Those of `names` that are stored.
    [[nodiscard]] Feed get(size_t batch, const Names& names) const;
    void erase(const std::string& name);
    [[nodiscard]] uint64_t bytesInMemory() const;

private:
    /// One file for each name, so that erasing a tensor frees its disk space.
    struct Spill {
        File file = File::temporary();
        uint64_t end = 0;
    };
    struct Entry {
        Tensor tensor;  ///< null when spilled
        DataType type;
        Shape shape;
        std::shared_ptr<Spill> spill;
        uint64_t offset = 0;
        size_t length = 0;
    };

    mutable std::mutex m_mutex;
    std::vector<std::map<std::string, Entry>> m_slots;
    std::map<std::string, std::shared_ptr<Spill>> m_spills;
    uint64_t m_budget;
    uint64_t m_used = 0;
};

}  // namespace equant
