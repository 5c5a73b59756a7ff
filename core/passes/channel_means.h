#pragma once

#include <array>
#include "core/run/activation_cache.h"

// The mean of each channel of a tensor, over some samples.
namespace equant {

/// Over the even batches, and over the odd ones. Where the two disagree, a mean is not to be trusted.
using ChannelMeans = std::array<std::vector<double>, 2>;

/// From one pass over the samples. `axes` gives each tensor's channel axis. The means are empty where the number of
/// channels varies.
std::map<std::string, ChannelMeans> measureChannelMeans(const Graph& graph, const std::map<std::string, int>& axes,
                                                        const Samples& samples, const Context& context);

/// The means of what `affine` makes of a held tensor of floats or 8-bit codes. Since it is affine, it has to run only
/// on the mean tensor of each shape.
ChannelMeans channelMeansThrough(const std::function<Tensor(const Tensor&)>& affine, int axis,
                                 const ActivationCache& cache, const std::string& held, const Context& context);

}  // namespace equant
