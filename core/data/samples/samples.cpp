#include "core/data/samples/samples.h"

#include "core/base/random.h"
#include "core/data/samples/conform.h"
#include "core/data/samples/sample_source.h"
#include "core/runtime/noise.h"

#include <mutex>
#include <ranges>

namespace equant {
namespace {

constexpr Message kInfiniteSample{"infinite-sample", "The values for the input '%1' include an infinity.",
                                  "Remove or repair that sample."};
constexpr Message kSampleChanged{"sample-changed", "This sample has changed on disk since the run read it.",
                                 "Run the recipe again."};

/// One value throughout, or one colour in either layout.
bool isUniform(const Tensor& tensor) {
    const size_t width = bitsOf(tensor.type()) / 8;
    const auto repeats = [](std::string_view bytes, size_t period) { return bytes.starts_with(bytes.substr(period)); };
    const std::string_view bytes = tensor.bytes().view;
    if (width == 0 || bytes.empty()) return bytes.empty();
    if (tensor.rank() != 4 || tensor.size() % 3 != 0 || tensor.size() < 12) return repeats(bytes, width);
    const size_t plane = bytes.size() / 3;
    return repeats(bytes, 3 * width) ||
           (repeats(bytes.substr(0, plane), width) && repeats(bytes.substr(plane, plane), width) &&
            repeats(bytes.substr(2 * plane), width));
}

Fingerprint fingerprintOf(const Feed& feed, uint64_t hash, const NameSet& layerInputs) {
    Fingerprint print{hash};
    for (const auto& [name, tensor] : feed) {
        if (tensor.type() != DataType::Float || !layerInputs.contains(name)) continue;
        print.peak = std::max(print.peak, largestMagnitude(tensor.floats()));
        if (std::isinf(print.peak)) throw Error(failure(kInfiniteSample, name));
    }
    const auto tensors = feed | std::views::values;
    print.isBlank = std::ranges::all_of(tensors, isUniform) &&
                    std::ranges::any_of(tensors, [](const Tensor& tensor) { return tensor.size() > 1; });
    return print;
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

/// The fingerprint of each sample that has been read.
struct Samples::Ledger {
    std::mutex mutex;
    std::unordered_map<size_t, Fingerprint> prints;

    std::optional<Fingerprint> find(size_t index) {
        const std::scoped_lock lock(mutex);
        const auto found = prints.find(index);
        return found == prints.end() ? std::nullopt : std::optional(found->second);
    }
};

std::vector<Path> DataSpec::wholePaths() const {
    std::vector<Path> paths = morePaths;
    paths.insert(paths.begin(), path);
    std::erase(paths, Path());
    return paths;
}

Samples::Samples(SampleSource source, const Graph& graph)
    : m_source(std::make_shared<const SampleSource>(std::move(source))),
      m_ledger(std::make_shared<Ledger>()),
      m_indices(countUp(0, m_source->names.size())),
      m_inputs(graph.inputs),
      m_layerInputs(inputsOfLayers(graph)),
      m_needsSeed(drawsNoise(graph)) {
    if (rollout() != nullptr) m_inputs.clear();  // it fits each step to them
    // Reading such a sample runs an encoder.
    if (followsEncoder(graph)) *this = remembering(Context::kWorkingMemory / 4);
    const Feed example = load(0);
    for (const ValueInfo& input : m_inputs) {
        if (!input.mustBeFed()) continue;
        const Shape& shape = example.at(input.name).shape();
        if (input.shape && !shape.empty() && input.shape->front() > shape[0]) m_batchSize = input.shape->front();
    }
}

Samples::Samples(std::vector<Feed> feeds, std::vector<int64_t> labels)
    : m_ledger(std::make_shared<Ledger>()), m_indices(countUp(0, feeds.size())) {
    SampleSource source{.fileOf = [](size_t sample) { return fmt::format("samples[{}]", sample); },
                        .load = [held = std::move(feeds)](size_t sample) { return held[sample]; },
                        .labels = {std::move(labels)}};
    for (const size_t index : m_indices) source.names.push_back(std::to_string(index));
    m_source = std::make_shared<const SampleSource>(std::move(source));
}

bool Samples::areImages() const { return m_source && m_source->areImages; }
bool Samples::areTexts() const { return m_source && !m_source->texts.empty(); }
bool Samples::hasLabels() const { return m_source && !m_source->labels.values.empty(); }
int64_t Samples::label(size_t sample) const { return m_source->labels.values.at(m_indices.at(sample)); }
size_t Samples::classNames() const { return m_source ? m_source->labels.classNames : 0; }
const Truths& Samples::truths() const {
    static const Truths kNone;
    return m_source ? m_source->truths : kNone;
}

const Feeding& Samples::feeding() const {
    static const Feeding kNone;
    return m_source ? m_source->feeding : kNone;
}

Framing Samples::framing(size_t sample) const {
    if (!m_ledger->find(m_indices.at(sample))) std::ignore = load(sample);
    return m_ledger->find(m_indices[sample]).value().framing;
}

std::optional<Image> Samples::picture(size_t sample) const {
    const Path file = m_source->fileOf(m_indices.at(sample));
    if (!isImageFile(file)) return toPicture(pictureIn(load(sample)));
    return blaming(file, [&] { return decodeImage(readFile(file)); });
}

Diagnostics Samples::findings() const {
    if (!m_source) return {};
    Diagnostics all = m_source->findings;
    std::ranges::copy(hasLabels() || truths().findings.empty() ? m_source->labels.findings : truths().findings,
                      std::back_inserter(all));
    return all;
}

std::string Samples::name(size_t sample) const { return m_source->names[m_indices.at(sample)]; }

std::string Samples::caption(size_t sample) const {
    return m_source->texts.size() == m_source->names.size() ? m_source->texts[m_indices.at(sample)] : name(sample);
}

Path Samples::file(size_t sample) const { return m_source->fileOf(m_indices.at(sample)); }

const Tokenizer* Samples::tokenizer() const {
    return m_source && m_source->tokenizer ? &*m_source->tokenizer : nullptr;
}

int Samples::sampleRate() const { return m_source ? m_source->sampleRate : 0; }

const Rollout* Samples::rollout() const { return m_source ? m_source->rollout.get() : nullptr; }

std::vector<Fingerprint> Samples::fingerprints(const Context& context) const {
    std::vector<Fingerprint> prints(size());
    context.forEach(size(), [&](size_t sample, size_t) {
        if (!m_ledger->find(m_indices[sample])) std::ignore = load(sample);
        prints[sample] = m_ledger->find(m_indices[sample]).value();
    });
    return prints;
}

Feed Samples::read(size_t index) const {
    Feed feed = m_source->load(index);
    const Framing framing = Framing::takeFrom(feed, m_inputs);
    for (const ValueInfo& input : m_inputs) {
        if (input.mustBeFed() || feed.contains(input.name)) feed[input.name] = conform(feed[input.name], input);
    }
    uint64_t hash = 0;
    for (const auto& [name, tensor] : feed) hash = tensor.hash(hash);
    if (const auto known = m_ledger->find(index)) {
        // What was measured on it earlier would be compared with something else.
        if (known->hash != hash) throw Error(failure(kSampleChanged));
    } else {
        Fingerprint print = fingerprintOf(feed, hash, m_layerInputs);
        print.framing = framing;
        const std::scoped_lock lock(m_ledger->mutex);
        m_ledger->prints[index] = print;
    }
    for (const ValueInfo& input : m_inputs) {
        if (!input.fallback.isNull()) feed.emplace(input.name, input.fallback);
    }
    if (m_needsSeed) feed[kNoiseSeed] = Tensor::list(std::vector{int64_t(hash)});
    return feed;
}

Feed Samples::load(size_t sample) const {
    const size_t index = m_indices.at(sample);
    if (m_memory) {
        const std::scoped_lock lock(m_memory->mutex);
        if (const auto held = m_memory->feeds.find(index); held != m_memory->feeds.end()) return held->second;
    }
    Feed feed;
    try {
        feed = read(index);
    } catch (const Error& error) {
        throw error.diagnostic().file.empty() ? Error(error.diagnostic().in(m_source->fileOf(index))) : error;
    }
    if (m_memory) {
        const std::scoped_lock lock(m_memory->mutex);
        uint64_t bytes = 0;
        for (const auto& [name, tensor] : feed) bytes += tensor.byteSize();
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
    result.feed = feeds[0];
    for (const ValueInfo& input : m_inputs) {
        const auto isFed = [&](const Feed& feed) {
            return feed.contains(input.name) && feed.at(input.name) != input.fallback;
        };
        if (!std::ranges::all_of(feeds, isFed)) continue;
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

std::optional<uint64_t> Samples::group(size_t sample) const {
    return truths().groups.empty() ? std::nullopt : std::optional(truths().groups.at(m_indices.at(sample)));
}

std::pair<Samples, Samples> Samples::splitBetweenGroups(size_t count) const {
    size_t cut = std::min(count, size());
    while (cut > 0 && cut < size() && group(cut) && group(cut) == group(cut - 1)) ++cut;
    return splitAt(cut < size() ? cut : count);
}

Samples Samples::shuffled(uint64_t seed) const {
    return truths().groups.empty() ? select(Random(seed).permutation(size())) : byContent(seed, {});
}

Samples Samples::byContent(uint64_t seed, const Context& context) const {
    std::vector<uint64_t> hashes(size(), seed);
    context.forEach(size(), [&](size_t sample, size_t) {
        if (group(sample)) hashes[sample] = Tensor::scalar(int64_t(*group(sample))).hash(seed);
        for (const auto& [name, tensor] : group(sample) ? Feed() : load(sample))
            hashes[sample] = tensor.hash(hashes[sample]);
    });
    std::vector<size_t> order = countUp(0, size());
    std::ranges::stable_sort(order, {}, [&](size_t sample) { return hashes[sample]; });
    return select(order);
}

Samples Samples::remembering(uint64_t bytes) const {
    if (m_memory) return *this;
    Samples copy = *this;
    copy.m_memory = std::make_shared<Memory>();
    copy.m_memory->room = bytes;
    return copy;
}

}  // namespace equant
