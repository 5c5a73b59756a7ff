#pragma once

#include "core/document/document.h"

namespace equant {

struct ModelProfile {
    std::string runtime;
    std::string cpu;
    int threads = 1;
    std::string shapes;
    double totalMs = 0;  ///< of a run without the profiler, which adds a little to every kernel
    std::vector<LayerTime> layers;
    Diagnostics findings;

    void fields(auto& field) {
        field("runtime", runtime)("cpu", cpu)("threads", threads)("shapes", shapes)("totalMs", totalMs)("layers",
                                                                                                        layers);
    }
};

/// Times each layer of any model, float or quantized, on the recipe's first sample or on made-up values.
ModelProfile profileModel(const Path& file, const Recipe& recipe, const Context& context = {});

/// Fills in `layerTimes`. Refuses a target that cannot be timed here.
Document measureTimes(const Document& document, const Context& context = {});

}  // namespace equant
