#pragma once

#include "core/base/files.h"

#include <vector>

// Where things lie in a folder that Optimum, the Hub or onnxruntime-genai has made.
namespace equant {

constexpr const char* kEncoderFile = "encoder_model.onnx";
constexpr const char* kFirstDecoderFile = "decoder_model.onnx";

/// The file of this name beside the model, or above it if the model lies in onnx/. Empty if there is none.
Path fileAround(const Path& model, const std::string& name);

/// A folder's float models, the encoder first and the main one last. Throws if it has none.
std::vector<Path> modelsIn(const Path& folder);
/// A folder's main model; a file stands for itself.
Path mainModelOf(const Path& fileOrFolder);
/// The folder whose main model this is; empty if it has no settings beside it.
Path folderAround(const Path& model);

/// What loading needs besides the models, relative to the folder: settings, vocabularies and further modules.
std::vector<Path> companionsIn(const Path& folder);

}  // namespace equant
