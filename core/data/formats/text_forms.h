#pragma once

#include "core/data/formats/table.h"
#include "core/data/formats/texts.h"

// The reader of each form of texts, for parseTexts to choose from.
namespace equant {

Texts textsInTable(std::string_view content, const TextUse& use);
/// For a row with headings of its own. Nothing if it is not clear which cell holds the text.
std::vector<TextSample> samplesInRecord(const std::vector<std::string>& headings, const TableRow& row,
                                        const TextUse& use);

/// Lines of JSON, a list, or SQuAD's nested form. They may nest 32 levels deep.
Texts textsInJson(std::string_view content, const TextUse& use);

/// CoNLL: a word and its tag on each line, and an empty line behind each sentence. Nothing for any other content.
std::optional<Texts> taggedTextsIn(std::string_view content, const TextUse& use);

}  // namespace equant
