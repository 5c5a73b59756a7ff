#pragma once

#include "core/data/samples/feeding.h"
#include "core/runtime/session.h"

namespace equant {

class SampleSource;

/// Turns recordings into a model's inputs. A streaming model's main input gets a first axis of frames.
class AudioFeeder {
public:
    /// `inputs` are without the state. Throws if none of them takes audio.
    AudioFeeder(const std::vector<ValueInfo>& inputs, const Feeding& feeding, bool streams);

    [[nodiscard]] Feed feedOf(const Path& file) const;
    /// Gives it the sample rate, and a note of what the model gets.
    void describeIn(SampleSource& source) const;

private:
    void fitFeaturesToInput();
    void chooseFrames(const SequenceOptions& options);
    [[nodiscard]] Tensor bandsOf(std::vector<float> wave) const;
    [[nodiscard]] Tensor framesOf(const std::vector<float>& wave) const;
    [[nodiscard]] Tensor wholeOf(std::vector<float> wave) const;

    std::vector<ValueInfo> m_inputs;
    ValueInfo m_main;
    Shape m_shape;
    AudioFeatures m_features;
    std::string m_statedBy;  ///< empty unless a file says the form
    bool m_hasBandsFirst = false;
    bool m_streams;
    int64_t m_frameSize = 0;
    int64_t m_overlap = 0;
};

/// Whether this could be one frame of a spectrum, with its real and imaginary parts on the last axis.
bool isSpectrumShape(const Shape& shape);

}  // namespace equant
