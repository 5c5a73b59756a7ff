#pragma once

#include "core/graph/tensor.h"

#include <atomic>

namespace equant {

/// A scratch file that holds tensors in place of memory. It lasts as long as any of them. Safe across threads.
class TensorFile {
public:
    [[nodiscard]] Tensor keep(const Tensor& tensor) {
        if (tensor.isNull()) return tensor;
        const uint64_t offset = m_end.fetch_add(tensor.byteSize());
        m_file->write(offset, tensor.bytes().view);
        return Tensor::deferred(tensor.type(), tensor.shape(), [file = m_file, offset, length = tensor.byteSize()] {
            return Bytes::of(file->read(offset, length));
        });
    }

private:
    std::shared_ptr<const File> m_file = std::make_shared<const File>(File::temporary());
    std::atomic<uint64_t> m_end = 0;
};

}  // namespace equant
