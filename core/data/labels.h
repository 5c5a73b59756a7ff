#pragma once

#include "core/data/table_text.h"
#include "core/graph/graph.h"

namespace equant {

struct Labels {
    std::vector<int64_t> values;  ///< one for each sample; empty if there are none
    size_t classNames = 0;        ///< how many names were numbered, in sorted order; 0 if numbers were given
};

/// The class of each named sample, from a table of file and label or from a NumPy array.
Labels readLabels(const Path& file, const Names& samples);
Labels parseLabelTable(std::string_view text, const Names& samples);
/// One label, or one one-hot row, for each sample.
Labels labelsFromArray(const Tensor& array, const Names& samples);
/// One for each sample, from the only cell of each row. Errors name the rows' lines.
Labels labelsFromRows(const std::vector<TableRow>& rows, const Names& samples);
/// Whether an array's name is one that people give to labels, such as "y_test".
bool soundsLikeLabels(const Path& name);

/// Labels from a folder for each class. Empty unless the folders' names are numbers or there are `classes` of them.
Labels labelsFromFolders(const Names& samples, int64_t classes);

}  // namespace equant
