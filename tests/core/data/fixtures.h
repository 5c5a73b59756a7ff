#pragma once

#include "core/graph/graph.h"
#include "core/run/opening_samples.h"

#include <fmt/format.h>
#include <QBuffer>
#include <QImage>

namespace equant::test {

/// With pixels as they are, unless a test says otherwise.
inline Samples opened(const DataSpec& data, const Graph& model, SequenceOptions sequence = {}) {
    return openSamples(data, model, {preprocessingPreset("raw"), std::move(sequence)});
}

inline Graph takingInput(Shape shape, DataType type = DataType::Float) {
    return {.inputs = {{"x", type, std::move(shape)}}, .outputs = {{"y", DataType::Float, Shape{1, 2}}}};
}

inline std::string npy(const std::string& type, const std::string& shape, std::string_view data, bool fortran = false) {
    const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}\n", type,
                                           fortran ? "True" : "False", shape);
    return std::string("\x93NUMPY\x01\0", 8) + char(header.size()) + '\0' + header + std::string(data);
}

inline std::string encoded(const QImage& image, const char* format) {
    QBuffer buffer;
    image.save(&buffer, format, 100);
    return buffer.data().toStdString();
}

inline QImage filled(QColor colour, QImage::Format format = QImage::Format_RGB888) {
    QImage image(4, 4, QImage::Format_RGB888);
    image.fill(colour);
    return image.convertToFormat(format);
}

/// A JPEG segment whose only EXIF tag is the orientation.
inline std::string exifBlock(int orientation) {
    const std::string start(
        "\xFF\xE1\0\x22"
        "Exif\0\0MM\0\x2A\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0",
        29);
    return start + char(orientation) + std::string(6, '\0');
}

}  // namespace equant::test
