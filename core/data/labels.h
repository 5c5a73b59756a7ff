#pragma once

#include "core/graph/graph.h"

namespace equant {

/// The class of each named sample, from a table of file and label or from a NumPy array. Class names are numbered in
/// sorted order.
std::vector<int64_t> readLabels(const Path& file, const Names& samples);
std::vector<int64_t> parseLabelTable(std::string_view text, const Names& samples);

/// Labels from a folder for each class. Empty unless the folders' names are numbers or there are `classes` of them.
std::vector<int64_t> labelsFromFolders(const Names& samples, int64_t classes);

}  // namespace equant
