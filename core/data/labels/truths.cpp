#include "core/data/labels/truths.h"

#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/data/audio/audio.h"
#include "core/data/formats/npy.h"
#include "core/data/image/image.h"
#include "core/data/labels/class_names.h"
#include "core/data/labels/sample_finder.h"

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

constexpr Message kLabelFolderUnreadable{"unreadable-folder", "Its folder '%1' cannot be read.",
                                         "Check the permissions."};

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
    const FolderContent content = contentOf(folder);
    // A photo without a YOLO file holds no objects, so nothing else would miss these files.
    if (!content.unreadable.empty()) throw Error(failure(kLabelFolderUnreadable, content.unreadable[0].string()));
    for (const Path& name : content.entries) {
        const std::string form = formOfLabels(name);
        const auto sample = form.empty() ? std::nullopt : finder.findNamesake(name);
        if (!sample) continue;
        if (own.contains(std::filesystem::weakly_canonical(folder / name))) {
            holdsSamples = true;
        } else {
            found.try_emplace(form, samples.size()).first->second[*sample] = folder / name;
        }
    }
    if (found.empty()) throw Error(holdsSamples ? failure(kLabelsAreSamples) : failure(kNoLabelFiles, samples.at(0)));
    return *std::ranges::min_element(found, {},
                                     [](const auto& form) { return std::ranges::count(form.second, Path()); });
}

/// A photo without a file holds no objects.
Truths yoloTruths(const FileOfEach& files, Names classNames, size_t pointWidth) {
    Truths truths{.kind = Truths::Kind::Boxes, .classNames = std::move(classNames), .areModelsNumbers = true};
    for (const Path& file : files)
        truths.each.push_back(blaming(
            file, [&] { return parseYolo(file.empty() ? "" : readTextFile(file, kLargestLabelFile), pointWidth); }));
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

Truths truthsInFolder(const Path& folder, const Names& samples, const std::vector<Path>& sampleFiles,
                      size_t pointWidth) {
    const auto [form, files] = labelFilesIn(folder, samples, sampleFiles);
    if (form == ".txt" && areYoloFiles(files)) {
        const Path names = folder / "classes.txt";
        return yoloTruths(files, std::filesystem::exists(names) ? readClassNames(names) : Names(), pointWidth);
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

Truths truthsOfDataSet(const Path& description, const std::vector<Path>& sampleFiles, size_t pointWidth) {
    FileOfEach files;
    for (const Path& sample : sampleFiles)
        files.emplace_back(std::filesystem::exists(yoloLabelsOf(sample)) ? yoloLabelsOf(sample) : "");
    const YoloDataSet set = readYoloDataSet(description);
    Truths truths = yoloTruths(files, set.classNames, set.pointWidth > 0 ? set.pointWidth : pointWidth);
    if (std::ranges::all_of(files, &Path::empty))
        throw Error(failure(kNoYoloLabels, yoloLabelsOf(sampleFiles.at(0)).string()));
    return truths;
}

}  // namespace

bool holdsTruths(const Path& labels) {
    std::error_code unreadable;
    return std::filesystem::is_directory(labels, unreadable) ||
           isOneOf(extensionOf(labels), {".json", ".yaml", ".yml"});
}

void requireReadable(const Path& target) {
    blaming(target, [&] {
        if (isImageFile(target)) std::ignore = decodeImage(readFile(target));
        if (isAudioFile(target)) std::ignore = readAudio(target, AudioFeatures().rate);
        if (extensionOf(target) == ".npy") std::ignore = parseNpy(Bytes::of(readFile(target)));
    });
}

Truths readTruths(const Path& labels, const Names& samples, const std::vector<Path>& files, size_t pointWidth) {
    Truths truths = blaming(labels, [&] {
        if (std::filesystem::is_directory(labels)) return truthsInFolder(labels, samples, files, pointWidth);
        return extensionOf(labels) == ".json" ? parseCoco(readTextFile(labels, kLargestCocoFile), samples)
                                              : truthsOfDataSet(labels, files, pointWidth);
    });
    truths.source = labels;
    return truths;
}

}  // namespace equant
