#include "core/base/text.h"
#include "core/data/formats/texts.h"
#include "core/data/samples/sample_forms.h"

#include <numeric>

namespace equant::forms {
namespace {

constexpr Message kNoTokenizer{"no-tokenizer", "It holds texts, but there is no tokenizer.json beside the model.",
                               "Give the model's tokenizer with --tokenizer."};
constexpr Message kTextLabelsUnused{"labels-unused", "The labels in this file were not used: %1"};
constexpr Message kTextsTokenized{"texts", "Texts are tokenized by %1, with at most %2 tokens."};
constexpr uint64_t kLargestTextFile = 256 << 20;
constexpr size_t kUsualTokens = 512;
/// A language model's scores for one token take as much room as an image.
constexpr size_t kUsualTokensWithCache = 128;

const ValueInfo* tokenInputOf(const Destination& destination) {
    const auto holdsTokens = [](const ValueInfo& input) {
        return (input.type == DataType::Int64 || input.type == DataType::Int32) &&
               (!input.shape || input.shape->size() == 2);
    };
    auto found = std::ranges::find(destination.inputs, kTokenIds, &ValueInfo::name);
    if (found == destination.inputs.end()) found = std::ranges::find_if(destination.inputs, holdsTokens);
    return found == destination.inputs.end() ? nullptr : &*found;
}

bool isMask(const ValueInfo& input) { return isOneOf(input.name, {"attention_mask", "input_mask"}); }

TokenLimits limitsFor(const Destination& destination, const ValueInfo& tokens) {
    if (tokens.shape && tokens.shape->back() > 1 && !destination.hasState) return {size_t(tokens.shape->back()), true};
    // Nobody reads the results for masked tokens, yet they would outweigh the text's in every figure and verdict.
    const bool pads = std::ranges::none_of(destination.inputs, isMask);
    if (const size_t most = destination.feeding->sequence.maxTokens; most > 0)
        return {.most = most, .padsAsFiled = pads, .cutsAsFiled = false};
    // Transformers sets the length anew for each call, so the tokenizer's file only has the last one that was used.
    const size_t stated = destination.feeding->description.text.valueOr({}).longest;
    return {.most = std::min(destination.hasState ? kUsualTokensWithCache : kUsualTokens, stated),
            .padsAsFiled = pads,
            .cutsAsFiled = stated == SIZE_MAX};
}

Path tokenizerFileOf(const Feeding& feeding) {
    return feeding.sequence.tokenizer.empty() ? feeding.description.tokenizer : feeding.sequence.tokenizer;
}

Feed feedOfText(const Encoding& encoding, const std::string& tokenInput, const std::vector<ValueInfo>& inputs) {
    const auto row = [](const Shape& values) { return Tensor({1, std::ssize(values)}, values); };
    Shape positions(encoding.mask.size());
    std::exclusive_scan(encoding.mask.begin(), encoding.mask.end(), positions.begin(), int64_t(0));
    Feed feed{{tokenInput, row(encoding.ids)}};
    for (const ValueInfo& input : inputs) {
        if (isMask(input)) feed[input.name] = row(encoding.mask);
        if (isOneOf(input.name, {"token_type_ids", "segment_ids"})) feed[input.name] = row(encoding.types);
        if (input.name == "position_ids") feed[input.name] = row(positions);
    }
    return feed;
}

Labels labelsOf(const std::vector<TextSample>& texts, const Names& samples, const Names& known) {
    std::vector<TableRow> rows;
    for (const TextSample& text : texts) rows.push_back({text.line, {lowerCase(text.label.value_or(""))}});
    return labelsFromRows(rows, samples, known);
}

}  // namespace

bool holdsTexts(const Path& file, const Destination& destination) {
    if (!isTextFile(file) || tokenInputOf(destination) == nullptr) return false;
    return !isList(file) || std::ranges::none_of(listedFiles(file, 1), [](const Path& listed) {
        return isOneOf(extensionOf(listed), {".npz", ".npy", ".raw"});
    });
}

SampleSource openTexts(const Path& file, const Destination& destination) {
    const Feeding& feeding = *destination.feeding;
    Texts read = parseTexts(readTextFile(file, kLargestTextFile), extensionOf(file));
    const auto texts = std::make_shared<const std::vector<TextSample>>(std::move(read.samples));
    if (texts->empty()) return {};
    SampleSource source{
        .fileOf = [=](size_t sample) { return fmt::format("{}:{}", file.string(), texts->at(sample).line); }};
    source.tokenizer = tokenizerOf(feeding);
    if (!source.tokenizer) throw Error(failure(kNoTokenizer));
    const ValueInfo& tokens = *tokenInputOf(destination);
    const TokenLimits limits = limitsFor(destination, tokens);
    source.findings = {note(kTextsTokenized, tokenizerFileOf(feeding).filename().string(), limits.most)};
    for (const Diagnostic& finding : read.findings) source.findings.push_back(finding.in(file));
    source.load = [texts, tokenizer = *source.tokenizer, limits, prefix = feeding.description.text.valueOr({}).prefix,
                   name = tokens.name, inputs = destination.inputs](size_t sample) {
        return feedOfText(tokenizer.encode(prefix + texts->at(sample).text, texts->at(sample).second, limits), name,
                          inputs);
    };
    for (const TextSample& sample : *texts) {
        source.names.push_back(std::to_string(sample.line));
        source.texts.push_back(sample.text + (sample.second ? " | " + *sample.second : ""));
    }
    const auto hasLabel = [](const TextSample& text) { return text.label.has_value(); };
    if (std::ranges::none_of(*texts, hasLabel) || destination.classes == 0 || !destination.labels.empty())
        return source;
    try {
        source.labels = labelsOf(*texts, source.names, feeding.classNames());
    } catch (const Error& error) {
        // A test set often has -1 for every label.
        source.findings.push_back(warning(kTextLabelsUnused, error.diagnostic().text()).in(file));
    }
    return source;
}

}  // namespace equant::forms

std::optional<equant::Tokenizer> equant::tokenizerOf(const Feeding& feeding) {
    const Path file = forms::tokenizerFileOf(feeding);
    if (file.empty()) return {};
    // The model's settings belong to its own tokenizer.
    const bool isOwn = isSameFile(file, feeding.description.tokenizer);
    return Tokenizer::load(file, isOwn ? feeding.description.text.valueOr({}).tokenizer : TokenizerSettings());
}
