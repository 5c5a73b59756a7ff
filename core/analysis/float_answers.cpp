#include "core/analysis/float_answers.h"

#include "core/analysis/label_check.h"
#include "core/tasks/recognition.h"

#include <cmath>
#include <numeric>

namespace equant {
namespace {

double entropyOf(const std::vector<double>& probabilities) {
    double sum = 0;
    for (const double p : probabilities) sum -= p > 0 ? p * std::log(p) : 0;
    return sum;
}

}  // namespace

double Answers::top1() const { return 100 * std::accumulate(right.begin(), right.end(), 0.0) / double(right.size()); }

double Answers::information() const {
    std::vector<double> average(probabilities[0].size());
    double each = 0;
    for (const auto& answer : probabilities) {
        for (size_t i = 0; i < average.size(); ++i) average[i] += answer[i] / double(probabilities.size());
        each += entropyOf(answer) / double(probabilities.size());
    }
    return entropyOf(average) - each;
}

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

Diagnostics doubtsAbout(const Samples& samples, const Answers& answers) {
    Answered answered{.classes = answers.probabilities[0].size(), .classNames = samples.classNames()};
    for (size_t i = 0; i < samples.size(); ++i) {
        answered.labels.push_back(samples.label(i));
        answered.picks.push_back(std::ranges::max_element(answers.probabilities[i]) - answers.probabilities[i].begin());
    }
    return checkLabels(answered);
}

std::vector<Outcome> floatOutcomes(const Examiner& examiner, const Session& model, const Samples& samples,
                                   const Context& context) {
    std::vector<Outcome> outcomes(samples.size());
    samples.forEachBatch(context, [&](const Batch& batch, size_t, size_t) {
        const Feed results = samples.run(model, batch.feed, true, context.stop);
        for (size_t row = 0; row < batch.samples.size(); ++row) {
            const Feed own = rowOfBatch(results, row, samples.batchSize());
            outcomes[batch.samples[row]] = examiner.examine(
                {samples, batch.samples[row], rowOfBatch(batch.feed, row, samples.batchSize()), {own, own}});
        }
    });
    return outcomes;
}

bool isClearlyAhead(std::span<const double> scores, std::span<const double> others) {
    constexpr size_t kFewest = 8;
    const auto count = double(scores.size());
    double sum = 0;
    double squares = 0;
    for (size_t i = 0; i < scores.size(); ++i) {
        sum += scores[i] - others[i];
        squares += std::pow(scores[i] - others[i], 2);
    }
    const double standardError = std::sqrt(std::max(squares - sum * sum / count, 0.0)) / count;
    return scores.size() >= kFewest && sum / count > std::max(2 * standardError, 0.05);
}

}  // namespace equant
