#include "core/tasks/class_output.h"

#include "core/graph/dataflow.h"

#include <cmath>
#include <numeric>

namespace equant {

ClassOutput ClassOutput::of(const Graph& graph, bool hasLabels) {
    const Dataflow flow(graph);
    for (const ValueInfo& output : graph.outputs) {
        if (flow.holdsPickedClass(output.name)) return {output.name, true, true};
        // A class's name often comes first, and the scores follow it.
        if (flow.meaningOf(output.name) == Meaning::Labels && !flow.hasChosenRows(output.name)) continue;
        const ClassScores scores = flow.classScoresIn(output.name);
        const bool isCertain = scores == ClassScores::Yes || (hasLabels && !flow.hasChosenRows(output.name));
        return isCertain || scores == ClassScores::Possibly ? ClassOutput{output.name, isCertain} : ClassOutput();
    }
    return {};
}

std::vector<int64_t> ClassOutput::classesIn(const Feed& results) const {
    const Tensor scores = results.contains(name) ? results.at(name) : Tensor();
    if (isPicked)
        return scores.rank() == 0 || scores.size() == size_t(scores.shape()[0]) ? scores.toIntegers() : Shape();
    if (!isFloating(scores.type()) || scores.rank() == 0 || scores.size() == 0) return {};
    const size_t rows = scores.rank() == 1 ? 1 : scores.shape()[0];
    const size_t classes = scores.size() / rows;
    if (classes < 2 || std::ranges::count(scores.shape(), int64_t(classes)) == 0) return {};
    const std::vector<float> values = scores.toFloats();
    std::vector<int64_t> picked;
    for (size_t row = 0; row < rows; ++row) {
        const auto line = std::span(values).subspan(row * classes, classes);
        const bool isBroken = std::ranges::any_of(line, [](float score) { return std::isnan(score); });
        picked.push_back(isBroken ? -1 : std::ranges::max_element(line) - line.begin());
    }
    return picked;
}

std::vector<double> probabilitiesOf(std::span<const float> scores) {
    std::vector<double> values(scores.begin(), scores.end());
    const auto [lowest, highest] = std::ranges::minmax(values);
    const auto sum = [&] { return std::accumulate(values.begin(), values.end(), 0.0); };
    if (lowest < 0 || std::abs(sum() - 1) > 0.05) {
        for (double& value : values) value = std::exp(value - highest);
    }
    const double total = sum();
    for (double& value : values) value /= total;
    return values;
}

}  // namespace equant
