#pragma once

#include "core/data/samples/samples.h"

namespace equant {

/// Samples that a step may fit to.
class FitSamples : public Samples {
public:
    FitSamples() = default;
    explicit FitSamples(Samples samples) : Samples(std::move(samples)) {}
};

/// Samples that judge a step. Only the Judge can read them, so code that fits to them does not compile.
class HeldOutSamples {
public:
    explicit HeldOutSamples(Samples samples) : m_samples(std::move(samples)) {}

    [[nodiscard]] size_t size() const { return m_samples.size(); }

private:
    friend class Judge;
    Samples m_samples;
};

}  // namespace equant
