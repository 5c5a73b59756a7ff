#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"

// Labels that are more than a class: boxes, files to compare with, and texts.
namespace equant {

struct Box {
    float left = 0;
    float top = 0;
    float right = 0;
    float bottom = 0;
    int32_t kind = 0;
    float score = 1;
    bool isCrowd = false;        ///< a crowd, or a "difficult" object: finding it counts neither way
    std::optional<float> angle;  ///< of a box that is turned about its centre; clockwise, in radians

    [[nodiscard]] double area() const { return (double(right) - left) * (double(bottom) - top); }
};

/// The right answer for one sample.
struct Truth {
    std::vector<Box> boxes;
    std::map<size_t, std::array<float, 8>> corners;  ///< by a box's position, where it came as four pairs of x and y
    double width = 0;  ///< of the photo, in the unit of the boxes: 1 for shares, and 0 if the labels do not say
    double height = 0;
    int64_t order = 0;  ///< decides among equal scores in different photos
    Path file;
    std::string text;
};

struct Truths {
    enum class Kind { None, Boxes, Files, Texts };
    Kind kind = Kind::None;
    std::vector<Truth> each;
    Names classNames;          ///< by a box's kind; may be empty where the kinds are the model's own numbers
    std::vector<int64_t> ids;  ///< by a box's kind, for COCO
    bool areModelsNumbers = false;
    Path source;
    Diagnostics findings;
};

/// Whether the labels are in one of the forms of readTruths, and so no table.
bool holdsTruths(const Path& labels);
/// From COCO JSON, data.yaml, or a folder of YOLO, VOC, image, array or transcript files. `files` are the samples'.
/// With `hasPoints`, key points follow each box of a YOLO file.
Truths readTruths(const Path& labels, const Names& samples, const std::vector<Path>& files, bool hasPoints);
/// Throws if a mask or a target does not decode.
void requireReadable(const Path& target);
/// Where YOLO keeps a photo's labels.
Path yoloLabelsOf(const Path& photo);

Truths parseCoco(std::string_view text, const Names& samples);
Truth parseYolo(std::string_view text, bool hasPoints = false);
/// Adds the names that are new to `classNames`.
Truth parseVoc(std::string_view text, Names& classNames);
/// Each line holds a sample's name and its text.
Truths parseTranscripts(std::string_view text, const Names& samples);

/// What a data.yaml says.
struct YoloDataSet {
    Names classNames;
    std::vector<Path> images;  ///< folders or lists; empty if one of them cannot be found
    bool isTraining = false;   ///< it names none for validation
    bool hasPoints = false;
};
YoloDataSet readYoloDataSet(const Path& file);

}  // namespace equant
