#include "core/analysis/accuracy.h"

#include "core/base/lanes.h"
#include "core/base/simd.h"
#include "core/base/text.h"

#include <cmath>
#include <cstring>

namespace equant {
namespace {

constexpr Message kOutputMissing{"output-missing", "The second model has no output named '%1'.",
                                 "Compare two models with the same inputs and outputs."};

constexpr double kSnrLimit = 200;
constexpr size_t kMostChangedShown = 12;
/// Beyond this the float results go to disk, so that memory does not grow with the samples.
constexpr uint64_t kReferenceMemory = 16 << 20;

/// Masks are infinite on purpose, and an equal value is no error.
constexpr float kMaskMagnitude = 1e30F;

Deviation preciseDeviationOf(const float* expected, const float* got, size_t size, Range limits) {
    Deviation sums;
    for (size_t i = 0; i < size; ++i) {
        if (!(std::abs(expected[i]) < kMaskMagnitude)) continue;
        const double a = std::clamp(expected[i], limits.min, limits.max);
        const double b = std::clamp(got[i], limits.min, limits.max);
        sums.merge({a * a, (a - b) * (a - b), b * b});
    }
    return sums;
}

/// Sums in float, and knows no masks. `size` is a multiple of the lanes.
EQUANT_VECTORIZED Deviation quickDeviationOf(const float* expected, const float* got, size_t size, Range limits) {
    const Lanes low = Lanes{} + limits.min;
    const Lanes high = Lanes{} + limits.max;
    Lanes signal{};
    Lanes noise{};
    Lanes energy{};
    for (size_t i = 0; i < size; i += kLanes) {
        Lanes a;
        Lanes b;
        std::memcpy(&a, expected + i, sizeof a);
        std::memcpy(&b, got + i, sizeof b);
        a = a < low ? low : a;
        a = a > high ? high : a;
        b = b < low ? low : b;
        b = b > high ? high : b;
        signal += a * a;
        noise += (a - b) * (a - b);
        energy += b * b;
    }
    Deviation sums;
    for (size_t lane = 0; lane < kLanes; ++lane) sums.merge({signal[lane], noise[lane], energy[lane]});
    return sums;
}

Deviation deviationOf(const float* expected, const float* got, size_t size, Range limits) {
    constexpr size_t kStretch = 4096;
    const size_t whole = size - size % kLanes;
    Deviation total = preciseDeviationOf(expected + whole, got + whole, size - whole, limits);
    for (size_t start = 0; start < whole; start += kStretch) {
        const size_t length = std::min(kStretch, whole - start);
        const Deviation part = quickDeviationOf(expected + start, got + start, length, limits);
        // Beyond these bounds float loses digits, or a mask is among the values.
        const bool fits = part.signal > 1e-15 && part.signal + part.energy < kMaskMagnitude;
        total.merge(fits ? part : preciseDeviationOf(expected + start, got + start, length, limits));
    }
    return total;
}

std::vector<SampleChange> changesIn(const Batch& batch, const Tensor& expected, const Tensor& got) {
    const std::vector<int64_t> before = pickedClasses(expected);
    const std::vector<int64_t> after = pickedClasses(got);
    const bool hasRows = batch.samples.size() > 1 && expected.rank() > 0 && expected.shape() == got.shape() &&
                         size_t(expected.shape()[0]) == batch.samples.size();
    std::vector<SampleChange> changes;
    for (size_t row = 0; row < batch.samples.size(); ++row) {
        Deviation deviation;
        deviation.add(hasRows ? expected.row(row) : expected, hasRows ? got.row(row) : got);
        changes.push_back({.position = batch.samples[row], .snrDb = deviation.snrDb()});
        if (row >= before.size() || row >= after.size()) continue;
        changes.back().floatClass = before[row];
        changes.back().quantizedClass = after[row];
    }
    return changes;
}

void countClasses(Accuracy& accuracy, const std::vector<SampleChange>& changes) {
    if (changes.empty() ||
        !std::ranges::all_of(changes, [](const SampleChange& c) { return c.floatClass.has_value(); }))
        return;
    const auto percent = [&](auto first, auto second) {
        const auto equal = [&](const SampleChange& change) { return change.*first == change.*second; };
        return 100.0 * double(std::ranges::count_if(changes, equal)) / double(changes.size());
    };
    accuracy.agreement = percent(&SampleChange::floatClass, &SampleChange::quantizedClass);
    if (!changes[0].label) return;
    accuracy.floatTop1 = percent(&SampleChange::floatClass, &SampleChange::label);
    accuracy.top1 = percent(&SampleChange::quantizedClass, &SampleChange::label);
}

}  // namespace

void Deviation::add(const Tensor& expected, const Tensor& got, double weight, Range limits) {
    if (expected.isNull() || expected.type() == DataType::String) return;
    if (expected.shape() != got.shape() || got.isNull()) {
        noise = std::numeric_limits<double>::infinity();
        return;
    }
    const Deviation part = deviationOf(expected.cast(DataType::Float).floats().data(),
                                       got.cast(DataType::Float).floats().data(), expected.size(), limits);
    merge({part.signal * weight, part.noise * weight, part.energy * weight});
}

void Deviation::merge(const Deviation& other) {
    signal += other.signal;
    noise += other.noise;
    energy += other.energy;
}

double Deviation::snrDb() const {
    if (noise == 0) return kSnrLimit;
    return std::isfinite(noise) ? std::clamp(10 * std::log10(signal / noise), -kSnrLimit, kSnrLimit) : -kSnrLimit;
}

double Deviation::cosine() const {
    if (noise == 0) return 1;
    const double value = (signal + energy - noise) / (2 * std::sqrt(signal * energy));
    return std::isfinite(value) ? std::clamp(value, -1.0, 1.0) : 0;
}

double Accuracy::worstSnrDb() const {
    return outputs.empty() ? kSnrLimit : std::ranges::min(outputs, {}, &OutputError::snrDb).snrDb;
}

std::optional<double> Accuracy::drop() const {
    if (top1) return *floatTop1 - *top1;
    return agreement ? std::optional(100 - *agreement) : std::nullopt;
}

std::vector<int64_t> pickedClasses(const Tensor& scores) {
    if (!isFloating(scores.type()) || scores.rank() == 0 || scores.size() == 0) return {};
    const size_t rows = scores.rank() == 1 ? 1 : scores.shape()[0];
    const size_t classes = scores.size() / rows;
    if (classes < 2 || std::ranges::count(scores.shape(), int64_t(classes)) == 0) return {};
    const std::vector<float> values = scores.toFloats();
    std::vector<int64_t> picked;
    for (size_t row = 0; row < rows; ++row) {
        const auto line = std::span(values).subspan(row * classes, classes);
        picked.push_back(std::ranges::max_element(line) - line.begin());
    }
    return picked;
}

Reference::Reference(Names outputs, Samples samples)
    : m_outputs(std::move(outputs)),
      m_samples(std::move(samples)),
      m_results(m_samples.batchCount(), kReferenceMemory) {}

Reference::Reference(const Session& floatModel, Names outputs, Samples samples, const Context& context)
    : Reference(std::move(outputs), std::move(samples)) {
    m_samples.forEachBatch(context, [&](const Batch& batch, size_t index, size_t) {
        put(index, floatModel.run(batch.feed, context.stop));
    });
}

void Reference::put(size_t batch, const Feed& results) {
    // Small results that stay where the runtime put them keep its large blocks from being reused.
    Feed copies;
    for (const auto& [name, tensor] : results) {
        if (contains(m_outputs, name))
            copies[name] = Tensor(tensor.type(), tensor.shape(), Bytes::of(std::string(tensor.bytes().view)));
    }
    m_results.put(batch, copies);
}

std::vector<BatchErrors> Reference::errorsOf(const Session& model, const Context& context) const {
    std::vector<BatchErrors> results(m_samples.batchCount());
    m_samples.forEachBatch(context, [&](const Batch& batch, size_t index, size_t) {
        Feed expected = m_results.get(index, m_outputs);
        Feed got = model.run(batch.feed, context.stop);
        for (const std::string& name : m_outputs) {
            if (expected.contains(name) && !got.contains(name)) throw Error(failure(kOutputMissing, name));
            results[index].outputs.emplace_back().add(expected[name], got[name], batch.weight);
        }
        results[index].samples = changesIn(batch, expected[m_outputs.at(0)], got[m_outputs.at(0)]);
        for (SampleChange& change : results[index].samples) {
            change.name = m_samples.name(change.position);
            if (m_samples.hasLabels()) change.label = m_samples.label(change.position);
        }
    });
    return results;
}

Accuracy Reference::compare(const Session& model, const Context& context) const {
    const std::vector<BatchErrors> results = errorsOf(model, context);
    Accuracy accuracy{.samples = m_samples.size()};
    for (size_t i = 0; i < m_outputs.size(); ++i) {
        Deviation total;
        for (const BatchErrors& result : results) total.merge(result.outputs[i]);
        accuracy.outputs.push_back({m_outputs[i], total.snrDb(), total.cosine()});
    }
    std::vector<SampleChange> changes;
    for (const BatchErrors& result : results)
        changes.insert(changes.end(), result.samples.begin(), result.samples.end());

    countClasses(accuracy, changes);
    std::ranges::stable_sort(
        changes, {}, [](const SampleChange& c) { return std::pair(c.floatClass == c.quantizedClass, c.snrDb); });
    changes.resize(std::min(changes.size(), kMostChangedShown));
    accuracy.mostChanged = std::move(changes);
    return accuracy;
}

}  // namespace equant
