#include "core/data/formats/npy.h"
#include "core/data/samples/conform.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readArray(std::string_view bytes) {
    const Tensor array = parseNpy({nullptr, bytes});
    if (array.type() == DataType::String) {
        require(array.strings().size() == array.size());
    } else {
        require(parseNpy(Bytes::of(toNpy(array))) == array);
    }
    const DataType type = bytes.size() % 2 == 0 ? DataType::Float : DataType::Int32;
    require(conform(array, {"x", type, Shape{kUnknownSize, 2, 1, kUnknownSize}}).size() == array.size());
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readArray)
