#pragma once

#include <string>

namespace equant::tokenizing {

/// The tokenizer.json that stands for a SentencePiece model of unigrams, with the ids of a vocab.json. Either may have
/// 128 MB, and the ids go up to a million.
std::string describeMarian(std::string_view model, std::string_view vocabulary);

}  // namespace equant::tokenizing
