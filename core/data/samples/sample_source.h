#pragma once

#include "core/data/labels/labels.h"
#include "core/data/labels/truths.h"
#include "core/data/samples/rollout.h"
#include "core/data/samples/samples.h"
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
    Feeding feeding;
};

/// Works out which form the data has. It may leave out the state that `links` carry. The labels that `data` names are
/// not read yet.
SampleSource openSource(const DataSpec& data, const Graph& model, const Feeding& feeding,
                        const std::vector<StateLink>& links);
void readLabelsInto(SampleSource& source, const Path& labels, const Graph& model);

/// The one that the options name, or else the model's.
std::optional<Tokenizer> tokenizerOf(const Feeding& feeding);

/// Every file that opening the data may read: samples, lists and labels.
std::vector<Path> filesOf(const DataSpec& data);

}  // namespace equant
