#pragma once

#include "core/base/files.h"
#include "core/base/option_traits.h"
#include "core/data/audio/audio_features.h"

namespace equant {

/// How texts and recordings reach a model, and how its state comes back to it.
struct SequenceOptions {
    Path tokenizer;
    size_t maxTokens = 0;
    AudioForm audio = AudioForm::Auto;
    AudioWindow audioWindow = AudioWindow::Auto;
    int sampleRate = 0;
    int frameSize = 0;
    std::optional<int> frameOverlap;
    std::vector<std::string> state;
    Path encoder;
    bool allDecoders = false;

    static constexpr std::array kKeys{"tokenizer", "maxTokens",    "audio", "audioWindow", "sampleRate",
                                      "frameSize", "frameOverlap", "state", "encoder"};

    bool operator==(const SequenceOptions&) const = default;
    void fields(auto& field) {
        field("tokenizer", tokenizer,
              Label{"Tokenizer", "The model's tokenizer.json. By default, the one beside the model."});
        field("maxTokens", maxTokens,
              Label{"Most tokens",
                    "Longer texts are cut. 0 takes 512, or 128 for a model with a cache, unless the model or the "
                    "tokenizer takes fewer."},
              Limits{0, 1 << 20});
        field("audio", audio,
              Label{"Audio as",
                    "What the model takes of a recording. 'auto' reads it off the model and its "
                    "preprocessor_config.json."});
        field(
            "audioWindow", audioWindow,
            Label{"Audio window", "For Kaldi's filter banks. 'auto' takes that of the model's files, or else povey."});
        field("sampleRate", sampleRate,
              Label{"Sample rate", "In Hz. 0 takes that of the preprocessor_config.json, or else 16000."},
              Limits{0, 384000});
        field("frameSize", frameSize,
              Label{"Frame size", "For a streaming model: how many audio samples one run gets. 0 takes the model's."},
              Limits{0, 1 << 20});
        field("frameOverlap", frameOverlap, Label{"Frame overlap", "How many of those the run before got too."},
              Limits{0, 1 << 20});
        field("state", state,
              Label{"State",
                    "An output that is the next run's input, as in stateN=state. By default, those with conventional "
                    "names."});
        field(
            "encoder", encoder,
            Label{"Encoder",
                  "The quantized encoder that feeds a quantized decoder. By default, the float one beside the model."});
        field(
            "allDecoders", allDecoders,
            Label{
                "All decoders",
                "Also quantizes a folder's two separate decoders, although it has the merged one that Optimum loads."});
    }
};

}  // namespace equant
