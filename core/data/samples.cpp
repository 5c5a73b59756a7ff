#include "core/data/samples.h"

#include "core/base/random.h"
#include "core/data/conform.h"
#include "core/data/labels.h"
#include "core/data/sample_source.h"

#include <mutex>

namespace equant {
namespace {

std::vector<int64_t> findLabels(const DataSpec& data, const SampleSource& source, const Graph& graph) {
    if (!data.labels.empty()) return readLabels(data.labels, source.names);
    const auto scores = graph.info(graph.outputs.at(0).name).shape;
    if (const Path table = source.root / "labels.csv"; std::filesystem::exists(table)) {
        try {
            return readLabels(table, source.names);
        } catch (const Error&) {
            return {};  // nobody asked for this file, and it may describe something other than classes
        }
    }
    return labelsFromFolders(source.names, scores && scores->size() >= 2 ? (*scores)[1] : 0);
}

std::vector<size_t> countUp(size_t from, size_t to) {
    std::vector<size_t> numbers(to - from);
    std::iota(numbers.begin(), numbers.end(), from);
    return numbers;
}

}  // namespace

struct Samples::Memory {
    std::mutex mutex;
    std::unordered_map<size_t, Feed> feeds;
    uint64_t room = 0;
};

Samples::Samples(const DataSpec& data, const Preprocessing& preprocessing, const Graph& graph)
    : m_source(std::make_shared<const SampleSource>(openSource(data, preprocessing, graph.inputs))),
      m_labels(std::make_shared<const std::vector<int64_t>>(findLabels(data, *m_source, graph))),
      m_indices(countUp(0, m_source->names.size())),
      m_inputs(graph.inputs) {
    const Feed example = load(0);
    for (const ValueInfo& input : m_inputs) {
        const Shape& shape = example.at(input.name).shape();
        if (input.shape && !shape.empty() && input.shape->front() > shape[0]) m_batchSize = input.shape->front();
    }
}

Samples::Samples(std::vector<Feed> feeds, std::vector<int64_t> labels)
    : m_labels(std::make_shared<const std::vector<int64_t>>(std::move(labels))), m_indices(countUp(0, feeds.size())) {
    SampleSource source{.root = "samples"};
    for (const size_t index : m_indices) source.names.push_back(std::to_string(index));
    source.load = [held = std::move(feeds)](size_t sample) { return held[sample]; };
    m_source = std::make_shared<const SampleSource>(std::move(source));
}

bool Samples::areImages() const { return m_source && m_source->areImages; }
bool Samples::hasLabels() const { return m_labels && !m_labels->empty(); }
int64_t Samples::label(size_t sample) const { return m_labels->at(m_indices.at(sample)); }
std::string Samples::name(size_t sample) const { return m_source->names[m_indices.at(sample)]; }

Feed Samples::load(size_t sample) const {
    const size_t index = m_indices.at(sample);
    if (m_memory) {
        const std::scoped_lock lock(m_memory->mutex);
        if (const auto held = m_memory->feeds.find(index); held != m_memory->feeds.end()) return held->second;
    }
    Feed feed;
    uint64_t bytes = 0;
    try {
        feed = m_source->load(index);
        for (const ValueInfo& input : m_inputs) {
            feed[input.name] = conform(feed[input.name], input);
            bytes += feed[input.name].bytes().view.size();
        }
    } catch (const Error& error) {
        throw error.diagnostic().file.empty() ? Error(error.diagnostic().in(m_source->fileOf(index))) : error;
    }
    if (m_memory) {
        const std::scoped_lock lock(m_memory->mutex);
        if (bytes <= m_memory->room && m_memory->feeds.emplace(index, feed).second) m_memory->room -= bytes;
    }
    return feed;
}

size_t Samples::batchCount() const { return size() / m_batchSize + size() % m_batchSize; }

Batch Samples::batch(size_t index) const {
    if (m_batchSize == 1) return {load(index), {index}};
    const size_t full = size() / m_batchSize;
    Batch result;
    if (index < full) {
        result = {.samples = countUp(index * m_batchSize, (index + 1) * m_batchSize), .weight = uint32_t(m_batchSize)};
    } else {
        result.samples = {full * m_batchSize + index - full};
    }
    std::vector<Feed> feeds;
    for (const size_t sample : result.samples) feeds.push_back(load(sample));
    feeds.resize(m_batchSize, feeds[0]);
    for (const ValueInfo& input : m_inputs) {
        std::vector<Tensor> rows;
        for (const Feed& feed : feeds) rows.push_back(feed.at(input.name));
        const bool stacks =
            rows[0].rank() > 0 && rows[0].shape()[0] == 1 && (!input.shape || input.shape->front() != 1) &&
            std::ranges::all_of(rows, [&](const Tensor& row) { return row.shape() == rows[0].shape(); });
        result.feed[input.name] = stacks ? Tensor::concatenate(rows) : rows[0];
    }
    return result;
}

void Samples::forEachBatch(const Context& context,
                           const std::function<void(const Batch&, size_t, size_t)>& work) const {
    context.forEach(batchCount(), [&](size_t index, size_t worker) {
        const Batch loaded = batch(index);
        try {
            work(loaded, index, worker);
        } catch (const Error& error) {
            if (!error.diagnostic().file.empty()) throw;
            throw Error(error.diagnostic().in(m_source->fileOf(m_indices[loaded.samples[0]])));
        }
    });
}

Samples Samples::select(const std::vector<size_t>& positions) const {
    Samples chosen = *this;
    chosen.m_indices.clear();
    for (const size_t position : positions) chosen.m_indices.push_back(m_indices.at(position));
    return chosen;
}

std::pair<Samples, Samples> Samples::splitAt(size_t count) const {
    const size_t cut = std::min(count, size());
    return {select(countUp(0, cut)), select(countUp(cut, size()))};
}

Samples Samples::shuffled(uint64_t seed) const { return select(Random(seed).permutation(size())); }

Samples Samples::byContent(uint64_t seed, const Context& context) const {
    std::vector<uint64_t> hashes(size(), seed);
    context.forEach(size(), [&](size_t sample, size_t) {
        for (const auto& [name, tensor] : load(sample)) hashes[sample] = tensor.hash(hashes[sample]);
    });
    std::vector<size_t> order = countUp(0, size());
    std::ranges::stable_sort(order, {}, [&](size_t sample) { return hashes[sample]; });
    return select(order);
}

Samples Samples::remembering(uint64_t bytes) const {
    Samples copy = *this;
    copy.m_memory = std::make_shared<Memory>();
    copy.m_memory->room = bytes;
    return copy;
}

}  // namespace equant
