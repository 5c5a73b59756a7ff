#pragma once

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/calibrate/statistics.h"
#include "core/graph/model_file.h"

// A stored type as a zip file: one JSON entry with its version, and an entry for each bulky value.
namespace equant::archive {

constexpr Message kDamagedArchive{"damaged-archive", "The file is damaged.", "Copy it again, or make it anew."};

constexpr size_t kLargestInlineConstant = 256;

struct StoredTensor {
    DataType type = DataType::Undefined;
    Shape shape;
    std::string data;

    void fields(auto& field) { field("type", type)("shape", shape)("data", data); }
};

struct StoredGraph {
    std::string onnx;
    std::map<std::string, Tensor> constants;

    void fields(auto& field) { field("onnx", onnx)("constants", constants); }
};

struct StoredHistogram {
    int exponent = 0;
    uint64_t zeros = 0;
    std::string counts;

    void fields(auto& field) { field("exponent", exponent)("zeros", zeros)("counts", counts); }
};

struct StoredChannel {
    float min, max;
    double sum, squares, peaks, troughs;
};

/// Puts bulky values into entries of their own, named by their content, so that what snapshots share is stored once.
class BlobWriter {
public:
    std::map<std::string, Bytes> entries;

    template <std::same_as<Tensor> T>
    Json store(const T& tensor) {
        return tensor.isNull() ? Json()
                               : toJson(StoredTensor{tensor.type(), tensor.shape(), put(tensor.loaded().bytes())});
    }

    template <std::same_as<Graph> T>
    Json store(const T& graph) {
        Skeleton skeleton = toSkeleton(graph, kLargestInlineConstant);
        return json::Writer<BlobWriter>{this}.write(
            StoredGraph{put(Bytes::of(std::move(skeleton.model))), std::move(skeleton.constants)});
    }

    template <std::same_as<Histogram> T>
    Json store(const T& histogram) {
        return toJson(StoredHistogram{histogram.exponent, histogram.zeros, put(Tensor::adopt(histogram.counts))});
    }

    template <std::same_as<std::vector<ChannelStatistics>> T>
    Json store(const T& channels) {
        std::vector<StoredChannel> rows;
        rows.reserve(channels.size());
        for (const ChannelStatistics& c : channels)
            rows.push_back({c.range.min, c.range.max, c.sum, c.squares, c.peaks, c.troughs});
        return put(Tensor::adopt(std::move(rows)));
    }

private:
    std::string put(const Bytes& bytes) {
        std::string name = fmt::format("data/{:016x}", hashBytes(bytes.view));
        entries.emplace(name, bytes);
        return name;
    }
};

class BlobReader {
public:
    explicit BlobReader(const ZipReader& archive) : m_archive(archive) {}

    void load(const Json& json, Tensor& tensor) {
        StoredTensor stored;
        fromJson(json, stored);
        tensor = Tensor(stored.type, stored.shape, get(stored.data));
    }

    void load(const Json& json, Graph& graph) {
        StoredGraph stored;
        json::Reader<BlobReader>{this}.read(json, stored, "graph");
        graph = fromSkeleton({std::string(get(stored.onnx).view), std::move(stored.constants)});
    }

    void load(const Json& json, Histogram& histogram) {
        StoredHistogram stored;
        fromJson(json, stored);
        histogram = {stored.exponent, rowsOf<uint64_t>(stored.counts), stored.zeros};
        if (!histogram.counts.empty() && histogram.counts.size() != size_t(2) * Histogram::kHalf)
            throw Error(failure(kDamagedArchive));
    }

    void load(const Json& json, std::vector<ChannelStatistics>& channels) {
        for (const StoredChannel& row : rowsOf<StoredChannel>(json))
            channels.push_back({{row.min, row.max}, row.sum, row.squares, row.peaks, row.troughs});
    }

private:
    const Bytes& get(const std::string& name) {
        if (!m_read.contains(name)) m_read[name] = Bytes::of(m_archive.read(name));
        return m_read[name];
    }

    template <class Row>
    std::vector<Row> rowsOf(const Json& json) {
        const std::string_view bytes = get(json::Reader<>::scalar<std::string>(json, "data")).view;
        std::vector<Row> rows(bytes.size() / sizeof(Row));
        std::copy_n(bytes.begin(), rows.size() * sizeof(Row), reinterpret_cast<char*>(rows.data()));
        return rows;
    }

    const ZipReader& m_archive;
    std::map<std::string, Bytes> m_read;
};

struct Format {
    const char* index;  ///< the name of the JSON entry
    int version;
    Message refusal;  ///< for a file of another kind
};

void save(const auto& value, const Format& format, const Path& file) {
    BlobWriter blobs;
    Json index{{"version", format.version}};
    index.update(json::Writer<BlobWriter>{&blobs}.write(value));
    blobs.entries[format.index] = Bytes::of(index.dump(-1, ' ', false, Json::error_handler_t::replace));
    writeZip(file, blobs.entries);
}

/// A file of an earlier version gets `prepare` before it is read, and `upgrade` afterwards.
template <class T>
T load(const Format& format, const Path& file, void (*prepare)(Json&) = nullptr,
       void (*upgrade)(T&, int version) = nullptr) {
    const ZipReader zip(file);
    if (!contains(zip.names(), format.index)) throw Error(failure(format.refusal));
    Json index = Json::parse(zip.read(format.index), nullptr, false);
    if (!index.is_object()) throw Error(failure(format.refusal));
    const int version = takeVersion(index, format.version);
    if (prepare != nullptr && version < format.version) prepare(index);
    BlobReader blobs(zip);
    T value;
    json::Reader<BlobReader>{&blobs}.read(index, value, "");
    if (upgrade != nullptr && version < format.version) upgrade(value, version);
    return value;
}

}  // namespace equant::archive
