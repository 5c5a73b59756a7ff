#include "core/base/diagnostic.h"
#include "core/base/text.h"
#include "core/data/labels/truths.h"

#include <pugixml.hpp>

namespace equant {
namespace {

constexpr Message kBadXml{"bad-xml", "It is not valid XML: %1.", "Correct it, or save it again."};
constexpr Message kNotVoc{"not-voc", "It is no VOC file: it has no 'annotation'.",
                          "Export the labels as Pascal VOC, COCO or YOLO."};
constexpr Message kBadVocObject{"bad-voc-object", "Object %1 has no valid '%2'.", "Correct or remove it."};

}  // namespace

Truth parseVoc(std::string_view text, Names& classNames) {
    pugi::xml_document document;
    if (const auto parsed = document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
        !parsed)
        throw Error(failure(kBadXml, parsed.description()));
    const pugi::xml_node root = document.child("annotation");
    if (root.empty()) throw Error(failure(kNotVoc));
    const auto numberIn = [](pugi::xml_node parent, const char* key) {
        return parseNumber(trimmed(parent.child_value(key)));
    };
    Truth truth{.width = numberIn(root.child("size"), "width").value_or(0),
                .height = numberIn(root.child("size"), "height").value_or(0)};
    for (const pugi::xml_node object : root.children("object")) {
        const auto refuse = [&](const char* key) { throw Error(failure(kBadVocObject, truth.boxes.size() + 1, key)); };
        const auto edge = [&](const char* key) {
            const auto value = numberIn(object.child("bndbox"), key);
            if (!value || std::abs(*value) > 1e9) refuse(key);
            return float(*value);
        };
        const std::string name(trimmed(object.child_value("name")));
        if (name.empty()) refuse("name");
        if (!contains(classNames, name)) classNames.push_back(name);
        // Pixels count from 1, and both ends belong to the box.
        const Box box{edge("xmin") - 1,
                      edge("ymin") - 1,
                      edge("xmax"),
                      edge("ymax"),
                      int32_t(std::ranges::find(classNames, name) - classNames.begin()),
                      1,
                      numberIn(object, "difficult").value_or(0) != 0};
        if (box.right < box.left || box.bottom < box.top) refuse("bndbox");
        truth.boxes.push_back(box);
    }
    return truth;
}

}  // namespace equant
