#include "core/tasks/box_guessing.h"

#include "core/data/samples/conform.h"

#include <numeric>
#include <utility>

namespace equant {
namespace {

/// The strides whose grids have this many cells; empty if no usual ones do.
std::vector<int> stridesFor(size_t cells, const Framing& framing) {
    for (const std::vector<int>& strides :
         {std::vector{8, 16, 32}, std::vector{8, 16, 32, 64}, std::vector{4, 8, 16, 32}, std::vector{16, 32}}) {
        if (cellsOf(strides, framing) == cells) return strides;
    }
    return {};
}

std::vector<float> columnOf(const Tensor& table, size_t column) {
    const std::vector<float> values = table.toFloats();
    std::vector<float> picked;
    for (size_t at = column; at < values.size(); at += table.shape().back()) picked.push_back(values[at]);
    return picked;
}

bool areShares(const std::vector<float>& values) {
    return std::ranges::all_of(values, [](float value) { return value >= 0 && value <= 1; });
}

/// A grid's raw offsets stay within a few cells, while pixels reach across the input.
bool holdsOffsets(const Tensor& table, const Framing& framing) {
    return largestMagnitude(columnOf(table, 0)) < float(framing.x.input) / 4;
}

bool areWhole(const std::vector<float>& values) {
    return std::ranges::all_of(values, [](float value) { return value == std::floor(value); });
}

std::string statedLayout(const Head& head, const Tensor& output) {
    if (output.rank() != 3) return "";
    // Older exports of RT-DETR have a score for each class, and no column for the class.
    if (head.rows == Head::Rows::OfQueries)
        return output.shape()[2] == 6 && areWhole(columnOf(output, 5)) ? "yolo-detr" : "yolo-detr-scores";
    if (head.rows == Head::Rows::OfBoxes) return "yolo-end2end";
    return head.rows == Head::Rows::OfCells ? "yolov8" : "";
}

std::string guessOfOneOutput(const Tensor& output, const Framing& framing, size_t namedClasses) {
    const Shape& shape = output.shape();
    if (shape.size() == 4 && shape[1] > 5 && framing.x.input == 16 * shape[3]) {
        const std::vector<float> first = output.transposed({0, 2, 3, 1}).toFloats();
        const float sum = std::accumulate(first.begin() + 5, first.begin() + shape[1], 0.F);
        return std::abs(sum - 1) < 0.01F && areShares({first[0]}) ? "fastestdet" : "";
    }
    if (shape.size() != 3) return "";
    if (shape[1] > 4 && !stridesFor(shape[2], framing).empty()) return "yolov8";
    if (shape[2] < 6 || !areShares(columnOf(output, 4))) return "";
    // The number of rows may equal that of some grids' cells by chance, but scores are not all whole.
    if (shape[2] == 6 && areWhole(columnOf(output, 5))) return "yolo-end2end";
    if (shape[1] % 3 == 0 && !stridesFor(shape[1] / 3, framing).empty()) return "yolov5";
    return !stridesFor(shape[1], framing).empty() && namedClasses + 4 != size_t(shape[2]) ? "yolox" : "";
}

std::string guessOfScores(const Tensor& scores, size_t statedClasses) {
    if (areShares(scores.toFloats())) return "ssd";
    if (std::cmp_equal(statedClasses, scores.shape().back())) return "detr-focal";
    if (std::cmp_equal(statedClasses + 1, scores.shape().back())) return "detr";
    // With a class for "no object", that one wins in most rows.
    const std::vector<float> values = scores.toFloats();
    const size_t width = scores.shape().back();
    size_t empty = 0;
    for (auto row = std::span(values); !row.empty(); row = row.subspan(width))
        empty += std::ranges::max(row.first(width)) == row[width - 1] ? 1 : 0;
    return 3 * empty * width > values.size() ? "detr" : "detr-focal";
}

/// Boxes in one output, and scores and maybe labels in others, whatever their names and their order.
std::optional<BoxLayout> guessOfSeveralOutputs(const Subject& subject) {
    const Names outputs = subject.outputs();
    const auto find = [&](const auto& test) {
        return std::ranges::find_if(outputs,
                                    [&](const std::string& name) { return test(name, subject.results.at(name)); });
    };
    const auto isBoxes = [](const std::string&, const Tensor& t) {
        return isFloating(t.type()) && (t.rank() == 2 || t.rank() == 3) && t.shape().back() == 4;
    };
    auto boxes =
        find([&](const std::string& name, const Tensor& t) { return isBoxes(name, t) && nameMentions(name, {"box"}); });
    if (boxes == outputs.end()) boxes = find(isBoxes);
    if (boxes == outputs.end()) return {};
    const Shape& shape = subject.results.at(*boxes).shape();
    const Shape rows(shape.begin(), shape.end() - 1);
    const auto labels = find([&](const std::string& name, const Tensor& t) {
        return t.shape() == rows && (!isFloating(t.type()) || nameMentions(name, {"label", "class"}));
    });
    const auto scores = find([&](const std::string& name, const Tensor& t) {
        if (!isFloating(t.type()) || name == *boxes) return false;
        if (labels != outputs.end()) return t.shape() == rows && name != *labels;
        return t.rank() == 3 && shape.size() == 3 && t.shape()[1] == shape[1] && t.shape()[2] > 1 && t.size() > 0;
    });
    if (scores == outputs.end()) return {};
    const std::string name = labels != outputs.end()
                                 ? "rt-detr"
                                 : guessOfScores(subject.results.at(*scores), subject.description().head.classes);
    // Other values are offsets from priors that only the model's maker knows.
    const std::vector<float> corners = subject.results.at(*boxes).toFloats();
    if (labels == outputs.end() &&
        (name == "ssd" ? std::ranges::min(corners) < -1 || std::ranges::max(corners) > 2 : !areShares(corners)))
        return {};
    BoxLayout layout = loadBoxLayout(name);
    layout.boxes.names = {*boxes};
    layout.scores.names = {*scores};
    if (layout.labels) layout.labels->names = {*labels};
    return layout;
}

}  // namespace

std::optional<BoxLayout> boxLayoutOf(const Subject& subject) {
    const Framing framing = subject.samples.framing(0);
    if (!framing.exists()) return {};
    const Tensor& first = subject.results.at(subject.outputs().at(0));
    const Head& head = subject.description().head;
    std::string name = subject.options.decode;
    if (const std::string stated = statedLayout(head, first); name == kAutomatic && !stated.empty()) name = stated;
    if (name == kAutomatic) {
        if (auto layout = guessOfSeveralOutputs(subject)) return layout;
        name = isFloating(first.type()) ? guessOfOneOutput(first, framing, subject.classNames.size()) : "";
    }
    if (name.empty()) return {};
    BoxLayout layout = loadBoxLayout(name);
    if (name == "yolox" && first.rank() == 3) {
        if (const auto strides = stridesFor(first.shape()[1], framing); !strides.empty())
            layout.grid->strides = strides;
        if (!holdsOffsets(first, framing)) layout.grid.reset();
    }
    // The columns behind the classes of a model that also finds masks or key points are no scores.
    if (name == "yolov8" || name == "yolov5") layout.classes = head.classes;
    if (head.isTurned && (name == "yolov8" || name == "yolo-end2end")) {
        layout.angle = BoxSource{.column = name == "yolov8" ? 4 + head.classes : 6};
        layout.form = BoxForm::Centre;
        layout.clips = false;
    }
    return layout;
}

}  // namespace equant
