#pragma once

#include "core/base/context.h"
#include "core/data/image/image.h"
#include "core/data/labels/truths.h"
#include "core/data/samples/feeding.h"
#include "core/data/samples/rollout.h"
#include "core/runtime/session.h"
#include "core/text/tokenizer.h"

namespace equant {

/// Where samples come from.
struct DataSpec {
    Path path;                           ///< a folder or an array file that feeds the whole model
    std::map<std::string, Path> inputs;  ///< or instead, one folder or array file for each input
    Path labels;
    std::vector<Path> morePaths;  ///< whose samples follow those of `path`

    [[nodiscard]] std::vector<Path> wholePaths() const;
    [[nodiscard]] bool empty() const { return wholePaths().empty() && inputs.empty(); }
    bool operator==(const DataSpec&) const = default;
    void fields(auto& field) {
        field("path", path, Label{"Data", "A folder of images or arrays, one array file, or a list of files."});
        field("morePaths", morePaths)("inputs", inputs);
        field("labels", labels,
              Label{"Labels",
                    "Classes or transcripts in a table, a .npy file, COCO JSON, a data.yaml, or a folder of YOLO "
                    "files, VOC files, masks or target images. A folder for each class needs none."});
    }
};

/// What one run of the model gets: one sample, or several if the model has a fixed batch size.
struct Batch {
    Feed feed;
    std::vector<size_t> samples;  ///< positions in the Samples that it came from
    /// How often its elements count. A sample left over after the last full batch fills a batch by itself, so full
    /// batches count as often as the batch size, and every sample has the same say.
    uint32_t weight = 1;
};

/// What a sample holds, as far as checks of the data need it.
struct Fingerprint {
    uint64_t hash = 0;
    float peak = 0;  ///< the largest magnitude that it gives to a layer
    bool isBlank = false;
    Framing framing;
};

class SampleSource;

/// A list of samples that are read when they are needed. Copies and selections are cheap, and safe across threads.
class Samples {
public:
    Samples() = default;
    /// For the inputs of `graph`. To open data, call `openSamples`.
    Samples(SampleSource source, const Graph& graph);
    explicit Samples(std::vector<Feed> feeds, std::vector<int64_t> labels = {});

    [[nodiscard]] size_t size() const { return m_indices.size(); }
    [[nodiscard]] bool empty() const { return m_indices.empty(); }
    [[nodiscard]] bool areImages() const;
    [[nodiscard]] bool areTexts() const;
    [[nodiscard]] const Feeding& feeding() const;
    /// Null unless the samples are texts, or a decoder writes them.
    [[nodiscard]] const Tokenizer* tokenizer() const;
    /// 0 unless the samples are recordings.
    [[nodiscard]] int sampleRate() const;
    /// Null unless a sample takes several runs of the model.
    [[nodiscard]] const Rollout* rollout() const;
    /// What the model makes of a batch, in as many runs as that takes.
    [[nodiscard]] Feed run(const Session& model, const Feed& feed, bool isFloat, const std::stop_token& stop) const;
    /// Some of the feeds that the float model gets on its way through these samples, each sample's first and last
    /// among them unless only one is wanted. Without a rollout, these samples themselves.
    [[nodiscard]] Samples steps(const Session& floatModel, const Context& context, size_t wanted = 0) const;
    [[nodiscard]] bool hasLabels() const;
    [[nodiscard]] int64_t label(size_t sample) const;
    /// How many class names the labels were numbered from; 0 if they came as numbers.
    [[nodiscard]] size_t classNames() const;
    /// Of all samples that were opened together; for one sample, ask `truth`.
    [[nodiscard]] const Truths& truths() const;
    [[nodiscard]] const Truth& truth(size_t sample) const { return truths().each.at(m_indices.at(sample)); }
    [[nodiscard]] Framing framing(size_t sample) const;
    /// The photo as it is stored, or the picture that an array shows.
    [[nodiscard]] std::optional<Image> picture(size_t sample) const;
    [[nodiscard]] std::string name(size_t sample) const;
    /// Whether a sample that was measured earlier is still in its place.
    [[nodiscard]] bool holds(size_t sample, const std::string& itsName) const {
        return sample < size() && name(sample) == itsName;
    }
    [[nodiscard]] Path file(size_t sample) const;
    /// What a reader knows the sample by: its text if it is one, and else its name.
    [[nodiscard]] std::string caption(size_t sample) const;
    /// How the data was read, and what was passed over.
    [[nodiscard]] Diagnostics findings() const;
    /// It reads only the samples that have never been read.
    [[nodiscard]] std::vector<Fingerprint> fingerprints(const Context& context) const;
    /// One sample, in the model's types and with a batch axis. It refuses one that has changed since it was first read.
    [[nodiscard]] Feed load(size_t sample) const;

    [[nodiscard]] size_t batchSize() const { return m_batchSize; }
    [[nodiscard]] size_t batchCount() const;
    [[nodiscard]] Batch batch(size_t index) const;
    /// Runs `work(batch, index, worker)` on all cores. An error that names no file gets the sample's.
    void forEachBatch(const Context& context, const std::function<void(const Batch&, size_t, size_t)>& work) const;

    [[nodiscard]] Samples select(const std::vector<size_t>& positions) const;
    /// The first `count`, and the rest.
    [[nodiscard]] std::pair<Samples, Samples> splitAt(size_t count) const;
    /// The same, but the first part goes on to the end of its last group.
    [[nodiscard]] std::pair<Samples, Samples> splitBetweenGroups(size_t count) const;
    /// Samples that are judged together, such as a query's passages, have the same, and stay neighbours in any order.
    [[nodiscard]] std::optional<uint64_t> group(size_t sample) const;
    [[nodiscard]] Samples first(size_t count) const { return splitAt(count).first; }
    [[nodiscard]] Samples shuffled(uint64_t seed) const;
    /// In the order of a hash of their content, which depends on neither file names nor the order of the files.
    [[nodiscard]] Samples byContent(uint64_t seed, const Context& context) const;
    /// Keeps samples in memory once they are read, up to `bytes`.
    [[nodiscard]] Samples remembering(uint64_t bytes) const;

private:
    struct Memory;
    struct Ledger;

    [[nodiscard]] Feed read(size_t index) const;
    std::shared_ptr<const SampleSource> m_source;
    std::shared_ptr<Ledger> m_ledger;
    std::shared_ptr<Memory> m_memory;
    std::vector<size_t> m_indices;
    std::vector<ValueInfo> m_inputs;
    NameSet m_layerInputs;
    bool m_needsSeed = false;
    size_t m_batchSize = 1;
};

}  // namespace equant
