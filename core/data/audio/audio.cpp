#include "core/data/audio/audio.h"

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
constexpr Message kCutAudio{"truncated-file", "The recording is shorter than its header says.",
                            "Copy or download it again."};
constexpr int kLongestMinutes = 60;
constexpr int kHighestRate = 768'000;

/// libsndfile reads as much as there is, and mentions the rest only in its log.
bool isCutShort(SNDFILE* sound, const SF_INFO& info, uint64_t fileBytes, sf_count_t framesRead) {
    // A program that writes to a pipe cannot know the length, and gives about the largest.
    constexpr unsigned kUnknownLength = 0x7FFF0000;
    for (const std::string_view name : {"data", "SSND"}) {
        SF_CHUNK_INFO chunk{.id_size = unsigned(name.size())};
        name.copy(static_cast<char*>(chunk.id), name.size());
        SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(sound, &chunk);
        if (found != nullptr && sf_get_chunk_size(found, &chunk) == 0)
            return chunk.datalen > fileBytes && chunk.datalen < kUnknownLength;
    }
    const int container = info.format & SF_FORMAT_TYPEMASK;
    if (container != SF_FORMAT_OGG)
        return container == SF_FORMAT_FLAC && info.frames != SF_COUNT_MAX && framesRead < info.frames;
    std::string log(4096, '\0');
    sf_command(sound, SFC_GET_LOG_INFO, log.data(), int(log.size()));
    return info.frames == SF_COUNT_MAX || log.find("lacks an end-of-stream") != std::string::npos;
}

}  // namespace

bool isAudioFile(const Path& file) {
    return isOneOf(extensionOf(file), {".wav", ".flac", ".ogg", ".oga", ".opus", ".mp3", ".aiff"});
}

std::vector<float> readAudio(const Path& file, int rate) {
    const uint64_t bytes = File::open(file).size();
    SF_INFO info{};
#ifdef _WIN32
    const auto open = sf_wchar_open;
#else
    const auto open = sf_open;
#endif
    const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> sound(open(file.c_str(), SFM_READ, &info), sf_close);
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
    if (isCutShort(sound.get(), info, bytes, std::ssize(wave))) throw Error(failure(kCutAudio).in(file));
    if (wave.empty()) throw Error(failure(kNoAudio).in(file));
    if (info.samplerate == rate) return wave;

    std::vector<float> resampled(size_t(std::ceil(double(wave.size()) * rate / info.samplerate)));
    if (const soxr_error_t error = soxr_oneshot(info.samplerate, rate, 1, wave.data(), wave.size(), nullptr,
                                                resampled.data(), resampled.size(), nullptr, nullptr, nullptr, nullptr))
        throw Error(failure(kBadAudio, error).in(file));
    return resampled;
}

}  // namespace equant
