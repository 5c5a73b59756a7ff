#include "core/data/audio.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

#include <sndfile.h>
#include <soxr.h>
#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr Message kBadAudio{"bad-audio", "It cannot be read as audio: %1", "Save it as WAV, FLAC or OGG."};
constexpr Message kNoAudio{"empty-audio", "The recording is empty.", "Remove it."};
constexpr Message kLongAudio{"long-audio", "The recording is longer than %1 minutes.", "Split it into shorter ones."};
constexpr int kLongestMinutes = 60;
constexpr int kHighestRate = 768'000;

}  // namespace

bool isAudioFile(const Path& file) {
    return isOneOf(extensionOf(file), {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aiff"});
}

std::vector<float> readAudio(const Path& file, int rate) {
    std::ignore = File::open(file);
    SF_INFO info{};
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound(sf_open(file.c_str(), SFM_READ, &info), sf_close);
    if (!sound || info.samplerate > kHighestRate)
        throw Error(failure(kBadAudio, sound ? fmt::format("{} Hz.", info.samplerate) : sf_strerror(nullptr)).in(file));
    const sf_count_t longest = sf_count_t(60) * kLongestMinutes * info.samplerate;
    if (info.frames > longest && info.frames != SF_COUNT_MAX)
        throw Error(failure(kLongAudio, kLongestMinutes).in(file));

    constexpr sf_count_t kFramesAtOnce = 4096;
    std::vector<float> wave;
    std::vector<float> frames(kFramesAtOnce * info.channels);
    for (sf_count_t count = 0;
         std::ssize(wave) < longest && (count = sf_readf_float(sound.get(), frames.data(), kFramesAtOnce)) > 0;) {
        for (auto frame = frames.begin(); count-- > 0; frame += info.channels)
            wave.push_back(std::accumulate(frame, frame + info.channels, 0.F) / float(info.channels));
    }
    if (wave.empty()) throw Error(failure(kNoAudio).in(file));
    if (info.samplerate == rate) return wave;

    std::vector<float> resampled(size_t(std::ceil(double(wave.size()) * rate / info.samplerate)));
    if (const soxr_error_t error = soxr_oneshot(info.samplerate, rate, 1, wave.data(), wave.size(), nullptr,
                                                resampled.data(), resampled.size(), nullptr, nullptr, nullptr, nullptr))
        throw Error(failure(kBadAudio, error).in(file));
    return resampled;
}

}  // namespace equant
