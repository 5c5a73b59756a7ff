#include "core/base/text.h"
#include "core/data/description/readers.h"

namespace equant::describing {
namespace {

/// They describe batches or the extractor itself, or follow from other keys. Dither is noise for training.
constexpr std::string_view kHarmlessAudioKeys =
    "feature_extractor_type processor_class auto_map transformers_version return_attention_mask padding_side "
    "padding_value "
    "sampling_rate feature_size n_samples nb_max_frames mel_filters window dither";

constexpr int64_t kMostBands = 1024;
constexpr int64_t kMostFrames = 1 << 20;

void readWhisper(AudioFeatures& features, const Settings& extractor) {
    extractor.refuseOthersThan("n_fft hop_length chunk_length", kHarmlessAudioKeys);
    features.form = AudioForm::LogMel;
    features.bands = extractor.count("feature_size", 80, 1, kMostBands);
    features.fftSize = extractor.count("n_fft", 400, 16, 1 << 14);
    features.hop = extractor.count("hop_length", 160, 16, 1 << 14);
    features.frames = std::max<int64_t>(extractor.count("chunk_length", 30, 1, 600) * features.rate / features.hop, 1);
}

void readFilterBanks(AudioFeatures& features, const Settings& extractor, const std::string& type) {
    features.form = AudioForm::FilterBanks;
    features.bands = extractor.count("num_mel_bins", type == "AST" ? 128 : 80, 1, kMostBands);
    if (type == "AST") {
        extractor.refuseOthersThan("num_mel_bins max_length do_normalize mean std", kHarmlessAudioKeys);
        features.window = AudioWindow::Hann;
        features.gain = 1;
        features.frames = extractor.count("max_length", 1024, 1, kMostFrames);
        if (!extractor.get("do_normalize", true)) return;
        features.mean = extractor.get("mean", -4.2677393F);
        features.deviation = 2 * extractor.get("std", 4.5689974F);
    } else if (type == "Speech2Text") {
        extractor.refuseOthersThan("num_mel_bins do_ceptral_normalize normalize_means normalize_vars",
                                   kHarmlessAudioKeys);
        if (!extractor.get("do_ceptral_normalize", true)) return;
        if (extractor.get("normalize_means", true)) features.form = AudioForm::CentredFilterBanks;
        if (extractor.get("normalize_vars", true)) features.freedoms = 0;
    } else {
        extractor.refuseOthersThan("num_mel_bins stride src_lang tgt_lang language_code", kHarmlessAudioKeys);
        features.form = AudioForm::CentredFilterBanks;
        features.freedoms = 1;
        features.stacked = extractor.count("stride", 2, 1, 16);
    }
}

}  // namespace

std::optional<AudioFeatures> audioOfExtractor(const Settings& extractor) {
    auto type = extractor.get<std::string>("feature_extractor_type");
    type.erase(std::min(type.find("FeatureExtractor"), type.size()));
    if (type.empty() && !extractor.has("sampling_rate") && !extractor.has("do_normalize")) return {};
    AudioFeatures features{.rate = int(extractor.count("sampling_rate", 16000, 1, 384000))};
    if (type == "Whisper") {
        readWhisper(features, extractor);
    } else if (isOneOf(type, {"AST", "Speech2Text", "SeamlessM4T"})) {
        readFilterBanks(features, extractor, type);
    } else if (isOneOf(type, {"Wav2Vec2", "Encodec", ""})) {
        extractor.refuseOthersThan("do_normalize", kHarmlessAudioKeys);
        if (extractor.get("feature_size", 1) != 1) extractor.refuse("feature_size");
        if (!type.empty()) features.form = AudioForm::Waveform;
        if (extractor.get("do_normalize", type == "Wav2Vec2")) features.form = AudioForm::NormalizedWaveform;
    } else {
        extractor.refuse("feature_extractor_type");
    }
    return features;
}

}  // namespace equant::describing
