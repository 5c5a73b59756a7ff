#include "core/data/labels/truths.h"
#include "core/base/encoding.h"
#include "core/tasks/pixel_runs.h"
#include "tests/fuzz/fuzzer.h"

#include <cmath>

namespace equant::fuzz {

/// The first byte picks the form.
void readTruthText(std::string_view bytes) {
    if (bytes.empty()) return;
    const std::string text = decodeText(bytes.substr(1));
    const Names samples{"a.jpg", "b.jpg"};
    Names classes;
    std::vector<Truth> truths;
    switch (uint8_t(bytes[0]) % 4) {
        case 0: truths = parseCoco(text, samples).each; break;
        case 1: truths = parseTranscripts(text, samples).each; break;
        case 2: truths.assign(samples.size(), parseYolo(text, uint8_t(bytes[0]) > 127 ? 3 : 0)); break;
        default: truths.assign(samples.size(), parseVoc(text, classes));
    }
    require(truths.size() == samples.size());
    for (const Truth& truth : truths) {
        for (const Box& box : truth.boxes) require(box.kind >= 0 && std::isfinite(box.area()));
        for (const auto& [position, outline] : truth.outlines)
            require(position < truth.boxes.size() && PixelRuns::of(outline, {1, 1}, 20, 10).area() <= 200);
    }
}

}  // namespace equant::fuzz

EQUANT_FUZZER(equant::fuzz::readTruthText)
