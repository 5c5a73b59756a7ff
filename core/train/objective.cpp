#include "core/train/objective.h"

#include "core/train/losses.h"

#include <algorithm>

namespace equant {
namespace {

constexpr Message kNoTrainableOutput{"no-trainable-output", "The model has no float output to train on.",
                                     "Export it with its scores as an output, or use learned rounding."};
constexpr Message kLabelsNeedScores{"labels-need-scores",
                                    "Labels need one row of class scores for each sample, but the output %1 is %2.",
                                    "Train without labels, which takes the float model's outputs as the goal."};
constexpr Message kLabelBeyondClasses{"label-beyond-classes", "The label of %1 is %2, but the model has %3 classes.",
                                      "Number the classes from 0, in the order of the model's scores."};

std::string beforeSoftmax(const Graph& graph, const std::string& output) {
    const Node* node = GraphIndex(graph).producer(output);
    if (node == nullptr || !node->is("Softmax")) return output;
    const int64_t axis = node->integer("axis", -1);
    return axis == -1 || axis + 1 == graph.rankOf(output) ? node->input(0) : output;
}

}  // namespace

Objective::Objective(const Graph& graph, bool usesLabels, const Samples& examples, const Context& context) {
    for (const std::string& output : outputsOf(graph)) m_terms.push_back({output, beforeSoftmax(graph, output)});
    if (usesLabels) return;
    m_teacher.emplace(graph, Execution::Fused, context.backend);
    const size_t count = std::min<size_t>(examples.batchCount(), 16);
    for (size_t batch = 0; batch < count; ++batch) {
        const Feed results = m_teacher->run(examples.batch(batch).feed, context.stop);
        for (Term& term : m_terms) term.energy += meanSquare(results.at(term.output).floats()) / double(count);
    }
}

Names Objective::outputsOf(const Graph& graph) {
    Names names;
    for (const ValueInfo& output : graph.outputs) {
        if (output.type == DataType::Float && output.isTensor) names.push_back(output.name);
    }
    if (names.empty()) throw Error(failure(kNoTrainableOutput));
    return names;
}

Chunk Objective::chunkFor(const Samples& samples, const Batch& batch, double weight, const Context& context,
                          Tally* tally) const {
    if (!m_teacher) {
        return {batch.feed, [=, this, &samples, rows = batch.samples](autodiff::Run& run) {
                    return labelLoss(run, samples, rows, weight, tally);
                }};
    }
    return {batch.feed, [this, weight, goals = m_teacher->run(batch.feed, context.stop)](autodiff::Run& run) {
                double loss = 0;
                for (const Term& term : m_terms) {
                    const Tensor& goal = goals.at(term.output);
                    loss += term.tensor != term.output
                                ? divergence(run, term.tensor, goal.floats(), weight)
                                : squaredError(run, term.tensor, goal, weight / (term.energy > 0 ? term.energy : 1));
                }
                return loss;
            }};
}

double Objective::labelLoss(autodiff::Run& run, const Samples& samples, const std::vector<size_t>& rows, double weight,
                            Tally* tally) const {
    const Term& term = m_terms[0];
    const autodiff::Value& scores = run.tape().plain(run.value(term.tensor));
    const size_t classes = scores.rank() > 0 ? scores.shape.back() : 0;
    // A sample that fills a fixed batch by itself has several rows.
    const size_t count = scores.rank() > 1 ? scores.shape[0] : 1;
    if (classes < 2 || scores.size != count * classes || count % rows.size() != 0) {
        throw Error(failure(kLabelsNeedScores, term.output, formatShape(scores.shape)));
    }
    std::vector<float> goal(scores.size);
    for (size_t row = 0; row < count; ++row) {
        const size_t sample = rows[row % rows.size()];
        const int64_t label = samples.label(sample);
        if (size_t(label) >= classes) throw Error(failure(kLabelBeyondClasses, samples.name(sample), label, classes));
        goal[row * classes + label] = 1;
        if (tally == nullptr || row >= rows.size()) continue;
        const float* first = scores.data + row * classes;
        ++tally->rows;
        if (std::max_element(first, first + classes) - first == label) ++tally->correct;
    }
    return divergence(run, term.tensor, goal, weight);
}

}  // namespace equant
