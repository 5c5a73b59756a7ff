#include "core/tasks/box_examiner.h"

namespace equant {
namespace {

Suits suitsDetection(const Subject& subject) {
    if (boxLayoutOf(subject)) return Suits::Likely;
    return subject.options.name == "detection" && subject.samples.framing(0).exists() ? Suits::Possibly : Suits::No;
}

}  // namespace

Task detectionTask() {
    return {"detection", Message{"task-detection", "Detection"}, suitsDetection,
            [](const Subject& subject) { return std::make_unique<BoxExaminer>(subject); }};
}

}  // namespace equant
