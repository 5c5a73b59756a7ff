#pragma once

#define ORT_API_MANUAL_INIT
#include <onnxruntime_cxx_api.h>

namespace equant {

/// Equant calls nothing that is newer than ONNX Runtime 1.20, so that users can measure in the build that they deploy.
constexpr uint32_t kOrtInterface = 20;

/// Loads the one that EQUANT_ONNXRUNTIME names, or else Equant's own. Call it before anything in `Ort`.
const OrtApiBase& loadOnnxRuntime();

}  // namespace equant
