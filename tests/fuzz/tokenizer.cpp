#include "core/text/tokenizer.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readTokenizer(std::string_view bytes) {
    constexpr size_t kMostTokens = 24;
    const Tokenizer tokenizer(bytes);
    const Encoding one = tokenizer.encode("[CLS] A naïve ab  猫, 12 ﬁ!\n");
    const Encoding two = tokenizer.encode("ab ba", "b a", {kMostTokens, true});
    for (const Encoding& encoding : {one, two}) {
        require(encoding.types.size() == encoding.ids.size() && encoding.mask.size() == encoding.ids.size());
        std::ignore = tokenizer.decode(encoding.ids);
    }
    require(two.ids.size() >= kMostTokens);
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readTokenizer)
