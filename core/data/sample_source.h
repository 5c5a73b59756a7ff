#pragma once

#include "core/data/labels.h"
#include "core/data/samples.h"
#include "core/data/truths.h"

namespace equant {

/// One form of data on disk.
class SampleSource {
public:
    Names names;  ///< one for each sample: a path below a folder, or a row number
    std::function<Path(size_t)> fileOf;
    /// A sample as it is stored, by input name. It is safe to call from several threads.
    std::function<Feed(size_t)> load;
    bool areImages = false;
    Labels labels;  ///< those that come with the samples
    Truths truths;
    Diagnostics findings;  ///< what was passed over
};

/// Works out which form the data has. `classes` is the model's number of classes, or 0.
SampleSource openSource(const DataSpec& data, const Preprocessing& preprocessing, const Graph& model, int64_t classes);

/// Whether `file` is one of the data's samples, or its labels.
bool isPartOf(const DataSpec& data, const Path& file);

}  // namespace equant
