#pragma once

#include "core/data/samples.h"

namespace equant {

/// One form of data on disk.
class SampleSource {
public:
    Names names;  ///< one for each sample: a path below the folder, or a row number
    Path root;    ///< the folder or the file
    bool areImages = false;
    /// A sample as it is stored, by input name. It is safe to call from several threads.
    std::function<Feed(size_t)> load;

    [[nodiscard]] Path fileOf(size_t sample) const;
};

/// Works out which form the data has.
SampleSource openSource(const DataSpec& data, const Preprocessing& preprocessing, const std::vector<ValueInfo>& inputs);

/// Whether `file` is one of the data's samples, or its labels.
bool isPartOf(const DataSpec& data, const Path& file);

}  // namespace equant
