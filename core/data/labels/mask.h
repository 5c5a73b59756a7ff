#pragma once

#include "core/base/files.h"

#include <vector>

namespace equant {

/// A class for each pixel, row by row.
struct Mask {
    int width = 0;
    int height = 0;
    std::vector<uint16_t> classes;
};

/// The class is a PNG's palette index or grey value, or an array's value.
Mask readMask(const Path& file);

}  // namespace equant
