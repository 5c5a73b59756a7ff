#pragma once

#include "core/base/diagnostic.h"
#include "core/base/files.h"

namespace equant {

struct NcnnFiles {
    Path model;  ///< these two as Equant has exported them
    Path table;
    Path layers;  ///< the .param and the .bin file that pnnx has made of the model
    Path weights;
};

struct RenamedTable {
    std::string text;
    size_t layers = 0;
    Diagnostics findings;
};

/// pnnx makes up names of its own for the layers. This finds each layer by its weights, and keys the table by that
/// name.
RenamedTable tableForPnnx(const NcnnFiles& files);

}  // namespace equant
