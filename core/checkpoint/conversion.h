#pragma once

#include "core/base/context.h"
#include "core/base/delivery.h"

#include <optional>

// A checkpoint is a folder with a config.json and safetensors files, as Transformers saves a language model.
namespace equant {

/// Not if the folder also holds a model in ONNX, which then counts.
bool isCheckpoint(const Path& folder);

/// All that a conversion reads.
std::vector<Path> checkpointFiles(const Path& folder);

/// Writes the float model, a genai_config.json and the tokenizer into the folder `output`. Returns the files.
std::vector<Path> convertCheckpoint(const Path& folder, const Path& output, Delivery& delivery, const Context& context);

/// A model that can be opened: the path itself, or for a checkpoint a scratch folder that lasts as long as this does.
class OpenableModel {
public:
    OpenableModel(const Path& model, const Context& context);

    [[nodiscard]] const Path& path() const { return m_path; }

private:
    std::optional<ScratchFolder> m_scratch;
    Path m_path;
};

}  // namespace equant
