#pragma once

#include "core/data/feed_store.h"
#include "core/data/samples.h"
#include "core/quant/quantizer.h"

namespace equant {

/// Sums from which the likeness of two tensors follows.
struct Deviation {
    double signal = 0;
    double noise = 0;
    double energy = 0;  ///< of the tensor under test

    /// Both tensors are clamped to `limits` first.
    void add(const Tensor& expected, const Tensor& got, double weight = 1, Range limits = Range::unbounded());
    void merge(const Deviation& other);
    /// Within ±200 dB; NaN, infinity or another shape in the result counts as -200.
    [[nodiscard]] double snrDb() const;
    [[nodiscard]] double cosine() const;
};

struct OutputError {
    std::string name;
    double snrDb = 0;
    double cosine = 0;

    void fields(auto& field) { field("name", name)("snrDb", snrDb)("cosine", cosine); }
};

struct SampleChange {
    std::string name;
    size_t position = 0;  ///< among the samples that were measured
    double snrDb = 0;
    std::optional<int64_t> label;
    std::optional<int64_t> floatClass;
    std::optional<int64_t> quantizedClass;

    void fields(auto& field) {
        field("name", name)("position", position)("snrDb", snrDb)("label", label)("floatClass", floatClass);
        field("quantizedClass", quantizedClass);
    }
};

struct Accuracy {
    size_t samples = 0;
    std::vector<OutputError> outputs;
    std::optional<double> floatTop1;  ///< in percent, where there are labels
    std::optional<double> top1;
    std::optional<double> agreement;  ///< how often both models pick one class, where the first output has classes
    std::vector<SampleChange> mostChanged;

    [[nodiscard]] double worstSnrDb() const;
    /// The points of top-1 that were lost; without labels, the points of agreement, which bound that loss.
    [[nodiscard]] std::optional<double> drop() const;
    void fields(auto& field) {
        field("samples", samples)("outputs", outputs)("floatTop1", floatTop1)("top1", top1)("agreement", agreement);
        field("mostChanged", mostChanged);
    }
};

/// The class that each row of a classifier's output picks; empty if the tensor is not rows of class scores.
std::vector<int64_t> pickedClasses(const Tensor& scores);

/// How one run of a model differs from the float model's.
struct BatchErrors {
    std::vector<Deviation> outputs;
    std::vector<SampleChange> samples;
};

/// A float model's results on some samples, computed once and compared with many quantized ones.
class Reference {
public:
    Reference(const Session& floatModel, Names outputs, Samples samples, const Context& context);

    /// Without results yet, for a caller that runs the float model anyway.
    Reference(Names outputs, Samples samples);
    void put(size_t batch, const Feed& results);

    [[nodiscard]] std::vector<BatchErrors> errorsOf(const Session& model, const Context& context) const;
    [[nodiscard]] Accuracy compare(const Session& model, const Context& context) const;
    [[nodiscard]] const Samples& samples() const { return m_samples; }

private:
    Names m_outputs;
    Samples m_samples;
    FeedStore m_results;
};

}  // namespace equant
