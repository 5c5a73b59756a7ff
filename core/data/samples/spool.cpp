#include "core/data/samples/spool.h"

#include <utility>
#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/data/formats/npy.h"
#include "core/data/labels/labels.h"
#include "core/data/samples/conform.h"

namespace equant {
namespace {

constexpr Message kBatchLacksInput{"array-missing", "Batch %1 has no array for the input '%2'.",
                                   "Give the arrays in the order of the inputs, or under their names: %3."};
constexpr Message kBatchDoesNotFit{"wrong-shape", "Batch %1 does not fit the model. %2"};
constexpr Message kNoBatches{"no-samples", "The data gave no samples.",
                             "A generator can be read only once, so make a new one for each call."};
constexpr Message kBatchesPartlyLabelled{"partly-labelled", "Only %1 of the %2 samples came with a class.",
                                         "Give a class with every sample, or with none."};

/// They are prepared as photos are, once they are read, and so may have any size.
bool holdsPixelsFor(const Tensor& array, const ValueInfo& input) {
    return array.type() == DataType::UInt8 && isFloating(input.type) &&
           (fitShape(array, input) || (takesImages(input) && array.rank() > 1));
}

/// Whether the array is several samples, or one with its batch axis.
bool holdsRowsOf(const Tensor& array, const ValueInfo& input) {
    if (array.rank() == 4 && holdsPixelsFor(array, input)) return true;
    if (array.rank() == 0 || array.shape()[0] == 0 || !fitShape(array.row(0), input)) return false;
    // Where it also fits as a whole, its first axis has to be the model's batch axis.
    const std::optional<Tensor> whole = fitShape(array, input);
    return !whole || (whole->rank() > 1 && whole->shape()[0] == array.shape()[0]);
}

bool couldFeed(const std::string& name, const Tensor& array, const ValueInfo& input) {
    return !soundsLikeLabels(name) &&
           (holdsRowsOf(array, input) || fitShape(array, input) || holdsPixelsFor(array, input));
}

struct SortedBatch {
    Feed feed;
    Tensor labels;
};

SortedBatch sortedBatch(const NamedArrays& batch, const std::vector<ValueInfo>& inputs) {
    Names open;
    for (const ValueInfo& input : inputs) {
        if (input.mustBeFed() && !std::ranges::count(batch, input.name, &NamedArrays::value_type::first))
            open.push_back(input.name);
    }
    const bool takesAnyName = open.size() == 1 && inputs.size() == 1;
    SortedBatch sorted;
    for (const auto& [name, array] : batch) {
        if (std::ranges::count(inputs, name, &ValueInfo::name) > 0) {
            sorted.feed[name] = array;
        } else if (!open.empty() && (name.empty() || (takesAnyName && couldFeed(name, array, inputs[0])))) {
            sorted.feed[open.front()] = array;
            open.erase(open.begin());
        } else if ((name.empty() || soundsLikeLabels(name)) && sorted.labels.isNull() && !isFloating(array.type()) &&
                   array.type() != DataType::String) {
            sorted.labels = array;
        }
    }
    return sorted;
}

}  // namespace

Spool::Spool(std::vector<ValueInfo> inputs, Path folder) : m_inputs(std::move(inputs)), m_folder(std::move(folder)) {
    std::filesystem::create_directories(m_folder);
}

void Spool::add(const NamedArrays& batch) {
    ++m_batches;
    const auto [feed, labels] = sortedBatch(batch, m_inputs);
    const auto first =
        std::ranges::find_if(m_inputs, [&](const ValueInfo& input) { return feed.contains(input.name); });
    if (first == m_inputs.end()) {
        Names names;
        for (const ValueInfo& input : m_inputs) names.push_back(input.name);
        throw Error(failure(kBatchLacksInput, m_batches, names.empty() ? "" : names[0], joined(names)));
    }
    const int64_t count = holdsRowsOf(feed.at(first->name), *first) ? feed.at(first->name).shape()[0] : 1;
    const std::vector<int64_t> classes =
        !labels.isNull() && std::cmp_equal(labels.size(), count) ? labels.toIntegers() : std::vector<int64_t>();
    for (int64_t row = 0; row < count; ++row) {
        std::map<std::string, Bytes> entries;
        for (const ValueInfo& input : m_inputs) {
            if (!feed.contains(input.name)) continue;
            const Tensor& array = feed.at(input.name);
            const bool isSplit = holdsRowsOf(array, input) && array.shape()[0] == count;
            try {
                const Tensor sample = isSplit ? array.row(row) : array;
                entries[input.name + ".npy"] =
                    Bytes::of(toNpy(holdsPixelsFor(sample, input) ? sample : conform(sample, input)));
            } catch (const Error& error) {
                throw Error(failure(kBatchDoesNotFit, m_batches, error.what()));
            }
        }
        const std::string name = fmt::format("{}.npz", m_samples++);
        writeZip(m_folder / name, entries);
        if (!classes.empty()) m_labels += fmt::format("{},{}\n", name, classes[row]);
    }
    m_labelled += classes.size();
}

Path Spool::finish() {
    if (m_samples == 0) throw Error(failure(kNoBatches));
    if (m_labelled > 0 && m_labelled < m_samples) throw Error(failure(kBatchesPartlyLabelled, m_labelled, m_samples));
    if (m_labelled > 0) writeFile(m_folder / "labels.csv", "file,label\n" + m_labels);
    return m_folder;
}

}  // namespace equant
