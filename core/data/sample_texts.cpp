#include "core/base/text.h"
#include "core/data/class_names.h"
#include "core/data/model_folder.h"
#include "core/data/sample_forms.h"
#include "core/data/text_table.h"

#include <numeric>

namespace equant::forms {
namespace {

constexpr Message kNoTokenizer{"no-tokenizer", "It holds texts, but there is no tokenizer.json beside the model.",
                               "Give the model's tokenizer with --tokenizer."};
constexpr Message kTextLabelsUnused{"labels-unused", "The labels in this file were not used: %1"};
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
    if (destination.sequence.maxTokens > 0) return {.most = destination.sequence.maxTokens, .padsAsFiled = pads};
    const Json positions =
        settingsAround(destination.model->file, "config.json").value("max_position_embeddings", Json());
    return {.most = std::min(destination.hasState ? kUsualTokensWithCache : kUsualTokens,
                             positions.is_number_unsigned() ? positions.get<size_t>() : SIZE_MAX),
            .padsAsFiled = pads};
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

/// Names that the model knows get its numbers.
Labels labelsOf(const std::vector<TextSample>& texts, const Names& samples, const Graph& model) {
    Names known = classNamesOf(model, model.file);
    std::ranges::transform(known, known.begin(), lowerCase);
    Names labels;
    for (const TextSample& sample : texts) labels.push_back(lowerCase(sample.label.value_or("")));
    if (std::ranges::all_of(labels, [&](const std::string& label) { return contains(known, label); })) {
        for (std::string& label : labels) label = std::to_string(std::ranges::find(known, label) - known.begin());
    }
    std::vector<TableRow> rows;
    for (size_t i = 0; i < texts.size(); ++i) rows.push_back({texts[i].line, {labels[i]}});
    return labelsFromRows(rows, samples);
}

}  // namespace

bool holdsTexts(const Path& file, const Destination& destination) {
    if (!isTextFile(file) || tokenInputOf(destination) == nullptr) return false;
    return !isList(file) || std::ranges::none_of(listedFiles(file, 1), [](const Path& listed) {
        return isOneOf(extensionOf(listed), {".npz", ".npy", ".raw"});
    });
}

std::optional<Tokenizer> tokenizerOf(const SequenceOptions& options, const Path& model) {
    const Path file = options.tokenizer.empty() ? fileAround(model, "tokenizer.json") : options.tokenizer;
    return file.empty() ? std::nullopt : std::optional(Tokenizer::load(file));
}

SampleSource openTexts(const Path& file, const Destination& destination) {
    const auto texts = std::make_shared<const std::vector<TextSample>>(
        parseTexts(readTextFile(file, kLargestTextFile), extensionOf(file)));
    if (texts->empty()) return {};
    SampleSource source{
        .fileOf = [=](size_t sample) { return fmt::format("{}:{}", file.string(), texts->at(sample).line); }};
    source.tokenizer = tokenizerOf(destination.sequence, destination.model->file);
    if (!source.tokenizer) throw Error(failure(kNoTokenizer));
    const ValueInfo& tokens = *tokenInputOf(destination);
    source.load = [texts, tokenizer = *source.tokenizer, limits = limitsFor(destination, tokens), name = tokens.name,
                   inputs = destination.inputs](size_t sample) {
        return feedOfText(tokenizer.encode(texts->at(sample).text, texts->at(sample).second, limits), name, inputs);
    };
    for (const TextSample& sample : *texts) {
        source.names.push_back(std::to_string(sample.line));
        source.texts.push_back(sample.text + (sample.second ? " | " + *sample.second : ""));
    }
    if (!texts->front().label || destination.classes == 0 || !destination.labels.empty()) return source;
    try {
        source.labels = labelsOf(*texts, source.names, *destination.model);
    } catch (const Error& error) {
        // A test set often has -1 for every label.
        source.findings.push_back(note(kTextLabelsUnused, error.diagnostic().text()).in(file));
    }
    return source;
}

}  // namespace equant::forms
