#pragma once

#include "core/data/sequence_options.h"
#include "core/runtime/session.h"

namespace equant {

/// Turns recordings into a model's inputs. A streaming model's main input gets a first axis of frames.
class AudioFeeder {
public:
    /// `inputs` are without the state. Throws if none of them takes audio.
    AudioFeeder(const std::vector<ValueInfo>& inputs, const SequenceOptions& options, const Path& model, bool streams);

    [[nodiscard]] Feed feedOf(const Path& file) const;
    [[nodiscard]] int rate() const { return m_rate; }

private:
    [[nodiscard]] Tensor framesOf(const std::vector<float>& wave) const;
    [[nodiscard]] Tensor wholeOf(std::vector<float> wave) const;

    std::vector<ValueInfo> m_inputs;
    ValueInfo m_main;
    Shape m_shape;
    AudioForm m_form;
    int m_rate;
    bool m_streams;
    int64_t m_frameSize = 0;
    int64_t m_overlap = 0;
};

/// Whether this could be one frame of a spectrum, with its real and imaginary parts on the last axis.
bool isSpectrumShape(const Shape& shape);

}  // namespace equant
