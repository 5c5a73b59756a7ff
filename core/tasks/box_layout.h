#pragma once

#include "core/base/enum_names.h"
#include "core/data/image/framing.h"
#include "core/data/labels/truths.h"

namespace equant {

enum class BoxForm { Centre, Corners, CornersYx };
constexpr auto enumNames(BoxForm) { return namesOf("centre", "corners", "corners-yx"); }

enum class BoxUnit {
    Pixels,  ///< of the model's input
    Shares,
    Given,  ///< of the size that the model is fed as `orig_target_sizes`; without that input, pixels
};
constexpr auto enumNames(BoxUnit) { return namesOf("pixels", "shares", "given"); }

enum class Squash { None, Sigmoid, Softmax, Tanh, Exp };
constexpr auto enumNames(Squash) { return namesOf("none", "sigmoid", "softmax", "tanh", "exp"); }

enum class Background { None, First, Last };
constexpr auto enumNames(Background) { return namesOf("none", "first", "last"); }

/// Where some of each row's values stand.
struct BoxSource {
    Names names;          ///< the first output with one of these names
    size_t position = 0;  ///< or else the output at this position
    size_t column = 0;

    void fields(auto& field) { field("names", names)("position", position)("column", column); }
};

/// For rows that stand for the cells of a grid, row by row: the centre is `(cell + centre(value)) * stride`.
struct BoxGrid {
    std::vector<int> strides;  ///< one grid after another; none for a single map, whose shape tells
    Squash centre = Squash::None;
    Squash size = Squash::Exp;
    bool sizeInCells = true;  ///< otherwise in shares of the input

    void fields(auto& field) { field("strides", strides)("centre", centre)("size", size)("sizeInCells", sizeInCells); }
};

/// How a detector's outputs become boxes, as read from a layout file.
struct BoxLayout {
    std::string description;
    BoxSource boxes;
    BoxSource scores;  ///< one for each class, or with `labels` just one
    std::optional<BoxSource> objectness;
    std::optional<BoxSource> labels;
    std::optional<BoxSource> angle;  ///< for turned boxes
    bool transposed = false;         ///< a row's values run along the first axis
    BoxForm form = BoxForm::Centre;
    BoxUnit unit = BoxUnit::Pixels;
    std::optional<BoxGrid> grid;
    Squash activation = Squash::None;
    Background background = Background::None;
    size_t classes = 0;  ///< 0 takes all further columns
    double objectnessPower = 1;
    double classPower = 1;
    bool bestClassOnly = false;
    double confidence = 0.001;
    std::optional<double> overlap;  ///< a box that overlaps a better one of its class by more is dropped
    size_t most = 300;
    bool clips = false;

    void fields(auto& field) {
        field("description", description)("boxes", boxes)("scores", scores)("objectness", objectness)("labels", labels);
        field("angle", angle)("transposed", transposed)("form", form)("unit", unit)("grid", grid)("activation",
                                                                                                  activation);
        field("background", background)("classes", classes)("objectnessPower", objectnessPower)("classPower",
                                                                                                classPower);
        field("bestClassOnly", bestClassOnly)("confidence", confidence)("overlap", overlap)("most", most)("clips",
                                                                                                          clips);
    }
};

BoxLayout parseBoxLayout(std::string_view text);
/// A built-in layout by its name, or a file by its path.
BoxLayout loadBoxLayout(const std::string& nameOrFile);

struct Detections {
    std::vector<Box> boxes;                 ///< in the photo's pixels, by falling score
    std::vector<std::vector<float>> rests;  ///< by a box's `row`: what follows its scores, such as key points
    size_t classes = 0;                     ///< 0 if the model gives only its pick
};

/// `outputs` are the names of `results`, in the graph's order. Throws if they do not have the layout.
Detections decodeBoxes(const BoxLayout& layout, const Names& outputs, const Feed& results, const Framing& framing,
                       const Feed& feed);

/// How many cells the grids of these strides have.
size_t cellsOf(const std::vector<int>& strides, const Framing& framing);

}  // namespace equant
