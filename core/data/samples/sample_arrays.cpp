#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/data/audio/audio.h"
#include "core/data/formats/npy.h"
#include "core/data/image/image.h"
#include "core/data/samples/conform.h"
#include "core/data/samples/sample_forms.h"
#include "core/graph/model_file.h"

#include <utility>

namespace equant::forms {
namespace {

constexpr Message kArrayMissing{"array-missing", "It has no array named '%1', only: %2.",
                                "Save each array under the name of its input."};
constexpr Message kArrayChosen{"array-chosen", "Several of its arrays fit the input, and '%1' was read.",
                               "To read another one, save it under the name '%2'."};
constexpr Message kTooManyRows{"too-many-rows", "The array has %1 rows, above the limit of %2 samples.",
                               "Save a part of them."};
constexpr Message kRawSize{"raw-size", "Its %1 bytes are not float32 values in the shape %2 of the input '%3'.",
                           "Check the size of the samples, or save them as .npy, which holds its type and shape."};
constexpr Message kRawShapeOpen{"raw-shape-open",
                                "A .raw file holds no shape, and the input '%1' leaves more than one size open: %2.",
                                "Save the samples as .npy."};

constexpr int64_t kMostRows = 100'000'000;

std::string arrayName(const std::string& entry) { return entry.substr(0, entry.rfind(".npy")); }

File unpacked(const ZipReader& archive, const std::string& entry) {
    File file = File::temporary();
    archive.stream(entry, [&](std::string_view piece) { file.write(file.size(), piece); });
    return file;
}

bool hasRowsFor(const NpyRows& rows, const ValueInfo& input) {
    return !rows.shape().empty() && (rows.shape()[0] == 0 || fitShape(rows.row(0), input));
}

/// The entries that could feed `input`: the one of its name, or for a model's only input, those that `fits` takes.
Names entriesFor(const ValueInfo& input, const Destination& destination, const ZipReader& archive,
                 const std::function<bool(const std::string&)>& fits) {
    Names entries = archive.names();
    if (contains(entries, input.name + ".npy")) return {input.name + ".npy"};
    if (!input.mustBeFed()) return {};
    std::erase_if(entries, [&](const std::string& entry) {
        return soundsLikeLabels(entry) ||
               std::ranges::count(destination.inputs, arrayName(entry), &ValueInfo::name) > 0;
    });
    if (std::ranges::count_if(destination.inputs, &ValueInfo::mustBeFed) > 1) entries.clear();
    if (entries.size() > 1) std::erase_if(entries, std::not_fn(fits));
    return entries;
}

[[noreturn]] void refuseArchive(const ValueInfo& input, const ZipReader& archive) {
    Names shown = archive.names();
    std::ranges::transform(shown, shown.begin(), arrayName);
    throw Error(failure(kArrayMissing, input.name, joined(shown)));
}

Feed readNpzFeed(const Path& file, const Destination& destination) {
    const ZipReader archive(file);
    const auto read = [&](const std::string& entry) { return parseNpy(Bytes::of(archive.read(entry))); };
    Feed feed;
    for (const ValueInfo& input : destination.inputs) {
        const Names entries = entriesFor(input, destination, archive, [&](const std::string& entry) {
            return fitShape(read(entry), input).has_value();
        });
        if (entries.size() != 1 && input.mustBeFed()) refuseArchive(input, archive);
        if (!entries.empty()) feed[input.name] = read(entries[0]);
    }
    return feed;
}

Feed readTestDataSet(const Path& folder, const std::vector<ValueInfo>& inputs) {
    Feed feed;
    std::vector<ValueInfo> ordered = inputs;
    std::ranges::stable_partition(ordered, [](const ValueInfo& input) { return input.fallback.isNull(); });
    for (size_t i = 0; i < ordered.size(); ++i) {
        const Path file = folder / fmt::format("input_{}.pb", i);
        if (!ordered[i].mustBeFed() && !std::filesystem::exists(file)) continue;
        auto [name, tensor] = loadTensorFile(file);
        feed[std::ranges::count(inputs, name, &ValueInfo::name) > 0 ? name : ordered[i].name] = std::move(tensor);
    }
    return feed;
}

/// A row for each sample in a file of bare values. They are float32, as QNN has them, unless the file is exactly one
/// sample in the input's own type.
Tensor rawRows(const Bytes& bytes, const ValueInfo& input) {
    Shape shape = input.shape.value_or(Shape{1, kUnknownSize, kUnknownSize});
    if (shape.size() > 1 && shape[0] < 0) shape[0] = 1;
    const auto open = std::ranges::find(shape, kUnknownSize);
    if (std::ranges::count(shape, kUnknownSize) > 1) throw Error(failure(kRawShapeOpen, input.name, input.shapeText()));
    if (open != shape.end()) *open = 1;
    const bool isOwnType = open == shape.end() && bytes.view.size() == byteCount(input.type, shape);
    const DataType type = isOwnType ? input.type : DataType::Float;
    // A model with a fixed batch size also takes its samples one by one.
    if (shape.size() > 1 && bytes.view.size() < byteCount(type, shape)) shape[0] = 1;
    const size_t unit = byteCount(type, shape);
    if (unit == 0 || bytes.view.empty() || bytes.view.size() % unit != 0)
        throw Error(failure(kRawSize, bytes.view.size(), input.shapeText(), input.name));
    auto count = int64_t(bytes.view.size() / unit);
    if (open != shape.end()) *open = std::exchange(count, 1);
    shape.insert(shape.begin(), count);
    return {type, shape, bytes};
}

/// The labels that go with an array of samples: the one other array with a class for each row, and among several, the
/// one whose name has the same "train" or "test".
Labels labelsBeside(const ZipReader& archive, const std::string& samplesEntry, const Names& samples,
                    const Destination& destination) {
    std::vector<std::pair<std::string, Labels>> found;
    const auto isTest = [](const std::string& entry) { return entry.find("test") != std::string::npos; };
    for (const std::string& entry : archive.names()) {
        if (entry == samplesEntry || (archive.names().size() > 2 && !soundsLikeLabels(entry))) continue;
        try {
            const Tensor array = parseNpy(Bytes::of(archive.read(entry)));
            const bool isOneHot = array.rank() == 2 && array.shape()[1] == destination.classes &&
                                  std::ranges::count(array.toFloats(), 1.F) == array.shape()[0];
            if (array.size() == samples.size() || isOneHot)
                found.emplace_back(entry, labelsFromArray(array, samples, destination.feeding->classNames()));
        } catch (const Error&) {
            continue;  // nobody asked for this array, and it may be something other than classes
        }
    }
    if (found.size() > 1)
        std::erase_if(found, [&](const auto& one) { return isTest(one.first) != isTest(samplesEntry); });
    return found.size() == 1 ? found[0].second : Labels();
}

class Stack {
public:
    void add(const ValueInfo& input, File array) {
        const auto rows = std::make_shared<const NpyRows>(std::move(array));
        if (!hasRowsFor(*rows, input) && fitShape(rows->whole(), input)) {
            m_readers[input.name] = [same = rows->whole()](size_t) { return same; };
            return;
        }
        addRows(input, rows->shape().empty() ? 0 : rows->shape()[0], [rows](size_t row) { return rows->row(row); });
    }

    void addRows(const ValueInfo& input, int64_t count, std::function<Tensor(size_t)> read) {
        if (count > kMostRows) throw Error(failure(kTooManyRows, count, kMostRows));
        requireCount(m_count, count, input.name);
        m_readers[input.name] = std::move(read);
    }

    [[nodiscard]] SampleSource source(const Path& file) const {
        SampleSource source{.fileOf = [file](size_t row) { return fmt::format("{}[{}]", file.string(), row); },
                            .load =
                                [readers = m_readers](size_t row) {
                                    Feed feed;
                                    for (const auto& [name, read] : readers) feed[name] = read(row);
                                    return feed;
                                }};
        for (size_t i = 0; i < (m_count == SIZE_MAX ? 1 : m_count); ++i) source.names.push_back(std::to_string(i));
        return source;
    }

private:
    std::map<std::string, std::function<Tensor(size_t)>> m_readers;
    size_t m_count = SIZE_MAX;
};

SampleSource openArchive(const Path& file, const Destination& destination) {
    const ZipReader archive(file);
    Stack stack;
    Names read;
    Diagnostics findings;
    for (const ValueInfo& input : destination.inputs) {
        Names entries = entriesFor(input, destination, archive, [&](const std::string& entry) {
            return hasRowsFor(NpyRows(unpacked(archive, entry)), input);
        });
        if (entries.size() > 1) {
            std::erase_if(entries, [](const std::string& entry) { return entry.find("test") == std::string::npos; });
            if (entries.size() == 1) findings.push_back(note(kArrayChosen, arrayName(entries[0]), input.name).in(file));
        }
        if (entries.size() != 1 && input.mustBeFed()) refuseArchive(input, archive);
        if (entries.empty()) continue;
        // A compressed entry cannot be read at random, so it is unpacked to disk once.
        stack.add(input, unpacked(archive, entries[0]));
        read.push_back(entries[0]);
    }
    SampleSource source = stack.source(file);
    source.findings = findings;
    if (read.size() == 1 && destination.classes > 0)
        source.labels = labelsBeside(archive, read[0], source.names, destination);
    return source;
}

}  // namespace

SampleSource openStack(const Path& file, const Destination& destination) {
    if (extensionOf(file) == ".npz") return openArchive(file, destination);
    Stack stack;
    const ValueInfo& input = destination.onlyInput();
    if (extensionOf(file) == ".npy") {
        stack.add(input, File::open(file));
    } else {
        const Tensor rows = rawRows(File::open(file).snapshot(), input);
        stack.addRows(input, rows.shape()[0], [rows](size_t row) { return rows.row(row); });
    }
    return stack.source(file);
}

Feed feedOfPixels(const std::variant<Image, Tensor>& pixels, const ValueInfo& input, const Feeding& feeding) {
    if (isFloating(input.type) && !feeding.preprocessing.isSaid())
        refuseUnsaidPixels({"imagenet", "unit", "signed", "raw"});
    Framing framing;
    Feed feed{{input.name,
               std::visit([&](const auto& given) { return preprocess(given, feeding.preprocessing, input, &framing); },
                          pixels)}};
    if (framing.exists()) framing.putInto(feed);
    return feed;
}

Feed readInput(const Path& file, const ValueInfo& input, const Feeding& feeding) {
    return blaming(file, [&]() -> Feed {
        if (isImageFile(file)) return feedOfPixels(decodeImage(readFile(file)), input, feeding);
        const Bytes bytes = Bytes::of(readFile(file));
        if (!isOneOf(extensionOf(file), {".raw", ".bin"})) return {{input.name, parseNpy(bytes)}};
        const Tensor rows = rawRows(bytes, input);
        if (rows.shape()[0] != 1) throw Error(failure(kRawSize, bytes.view.size(), input.shapeText(), input.name));
        return {{input.name, rows.row(0)}};
    });
}

Feed readFeed(const Path& file, const Destination& destination) {
    if (isAudioFile(file) && destination.audio) return destination.audio->feedOf(file);
    if (extensionOf(file) == ".npz") return readNpzFeed(file, destination);
    if (std::filesystem::is_directory(file)) return readTestDataSet(file, destination.inputs);
    return readInput(file, destination.onlyInput(), *destination.feeding);
}

}  // namespace equant::forms
