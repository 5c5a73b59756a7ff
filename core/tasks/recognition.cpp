#include "core/tasks/recognition.h"

#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kTaskUnclear{"task-unclear",
                               "The model's task is not clear, so it has no figure for one. It could be: %1.",
                               "Name it with --task, or choose it in the studio."};
constexpr Message kTaskUnfit{"task-unfit", "The task '%1' does not fit the model's outputs: %2.",
                             "Choose another task, or 'auto'."};
constexpr Message kLabelsUnfit{
    "labels-unfit", "These labels are of another kind than the model's outputs: %1.",
    "Give the labels that belong to this model. For a detector, describe its layout with --decode."};
constexpr Message kLabelsNeedTask{"labels-unfit", "These labels fit several tasks: %1.", "Name one with --task."};
constexpr Message kLabelsOfOtherTask{"labels-unfit", "These labels cannot judge the task '%1'.",
                                     "Give labels for that task, or none."};
constexpr Message kNoDetector{"idle-setting", "'%1' has no effect, since the model is not judged as a detector."};
constexpr Message kNoClassesToName{"idle-setting", "'%1' has no effect, since the model's task has no classes."};
static_assert(kTaskUnclear.code == kTaskUnclearCode);

std::string outputsText(const Subject& subject) {
    Names parts;
    for (const std::string& name : subject.outputs())
        parts.push_back(name + " " + formatShape(subject.results.at(name).shape()));
    return joinedFew(parts);
}

/// Null if none is likely; `candidates` are then the possible ones.
const Task* likeliestTask(const Subject& subject, Names& candidates) {
    if (subject.options.name != kAutomatic) {
        const Task& task = tasks().at(subject.options.name);
        if (task.suits(subject) == Suits::No) throw Error(failure(kTaskUnfit, task.name, outputsText(subject)));
        return &task;
    }
    if (const Task* stated = tasks().find(subject.description().task);
        stated != nullptr && stated->suits(subject) != Suits::No)
        return stated;
    for (const Task& task : tasks()) {
        const Suits suits = task.suits(subject);
        if (suits == Suits::Likely) return &task;
        if (suits == Suits::Possibly) candidates.push_back(task.name);
    }
    return nullptr;
}

}  // namespace

Feed rowOfBatch(const Feed& tensors, size_t row, size_t rows) {
    Feed part = tensors;
    for (auto& [name, tensor] : part) {
        if (rows == 1 || tensor.rank() == 0 || size_t(tensor.shape()[0]) != rows) continue;
        Shape shape = tensor.shape();
        shape[0] = 1;
        tensor = tensor.row(row).reshaped(shape);
    }
    return part;
}

Exhibit exhibitOf(const Examiner& examiner, const Samples& samples, size_t position, const Both<const Session*>& models,
                  const Both<Names>& answers, const std::stop_token& stop) {
    const Feed feed = samples.select({position}).batch(0).feed;
    Case one{samples, position, rowOfBatch(feed, 0, samples.batchSize())};
    one.results.fill(rowOfBatch(samples.run(*models[0], feed, true, stop), 0, samples.batchSize()));
    if (models[1] != models[0])
        one.results[1] = rowOfBatch(samples.run(*models[1], feed, false, stop), 0, samples.batchSize());
    Exhibit exhibit = examiner.show(one, answers);
    exhibit.sample = samples.caption(position);
    exhibit.position = position;
    return exhibit;
}

Recognition recognizeTask(const Graph& graph, const Session& model, const Samples& samples, const TaskOptions& options,
                          const std::stop_token& stop) {
    const Path& file = graph.file;
    Subject subject{graph, samples, options};
    samples.first(1).forEachBatch({}, [&](const Batch& batch, size_t, size_t) {
        subject.feed = rowOfBatch(batch.feed, 0, samples.batchSize());
        subject.results = rowOfBatch(samples.run(model, batch.feed, true, stop), 0, samples.batchSize());
    });
    subject.classNames = samples.feeding().classNames();

    Recognition found;
    const Path& labels = samples.truths().source;
    const bool hasTruths = subject.labels() != Truths::Kind::None && !samples.hasLabels();
    const Task* task =
        subject.outputs().empty() ? nullptr : blaming(file, [&] { return likeliestTask(subject, found.candidates); });
    if (task != nullptr) {
        std::unique_ptr<Examiner> examiner =
            blaming(labels.empty() ? file : labels, [&] { return task->examiner(subject); });
        if (hasTruths && !examiner->isLabelled) throw Error(failure(kLabelsOfOtherTask, task->name).in(labels));
        examiner->task = task->name;
        found = {std::move(examiner)};
    } else if (hasTruths) {
        const bool isUnclear = found.candidates.size() > 1 && subject.labels() == Truths::Kind::Files;
        throw Error((isUnclear ? failure(kLabelsNeedTask, joined(found.candidates))
                               : failure(kLabelsUnfit, outputsText(subject)))
                        .in(labels));
    } else if (!found.candidates.empty()) {
        found.findings.push_back(note(kTaskUnclear, joined(found.candidates)));
    }
    if (options.decode != kAutomatic && (task == nullptr || task->name != "detection"))
        found.findings.push_back(warning(kNoDetector, "decode"));
    if (!options.classNames.empty() && (task == nullptr || found.examiner->classes.empty()))
        found.findings.push_back(warning(kNoClassesToName, "classNames"));
    return found;
}

}  // namespace equant
