#include "core/data/audio/audio.h"
#include "core/data/formats/npy.h"
#include "core/data/samples/audio_feeder.h"
#include "core/data/samples/conform.h"
#include "core/graph/dataflow.h"
#include "core/tasks/task.h"
#include "core/tasks/waveforms.h"

namespace equant {
namespace {

constexpr size_t kShortestWave = 256;

bool isWave(const Tensor& tensor) {
    // A pair of channels is one wave after the other.
    return isFloating(tensor.type()) && tensor.size() >= kShortestWave &&
           2 * size_t(std::ranges::max(tensor.shape())) >= tensor.size();
}

class SignalExaminer : public Examiner {
public:
    explicit SignalExaminer(const Subject& subject) : m_output(subject.outputs()[0]) {
        isLabelled = subject.labels() == Truths::Kind::Files;
        measures = {{Message{"metric-si-snr", "SI-SNR"}, "dB"}};
        if (isLabelled) std::ignore = targetOf(subject.samples, 0);
    }

    [[nodiscard]] Outcome examine(const Case& one) const override {
        const Both<std::vector<float>> waves = wavesIn(one);
        const std::vector<float> target = isLabelled ? targetOf(one.samples, one.position) : waves[0];
        // Silence has no such ratio.
        if (largestMagnitude(target) == 0) return {.damage = -std::numeric_limits<double>::infinity()};
        Outcome outcome{.damage = -scaleInvariantSnrDb(waves[0], waves[1])};
        for (size_t side = isLabelled ? 0 : 1; side < 2; ++side)
            outcome.sums[side] = {scaleInvariantSnrDb(target, waves[side]), 1};
        return outcome;
    }

    [[nodiscard]] Exhibit show(const Case& one, const Both<Names>& /*answers*/) const override {
        Exhibit exhibit = bothPanes();
        auto [first, second] = wavesIn(one);
        const float peak = std::max(largestMagnitude(first), largestMagnitude(second));
        exhibit.panes[0].wave = envelopeOf(first, peak);
        exhibit.panes[1].wave = envelopeOf(second, peak);
        second.resize(first.size());
        std::ranges::transform(second, first, second.begin(), std::minus());
        exhibit.panes.push_back({.title = kDifferencePane.problem, .wave = envelopeOf(second, peak)});
        return exhibit;
    }

private:
    [[nodiscard]] Both<std::vector<float>> wavesIn(const Case& one) const {
        return {one.results[0].at(m_output).toFloats(), one.results[1].at(m_output).toFloats()};
    }

    static std::vector<float> targetOf(const Samples& samples, size_t position) {
        const Path& file = samples.truth(position).file;
        constexpr int kUsualRate = 16000;
        if (isAudioFile(file)) return readAudio(file, samples.sampleRate() > 0 ? samples.sampleRate() : kUsualRate);
        return blaming(file, [&] { return parseNpy(Bytes::of(readFile(file))).toFloats(); });
    }

    std::string m_output;
};

Suits suitsSignal(const Subject& subject) {
    const std::string name = subject.outputs()[0];
    const Tensor& output = subject.results.at(name);
    if (subject.options.name == "signal" && isFloating(output.type()) && output.size() > 1) return Suits::Likely;
    if (!isWave(output) || subject.samples.areImages() ||
        Dataflow(subject.graph).classScoresIn(name) == ClassScores::Yes)
        return Suits::No;
    const auto isAlike = [&](const auto& input) {
        return isWave(input.second) && std::abs(double(input.second.size()) / double(output.size()) - 1) < 0.1;
    };
    const auto declared = subject.graph.info(name).shape;
    const bool hasOpenLength =
        declared && declared->size() > 1 && declared->back() < 0 && output.size() > 16 * kShortestWave;
    const bool answersEachFrame = subject.samples.rollout() != nullptr && subject.samples.sampleRate() > 0 &&
                                  declared && (isSpectrumShape(*declared) || declared->back() > 16);
    const bool isLikely = std::ranges::any_of(subject.feed, isAlike) || answersEachFrame || hasOpenLength ||
                          nameMentions(name, {"audio", "wav", "speech"}) || subject.labels() == Truths::Kind::Files;
    return isLikely ? Suits::Likely : Suits::No;
}

}  // namespace

Task signalTask() {
    return {"signal", Message{"task-signal", "Signal"}, suitsSignal,
            [](const Subject& subject) { return std::make_unique<SignalExaminer>(subject); }};
}

}  // namespace equant
