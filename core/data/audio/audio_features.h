#pragma once

#include "core/base/enum_names.h"

namespace equant {

enum class AudioForm { Auto, Waveform, NormalizedWaveform, LogMel, Stft, FilterBanks, CentredFilterBanks };
constexpr auto enumNames(AudioForm) {
    return namesOf("auto", "waveform", "normalized", "log-mel", "stft", "fbank", "fbank-mean");
}

enum class AudioWindow { Auto, Povey, Hamming, Hann };
constexpr auto enumNames(AudioWindow) { return namesOf("auto", "povey", "hamming", "hann"); }

/// What a model takes of a recording.
struct AudioFeatures {
    AudioForm form = AudioForm::Auto;
    int rate = 16000;
    int64_t bands = 80;
    int64_t frames = 0;  ///< a recording is cut or padded to this many; 0 leaves it to the model's input

    // For log-mel, in audio samples.
    int64_t fftSize = 400;
    int64_t hop = 160;

    // For Kaldi's filter banks.
    AudioWindow window = AudioWindow::Povey;
    float gain = 32768;           ///< Kaldi reads 16-bit integers
    std::optional<int> freedoms;  ///< if set, each band is divided by its deviation, with this many fewer degrees
    float mean = 0;               ///< these two then apply to all values, padding too
    float deviation = 1;
    int64_t stacked = 1;  ///< how many frames make one row

    [[nodiscard]] bool isFilterBanks() const {
        return form == AudioForm::FilterBanks || form == AudioForm::CentredFilterBanks;
    }
};

}  // namespace equant
