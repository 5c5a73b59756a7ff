#include "core/analysis/data_check.h"

#include "core/analysis/accuracy.h"
#include "core/analysis/label_check.h"
#include "core/analysis/sample_check.h"
#include "core/base/text.h"
#include "core/data/audio.h"
#include "core/data/conform.h"
#include "core/tasks/waveforms.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

constexpr Message kPresetMoreAccurate{
    "better-preprocessing",
    "The preprocessing looks wrong: the float model gets %1% of these samples right, but %2% with the preset '%3'.",
    "Use that preset, or the values that the model was trained with."};
constexpr Message kPresetMoreConfident{
    "likelier-preprocessing",
    "The preprocessing may be wrong: the float model's answers are clearly surer and more varied with the preset '%1'.",
    "Use that preset, or the values that the model was trained with."};

constexpr size_t kTriedSamples = 96;
constexpr size_t kPreviewCount = 12;
constexpr size_t kEnoughSamples = 16;
/// Trying other presets must not keep the user waiting.
constexpr double kSecondsForPresets = 12;

double entropyOf(const std::vector<double>& probabilities) {
    double sum = 0;
    for (const double p : probabilities) sum -= p > 0 ? p * std::log(p) : 0;
    return sum;
}

/// What a classifier makes of some samples; empty for any other model.
struct Answers {
    std::vector<std::vector<double>> probabilities;
    std::vector<double> right;      ///< 1 or 0 for each sample
    std::vector<double> logChance;  ///< of the true class

    [[nodiscard]] double top1() const {
        return 100 * std::accumulate(right.begin(), right.end(), 0.0) / double(right.size());
    }

    /// How much the answers tell about the samples: high when each is sure and they differ from one another.
    [[nodiscard]] double information() const {
        std::vector<double> average(probabilities[0].size());
        double each = 0;
        for (const auto& answer : probabilities) {
            for (size_t i = 0; i < average.size(); ++i) average[i] += answer[i] / double(probabilities.size());
            each += entropyOf(answer) / double(probabilities.size());
        }
        return entropyOf(average) - each;
    }
};

Answers ask(const Session& model, const ClassOutput& output, const Samples& samples, const Context& context) {
    Answers answers{std::vector<std::vector<double>>(samples.size())};
    samples.forEachBatch(context, [&](const Batch& batch, size_t, size_t) {
        const Feed results = samples.run(model, batch.feed, true, context.stop);
        const size_t rows = output.isPicked ? 0 : output.classesIn(results).size();
        for (size_t row = 0; row < std::min(batch.samples.size(), rows); ++row) {
            const Tensor& scores = results.at(output.name);
            answers.probabilities[batch.samples[row]] =
                probabilitiesOf((scores.rank() > 1 ? scores.row(row) : scores).toFloats());
        }
    });
    const size_t classes = answers.probabilities[0].size();
    if (classes == 0 || !std::ranges::all_of(answers.probabilities, [&](const auto& p) { return p.size() == classes; }))
        return {};
    for (size_t i = 0; samples.hasLabels() && i < samples.size(); ++i) {
        const auto& answer = answers.probabilities[i];
        const auto label = size_t(samples.label(i));
        answers.right.push_back(size_t(std::ranges::max_element(answer) - answer.begin()) == label ? 1 : 0);
        answers.logChance.push_back(std::log(std::max(label < classes ? answer[label] : 0, 1e-6)));
    }
    return answers;
}

/// How far `other` is ahead of `given`; above 0 only when it is clearly so.
double advantage(const Answers& other, const Answers& given) {
    if (given.right.empty()) return other.information() - 1.25 * given.information() - 0.05;
    const auto count = double(given.right.size());
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < given.right.size(); ++i) {
        sum += other.logChance[i] - given.logChance[i];
        squares += std::pow(other.logChance[i] - given.logChance[i], 2);
    }
    const double standardError = std::sqrt(std::max(squares - sum * sum / count, 0.0)) / count;
    const bool isClear = sum / count > 2.5 * standardError + 0.05 && other.top1() > given.top1();
    return isClear ? sum / count : 0;
}

Samples triedOf(const Samples& all) { return all.shuffled(0).first(kTriedSamples); }

void findBetterPreset(DataCheck& check, const Graph& graph, const DataSpec& data, const Preprocessing& given,
                      const Session& model, const Answers& answers, const Context& context) {
    const Stopwatch clock;
    double best = 0;
    std::optional<Diagnostic> finding;
    size_t done = 0;
    for (auto [name, preset] : preprocessingPresets()) {
        const Context part = context.nth(done++, preprocessingPresets().size());
        const bool sameValues = preset.mean == given.mean && preset.deviation == given.deviation &&
                                preset.channelOrder == given.channelOrder;
        if (sameValues || clock.seconds() > kSecondsForPresets) continue;
        preset.width = given.width;
        preset.height = given.height;
        preset.layout = given.layout;
        Answers other;
        try {
            other = ask(model, ClassOutput::of(graph, check.hasLabels), triedOf(Samples(data, preset, graph)), part);
        } catch (const Error&) {
            continue;  // the preset is for another number of channels
        }
        if (other.probabilities.empty() || !(advantage(other, answers) > best)) continue;
        best = advantage(other, answers);
        check.betterPreset = name;
        finding = check.top1 ? warning(kPresetMoreAccurate, formatDecimal(*check.top1, 0),
                                       formatDecimal(other.top1(), 0), name)
                             : warning(kPresetMoreConfident, name);
    }
    if (finding) check.findings.insert(check.findings.begin(), *finding);
}

SamplePreview previewOf(const Graph& graph, const Samples& samples, size_t sample, const Answers& answers) {
    SamplePreview preview{samples.name(sample)};
    const auto first = std::ranges::find_if(graph.inputs, &ValueInfo::mustBeFed);
    Feed feed = samples.load(sample);
    if (samples.sampleRate() > 0) {
        const std::vector<float> wave = readAudio(samples.file(sample), samples.sampleRate());
        preview.wave = envelopeOf(wave, largestMagnitude(wave));
        preview.values = Range::of(wave);
    } else if (samples.tokenizer() != nullptr && feed.contains(kTokenIds)) {
        for (const int64_t token : feed.at(kTokenIds).toIntegers())
            preview.tokens.emplace_back(trimmed(samples.tokenizer()->decode({&token, 1})));
        std::erase(preview.tokens, "");
    } else if (const Tensor input = first == graph.inputs.end() ? Tensor() : feed[first->name];
               bitsOf(input.type()) >= 8) {
        preview.picture = toPicture(input);
        preview.values = Range::of(input.toFloats());
    }
    if (samples.hasLabels()) preview.label = samples.label(sample);
    if (!answers.probabilities.empty()) {
        const auto top = std::ranges::max_element(answers.probabilities[sample]);
        preview.predicted = top - answers.probabilities[sample].begin();
        preview.confidence = *top;
    }
    return preview;
}

/// For a model whose answer is more than a class.
void examineFloat(DataCheck& check, const Session& model, const Samples& samples, const Context& context) {
    const Examiner& examiner = *check.task.examiner;
    context.quiet().forEach(check.previews.size(), [&](size_t i, size_t) {
        check.previews[i].answer = exhibitOf(examiner, samples, i, {&model, &model}, {}, context.stop).panes.at(0);
    });
    if (!examiner.isLabelled) return;
    std::vector<Outcome> outcomes(samples.size());
    samples.forEachBatch(context, [&](const Batch& batch, size_t, size_t) {
        const Feed results = samples.run(model, batch.feed, true, context.stop);
        for (size_t row = 0; row < batch.samples.size(); ++row) {
            const Feed own = rowOfBatch(results, row, samples.batchSize());
            outcomes[batch.samples[row]] = examiner.examine(
                {samples, batch.samples[row], rowOfBatch(batch.feed, row, samples.batchSize()), {own, own}});
        }
    });
    check.figure = scoreTask(examiner, outcomes).figures.at(0);
    std::ranges::copy(examiner.doubtsAbout(check.figure->ofFloat), std::back_inserter(check.findings));
}

void nameClasses(DataCheck& check) {
    const auto nameOf = [&](std::optional<int64_t> kind) {
        return check.task.examiner && kind ? check.task.examiner->nameOfClass(*kind) : std::to_string(kind.value_or(0));
    };
    for (SamplePreview& preview : check.previews) {
        preview.predictedName = nameOf(preview.predicted);
        preview.labelName = nameOf(preview.label);
    }
}

Diagnostics doubtsAbout(const Samples& samples, const Answers& answers) {
    Answered answered{.classes = answers.probabilities[0].size(), .classNames = samples.classNames()};
    for (size_t i = 0; i < samples.size(); ++i) {
        answered.labels.push_back(samples.label(i));
        answered.picks.push_back(std::ranges::max_element(answers.probabilities[i]) - answers.probabilities[i].begin());
    }
    return checkLabels(answered);
}

}  // namespace

DataCheck checkData(const Graph& graph, const DataSpec& data, const Preprocessing& preprocessing,
                    const Context& context, const TaskOptions& task, const SequenceOptions& sequence) {
    const Samples all(data, preprocessing, graph, sequence);
    // Each of these takes many runs.
    const Samples tried = triedOf(all).first(all.rollout() != nullptr ? kPreviewCount : kTriedSamples);
    const Session model(graph, Execution::Fused, context.backend);
    DataCheck check{all.size(), all.areImages(), all.hasLabels(), tried.size()};
    check.task = recognizeTask(graph, graph.file, model, all, preprocessing, task, context.stop);
    const bool isOtherTask = check.task.examiner && check.task.examiner->task != kClassification;
    const Stopwatch clock;
    const Answers answers =
        ask(model,
            isOtherTask || all.rollout() != nullptr ? ClassOutput()
                                                    : ClassOutput::of(graph, all.hasLabels() || check.task.examiner),
            tried, context.part(0, 0.15));
    check.secondsPerSample = clock.seconds() / double(tried.size());
    for (size_t i = 0; i < std::min(kPreviewCount, tried.size()); ++i)
        check.previews.push_back(previewOf(graph, tried, i, answers));
    check.findings = checkSampleCount(all.size());
    std::ranges::copy(checkSamples(tried, context.quiet()), std::back_inserter(check.findings));
    nameClasses(check);
    if (isOtherTask) examineFloat(check, model, tried, context.part(0.15, 1));
    if (!answers.right.empty()) {
        check.top1 = answers.top1();
        std::ranges::copy(doubtsAbout(tried, answers), std::back_inserter(check.findings));
    }
    if (all.areImages() && !answers.probabilities.empty() && tried.size() >= kEnoughSamples) {
        findBetterPreset(check, graph, data, preprocessing, model, answers, context.part(0.15, 1));
    }
    return check;
}

}  // namespace equant
