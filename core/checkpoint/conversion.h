#pragma once

#include "core/base/context.h"
#include "core/base/delivery.h"
#include "core/graph/model_file.h"

// A checkpoint is a folder with a config.json and safetensors files, as Transformers saves a language model. Its
// weights' file, or the index of its shards, stands for it.
namespace equant {

/// As loadModel, but it builds a checkpoint's graph too.
LoadedModel loadAnyModel(const Path& file, ExternalData external = ExternalData::Mapped);

constexpr const char* kBuiltModel = "model.onnx";
constexpr const char* kGenaiConfig = "genai_config.json";
std::string genaiConfigFor(const Path& folder);

/// Writes the float model, a genai_config.json and the tokenizer into the folder `output`. Returns the files.
std::vector<Path> convertCheckpoint(const Path& folder, const Path& output, Delivery& delivery);

}  // namespace equant
