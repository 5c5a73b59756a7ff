#include "core/text/sentence_piece.h"

#include "core/text/tokenizer.h"
#include "tests/fuzz/fuzzer.h"

namespace equant::fuzz {

void readSentencePiece(std::string_view bytes) {
    const Tokenizer tokenizer(tokenizing::describeMarian(bytes, R"({"</s>": 0, "<unk>": 1, "a": 2, "▁b": 4})"));
    require(tokenizer.encode("ba é").ids.back() == 0);
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readSentencePiece)
