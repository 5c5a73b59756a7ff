#include "core/analysis/data_check.h"

#include "core/analysis/accuracy.h"
#include "core/analysis/float_answers.h"
#include "core/analysis/sample_check.h"
#include "core/base/text.h"
#include "core/data/audio/audio.h"
#include "core/data/samples/conform.h"
#include "core/graph/model_file.h"
#include "core/run/opening_samples.h"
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

/// How far `other` is ahead of `given`; above 0 only when it is clearly so.
double advantage(const Answers& other, const Answers& given) {
    if (given.right.empty()) return other.information() - 1.25 * given.information() - 0.05;
    const auto total = [](const Answers& answers) {
        return std::reduce(answers.logChance.begin(), answers.logChance.end());
    };
    return isClearlyAhead(other.logChance, given.logChance) && other.top1() > given.top1() ? total(other) - total(given)
                                                                                           : 0;
}

Samples triedOf(const Samples& all) { return all.shuffled(0).splitBetweenGroups(kTriedSamples).first; }

void findBetterPreset(DataCheck& check, const Graph& graph, const DataSpec& data, Feeding feeding, const Session& model,
                      const Answers& answers, const Context& context) {
    const Preprocessing given = feeding.preprocessing;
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
        feeding.preprocessing = preset;
        Answers other;
        try {
            other =
                ask(model, ClassOutput::of(graph, check.hasLabels), triedOf(openSamples(data, graph, feeding)), part);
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
    check.figure = scoreTask(examiner, floatOutcomes(examiner, model, samples, context)).figures.at(0);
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

}  // namespace

DataCheck checkData(const Graph& graph, const DataSpec& data, const Feeding& feeding, const Context& context,
                    const TaskOptions& task) {
    const Samples all = openSamples(data, graph, feeding);
    // Each of these takes many runs.
    const Samples tried = all.rollout() != nullptr ? triedOf(all).first(kPreviewCount) : triedOf(all);
    DataCheck check{all.size(), all.areImages(), all.hasLabels(), tried.size()};
    // Such a model is never run whole.
    if (all.rollout() != nullptr && all.areTexts() && weightBytesOf(graph) > context.largeModelBytes) {
        for (size_t i = 0; i < tried.size(); ++i) check.previews.push_back(previewOf(graph, tried, i, {}));
        check.findings = checkSampleCount(all.size());
        return check;
    }
    const Session model(graph, Execution::Fused, context.backend);
    check.task = recognizeTask(graph, model, all, task, context.stop);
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
        findBetterPreset(check, graph, data, feeding, model, answers, context.part(0.15, 1));
    }
    return check;
}

}  // namespace equant
