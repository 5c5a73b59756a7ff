#include "core/checkpoint/safetensors.h"

#include "core/base/diagnostic.h"

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstring>

namespace equant {
namespace {

constexpr Message kNotSafetensors{"bad-safetensors",
                                  "It is no safetensors file, or its header is damaged or above 100 MB.",
                                  "Download it again. A pointer of Git LFS holds no weights."};
constexpr Message kTensorUnfit{"bad-safetensors", "The tensor '%1' does not lie in the file as its header says.",
                               "The file may be cut short. Download it again."};
constexpr Message kTypeUnread{"checkpoint-type", "The tensor '%1' has the type %2.",
                              "Start from a checkpoint in float32, float16 or bfloat16."};

constexpr uint64_t kLongestHeader = 100'000'000;
constexpr size_t kMostAxes = 8;

DataType typeNamed(const std::string& name, const std::string& type) {
    if (type == "F32") return DataType::Float;
    if (type == "F16") return DataType::Float16;
    if (type == "BF16") return DataType::BFloat16;
    throw Error(failure(kTypeUnread, name, type));
}

std::vector<uint64_t> countsIn(const nlohmann::json& list) {
    if (!list.is_array() || list.size() > kMostAxes || !std::ranges::all_of(list, &nlohmann::json::is_number_unsigned))
        throw Error(failure(kNotSafetensors));
    return list;
}

Tensor tensorAt(const std::string& name, const nlohmann::json& entry, uint64_t start, uint64_t room,
                const ReadBytes& read) {
    const DataType type = typeNamed(name, entry.at("dtype"));
    const std::vector<uint64_t> sizes = countsIn(entry.at("shape"));
    const std::vector<uint64_t> ends = countsIn(entry.at("data_offsets"));
    const size_t width = bitsOf(type) / 8;
    auto bytes = double(width);
    for (const uint64_t size : sizes) bytes *= size > room ? NAN : double(size);
    if (ends.size() != 2 || ends[0] > ends[1] || ends[1] > room || bytes != double(ends[1] - ends[0]))
        throw Error(failure(kTensorUnfit, name));
    return Tensor::deferred(type, Shape(sizes.begin(), sizes.end()),
                            std::bind_front(read, start + ends[0], ends[1] - ends[0]));
}

}  // namespace

NamedTensors parseSafetensors(uint64_t size, const ReadBytes& read) try {
    uint64_t length = 0;
    if (size < sizeof length) throw Error(failure(kNotSafetensors));
    std::memcpy(&length, read(0, sizeof length).view.data(), sizeof length);
    if (length > std::min<uint64_t>(kLongestHeader, size - sizeof length)) throw Error(failure(kNotSafetensors));
    const auto header = nlohmann::json::parse(read(sizeof length, length).view);
    if (!header.is_object()) throw Error(failure(kNotSafetensors));
    const uint64_t start = sizeof length + length;
    NamedTensors tensors;
    for (const auto& [name, entry] : header.items()) {
        if (name != "__metadata__") tensors[name] = tensorAt(name, entry, start, size - start, read);
    }
    return tensors;
} catch (const nlohmann::json::exception&) {
    throw Error(failure(kNotSafetensors));
}

}  // namespace equant
