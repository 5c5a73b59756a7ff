#include "core/report/usage.h"

#include <cstring>
#include "core/base/json.h"
#include "core/base/text.h"

namespace equant {
namespace {

std::string usagePatternOf(const Document& document, bool hasSideFile) {
    const Target& target = document.target;
    if (target.formatUsages.contains(document.format())) return target.formatUsages.at(document.format());
    return hasSideFile && !target.sideFileUsage.empty() ? target.sideFileUsage : target.usage;
}

/// The first sample's, or else the declared one with 1 for each open axis.
Shape usualShapeOf(const ValueInfo& input, const Document& document) {
    if (document.evaluation && document.evaluation->inputShapes.contains(input.name))
        return document.evaluation->inputShapes.at(input.name);
    Shape shape = input.shape.value_or(Shape());
    std::ranges::replace(shape, kUnknownSize, 1);
    return shape;
}

std::string pnnxTypeOf(DataType type) {
    const bool isUnsigned = typeName(type).starts_with('u');
    if (type == DataType::Float) return "";
    return type == DataType::Bool ? "bool"
                                  : fmt::format("{}{}", isFloating(type) ? 'f' : "iu"[isUnsigned], bitsOf(type));
}

/// A string as Python writes it too.
std::string stringLiteral(const Json& value) { return value.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace

std::string usageOf(const Document& document) {
    const Path model = document.exportedFiles.empty() ? "model.onnx" : document.exportedFiles[0].filename();
    const std::string extension = formats().at(document.format()).sideExtension;
    const Path side = formats().at(document.format()).sideFileOf(model);
    Names shapes;
    Names names;
    Names typedShapes;
    Json axes = Json::object();
    for (const ValueInfo& input : document.original->inputs) {
        if (!input.mustBeFed()) continue;
        const Shape shape = usualShapeOf(input, document);
        shapes.push_back(Json(shape).dump());
        names.push_back(stringLiteral(input.name));
        typedShapes.push_back(shapes.back() + pnnxTypeOf(input.type));
        for (size_t axis = 0; axis < std::min(input.axisNames.size(), shape.size()); ++axis) {
            if (!input.axisNames[axis].empty()) axes[input.axisNames[axis]] = shape[axis];
        }
    }
    // A file's name stays one word in a shell, and one string between quotes.
    std::string pattern = usagePatternOf(document, !extension.empty());
    for (const auto& [between, literal] : {std::pair("\"%1\"", "%8"), std::pair("\"%2\"", "%9")}) {
        for (size_t at = pattern.find(between); at != std::string::npos; at = pattern.find(between))
            pattern.replace(at, std::strlen(between), literal);
    }
    return substitute(pattern, {shellWord(model.string()), shellWord(side.string()), joined(shapes, ","), joined(names),
                                shellWord(joined(typedShapes, ",")), stringLiteral(axes), "",
                                stringLiteral(model.string()), stringLiteral(side.string())});
}

}  // namespace equant
