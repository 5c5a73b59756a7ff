#include "core/data/formats/texts.h"
#include "core/base/encoding.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

/// The first byte picks the file's ending.
void readTexts(std::string_view bytes) {
    if (bytes.empty()) return;
    const Names endings{".txt", ".csv", ".jsonl"};
    for (const TextSample& sample :
         parseTexts(decodeText(bytes.substr(1)), endings[uint8_t(bytes[0]) % endings.size()]).samples)
        require(sample.line > 0 && !sample.text.empty());
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readTexts)
