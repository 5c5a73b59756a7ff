#include "core/data/audio/audio.h"
#include "core/data/samples/audio_feeder.h"
#include "core/data/samples/conform.h"
#include "core/run/rollouts.h"

namespace equant {
namespace {

class StreamRollout : public Rollout {
public:
    StreamRollout(const Graph& model, std::vector<StateLink> links, bool ofAudio)
        : Rollout(std::move(links)), m_inputs(model.inputs), m_ofAudio(ofAudio) {}

    [[nodiscard]] size_t stepsWanted(size_t samples) const override { return std::max<size_t>(512 / samples, 4); }

    [[nodiscard]] Feed run(const Stepper& step, const Feed& sample, bool /*isFloat*/) const override {
        Feed feed = sample;
        for (const StateLink& link : m_links) feed[link.input.name] = initialState(link.input, false);
        std::vector<ValueInfo> framed;
        size_t frames = SIZE_MAX;
        for (const ValueInfo& input : m_inputs) {
            if (!sample.contains(input.name)) continue;
            const Tensor& given = sample.at(input.name);
            if (input.shape && given.rank() > 0 &&
                (given.rank() > std::ssize(*input.shape) || !fitShape(given, input))) {
                framed.push_back(input);
                frames = std::min<size_t>(frames, given.shape()[0]);
            } else {
                feed[input.name] = conform(given, input);
            }
        }
        std::map<std::string, std::vector<Tensor>> outputs;
        NameSet spectra;
        for (size_t frame = 0; frame < (framed.empty() ? 1 : frames); ++frame) {
            for (const ValueInfo& input : framed) feed[input.name] = conform(sample.at(input.name).row(frame), input);
            const Feed results = step(feed);
            for (const StateLink& link : m_links) feed[link.input.name] = results.at(link.output);
            for (const auto& [name, tensor] : results) {
                if (carries(name)) continue;
                outputs[name].push_back(tensor.reshaped({1, int64_t(tensor.size())}));
                if (m_ofAudio && isSpectrumShape(tensor.shape())) spectra.insert(name);
            }
        }
        return joinedOverTime(outputs, spectra);
    }

private:
    /// A spectrum becomes the wave that one would hear.
    static Feed joinedOverTime(const std::map<std::string, std::vector<Tensor>>& outputs, const NameSet& spectra) {
        Feed whole;
        for (const auto& [name, frames] : outputs) {
            const Tensor all = Tensor::concatenate(frames);
            const Tensor values = spectra.contains(name) ? Tensor::list(inverseStftOf(all.cast(DataType::Float))) : all;
            whole[name] = values.reshaped({1, int64_t(values.size())});
        }
        return whole;
    }

    std::vector<ValueInfo> m_inputs;
    bool m_ofAudio;
};

}  // namespace

std::shared_ptr<const Rollout> streamRollout(const Graph& model, std::vector<StateLink> links, bool ofAudio) {
    return std::make_shared<const StreamRollout>(model, std::move(links), ofAudio);
}

}  // namespace equant
