#pragma once

#include "core/data/audio/audio_features.h"
#include "core/graph/tensor.h"

namespace equant {

bool isAudioFile(const Path& file);

/// One channel, the mean of all, at this rate and from -1 to 1.
std::vector<float> readAudio(const Path& file, int rate);

/// Whisper's features, as [1, bands, frames]. The recording is padded or cut to its frames.
Tensor logMelOf(std::vector<float> wave, const AudioFeatures& features);
/// Kaldi's, as [rows, values]: frames of 25 ms, every 10 ms, without dither.
Tensor filterBanksOf(std::vector<float> wave, const AudioFeatures& features);

/// As [frames, size / 2 + 1, 2]. The frames are centred, overlap by half, and have the root of a Hann window.
Tensor stftOf(std::span<const float> wave, size_t size);
std::vector<float> inverseStftOf(const Tensor& frames);

}  // namespace equant
