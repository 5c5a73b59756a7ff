#include "core/base/text.h"
#include "core/data/formats/texts.h"
#include "core/data/samples/sample_forms.h"
#include "core/data/samples/text_feeds.h"

#include <numeric>

namespace equant::forms {
namespace {

constexpr Message kNoTokenizer{"no-tokenizer", "It holds texts, but there is no tokenizer.json beside the model.",
                               "Give the model's tokenizer with --tokenizer."};
constexpr Message kTextLabelsUnused{"labels-unused", "The labels in this file were not used: %1"};
constexpr Message kLabelsWithoutUse{"labels-unused",
                                    "The labels in this file were not used, since the model gives no classes."};
constexpr Message kAnswersUnfit{"labels-unfit",
                                "It holds questions with answers, but the model does not point at answers.",
                                "Give data for this model's task, or the texts alone."};
constexpr Message kTargetsUneven{"labels-unfit", "It has %1 lines, but there are %2 texts.",
                                 "Give one line for each text, or a table with 'source' and 'target'."};
constexpr Message kTargetMissing{"labels-unfit", "Line or entry %1 has no target, but others do.",
                                 "Give one for all, or for none."};
constexpr Message kTextsTokenized{"texts", "Texts are tokenized by %1, with at most %2 tokens."};
constexpr uint64_t kLargestTextFile = 256 << 20;
constexpr size_t kUsualTokens = 512;
constexpr size_t kUsualTokensToAnswer = 384;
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
    return {.most = std::min(destination.hasState ? kUsualTokensWithCache
                                                  : (destination.answers ? kUsualTokensToAnswer : kUsualTokens),
                             stated),
            .padsAsFiled = pads,
            .cutsAsFiled = stated == SIZE_MAX};
}

Path tokenizerFileOf(const Feeding& feeding) {
    return feeding.sequence.tokenizer.empty() ? feeding.description.tokenizer : feeding.sequence.tokenizer;
}

Labels labelsOf(const std::vector<TextSample>& texts, const Names& samples, const Names& known) {
    std::vector<TableRow> rows;
    for (const TextSample& text : texts) rows.push_back({text.line, {lowerCase(text.label.value_or(""))}});
    return labelsFromRows(rows, samples, known);
}

void feedWholeTexts(SampleSource& source, const std::vector<TextSample>& texts, const TextFeeder& feeder,
                    const std::string& prefix) {
    source.load = [all = std::make_shared<const std::vector<TextSample>>(texts), feeder, prefix](size_t sample) {
        return feeder.feedOf(
            feeder.tokenizer.encode(prefix + all->at(sample).text, all->at(sample).second, feeder.limits));
    };
    std::map<size_t, size_t> fromLine;
    for (const TextSample& sample : texts) {
        const size_t nth = ++fromLine[sample.line];
        source.names.push_back(nth == 1 ? std::to_string(sample.line) : fmt::format("{}.{}", sample.line, nth));
        source.texts.push_back(sample.text + (sample.second ? " | " + *sample.second : ""));
    }
}

Truths targetsOf(const std::vector<TextSample>& texts) {
    const auto hasTarget = [](const TextSample& text) { return !text.target.value_or("").empty(); };
    if (std::ranges::none_of(texts, hasTarget)) return {};
    Truths truths{Truths::Kind::Texts};
    for (const TextSample& text : texts) {
        if (!hasTarget(text)) throw Error(failure(kTargetMissing, text.line));
        truths.each.push_back({.text = *text.target});
    }
    return truths;
}

void takeClassLabels(SampleSource& source, const std::vector<TextSample>& texts, const Destination& destination,
                     const Path& file) {
    const auto hasLabel = [](const TextSample& text) { return text.label.has_value(); };
    const bool areRelevances = !source.truths.groups.empty() && destination.classes != 2;
    if (std::ranges::none_of(texts, hasLabel) || areRelevances || !destination.labels.empty()) return;
    if (destination.classes == 0 || destination.answers)
        return source.findings.push_back(note(kLabelsWithoutUse).in(file));
    try {
        source.labels = labelsOf(texts, source.names, destination.feeding->classNames());
    } catch (const Error& error) {
        // A test set often has -1 for every label.
        source.findings.push_back(warning(kTextLabelsUnused, error.diagnostic().text()).in(file));
    }
}

}  // namespace

Feed TextFeeder::feedOf(const Encoding& encoding) const {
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

bool holdsTexts(const Path& file, const Destination& destination) {
    if (!isTextFile(file) || tokenInputOf(destination) == nullptr) return false;
    return !isList(file) || std::ranges::none_of(listedFiles(file, 1), [](const Path& listed) {
        return isOneOf(extensionOf(listed), {".npz", ".npy", ".raw"});
    });
}

SampleSource openTexts(const Path& file, const Destination& destination) {
    const Feeding& feeding = *destination.feeding;
    const bool tags = feeding.description.task == "token-classification";
    const TextUse use{destination.embeds && feeding.description.generation.value,
                      tags ? feeding.classNames() : Names()};
    Texts read = parseTexts(readTextFile(file, kLargestTextFile), extensionOf(file), use);
    std::vector<TextSample>& texts = read.samples;
    if (texts.empty()) return {};
    SampleSource source{.tokenizer = tokenizerOf(feeding)};
    if (!source.tokenizer) throw Error(failure(kNoTokenizer));
    const ValueInfo& tokens = *tokenInputOf(destination);
    const TextFeeder feeder{*source.tokenizer, limitsFor(destination, tokens), tokens.name, destination.inputs};
    source.findings = {note(kTextsTokenized, tokenizerFileOf(feeding).filename().string(), feeder.limits.most)};
    for (const Diagnostic& finding : read.findings) source.findings.push_back(finding.in(file));

    const auto any = [&](const auto& test) { return std::ranges::any_of(texts, test); };
    if (any([](const TextSample& text) { return !text.words.empty(); }) || (tags && !texts[0].second)) {
        feedTaggedWords(source, texts, feeder);
    } else if (destination.answers && texts[0].second) {
        feedQuestions(source, texts, feeder);
    } else {
        if (!destination.hasState && any([](const TextSample& text) { return text.answers && !text.answers->empty(); }))
            throw Error(failure(kAnswersUnfit));
        source.truths = areRanked(texts, destination) ? relevancesOf(texts, destination.embeds) : targetsOf(texts);
        feedWholeTexts(source, texts, feeder, feeding.description.text.valueOr({}).prefix);
    }
    takeClassLabels(source, texts, destination, file);
    if (source.truths.kind != Truths::Kind::None) source.truths.source = file;
    source.fileOf = [file, names = source.names](size_t sample) {
        return fmt::format("{}:{}", file.string(), names.at(sample));
    };
    return source;
}

void readTargetsInto(SampleSource& source, const Path& file) {
    const std::vector<TextSample> lines =
        blaming(file, [&] { return parseTexts(readTextFile(file, kLargestTextFile), extensionOf(file)).samples; });
    if (lines.size() != source.names.size())
        throw Error(failure(kTargetsUneven, lines.size(), source.names.size()).in(file));
    source.truths = {.kind = Truths::Kind::Texts, .source = file};
    for (const TextSample& line : lines) source.truths.each.push_back({.text = line.text});
}

}  // namespace equant::forms

std::optional<equant::Tokenizer> equant::tokenizerOf(const Feeding& feeding) {
    const Path file = forms::tokenizerFileOf(feeding);
    if (file.empty()) return {};
    // The model's settings belong to its own tokenizer.
    const bool isOwn = isSameFile(file, feeding.description.tokenizer);
    return Tokenizer::load(file, isOwn ? feeding.description.text.valueOr({}).tokenizer : TokenizerSettings());
}
