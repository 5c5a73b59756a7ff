#include "core/data/conform.h"
#include "core/data/model_folder.h"
#include "core/data/sample_forms.h"
#include "core/graph/model_file.h"

namespace equant::forms {
namespace {

constexpr Message kNoEncoder{"no-encoder",
                             "This decoder needs its encoder, but there is no encoder_model.onnx beside it.",
                             "Keep the folder as it was exported, or give the decoder's inputs as .npz files."};

}  // namespace

SampleSource throughEncoder(const std::function<SampleSource(const Graph&)>& open, const Graph& decoder,
                            const SequenceOptions& options) {
    const Path file = fileAround(decoder.file, kEncoderFile);
    if (file.empty()) throw Error(failure(kNoEncoder).in(decoder.file));
    const Graph encoder = loadModel(file).graph;
    SampleSource source = open(encoder);
    const auto other = options.encoder.empty() ? std::nullopt : std::optional(Session(options.encoder));
    source.load = [load = source.load, exact = Session(file), other, inputs = encoder.inputs,
                   output = encoder.outputs.at(0).name](size_t sample) {
        Feed given = load(sample);
        for (const ValueInfo& input : inputs) given[input.name] = conform(given[input.name], input);
        Feed feed{{kEncoded, exact.run(given).at(output)}};
        if (other) feed[kOtherwiseEncoded] = other->run(given).at(output);
        if (given.contains("attention_mask")) feed["encoder_attention_mask"] = given.at("attention_mask");
        return feed;
    };
    if (!source.tokenizer) source.tokenizer = tokenizerOf(options, decoder.file);
    source.labels = {};
    return source;
}

}  // namespace equant::forms
