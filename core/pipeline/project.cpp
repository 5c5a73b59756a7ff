#include "core/pipeline/project.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/graph/model_file.h"
#include "core/pipeline/pipeline.h"

namespace equant {
namespace {

constexpr Message kNotProject{"not-a-project", "This is not an Equant project, or it is damaged.",
                              "Open the model itself instead."};
constexpr Message kModelMoved{
    "model-moved", "The source model is no longer at '%1'. The project holds its own copy, so the work can go on."};
constexpr Message kModelChanged{
    "model-changed",
    "The source model '%1' has changed since the project was saved. The project still holds the earlier one.",
    "Open the model again to work on the new one."};

constexpr int kProjectVersion = 1;
constexpr const char* kIndexEntry = "project.json";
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
        return tensor.isNull() ? Json() : toJson(StoredTensor{tensor.type(), tensor.shape(), put(tensor.bytes())});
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
            throw Error(failure(kNotProject));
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

/// A project and its model are often moved together, so the model is also looked for beside the project.
void relocateSource(Document& document, const Path& folder) {
    std::erase_if(document.modelFindings,
                  [](const Diagnostic& d) { return d.code == kModelMoved.code || d.code == kModelChanged.code; });
    if (document.source.isIntact()) return;
    ModelSource beside = document.source;
    for (Path& file : beside.files) file = folder / file.lexically_relative(document.source.file.parent_path());
    beside.file = beside.files.at(0);
    if (beside.isIntact()) {
        document.source = std::move(beside);
        return;
    }
    const Path& file = document.source.file;
    document.modelFindings.push_back(
        warning(std::filesystem::exists(file) ? kModelChanged : kModelMoved, file.string()));
}

}  // namespace

void saveProject(const Document& document, const Path& file) {
    requireNoInput(document, file);
    Document stored = document;
    stored.recipe = withAbsolutePaths(stored.recipe);
    BlobWriter blobs;
    Json index{{"version", kProjectVersion}};
    index.update(json::Writer<BlobWriter>{&blobs}.write(stored));
    blobs.entries[kIndexEntry] = Bytes::of(index.dump(-1, ' ', false, Json::error_handler_t::replace));
    writeZip(file, blobs.entries);
}

Document loadProject(const Path& file) {
    return blaming(file, [&] {
        const ZipReader archive(file);
        if (!contains(archive.names(), kIndexEntry)) throw Error(failure(kNotProject));
        Json index = Json::parse(archive.read(kIndexEntry), nullptr, false);
        if (!index.is_object()) throw Error(failure(kNotProject));
        takeVersion(index, kProjectVersion);
        BlobReader blobs(archive);
        Document document;
        json::Reader<BlobReader>{&blobs}.read(index, document, "");
        if (!document.original || !document.graph || document.source.files.empty()) throw Error(failure(kNotProject));
        relocateSource(document, std::filesystem::absolute(file).parent_path());
        return document;
    });
}

}  // namespace equant
