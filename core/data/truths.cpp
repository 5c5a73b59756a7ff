#include "core/data/truths.h"

#include "core/base/text.h"
#include "core/data/audio.h"
#include "core/data/class_names.h"
#include "core/data/image.h"
#include "core/data/sample_finder.h"

namespace equant {
namespace {

constexpr Message kNoLabelFiles{
    "no-label-files", "None of its files is named like a sample, such as '%1'.",
    "Give the folder of these samples' labels. A label file has its sample's name, with another ending."};
constexpr Message kLabelFileMissing{"label-missing", "It has no file for the sample '%1'.",
                                    "Give each sample a label file of its own name."};
constexpr Message kNoYoloLabels{"no-label-files", "No sample has a label file where YOLO keeps them, such as '%1'.",
                                "Give the folder of the label files instead."};
constexpr Message kLabelsAreSamples{"labels-are-samples", "These are the samples themselves, and no labels for them.",
                                    "Give the folder of the masks or of the target images."};

constexpr uint64_t kLargestCocoFile = uint64_t(1) << 30;
constexpr uint64_t kLargestLabelFile = 16 << 20;

using FileOfEach = std::vector<Path>;

std::string formOfLabels(const Path& file) {
    if (isImageFile(file) || isAudioFile(file) || extensionOf(file) == ".npy") return "target";
    return isOneOf(extensionOf(file), {".txt", ".xml"}) ? extensionOf(file) : "";
}

/// The form in which most samples have a file, and those files.
std::pair<std::string, FileOfEach> labelFilesIn(const Path& folder, const Names& samples,
                                                const std::vector<Path>& files) {
    const SampleFinder finder(samples);
    std::set<Path> own;
    for (const Path& file : files) own.insert(std::filesystem::weakly_canonical(file));
    std::map<std::string, FileOfEach> found;
    bool holdsSamples = false;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
        const std::string form = formOfLabels(entry.path());
        if (form.empty() || entry.path().filename().string().starts_with('.')) continue;
        const auto sample = finder.findNamesake(entry.path().lexically_relative(folder));
        if (!sample) continue;
        if (own.contains(std::filesystem::weakly_canonical(entry.path()))) {
            holdsSamples = true;
        } else {
            found.try_emplace(form, samples.size()).first->second[*sample] = entry.path();
        }
    }
    if (found.empty()) throw Error(holdsSamples ? failure(kLabelsAreSamples) : failure(kNoLabelFiles, samples.at(0)));
    return *std::ranges::min_element(found, {},
                                     [](const auto& form) { return std::ranges::count(form.second, Path()); });
}

/// A photo without a file holds no objects.
Truths yoloTruths(const FileOfEach& files, Names classNames) {
    Truths truths{.kind = Truths::Kind::Boxes, .classNames = std::move(classNames), .areModelsNumbers = true};
    for (const Path& file : files)
        truths.each.push_back(
            blaming(file, [&] { return parseYolo(file.empty() ? "" : readTextFile(file, kLargestLabelFile)); }));
    return truths;
}

/// Transcripts are words, and YOLO's lines start with a class and a share.
bool areYoloFiles(const FileOfEach& files) {
    return std::ranges::any_of(files, [](const Path& file) {
        const Names words = file.empty() ? Names{""} : splitWords(readTextFile(file, kLargestLabelFile));
        return words.size() > 2 && parseNumber(words[0]) &&
               words[1].find_first_not_of("0123456789.,e-") == std::string::npos;
    });
}

Truths truthsInFolder(const Path& folder, const Names& samples, const std::vector<Path>& sampleFiles) {
    const auto [form, files] = labelFilesIn(folder, samples, sampleFiles);
    if (form == ".txt" && areYoloFiles(files)) {
        const Path names = folder / "classes.txt";
        return yoloTruths(files, std::filesystem::exists(names) ? readClassNames(names) : Names());
    }
    Truths truths{form == ".xml" ? Truths::Kind::Boxes : (form == ".txt" ? Truths::Kind::Texts : Truths::Kind::Files)};
    for (size_t i = 0; i < samples.size(); ++i) {
        if (files[i].empty()) throw Error(failure(kLabelFileMissing, samples[i]));
        truths.each.push_back(blaming(files[i], [&, &form = form, &file = files[i]]() -> Truth {
            if (form == "target") return {.file = file};
            const std::string text = readTextFile(file, kLargestLabelFile);
            return form == ".xml" ? parseVoc(text, truths.classNames)
                                  : Truth{.text = joined(splitLines(trimmed(text)), " ")};
        }));
    }
    return truths;
}

Truths truthsOfDataSet(const Path& description, const std::vector<Path>& sampleFiles) {
    const auto labelsOf = [](const Path& sample) {
        std::string path = std::filesystem::absolute(sample).lexically_normal().replace_extension(".txt");
        if (const size_t at = path.rfind("/images/"); at != std::string::npos) path.replace(at, 8, "/labels/");
        return path;
    };
    FileOfEach files;
    for (const Path& sample : sampleFiles)
        files.emplace_back(std::filesystem::exists(labelsOf(sample)) ? labelsOf(sample) : "");
    Truths truths = yoloTruths(files, readYoloDataSet(description).classNames);
    if (std::ranges::all_of(files, &Path::empty)) throw Error(failure(kNoYoloLabels, labelsOf(sampleFiles.at(0))));
    return truths;
}

}  // namespace

bool holdsTruths(const Path& labels) {
    std::error_code unreadable;
    return std::filesystem::is_directory(labels, unreadable) ||
           isOneOf(extensionOf(labels), {".json", ".yaml", ".yml"});
}

Truths readTruths(const Path& labels, const Names& samples, const std::vector<Path>& files) {
    Truths truths = blaming(labels, [&] {
        if (std::filesystem::is_directory(labels)) return truthsInFolder(labels, samples, files);
        return extensionOf(labels) == ".json" ? parseCoco(readTextFile(labels, kLargestCocoFile), samples)
                                              : truthsOfDataSet(labels, files);
    });
    truths.source = labels;
    return truths;
}

}  // namespace equant
