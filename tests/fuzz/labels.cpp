#include "core/data/labels/labels.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readLabelTable(std::string_view bytes) {
    const Names samples{"a.jpg", "cats/b c.png", "7.jpg"};
    const std::vector<int64_t> labels = parseLabelTable(decodeText(bytes), samples).values;
    require(labels.size() == samples.size() && std::ranges::min(labels) >= 0);
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readLabelTable)
