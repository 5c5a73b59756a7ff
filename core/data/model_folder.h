#pragma once

#include "core/base/json.h"
#include "core/data/preprocessing.h"

// The files that lie around a model that Optimum has exported.

namespace equant {

/// The file of this name beside the model or one folder up; empty if there is none.
Path fileAround(const Path& model, const std::string& name);
/// Its content; an empty object if there is none.
Json settingsAround(const Path& model, const std::string& name);

/// A folder's float models, the encoder first and the main one last. Throws if it has none.
std::vector<Path> modelsIn(const Path& folder);
/// A folder's main model; a file stands for itself.
Path mainModelOf(const Path& fileOrFolder);

constexpr const char* kEncoderFile = "encoder_model.onnx";

/// What the preprocessor_config.json says of images, if there is one that does.
std::optional<Preprocessing> preprocessingAround(const Path& model);

}  // namespace equant
