#pragma once

#include "core/graph/tensor.h"

#include <map>

namespace equant {

using NamedTensors = std::map<std::string, Tensor>;

using ReadBytes = std::function<Bytes(uint64_t offset, size_t length)>;

/// The tensors are deferred, and keep their own type: float32, float16 or bfloat16. The header may have 100 MB.
NamedTensors parseSafetensors(uint64_t size, const ReadBytes& read);

inline NamedTensors parseSafetensors(const Bytes& file) {
    return parseSafetensors(file.view.size(), [file](uint64_t offset, size_t length) {
        return Bytes::of(std::string(file.view.substr(offset, length)));
    });
}

}  // namespace equant
