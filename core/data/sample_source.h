#pragma once

#include "core/data/labels.h"
#include "core/data/rollout.h"
#include "core/data/samples.h"
#include "core/data/truths.h"
#include "core/text/tokenizer.h"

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
    Names texts;           ///< for each sample, if they are texts
    std::optional<Tokenizer> tokenizer;
    int sampleRate = 0;                      ///< above 0 if they are recordings
    std::shared_ptr<const Rollout> rollout;  ///< set if a sample takes several runs of the model
};

/// Works out which form the data has. `classes` is the model's number of classes, or 0.
SampleSource openSource(const DataSpec& data, const Preprocessing& preprocessing, const Graph& model, int64_t classes,
                        const SequenceOptions& sequence);

/// Whether `file` is one of the data's samples, or its labels.
bool isPartOf(const DataSpec& data, const Path& file);

}  // namespace equant
