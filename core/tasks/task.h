#pragma once

#include <any>

#include "core/base/registry.h"
#include "core/data/samples/samples.h"
#include "core/tasks/exhibit.h"
#include "core/tasks/margin.h"
#include "core/tasks/task_options.h"

namespace equant {

/// A model, its samples, and what it made of the first one. A task is recognised from this.
struct Subject {
    const Graph& graph;
    const Samples& samples;
    const TaskOptions& options;
    Feed feed;
    Feed results;
    Names classNames;

    /// The names of the outputs that are in `results`, in the graph's order.
    [[nodiscard]] Names outputs() const;
    [[nodiscard]] const ModelDescription& description() const { return samples.feeding().description; }
    [[nodiscard]] Truths::Kind labels() const { return samples.truths().kind; }
};

/// The float model's, then the quantized model's.
template <class T>
using Both = std::array<T, 2>;

/// One sample, and what both models made of it. Each tensor has its batch axis.
struct Case {
    const Samples& samples;
    size_t position = 0;
    Feed feed;
    Both<Feed> results;
};

/// What is kept of a case, in place of the outputs.
struct Outcome {
    Both<std::vector<double>> sums;  ///< they add up over the samples
    double damage = 0;               ///< ranks the samples
    Both<Names> answers;             ///< where `show` cannot tell them from one case
    std::any details;
    std::optional<Margin> margin;  ///< of the closest decision that the first measure depends on
};

struct Measure {
    Message name;
    std::string_view unit = "%";
    bool isLoss = false;      ///< lower is better
    bool isRelative = false;  ///< a change counts in per cent of the float figure
};

/// Each measure and then the first one for each class, for one side, with each sample counted as often as its weight.
using Scorer = std::function<std::vector<double>(size_t side, std::span<const uint32_t> weights)>;

/// Judges the answers of one model's variants on one set of samples. Several threads may use it at once.
class Examiner {
public:
    virtual ~Examiner() = default;

    [[nodiscard]] virtual Outcome examine(const Case& one) const = 0;
    /// For figures that depend on the other samples too.
    virtual void relate(std::span<Outcome> /*outcomes*/, const Samples& /*samples*/) const {}
    /// It refers to the outcomes.
    [[nodiscard]] virtual Scorer scorerOf(std::span<const Outcome> outcomes) const;
    [[nodiscard]] virtual Exhibit show(const Case& one, const Both<Names>& answers) const = 0;

    struct Noise {
        double error = 0;
        double signal = 0;
    };
    /// An error that grows smoothly with the damage, and counts only what the task reads. Absent where the outputs'
    /// own noise does that.
    [[nodiscard]] virtual std::optional<Noise> noiseIn(const Case& /*one*/) const { return {}; }
    /// What a float figure this poor suggests.
    [[nodiscard]] virtual Diagnostics doubtsAbout(double /*floatFigure*/) const { return {}; }
    [[nodiscard]] std::string nameOfClass(size_t index) const {
        return index < classes.size() && !classes[index].empty() ? classes[index] : std::to_string(index);
    }

    std::string task;
    std::vector<Measure> measures;  ///< a goal bounds the first
    Names classes;
    bool isLabelled = false;  ///< otherwise the float model's answers serve as labels

protected:
    /// The figures that the sums over some samples stand for. By default, each sum over the last one.
    [[nodiscard]] virtual std::vector<double> figuresFrom(std::span<const double> sums) const;
};

enum class Suits { No, Possibly, Likely };

struct Task {
    std::string name;
    Message title;
    std::function<Suits(const Subject&)> suits;
    /// Throws if the labels do not fit the model.
    std::function<std::unique_ptr<Examiner>(const Subject&)> examiner;
};

/// Among those that are likely, the first wins.
Registry<Task>& tasks();

constexpr const char* kClassification = "classification";

/// Whether a tensor's name holds one of the words, in any case.
bool nameMentions(const std::string& name, std::initializer_list<std::string_view> words);

}  // namespace equant
