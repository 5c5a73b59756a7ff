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

Tensor tensorAt(const std::string& name, const nlohmann::json& entry, const Bytes& data) {
    const DataType type = typeNamed(name, entry.at("dtype"));
    const std::vector<uint64_t> sizes = countsIn(entry.at("shape"));
    const std::vector<uint64_t> ends = countsIn(entry.at("data_offsets"));
    const size_t width = bitsOf(type) / 8;
    auto bytes = double(width);
    for (const uint64_t size : sizes) bytes *= size > data.view.size() ? NAN : double(size);
    if (ends.size() != 2 || ends[0] > ends[1] || ends[1] > data.view.size() || bytes != double(ends[1] - ends[0]))
        throw Error(failure(kTensorUnfit, name));
    Bytes values = data.slice(ends[0], ends[1] - ends[0]);
    // Old writers did not pad the header.
    if (reinterpret_cast<uintptr_t>(values.view.data()) % width != 0) values = Bytes::of(std::string(values.view));
    return {type, Shape(sizes.begin(), sizes.end()), values};
}

}  // namespace

NamedTensors parseSafetensors(const Bytes& file) try {
    uint64_t length = 0;
    if (file.view.size() < sizeof length) throw Error(failure(kNotSafetensors));
    std::memcpy(&length, file.view.data(), sizeof length);
    if (length > std::min<uint64_t>(kLongestHeader, file.view.size() - sizeof length))
        throw Error(failure(kNotSafetensors));
    const auto header = nlohmann::json::parse(file.view.substr(sizeof length, length));
    if (!header.is_object()) throw Error(failure(kNotSafetensors));
    const Bytes data = file.slice(sizeof length + length, std::string_view::npos);
    NamedTensors tensors;
    for (const auto& [name, entry] : header.items()) {
        if (name != "__metadata__") tensors[name] = tensorAt(name, entry, data);
    }
    return tensors;
} catch (const nlohmann::json::exception&) {
    throw Error(failure(kNotSafetensors));
}

}  // namespace equant
