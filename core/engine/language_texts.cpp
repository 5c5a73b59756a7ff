#include "core/engine/language_texts.h"

#include "core/base/json.h"
#include "core/base/random.h"
#include "core/data/samples/sample_source.h"
#include "core/graph/model_file.h"
#include "core/packing/parts.h"
#include "core/packing/survey.h"

namespace equant {
namespace {

constexpr Message kWritingTexts{"writing-texts", "Letting the model write its own samples"};
constexpr Message kFloatReply{"pane-float-reply", "Float's reply"};
constexpr Message kQuantizedReply{"pane-quantized-reply", "Quantized reply"};

constexpr TokenLimits kWholeText{.padsAsFiled = false, .cutsAsFiled = false};

/// What the tokenizer puts before every text.
Shape startOfTexts(const Tokenizer& tokenizer) {
    Shape start = tokenizer.encode("", {}, kWholeText).ids;
    start.erase(std::ranges::mismatch(start, tokenizer.encode("a", {}, kWholeText).ids).in1, start.end());
    return start;
}

int64_t drawToken(std::span<const float> logits, Random& random) {
    const float highest = std::ranges::max(logits);
    std::vector<float> sums;
    float sum = 0;
    for (const float logit : logits) sums.push_back(sum += logit > highest - 16 ? std::exp(logit - highest) : 0);
    return std::min(std::ranges::upper_bound(sums, random.unit() * sum) - sums.begin(), std::ssize(sums) - 1);
}

/// Calls `run(first, feeds, context)` for as many texts at a time as fit into memory, each as one prompt.
void forEachPass(const Samples& samples, const DecoderInputs& inputs, const Context& context,
                 const std::function<void(size_t, std::vector<Feed>, const Context&)>& run) {
    constexpr size_t kTokensInPass = 16384;
    for (size_t first = 0; first < samples.size();) {
        const size_t end = first + splitAtTokens(samples.splitAt(first).second, kTokensInPass).first.size();
        std::vector<Feed> feeds;
        for (size_t sample = first; sample < end; ++sample) {
            const Feed own = samples.load(sample);
            feeds.push_back(inputs.feedOf(rowOfTokens(own.at(kTokenIds).toIntegers()), 0, own));
        }
        run(first, std::move(feeds),
            context.part(double(first) / double(samples.size()), double(end) / double(samples.size())));
        first = end;
    }
}

}  // namespace

DecoderInputs decoderInputsOf(const Graph& model, const Recipe& recipe, const ModelDescription& description) {
    return {model, stateLinksOf(model, recipe.sequence), description};
}

std::pair<Samples, Samples> splitAtTokens(const Samples& samples, size_t tokens) {
    size_t count = 0;
    // A short text takes steps of its own, which cost as much as many tokens of a prompt.
    for (size_t sum = 0; count < samples.size() && sum < tokens; ++count)
        sum += std::max<size_t>(samples.load(count).at(kTokenIds).size(), 32);
    return samples.splitAt(count);
}

std::vector<Shape> windowsOf(const Samples& samples, size_t length, size_t tokens, size_t ofEach) {
    const Tokenizer* tokenizer = samples.tokenizer();
    const Shape start = tokenizer != nullptr ? startOfTexts(*tokenizer) : Shape();
    std::vector<Shape> windows;
    size_t count = 0;
    for (size_t sample = 0; sample < samples.size() && count < tokens; ++sample) {
        const Shape ids = tokenizer != nullptr ? tokenizer->encode(samples.caption(sample) + '\n', {}, kWholeText).ids
                                               : samples.load(sample).at(kTokenIds).toIntegers();
        // Nothing says how long a row of bare tokens may be.
        if (tokenizer == nullptr && !ids.empty()) windows.emplace_back();
        for (size_t i = start.size(); i < ids.size() && i - start.size() < ofEach && count < tokens; ++i, ++count) {
            if (windows.empty() || windows.back().size() >= length) windows.push_back(start);
            windows.back().push_back(ids[i]);
        }
    }
    return windows;
}

std::shared_ptr<const Examiner> nextTokenExaminer(const Graph& model, const Samples& samples) {
    const Task& task = tasks().at("language-model");
    std::unique_ptr<Examiner> examiner =
        task.examiner({model, samples, {}, {}, {{model.outputs[0].name, Tensor()}}, samples.feeding().classNames()});
    examiner->task = task.name;
    return examiner;
}

std::unique_ptr<Reference> stagedReference(const Graph& model, const DecoderInputs& inputs, const Samples& samples,
                                           const Context& context) {
    auto reference = std::make_unique<Reference>(model, samples, nextTokenExaminer(model, samples));
    forEachPass(samples, inputs, context, [&](size_t first, std::vector<Feed> feeds, const Context& own) {
        const auto put = [&](size_t i, const Tensor& logits) {
            reference->put(first + i, {{model.outputs[0].name, logits}});
        };
        runInStages(model, std::move(feeds), put, own);
    });
    return reference;
}

Accuracy compareInParts(const Reference& reference, const Path& file, const DecoderInputs& inputs,
                        const Context& context) {
    std::vector<SampleErrors> errors(reference.samples().size());
    forEachPass(reference.samples(), inputs, context, [&](size_t first, std::vector<Feed> feeds, const Context& own) {
        const auto compare = [&](size_t i, const Tensor& logits) {
            errors[first + i] = reference.errorsOf(first + i, {{inputs.logits(), logits}}).at(0);
        };
        runInParts(file, std::move(feeds), compare, own);
    });
    return reference.accuracyFrom(errors);
}

bool writesOwnTexts(const Document& document) {
    const Recipe& recipe = document.recipe;
    return recipe.data.empty() && recipe.hasRanges() &&
           (recipe.preset != Preset::Fast || !recipe.goal.bounds.empty()) &&
           !(recipe.sequence.tokenizer.empty() && document.description->tokenizer.empty());
}

void writeOwnTexts(const Document& document, const Path& file, const Context& context) {
    constexpr size_t kRounds = 4;
    constexpr size_t kTextsInRound = 16;
    const Graph& graph = *document.original;
    const Context own = context.part(0, 1, kWritingTexts);
    Survey survey(graph, {{weightBytesOf(graph) > 4 * context.largeModelBytes ? Precision::Int4 : Precision::Int8}});
    SurveyState state;
    while (!survey.isDone(state)) survey.step(state, own.part(0, 0.1));
    const Session model = sessionThroughFile(lowerPacked(graph, state.layers), context.backend);

    const Tokenizer tokenizer =
        tokenizerOf({.sequence = document.recipe.sequence, .description = *document.description}).value();
    const DecoderInputs inputs = decoderInputsOf(graph, document.recipe, *document.description);
    const Shape start = startOfTexts(tokenizer);
    const size_t length =
        std::clamp<size_t>(document.description->text.valueOr({}).longest, start.size() + 2, 96) - start.size() - 1;
    const size_t vocabulary = Layer::of(graph, *cutIntoStages(graph).back().layers.at(0)).value().outputs();
    Names lines(kRounds);
    own.part(0.1, 1).forEach(kRounds, [&](size_t round, size_t) {
        Random random(document.recipe.seed * kRounds + round);
        std::vector<Tensor> prompts;
        for (size_t text = 0; text < kTextsInRound; ++text) {
            // Vocabularies begin with special tokens and single bytes, and go on with the commonest words.
            Shape prompt = start;
            prompt.push_back(int64_t(vocabulary / 100 + random.below(vocabulary / 10 + 1)));
            prompts.push_back(rowOfTokens(prompt));
        }
        for (const Shape& tokens : inputs.write(
                 model, Tensor::concatenate(prompts), length,
                 [&](std::span<const float> logits) { return drawToken(logits, random); }, context))
            lines[round] += Json{{"text", tokenizer.decode(tokens)}}.dump() + '\n';
    });
    writeFile(file, joined(lines, ""));
}

void addReplies(Exhibit& exhibit, const Samples& samples, const DecoderInputs& inputs,
                const Both<const Session*>& models, const Context& context) {
    Shape prompt = samples.load(exhibit.position).at(kTokenIds).toIntegers();
    const size_t length = std::min<size_t>(prompt.size() / 2, 24);
    if (samples.tokenizer() == nullptr || length == 0) return;
    prompt.resize(length);
    const auto likeliest = [](std::span<const float> logits) {
        return std::ranges::max_element(logits) - logits.begin();
    };
    const Both<Shape> replies{inputs.write(*models[0], rowOfTokens(prompt), length, likeliest, context)[0],
                              inputs.write(*models[1], rowOfTokens(prompt), length, likeliest, context)[0]};
    const size_t same = std::ranges::mismatch(replies[0], replies[1]).in1 - replies[0].begin();
    const auto spelled = [&](std::span<const int64_t> tokens) { return samples.tokenizer()->decode(tokens); };
    for (const size_t side : {0, 1}) {
        const std::span reply(replies[side]);
        exhibit.panes.push_back({.title = (side == 0 ? kFloatReply : kQuantizedReply).problem,
                                 .text = {{spelled(prompt) + " ▸" + spelled(reply.first(same))},
                                          {spelled(reply.subspan(same)), markOf(side, true)}}});
    }
}

}  // namespace equant
