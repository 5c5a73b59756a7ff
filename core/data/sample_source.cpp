#include "core/data/sample_source.h"

#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/data/conform.h"
#include "core/data/image.h"
#include "core/data/npy.h"
#include "core/graph/model_file.h"

namespace equant {
namespace {

namespace fs = std::filesystem;
using Inputs = std::vector<ValueInfo>;

constexpr Message kNoSamples{
    "no-samples", "It holds no samples.",
    "Give a folder of images, .npz or .npy files or test_data_set folders, or one .npy or .npz file."};
constexpr Message kDataMissing{"data-missing", "There is no such file or folder.", "Check the path."};
constexpr Message kNoDataGiven{"no-data", "No samples were given.", "Choose a folder of images or of arrays."};
constexpr Message kNeedsAllInputs{"needs-all-inputs", "These samples feed one input, but the model has several: %1.",
                                  "Give .npz files with one array for each input, or data for each input."};
constexpr Message kArrayMissing{"array-missing", "It has no array named '%1', only: %2.",
                                "Save each array under the name of its input."};
constexpr Message kUnevenCounts{"uneven-counts", "The input '%1' has %2 samples, but another has %3.",
                                "Give every input the same number of samples."};
constexpr Message kInputWithoutData{"input-without-data", "There is no data for the input '%1'.",
                                    "Give data for each of these inputs, and for no other: %2."};
constexpr Message kFolderTooDeep{"folder-too-deep", "It has folders nested more than %1 levels deep.",
                                 "Give the folder that holds the samples."};
constexpr Message kTooManyRows{"too-many-rows", "The array has %1 rows, above the limit of %2 samples.",
                               "Save a part of them."};
constexpr Message kUnreadImages{"unread-images", "Its images, such as '%1', are in a format that is not supported.",
                                "Convert them to JPEG or PNG."};

constexpr int kDeepestFolder = 16;
constexpr int64_t kMostRows = 100'000'000;

std::string inputList(const Inputs& inputs) {
    Names names;
    for (const ValueInfo& input : inputs) names.push_back(input.name);
    return joined(names);
}

const ValueInfo& onlyInput(const Inputs& inputs) {
    if (inputs.size() != 1) throw Error(failure(kNeedsAllInputs, inputList(inputs)));
    return inputs[0];
}

bool soundsLikeLabels(const Path& name) {
    return isOneOf(lowerCase(name.stem().string()), {"label", "labels", "y", "target", "targets", "classes"});
}

/// The entry of an .npz file that feeds `input`. A model with one input takes the only array, whatever its name.
std::string entryFor(const ValueInfo& input, const Inputs& inputs, Names entries) {
    if (contains(entries, input.name + ".npy")) return input.name + ".npy";
    Names shown;
    for (const std::string& entry : entries) shown.push_back(entry.substr(0, entry.rfind(".npy")));
    std::erase_if(entries, soundsLikeLabels);
    if (inputs.size() != 1 || entries.size() != 1) throw Error(failure(kArrayMissing, input.name, joined(shown)));
    return entries[0];
}

Feed readNpzFeed(const Path& file, const Inputs& inputs) {
    const ZipReader archive(file);
    Feed feed;
    for (const ValueInfo& input : inputs) {
        feed[input.name] = parseNpy(Bytes::of(archive.read(entryFor(input, inputs, archive.names()))));
    }
    return feed;
}

Feed readTestDataSet(const Path& folder, const Inputs& inputs) {
    Feed feed;
    for (size_t i = 0; i < inputs.size(); ++i) {
        auto [name, tensor] = loadTensorFile(folder / fmt::format("input_{}.pb", i));
        feed[std::ranges::count(inputs, name, &ValueInfo::name) > 0 ? name : inputs[i].name] = std::move(tensor);
    }
    return feed;
}

void requireCount(size_t& count, size_t found, const std::string& input) {
    if (count != SIZE_MAX && found != count) throw Error(failure(kUnevenCounts, input, found, count));
    count = found;
}

SampleSource openStacked(const Path& file, const Inputs& inputs) {
    std::map<std::string, std::function<Tensor(size_t)>> readers;
    size_t count = SIZE_MAX;
    const auto add = [&](const ValueInfo& input, File array) {
        const auto rows = std::make_shared<const NpyRows>(std::move(array));
        const bool hasRows = !rows->shape().empty() && (rows->shape()[0] == 0 || fitShape(rows->row(0), input));
        if (!hasRows && fitShape(rows->whole(), input)) {
            readers[input.name] = [same = rows->whole()](size_t) { return same; };
            return;
        }
        const int64_t found = rows->shape().empty() ? 0 : rows->shape()[0];
        if (found > kMostRows) throw Error(failure(kTooManyRows, found, kMostRows));
        requireCount(count, found, input.name);
        readers[input.name] = [rows](size_t sample) { return rows->row(sample); };
    };
    if (extensionOf(file) == ".npy") {
        add(onlyInput(inputs), File::open(file));
    } else {
        const ZipReader archive(file);
        for (const ValueInfo& input : inputs) {
            // A compressed entry cannot be read at random, so it is unpacked to disk once.
            File unpacked = File::temporary();
            archive.stream(entryFor(input, inputs, archive.names()),
                           [&](std::string_view piece) { unpacked.write(unpacked.size(), piece); });
            add(input, std::move(unpacked));
        }
    }
    SampleSource source{.root = file, .load = [readers](size_t sample) {
                            Feed feed;
                            for (const auto& [name, read] : readers) feed[name] = read(sample);
                            return feed;
                        }};
    for (size_t i = 0; i < (count == SIZE_MAX ? 1 : count); ++i) source.names.push_back(std::to_string(i));
    return source;
}

enum class Form { Images, Feeds, Arrays, TestData, UnreadImages };

std::optional<Form> formOf(const fs::directory_entry& entry) {
    const Path& path = entry.path();
    if (entry.is_directory()) {
        return path.filename().string().starts_with("test_data_set") ? std::optional(Form::TestData) : std::nullopt;
    }
    if (!entry.is_regular_file()) return {};
    if (isImageFile(path)) return Form::Images;
    if (isOneOf(extensionOf(path), {".webp", ".tif", ".tiff", ".heic", ".avif", ".jxl"})) return Form::UnreadImages;
    if (extensionOf(path) == ".npz") return Form::Feeds;
    return extensionOf(path) == ".npy" && !soundsLikeLabels(path) ? std::optional(Form::Arrays) : std::nullopt;
}

/// Whether a link leads back to a folder on the way to it, whose samples would then count again and again.
bool leadsBack(const fs::directory_entry& entry, int depth) {
    if (!entry.is_symlink()) return false;
    for (Path above = entry.path().parent_path(); depth-- >= 0; above = above.parent_path()) {
        if (isSameFile(entry.path(), above)) return true;
    }
    return false;
}

/// The commonest form in a folder and its files, so that stray files of another kind do no harm.
std::pair<Form, Names> scanFolder(const Path& folder, const Path& labels) {
    std::map<Form, Names> found;
    const auto options =
        fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator entry(folder, options), end; entry != end; ++entry) {
        const std::string name = entry->path().filename();
        const bool hidden = name.starts_with('.') || name == "__MACOSX";
        if (std::error_code brokenLink; hidden || !entry->exists(brokenLink) || leadsBack(*entry, entry.depth())) {
            entry.disable_recursion_pending();
            continue;
        }
        if (entry.depth() > kDeepestFolder) throw Error(failure(kFolderTooDeep, kDeepestFolder));
        if (const auto form = formOf(*entry); form && !isSameFile(entry->path(), labels)) {
            found[*form].push_back(entry->path().lexically_relative(folder));
        }
    }
    if (found.empty()) return {};
    auto& [form, names] = *std::ranges::max_element(found, {}, [](const auto& kind) { return kind.second.size(); });
    std::ranges::sort(names, naturalLess);
    if (form == Form::UnreadImages) throw Error(failure(kUnreadImages, names[0]));
    return {form, std::move(names)};
}

SampleSource openFiles(const Path& folder, Form form, const Names& names, const Preprocessing& preprocessing,
                       const Inputs& inputs) {
    if (!names.empty() && (form == Form::Images || form == Form::Arrays)) onlyInput(inputs);
    return {names, folder, form == Form::Images, [=](size_t sample) -> Feed {
                const Path file = folder / names[sample];
                if (form == Form::Feeds) return readNpzFeed(file, inputs);
                if (form == Form::TestData) return readTestDataSet(file, inputs);
                if (form == Form::Arrays) return {{inputs[0].name, parseNpy(Bytes::of(readFile(file)))}};
                return {{inputs[0].name, preprocess(decodeImage(readFile(file)), preprocessing, inputs[0])}};
            }};
}

SampleSource openPath(const Path& path, const Path& labels, const Preprocessing& preprocessing, const Inputs& inputs) {
    return blaming(path, [&] {
        std::error_code unreadable;
        if (!fs::exists(path, unreadable)) throw Error(failure(kDataMissing));
        SampleSource source;
        if (fs::is_directory(path)) {
            const auto [form, names] = scanFolder(path, labels);
            source = openFiles(path, form, names, preprocessing, inputs);
        } else if (isImageFile(path)) {
            source =
                openFiles(fs::absolute(path).parent_path(), Form::Images, {path.filename()}, preprocessing, inputs);
        } else if (isOneOf(extensionOf(path), {".npy", ".npz"})) {
            source = openStacked(path, inputs);
        }
        if (source.names.empty()) throw Error(failure(kNoSamples));
        return source;
    });
}

}  // namespace

Path SampleSource::fileOf(size_t sample) const {
    return fs::is_directory(root) ? root / names[sample] : Path(fmt::format("{}[{}]", root.string(), names[sample]));
}

bool isPartOf(const DataSpec& data, const Path& file) {
    if (std::error_code missing; !fs::is_regular_file(file, missing)) return false;
    const bool couldBeRead =
        isImageFile(file) || isOneOf(extensionOf(file), {".npy", ".npz", ".pb"}) || file.filename() == "labels.csv";
    const auto holds = [&](const Path& root) {
        for (Path above = fs::canonical(fs::absolute(file).parent_path()); couldBeRead && above.has_relative_path();
             above = above.parent_path()) {
            if (isSameFile(above, root)) return true;
        }
        return isSameFile(file, root);
    };
    return isSameFile(file, data.labels) || holds(data.path) ||
           std::ranges::any_of(data.inputs, [&](const auto& input) { return holds(input.second); });
}

SampleSource openSource(const DataSpec& data, const Preprocessing& preprocessing, const Inputs& inputs) {
    if (data.empty()) throw Error(failure(kNoDataGiven));
    if (data.inputs.empty() || inputs.empty()) return openPath(data.path, data.labels, preprocessing, inputs);
    std::vector<SampleSource> parts;
    size_t count = SIZE_MAX;
    for (const ValueInfo& input : inputs) {
        if (!data.inputs.contains(input.name)) throw Error(failure(kInputWithoutData, input.name, inputList(inputs)));
        parts.push_back(openPath(data.inputs.at(input.name), data.labels, preprocessing, {input}));
        // A single sample, such as a sample rate, serves every run.
        if (parts.back().names.size() > 1) requireCount(count, parts.back().names.size(), input.name);
    }
    SampleSource source =
        *std::ranges::max_element(parts, {}, [](const SampleSource& part) { return part.names.size(); });
    source.load = [parts](size_t sample) {
        Feed feed;
        for (const SampleSource& part : parts) {
            const size_t own = std::min(sample, part.names.size() - 1);
            try {
                feed.merge(part.load(own));
            } catch (const Error& error) {
                throw Error(error.diagnostic().in(part.fileOf(own)));
            }
        }
        return feed;
    };
    return source;
}

}  // namespace equant
