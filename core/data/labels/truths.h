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

    bool isIgnored = false;  ///< finding it counts neither way, but only once
    uint32_t row = 0;        ///< its position among all of its photo, whatever is left out later

    [[nodiscard]] double area() const { return (double(right) - left) * (double(bottom) - top); }
};

/// What the labels say of an object besides its box, in the unit of the boxes.
struct Outline {
    std::vector<std::vector<double>> polygons;  ///< x and y in turn
    std::vector<uint32_t> runs;                 ///< or instead, of pixels outside and inside in turn, column by column
    std::vector<float> points;                  ///< x, y and a flag that is above 0 for those that are labelled
    double area = 0;                            ///< 0 if the labels do not say
};

/// The right answer for one sample.
struct Truth {
    std::vector<Box> boxes;
    std::map<size_t, Outline> outlines;  ///< by a box's position
    double width = 0;  ///< of the photo, in the unit of the boxes: 1 for shares, and 0 if the labels do not say
    double height = 0;
    int64_t order = 0;  ///< decides among equal scores in different photos
    Path file;
    std::string text;
    Names texts;  ///< a tag for each word, or the right answers to a question
    /// For each of the model's tokens, the bytes of `text` that it stands for; empty for the others. For tagged words,
    /// a word's first token has that word's position and the next.
    std::vector<std::pair<uint32_t, uint32_t>> places;
    std::optional<double> relevance;  ///< of a passage to its query
};

struct Truths {
    enum class Kind { None, Boxes, Files, Texts, Tags, Answers, Relevance };
    Kind kind = Kind::None;
    std::vector<Truth> each;  ///< without a kind, it may still tell what the tokens stand for
    /// For each sample, the query or the question that it is judged together with others for; empty if there are none.
    std::vector<uint64_t> groups;
    Names classNames;          ///< by a box's kind; may be empty where the kinds are the model's own numbers
    std::vector<int64_t> ids;  ///< by a box's kind, for COCO
    bool areModelsNumbers = false;
    Path source;
    Diagnostics findings;
};

/// Whether the labels are in one of the forms of readTruths, and so no table.
bool holdsTruths(const Path& labels);
/// From COCO JSON, data.yaml, or a folder of YOLO, VOC, image, array or transcript files. `files` are the samples'.
/// With `pointWidth`, key points of that many values follow each box of a YOLO file.
Truths readTruths(const Path& labels, const Names& samples, const std::vector<Path>& files, size_t pointWidth);
/// Throws if a mask or a target does not decode.
void requireReadable(const Path& target);
/// Where YOLO keeps a photo's labels.
Path yoloLabelsOf(const Path& photo);

Truths parseCoco(std::string_view text, const Names& samples);
Truth parseYolo(std::string_view text, size_t pointWidth = 0);
/// Adds the names that are new to `classNames`.
Truth parseVoc(std::string_view text, Names& classNames);
/// Each line holds a sample's name and its text.
Truths parseTranscripts(std::string_view text, const Names& samples);

/// What a data.yaml says.
struct YoloDataSet {
    Names classNames;
    std::vector<Path> images;  ///< folders or lists; empty if one of them cannot be found
    bool isTraining = false;   ///< it names none for validation
    size_t pointWidth = 0;
};
YoloDataSet readYoloDataSet(const Path& file);

}  // namespace equant
