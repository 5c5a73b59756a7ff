#include "core/run/opening_samples.h"

#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/data/description/model_folder.h"
#include "core/data/samples/conform.h"
#include "core/data/samples/sample_source.h"
#include "core/graph/model_file.h"
#include "core/run/rollouts.h"

namespace equant {
namespace {

constexpr Message kNoEncoder{"no-encoder",
                             "This decoder needs its encoder, but there is no encoder_model.onnx beside it.",
                             "Keep the folder as it was exported, or give the decoder's inputs as .npz files."};
constexpr Message kWritesGreedily{
    "generation-unapplied",
    "Both models always write the likeliest token, so these settings of %1 are not applied: %2."};

/// Arrays, as opposed to recordings, photos or texts.
bool holdsFeeds(const Path& path) {
    const auto isArray = [](const Path& file) { return isOneOf(extensionOf(file), {".npz", ".pb"}); };
    return isFolder(path) ? std::ranges::any_of(contentOf(path).entries, isArray) : isArray(path);
}

/// What the encoder beside a decoder makes of the data.
SampleSource throughEncoder(const DataSpec& data, const Graph& decoder, const Feeding& feeding) {
    const Path file = fileAround(decoder.file, kEncoderFile);
    if (file.empty()) throw Error(failure(kNoEncoder).in(decoder.file));
    const Graph encoder = loadModel(file).graph;
    SampleSource source = openSource(data, encoder, feeding, {});
    const Path& quantized = feeding.sequence.encoder;
    const auto other = quantized.empty() ? std::nullopt : std::optional(Session(quantized));
    source.load = [load = source.load, exact = Session(file), other, inputs = encoder.inputs,
                   output = encoder.outputs.at(0).name](size_t sample) {
        Feed given = load(sample);
        std::ignore = Framing::takeFrom(given, inputs);
        for (const ValueInfo& input : inputs) given[input.name] = conform(given[input.name], input);
        Feed feed{{kEncoded, exact.run(given).at(output)}};
        if (other) feed[kOtherwiseEncoded] = other->run(given).at(output);
        if (given.contains("attention_mask")) feed["encoder_attention_mask"] = given.at("attention_mask");
        return feed;
    };
    if (!source.tokenizer) source.tokenizer = tokenizerOf(feeding);
    source.labels = {};
    const Stated<Generation>& generation = feeding.description.generation;
    if (const Names unapplied = generation.valueOr({}).unapplied; !unapplied.empty())
        source.findings.push_back(note(kWritesGreedily, generation.source, joined(unapplied)));
    return source;
}

}  // namespace

Samples openSamples(const DataSpec& data, const Graph& model, const Feeding& feeding) {
    const std::vector<StateLink> links = stateLinksOf(model, feeding.sequence);
    const bool needsEncoder =
        followsEncoder(model) && data.inputs.empty() && std::ranges::none_of(data.wholePaths(), holdsFeeds);
    SampleSource source = needsEncoder ? throughEncoder(data, model, feeding) : openSource(data, model, feeding, links);
    // Targets judge the decoder, and not its encoder.
    if (!needsEncoder && source.truths.kind == Truths::Kind::Texts && !source.texts.empty()) source.truths = {};
    if (!data.labels.empty()) readLabelsInto(source, data.labels, model);
    // Samples that bring their state along are single steps.
    if (needsEncoder ||
        (!links.empty() && !blaming(source.fileOf(0), [&] { return source.load(0); }).contains(links[0].input.name))) {
        source.rollout = model.isInput(kTokenIds) ? decoderRollout(model, links, feeding.description)
                                                  : streamRollout(model, links, source.sampleRate > 0);
    }
    return {std::move(source), model};
}

}  // namespace equant
