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
};

/// The SmoothQuant strength with the least predicted rounding noise, that of the tensor and of the weights together.
/// `strength` fixes it instead.
Smoothing chooseSmoothing(const TensorStatistics& input, const Scheme& scheme, std::span<const SmoothedLayer> layers,
                          bool withShift, std::optional<double> strength);

}  // namespace equant
