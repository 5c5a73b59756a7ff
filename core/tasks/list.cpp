#include "core/tasks/task.h"

namespace equant {

Registry<Task>& tasks() {
    static Registry<Task> list("task", {
                                           EQUANT_LISTED(Task, detectionTask),
                                           EQUANT_LISTED(Task, poseTask),
                                           EQUANT_LISTED(Task, instanceSegmentationTask),
                                           EQUANT_LISTED(Task, questionAnsweringTask),
                                           EQUANT_LISTED(Task, rankingTask),
                                           EQUANT_LISTED(Task, tokenClassificationTask),
                                           EQUANT_LISTED(Task, translationTask),
                                           EQUANT_LISTED(Task, languageModelTask),
                                           EQUANT_LISTED(Task, ctcTask),
                                           EQUANT_LISTED(Task, segmentationTask),
                                           EQUANT_LISTED(Task, imageTask),
                                           EQUANT_LISTED(Task, signalTask),
                                           EQUANT_LISTED(Task, classificationTask),
                                           EQUANT_LISTED(Task, embeddingTask),
                                       });
    return list;
}

std::vector<std::string> taskNames() {
    Names names = tasks().names();
    names.insert(names.begin(), kAutomatic);
    return names;
}

}  // namespace equant
