#include "core/data/formats/texts.h"
#include "core/base/encoding.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

/// The first byte picks the file's ending, and whether the model writes.
void readTexts(std::string_view bytes) {
    if (bytes.empty()) return;
    const std::vector<std::string> endings{".txt", ".csv", ".jsonl"};
    for (const TextSample& sample : parseTexts(decodeText(bytes.substr(1)), endings[uint8_t(bytes[0]) % endings.size()],
                                               {.writes = uint8_t(bytes[0]) > 127})
                                        .samples)
        require(sample.line > 0 && !sample.text.empty() &&
                (sample.tags.empty() || sample.tags.size() == sample.words.size()));
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readTexts)
