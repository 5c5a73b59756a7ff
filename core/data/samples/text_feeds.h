#pragma once

#include "core/data/formats/texts.h"
#include "core/data/samples/sample_forms.h"

// Texts whose labels are more than a class. Each of these fills in a source's samples and their truths.
namespace equant::forms {

/// How texts become a model's inputs.
struct TextFeeder {
    Tokenizer tokenizer;
    TokenLimits limits;
    std::string tokenInput;
    std::vector<ValueInfo> inputs;

    [[nodiscard]] Feed feedOf(const Encoding& encoding) const;
};

/// Each word is judged by its first token.
void feedTaggedWords(SampleSource& source, const std::vector<TextSample>& texts, const TextFeeder& feeder);
/// A long context gives several samples, which overlap.
void feedQuestions(SampleSource& source, const std::vector<TextSample>& texts, const TextFeeder& feeder);

/// Whether they are passages to be ranked for their queries.
bool areRanked(const std::vector<TextSample>& texts, const Destination& destination);
/// For a model that embeds one text at a time, `texts` become each query once and each passage alone.
Truths relevancesOf(std::vector<TextSample>& texts, bool embeds);

}  // namespace equant::forms
