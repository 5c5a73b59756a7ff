#pragma once

#include "core/base/files.h"
#include "core/base/option_traits.h"

namespace equant {

constexpr const char* kAutomatic = "auto";

/// These two start with kAutomatic.
std::vector<std::string> taskNames();
std::vector<std::string> decodingNames();

/// How a model's answers are judged.
struct TaskOptions {
    std::string name = kAutomatic;
    std::string decode = kAutomatic;
    Path classNames;

    bool operator==(const TaskOptions&) const = default;
    void fields(auto& field) {
        field("task", name,
              Label{"Task",
                    "What the model does, which decides the metric. 'auto' reads it off the model and the labels."},
              Choices{taskNames});
        field("decode", decode,
              Label{"Detector layout", "How a detector's outputs become boxes: a built-in name, or a .json file."},
              Choices{decodingNames, true});
        field("classNames", classNames,
              Label{"Class names",
                    "A file with a name on each line, in the model's order; for CTC, its characters. By default, those "
                    "in the model's metadata."});
    }
};

}  // namespace equant
