#include "core/data/samples/sample_source.h"

#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/data/audio/audio.h"
#include "core/data/image/image.h"
#include "core/data/samples/sample_forms.h"

namespace equant {
namespace {

namespace fs = std::filesystem;
using forms::Destination;

constexpr Message kNoSamples{"no-samples", "It holds no samples.",
                             "Give a folder of images, of audio, of .npz, .npy or .raw files or of test_data_set "
                             "folders, one array file, a file of texts, or a .txt list of files."};
constexpr Message kNoYoloImages{"no-samples", "The images that it names under 'val' cannot be found.",
                                "Correct its 'path', or give the folder of the images."};
constexpr Message kDataMissing{"data-missing", "There is no such file or folder.", "Check the path."};
constexpr Message kNoDataGiven{"no-data", "No samples were given.", "Choose a folder of images or of arrays."};
constexpr Message kNeedsAllInputs{"needs-all-inputs", "These samples feed one input, but the model has several: %1.",
                                  "Give .npz files with one array for each input, or data for each input."};
constexpr Message kUnevenCounts{"uneven-counts", "The input '%1' has %2 samples, but another has %3.",
                                "Give every input the same number of samples."};
constexpr Message kInputWithoutData{"input-without-data", "There is no data for the input '%1'.",
                                    "Give data for each of these inputs, and for no other: %2."};
constexpr Message kDataWithoutInput{"data-without-input", "This data was not read, since the model has no input '%1'.",
                                    "Its inputs are: %2."};
constexpr Message kWholeDataUnused{"whole-data-unused", "This data was not read, since each input has its own."};
constexpr Message kPartlyLabelled{"partly-labelled", "Only some of the data has labels, so none were used.",
                                  "Give one table of labels for all of it."};

constexpr Message kTrainingPhotos{"training-photos",
                                  "It names no images under 'val', so those under 'train' were read."};
constexpr Message kClassNamesSource{"class-names", "The class names are those of %1."};

int64_t classesOf(const Graph& graph) {
    const auto scores = graph.outputs.empty() ? std::nullopt : graph.info(graph.outputs[0].name).shape;
    return scores && scores->size() >= 2 ? std::max<int64_t>((*scores)[1], 0) : 0;
}

bool isYaml(const Path& file) { return isOneOf(extensionOf(file), {".yaml", ".yml"}); }

void readTruthsInto(SampleSource& source, const Path& labels, const Feeding& feeding) {
    std::vector<Path> files;
    for (size_t i = 0; i < source.names.size(); ++i) files.push_back(source.fileOf(i));
    source.labels = {};
    source.truths = readTruths(labels, source.names, files, feeding.description.head.pointWidth());
}

/// Whether the model gives scores for each step of a sequence, so that a table may hold transcripts.
bool mayWriteText(const Graph& model) {
    const auto shape = model.outputs.empty() ? std::nullopt : model.info(model.outputs[0].name).shape;
    return shape && shape->size() == 3 && (*shape)[2] != 1 && ((*shape)[1] != 1 || (*shape)[0] != 1) &&
           std::ranges::any_of(model.inputs, [](const ValueInfo& input) { return isFloating(input.type); });
}

SampleSource openPaths(const std::vector<Path>& paths, const Destination& destination);

SampleSource openYoloDataSet(const Path& file, const Destination& destination) {
    const YoloDataSet set = readYoloDataSet(file);
    if (set.images.empty() || std::ranges::any_of(set.images, isYaml)) throw Error(failure(kNoYoloImages));
    SampleSource source = openPaths(set.images, destination);
    if (set.isTraining) source.findings.push_back(note(kTrainingPhotos).in(file));
    if (destination.labels.empty()) readTruthsInto(source, file, *destination.feeding);
    return source;
}

SampleSource openPath(const Path& path, const Destination& destination) {
    return blaming(path, [&] {
        std::error_code unreadable;
        if (!fs::exists(path, unreadable)) throw Error(failure(kDataMissing));
        SampleSource source;
        if (fs::is_directory(path)) {
            source = forms::openFolder(path, destination);
        } else if (isImageFile(path)) {
            source = {{path.filename().string()},
                      [=](size_t) { return path; },
                      [=](size_t) { return forms::readFeed(path, destination); },
                      true};
        } else if (isAudioFile(path)) {
            const Destination ready = forms::forAudio(destination);
            source = {{path.filename().string()},
                      [=](size_t) { return path; },
                      [=](size_t) { return forms::readFeed(path, ready); }};
            ready.audio->describeIn(source);
        } else if (forms::holdsTexts(path, destination)) {
            source = forms::openTexts(path, destination);
        } else if (isOneOf(extensionOf(path), {".npy", ".npz", ".raw"})) {
            source = forms::openStack(path, destination);
        } else if (isYaml(path)) {
            source = openYoloDataSet(path, destination);
        } else if (forms::isList(path)) {
            source = forms::openList(path, destination);
        }
        if (source.names.empty()) throw Error(failure(kNoSamples));
        return source;
    });
}

/// Those that came with texts.
void joinTruths(SampleSource& all, const std::vector<SampleSource>& parts) {
    const Truths& first = parts[0].truths;
    const auto isAlike = [&](const SampleSource& part) {
        return part.truths.kind == first.kind && part.truths.each.empty() == first.each.empty() &&
               part.truths.groups.empty() == first.groups.empty();
    };
    if (all.texts.empty()) return;
    if (!std::ranges::all_of(parts, isAlike)) return all.findings.push_back(warning(kPartlyLabelled));
    all.truths = {.kind = first.kind, .source = first.source};
    for (const SampleSource& part : parts) {
        std::ranges::copy(part.truths.each, std::back_inserter(all.truths.each));
        std::ranges::copy(part.truths.groups, std::back_inserter(all.truths.groups));
    }
}

/// The samples of several paths, one after another.
SampleSource openPaths(const std::vector<Path>& paths, const Destination& destination) {
    if (paths.size() == 1) return openPath(paths[0], destination);
    const auto parts = std::make_shared<std::vector<SampleSource>>();
    const auto places = std::make_shared<std::vector<std::pair<size_t, size_t>>>();
    SampleSource all{
        .fileOf = [=](size_t sample) { return parts->at(places->at(sample).first).fileOf(places->at(sample).second); },
        .load = [=](size_t sample) { return parts->at(places->at(sample).first).load(places->at(sample).second); }};
    for (const Path& path : paths) {
        const SampleSource& part = parts->emplace_back(openPath(path, destination));
        for (size_t i = 0; i < part.names.size(); ++i) places->emplace_back(parts->size() - 1, i);
        std::ranges::copy(part.names, std::back_inserter(all.names));
        std::ranges::copy(part.labels.values, std::back_inserter(all.labels.values));
        std::ranges::copy(part.labels.findings, std::back_inserter(all.labels.findings));
        std::ranges::copy(part.findings, std::back_inserter(all.findings));
        all.labels.classNames = std::max(all.labels.classNames, part.labels.classNames);
        all.areImages |= part.areImages;
        std::ranges::copy(part.texts, std::back_inserter(all.texts));
        all.sampleRate = std::max(all.sampleRate, part.sampleRate);
        if (part.tokenizer) all.tokenizer = part.tokenizer;
    }
    joinTruths(all, *parts);
    if (NameSet(all.names.begin(), all.names.end()).size() < all.names.size()) {
        for (size_t i = 0; i < all.names.size(); ++i)
            all.names[i] = ((paths[places->at(i).first] / "").parent_path().filename() / all.names[i]).generic_string();
    }
    if (!all.labels.values.empty() && all.labels.values.size() < all.names.size()) {
        all.labels = {};
        if (destination.labels.empty()) all.findings.push_back(warning(kPartlyLabelled));
    }
    return all;
}

/// Samples may leave out what Equant can supply.
Destination destinationOf(const Graph& model, Destination destination, const std::vector<StateLink>& links) {
    destination.hasState = !links.empty();
    const std::string first = model.outputs.empty() ? "" : lowerCase(model.outputs[0].name);
    destination.embeds = first.find("hidden") != std::string::npos || first.find("embed") != std::string::npos;
    destination.answers = model.outputs.size() > 1 &&
                          (first.starts_with("start") || destination.feeding->description.task == "question-answering");
    for (ValueInfo& input : destination.inputs) {
        const bool isState =
            std::ranges::any_of(links, [&](const StateLink& link) { return link.input.name == input.name; });
        const bool followsTokens = !links.empty() && model.isInput(kTokenIds) && input.name != kTokenIds;
        input.isOptional |= isState || followsTokens || (model.inputs.size() > 1 && describesPhoto(input));
    }
    return destination;
}

/// Bytes for a float input are pixels, unless they are something like a mask among other inputs.
void prepareBytes(SampleSource& source, const Destination& destination) {
    const bool isAlone = std::ranges::count_if(destination.inputs, &ValueInfo::mustBeFed) == 1;
    std::vector<ValueInfo> inputs = destination.inputs;
    std::erase_if(inputs, [&](const ValueInfo& input) {
        return !isFloating(input.type) || !(isAlone || (input.shape && takesImages(input)));
    });
    const auto holdsBytes = [](const Feed& feed, const ValueInfo& input) {
        return feed.contains(input.name) && feed.at(input.name).type() == DataType::UInt8;
    };
    if (inputs.empty() || source.sampleRate > 0 || !source.texts.empty()) return;
    if (!source.areImages) {
        const Feed first = blaming(source.fileOf(0), [&] { return source.load(0); });
        source.areImages = std::ranges::any_of(inputs, std::bind_front(holdsBytes, first));
    }
    source.load = [load = source.load, inputs, holdsBytes, feeding = destination.feeding](size_t sample) {
        Feed feed = load(sample);
        for (const ValueInfo& input : inputs) {
            if (holdsBytes(feed, input))
                feed.merge(forms::feedOfPixels(feed.extract(input.name).mapped(), input, *feeding));
        }
        return feed;
    };
}

void addFilesOf(const Path& path, std::vector<Path>& files, bool followsYaml = true) {
    const size_t first = files.size();
    files.push_back(path);
    if (isFolder(path)) {
        for (const Path& name : contentOf(path).entries) {
            if (isAudioFile(name) || isImageFile(name) || name == "labels.csv" ||
                isOneOf(extensionOf(name), {".npy", ".npz", ".raw", ".pb", ".txt", ".xml"}))
                files.push_back(path / name);
        }
    } else if (isFile(path) && forms::isList(path)) {
        std::ranges::copy(forms::listedFiles(path), std::back_inserter(files));
    } else if (isFile(path) && isYaml(path) && followsYaml) {
        for (const Path& images : readYoloDataSet(path).images) addFilesOf(images, files, false);
        for (size_t i = first + 1, end = files.size(); i < end; ++i) files.push_back(yoloLabelsOf(files[i]));
    }
}

SampleSource openByInput(const DataSpec& data, const Destination& destination) {
    std::vector<SampleSource> parts;
    Diagnostics findings;
    size_t count = SIZE_MAX;
    for (const ValueInfo& input : destination.inputs) {
        if (!data.inputs.contains(input.name) && !input.mustBeFed()) continue;
        if (!data.inputs.contains(input.name))
            throw Error(failure(kInputWithoutData, input.name, destination.inputList()));
        Destination alone = destination;
        alone.inputs = {{input.name, input.type, input.shape, input.axisNames}};
        parts.push_back(openPath(data.inputs.at(input.name), alone));
        std::ranges::copy(parts.back().findings, std::back_inserter(findings));
        // A single sample, such as a sample rate, serves every run.
        if (parts.back().names.size() > 1) forms::requireCount(count, parts.back().names.size(), input.name);
    }
    if (parts.empty()) throw Error(failure(kNoDataGiven));
    for (const auto& [name, path] : data.inputs) {
        if (std::ranges::count(destination.inputs, name, &ValueInfo::name) == 0)
            findings.push_back(warning(kDataWithoutInput, name, destination.inputList()).in(path));
    }
    for (const Path& path : data.wholePaths()) findings.push_back(warning(kWholeDataUnused).in(path));
    SampleSource source =
        *std::ranges::max_element(parts, {}, [](const SampleSource& part) { return part.names.size(); });
    source.areImages = std::ranges::any_of(parts, &SampleSource::areImages);
    source.findings = findings;
    source.load = [parts](size_t sample) {
        Feed feed;
        for (const SampleSource& part : parts) {
            const size_t own = std::min(sample, part.names.size() - 1);
            feed.merge(blaming(part.fileOf(own), [&] { return part.load(own); }));
        }
        return feed;
    };
    return source;
}

}  // namespace

std::string Destination::inputList() const {
    Names names;
    for (const ValueInfo& input : inputs) names.push_back(input.name);
    return joined(names);
}

const ValueInfo& Destination::onlyInput() const {
    if (inputs.size() == 1) return inputs[0];
    if (std::ranges::count_if(inputs, &ValueInfo::mustBeFed) != 1) throw Error(failure(kNeedsAllInputs, inputList()));
    return *std::ranges::find_if(inputs, &ValueInfo::mustBeFed);
}

void forms::requireCount(size_t& count, size_t found, const std::string& input) {
    if (count != SIZE_MAX && found != count) throw Error(failure(kUnevenCounts, input, found, count));
    count = found;
}

Destination forms::forAudio(Destination destination) {
    destination.audio.emplace(destination.inputs, *destination.feeding, destination.hasState);
    return destination;
}

SampleSource openSource(const DataSpec& data, const Graph& model, const Feeding& feeding,
                        const std::vector<StateLink>& links) {
    const bool isByInput = !data.inputs.empty() && !model.inputs.empty();
    if (!isByInput && data.wholePaths().empty()) throw Error(failure(kNoDataGiven));
    const Destination destination = destinationOf(
        model, {model.inputs, std::make_shared<const Feeding>(feeding), classesOf(model), data.labels}, links);
    SampleSource source = isByInput ? openByInput(data, destination) : openPaths(data.wholePaths(), destination);
    prepareBytes(source, destination);
    source.feeding = feeding;
    if (source.areImages && feeding.whyPixels) source.findings.insert(source.findings.begin(), *feeding.whyPixels);
    const bool namesClasses = !data.labels.empty() || !source.labels.values.empty() ||
                              source.truths.kind == Truths::Kind::Tags || source.truths.kind == Truths::Kind::Boxes;
    if (feeding.description.classNames.value && namesClasses)
        source.findings.push_back(note(kClassNamesSource, feeding.description.classNames.source));
    return source;
}

void readLabelsInto(SampleSource& source, const Path& labels, const Graph& model) {
    constexpr uint64_t kLargestTranscripts = 256 << 20;
    if (holdsTruths(labels)) return readTruthsInto(source, labels, source.feeding);
    if (followsEncoder(model) && !source.texts.empty()) return forms::readTargetsInto(source, labels);
    const bool mayBeTexts = mayWriteText(model) && !isOneOf(extensionOf(labels), {".npy", ".npz"});
    if (mayBeTexts) {
        try {
            source.truths = blaming(
                labels, [&] { return parseTranscripts(readTextFile(labels, kLargestTranscripts), source.names); });
            source.truths.source = labels;
            for (Diagnostic& finding : source.truths.findings) finding.file = labels;
        } catch (const Error&) {
            source.truths = {};  // the reader of classes takes more forms, and says what is wrong
        }
    }
    try {
        source.labels = readLabels(labels, source.names, source.feeding.classNames());
    } catch (const Error&) {
        if (source.truths.each.empty()) throw;
    }
}

std::vector<Path> filesOf(const DataSpec& data) {
    std::vector<Path> paths = data.wholePaths();
    for (const auto& [input, path] : data.inputs) paths.push_back(path);
    if (!data.labels.empty()) paths.push_back(data.labels);
    std::vector<Path> files;
    for (const Path& path : paths) addFilesOf(path, files);
    return files;
}

}  // namespace equant
