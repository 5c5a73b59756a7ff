#pragma once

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
    bool isCrowd = false;  ///< a crowd, or a "difficult" object: finding it counts neither way

    [[nodiscard]] double area() const { return (double(right) - left) * (double(bottom) - top); }
};

/// The right answer for one sample.
struct Truth {
    std::vector<Box> boxes;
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
};

/// Whether the labels are in one of the forms of readTruths, and so no table.
bool holdsTruths(const Path& labels);
/// From COCO JSON, data.yaml, or a folder of YOLO, VOC, image, array or transcript files. `files` are the samples'.
Truths readTruths(const Path& labels, const Names& samples, const std::vector<Path>& files);

Truths parseCoco(std::string_view text, const Names& samples);
Truth parseYolo(std::string_view text);
/// Adds the names that are new to `classNames`.
Truth parseVoc(std::string_view text, Names& classNames);
/// Each line holds a sample's name and its text.
Truths parseTranscripts(std::string_view text, const Names& samples);

/// What a data.yaml says.
struct YoloDataSet {
    Names classNames;
    Path images;  ///< those for validation, or else for training; empty if they cannot be found
};
YoloDataSet readYoloDataSet(const Path& file);

}  // namespace equant
