#pragma once

#include "core/base/diagnostic.h"
#include "core/data/formats/table.h"
#include "core/graph/graph.h"

// Throughout, `known` are the model's class names in its order. Labels that are such names get its numbers.
namespace equant {

struct Labels {
    std::vector<int64_t> values;  ///< one for each sample; empty if there are none
    size_t classNames = 0;        ///< how many unknown names were numbered, in sorted order
    Diagnostics findings;
};

/// The class of each named sample, from a table of file and label or from a NumPy array.
Labels readLabels(const Path& file, const Names& samples, const Names& known = {});
Labels parseLabelTable(std::string_view text, const Names& samples, const Names& known = {});
/// One label, or one one-hot row, for each sample.
Labels labelsFromArray(const Tensor& array, const Names& samples, const Names& known);
/// One for each sample, from the only cell of each row. Errors name the rows' lines.
Labels labelsFromRows(const std::vector<TableRow>& rows, const Names& samples, const Names& known);
/// Whether an array's name is one that people give to labels, such as "y_test".
bool soundsLikeLabels(const Path& name);

/// Labels from a folder for each class. Empty unless the folders' names are numbers or known, or there are `classes`
/// of them.
Labels labelsFromFolders(const Names& samples, int64_t classes, const Names& known);

}  // namespace equant
