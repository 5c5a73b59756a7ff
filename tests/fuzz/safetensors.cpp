#include "core/checkpoint/safetensors.h"

#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readWeights(std::string_view bytes) {
    for (const auto& [name, tensor] : parseSafetensors({nullptr, bytes}))
        require(tensor.toFloats().size() == tensor.size());
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readWeights)
