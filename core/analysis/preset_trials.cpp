#include "core/analysis/preset_trials.h"

#include "core/analysis/float_answers.h"
#include "core/base/text.h"
#include "core/run/opening_samples.h"
#include "core/tasks/recognition.h"

#include <numeric>
#include <utility>

namespace equant {
namespace {

constexpr Message kFindingPreset{"finding-preset", "Trying how to prepare the pixels"};
constexpr Message kPixelsByLabels{"pixels",
                                  "Pixels are prepared as %1, since the labels show that to be clearly best. On %2 "
                                  "samples, the float model's %3 is: %4."};

/// Each round doubles the samples, and drops the presets that are clearly beaten.
constexpr size_t kFirstRound = 32;
constexpr size_t kLastRound = 512;
/// A metric of many samples, such as mAP, gives one score for this many.
constexpr size_t kFold = 4;
/// Turns such a metric's points into the unit of `isClearlyAhead`, so that two points matter.
constexpr double kPointsPerNat = 40;
constexpr size_t kMostOffered = 4;

struct Trial {
    std::string name;
    Preprocessing preprocessing;
    Samples samples;
    std::shared_ptr<const Examiner> examiner;  ///< only for a labelled task other than classification
    Answers answers;
    std::vector<Outcome> outcomes;
    std::vector<double> scores;  ///< none without labels
    bool isBeaten = false;

    [[nodiscard]] double meanScore() const { return std::reduce(scores.begin(), scores.end()) / double(scores.size()); }
    [[nodiscard]] size_t seen() const { return std::max(outcomes.size(), answers.probabilities.size()); }
    [[nodiscard]] double figure() const {
        return examiner ? scoreTask(*examiner, outcomes).figures.at(0).ofFloat : answers.top1();
    }
};

/// By how common each is among such models.
Names presetsFor(const Graph& graph, const Samples& samples) {
    const Shape shape = pictureIn(samples.load(0)).shape();
    if (shape.empty() || !contains(std::array{shape[1], shape[3]}, 3))
        return {"unit", "signed", "raw", "fashion-mnist"};
    if (shape[1] != 3) return {"signed", "inception", "raw", "unit", "caffe", "imagenet"};
    if (graph.rankOf(graph.outputs.at(0).name) == 3)
        return {"yolo", "imagenet", "unit", "yolox", "signed", "raw", "caffe", "clip"};
    return {"imagenet", "unit", "inception", "signed", "clip", "raw", "caffe", "yolo", "yolox"};
}

/// Whether the ranges that suit one also suit the other.
bool giveLikeRanges(const Preprocessing& one, const Preprocessing& other) {
    const auto valueOf = [](const Preprocessing& preset, float pixel) {
        return (pixel - preset.mean[0]) / preset.deviation[0];
    };
    const float slack = (valueOf(one, 255) - valueOf(one, 0)) / 8;
    return one.channelOrder == other.channelOrder && std::abs(valueOf(one, 0) - valueOf(other, 0)) < slack &&
           std::abs(valueOf(one, 255) - valueOf(other, 255)) < slack;
}

Preprocessing withChoicesOf(const Preprocessing& given, Preprocessing preset) {
    for (const Option& choice : changesIn(given)) {
        visitOptions(preset, [&](Option& option) {
            if (option.key == choice.key) option.value = choice.value;
        });
    }
    return preset;
}

class PresetTrials {
public:
    PresetTrials(const Graph& graph, const DataSpec& data, Feeding feeding, const TaskOptions& task,
                 const Context& context)
        : m_graph(graph), m_model(graph, Execution::Fused, context.backend) {
        const Preprocessing given = feeding.preprocessing;
        feeding.preprocessing.deviation = {1};
        for (const std::string& name : presetsFor(graph, openSamples(data, graph, feeding))) {
            Trial& trial = m_trials.emplace_back(Trial{name, withChoicesOf(given, preprocessingPreset(name))});
            feeding.preprocessing = trial.preprocessing;
            trial.samples = openSamples(data, graph, feeding).shuffled(0).first(kLastRound);
            if (trial.samples.truths().each.empty() || trial.samples.hasLabels()) continue;
            try {
                trial.examiner = recognizeTask(graph, m_model, trial.samples, task, context.stop).examiner;
            } catch (const Error&) {
                continue;  // with wrong pixels, a model's outputs may look like those of no task
            }
        }
        if (std::ranges::any_of(m_trials, [](const Trial& trial) { return trial.examiner != nullptr; }))
            std::erase_if(m_trials, [](const Trial& trial) { return !trial.examiner; });
    }

    FoundPreset find(const Context& context) {
        for (size_t from = 0, to = kFirstRound;; from = std::exchange(to, 2 * to)) {
            for (size_t i = 0; i < m_trials.size(); ++i) {
                const Context part =
                    context.part(double(from) / kLastRound, double(to) / kLastRound).nth(i, m_trials.size());
                if (!m_trials[i].isBeaten) runOn(m_trials[i], m_trials[i].samples.first(to).splitAt(from).second, part);
            }
            if (std::ranges::any_of(m_trials, [](const Trial& trial) { return trial.scores.empty(); })) refuse(false);
            const Trial& best = *std::ranges::max_element(
                m_trials, {}, [](const Trial& trial) { return trial.isBeaten ? -INFINITY : trial.meanScore(); });
            // A model that only guesses scores best with whatever makes it least sure.
            if (!doubtsOf(best).empty()) refuse(false);
            bool isClear = true;
            for (Trial& trial : m_trials) {
                trial.isBeaten = trial.isBeaten || (isClearlyAhead(best.scores, trial.scores) &&
                                                    (best.examiner || best.figure() >= trial.figure()));
                isClear &= trial.isBeaten || giveLikeRanges(best.preprocessing, trial.preprocessing);
            }
            if (isClear) return resultOf(*std::ranges::find(m_trials, false, &Trial::isBeaten));
            if (to >= best.samples.size()) refuse(true);
        }
    }

private:
    void runOn(Trial& trial, const Samples& samples, const Context& context) const {
        if (trial.examiner) {
            const std::vector<Outcome> outcomes = floatOutcomes(*trial.examiner, m_model, samples, context);
            const double unit = (trial.examiner->measures[0].isLoss ? -1 : 1) * kPointsPerNat;
            for (size_t first = 0; first + kFold <= outcomes.size(); first += kFold) {
                const double figure = trial.examiner->scorerOf(std::span(outcomes).subspan(first, kFold))(
                    0, std::vector<uint32_t>(kFold, 1))[0];
                trial.scores.push_back(std::isfinite(figure) ? figure / unit : 0);
            }
            std::ranges::copy(outcomes, std::back_inserter(trial.outcomes));
        } else if (const ClassOutput output = ClassOutput::of(m_graph, samples.hasLabels()); !output.name.empty()) {
            const Answers answers = ask(m_model, output, samples, context);
            std::ranges::copy(answers.probabilities, std::back_inserter(trial.answers.probabilities));
            std::ranges::copy(answers.right, std::back_inserter(trial.answers.right));
            std::ranges::copy(answers.logChance, std::back_inserter(trial.scores));
        }
    }

    static Diagnostics doubtsOf(const Trial& trial) {
        return trial.examiner ? trial.examiner->doubtsAbout(trial.figure())
                              : doubtsAbout(trial.samples.first(trial.seen()), trial.answers);
    }

    [[nodiscard]] static Trial inFirstRound(Trial trial) {
        trial.outcomes.resize(std::min(trial.outcomes.size(), kFirstRound));
        trial.answers.right.resize(std::min(trial.answers.right.size(), kFirstRound));
        return trial;
    }

    [[nodiscard]] FoundPreset resultOf(const Trial& winner) const {
        Names figures;
        for (const Trial& trial : m_trials)
            figures.push_back(fmt::format("{} {:.0f}", trial.name, inFirstRound(trial).figure()));
        return {winner.preprocessing,
                note(kPixelsByLabels, textOf(winner.preprocessing), std::min(winner.seen(), kFirstRound),
                     winner.examiner ? winner.examiner->measures[0].name.problem : "top-1", joined(figures))};
    }

    /// The order of what is common stands, unless the answers are clearly surer and more varied with another preset.
    [[noreturn]] void refuse(bool byScores) {
        if (byScores) {
            std::ranges::stable_sort(m_trials, {},
                                     [](const Trial& trial) { return std::pair(trial.isBeaten, -trial.meanScore()); });
        } else if (std::ranges::none_of(m_trials,
                                        [](const Trial& trial) { return trial.answers.probabilities.empty(); })) {
            double most = 0;
            for (const Trial& trial : m_trials) most = std::max(most, trial.answers.information());
            constexpr double kAsGood = 0.9;
            std::ranges::stable_sort(m_trials, std::greater(), [&](const Trial& trial) {
                return std::min(trial.answers.information(), kAsGood * most);
            });
        }
        Names names;
        for (const Trial& trial : std::span(m_trials).first(std::min(m_trials.size(), kMostOffered)))
            names.push_back(trial.name);
        refuseUnsaidPixels(names);
    }

    const Graph& m_graph;
    Session m_model;
    std::vector<Trial> m_trials;
};

}  // namespace

FoundPreset findPreset(const Graph& graph, const DataSpec& data, const Feeding& feeding, const TaskOptions& task,
                       const Context& context) {
    return blaming(graph.file, [&] {
        return PresetTrials(graph, data, feeding, task, context).find(context.part(0, 1, kFindingPreset));
    });
}

}  // namespace equant
