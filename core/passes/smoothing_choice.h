#pragma once

#include "core/calibrate/statistics.h"

namespace equant {

/// `x' = (x - shift) / scale`, for each channel.
struct Smoothing {
    std::vector<float> scales;
    std::vector<float> shifts;  ///< empty for none
    double strength = 0;
    double gainDb = 0;  ///< predicted, in the output of the layers that read the tensor
};

/// One layer that reads the tensor.
struct SmoothedLayer {
    Tensor weights;  ///< as [input, output]
    int bits = 0;    ///< 0 for weights in float
    bool perChannel = true;
    size_t blockSize = 0;  ///< the inputs that share a scale; 0 for all
};

/// The SmoothQuant strength with the least predicted rounding noise, that of the tensor and of the weights together.
/// `strength` fixes it instead. Without a scheme the tensor stays in float, and the scales only give its strong
/// channels the finer weights, as AWQ does.
Smoothing chooseSmoothing(const TensorStatistics& input, const std::optional<Scheme>& scheme,
                          std::span<const SmoothedLayer> layers, bool withShift, std::optional<double> strength);

}  // namespace equant
