#include "core/run/feed_store.h"

namespace equant {

void FeedStore::put(size_t batch, const Feed& tensors) {
    for (const auto& [name, tensor] : tensors) {
        Entry entry{.type = tensor.type(), .shape = tensor.shape(), .length = tensor.byteSize()};
        {
            const std::scoped_lock lock(m_mutex);
            Entry& slot = m_slots.at(batch)[name];
            m_used -= slot.tensor.byteSize();
            if (m_used + entry.length <= m_budget) {
                entry.tensor = tensor;
                m_used += entry.length;
            } else {
                auto& spill = m_spills[name];
                if (!spill) spill = std::make_shared<Spill>();
                entry.spill = spill;
                entry.offset = spill->end;
                spill->end += entry.length;
            }
            slot = entry;
        }
        if (entry.spill) entry.spill->file.write(entry.offset, tensor.bytes().view);
    }
}

Feed FeedStore::get(size_t batch, const Names& names) const {
    Feed feed;
    for (const std::string& name : names) {
        std::unique_lock lock(m_mutex);
        const auto found = m_slots.at(batch).find(name);
        if (found == m_slots[batch].end()) continue;
        const Entry entry = found->second;
        lock.unlock();
        feed[name] =
            entry.spill ? Tensor(entry.type, entry.shape, Bytes::of(entry.spill->file.read(entry.offset, entry.length)))
                        : entry.tensor;
    }
    return feed;
}

void FeedStore::erase(const std::string& name) {
    const std::scoped_lock lock(m_mutex);
    for (auto& slot : m_slots) {
        if (const auto entry = slot.extract(name)) m_used -= entry.mapped().tensor.byteSize();
    }
    m_spills.erase(name);
}

uint64_t FeedStore::bytesInMemory() const {
    const std::scoped_lock lock(m_mutex);
    return m_used;
}

}  // namespace equant
