#pragma once

#include "core/data/samples/samples.h"

namespace equant {

/// Arrays as a program hands them over. Those without a name feed the inputs in their order.
using NamedArrays = std::vector<std::pair<std::string, Tensor>>;

/// Writes batches that can be read only once into a folder of samples, so that memory holds one batch at a time.
class Spool {
public:
    Spool(std::vector<ValueInfo> inputs, Path folder);

    /// The first axis counts the samples. One more array, of a whole number for each, gives their classes.
    void add(const NamedArrays& batch);
    /// Returns the folder.
    Path finish();

private:
    std::vector<ValueInfo> m_inputs;
    Path m_folder;
    size_t m_batches = 0;
    size_t m_samples = 0;
    size_t m_labelled = 0;
    std::string m_labels;
};

}  // namespace equant
