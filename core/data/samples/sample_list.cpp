#include "core/base/text.h"
#include "core/data/audio/audio.h"
#include "core/data/image/image.h"
#include "core/data/samples/sample_forms.h"

#include <iomanip>
#include <sstream>

namespace equant::forms {
namespace {

namespace fs = std::filesystem;

constexpr Message kListedFileMissing{"listed-file-missing", "Line %1 names '%2', which does not exist.",
                                     "A relative path starts at the list's folder, or else at the working directory."};
constexpr Message kListedInputs{"listed-inputs", "Line %1 does not give one file for each of these inputs: %2.",
                                "Write the files in that order, or each as INPUT:=FILE, with spaces between them."};
constexpr Message kLineUnlabelled{"label-missing", "Line %1 has no class, although other lines have one.",
                                  "Give a class on every line, or on none."};

struct Line {
    size_t number = 0;
    Names words;  ///< each a file or INPUT:=FILE, and maybe a class number at the end
};

std::optional<Path> locate(std::string name, const Path& list) {
    std::ranges::replace(name, '\\', '/');
    for (const Path& file : {list.parent_path() / name, Path(name)}) {
        if (std::error_code unreadable; fs::exists(file, unreadable)) return file.lexically_normal();
    }
    return {};
}

Names wordsOf(const std::string& text, const Path& list) {
    // A path may hold spaces without being quoted.
    if (locate(text, list)) return {text};
    if (const size_t gap = text.find_last_of(" \t,"); gap != std::string::npos && parseInteger(text.substr(gap + 1))) {
        if (const std::string head(trimmed(text.substr(0, gap))); locate(head, list))
            return {head, text.substr(gap + 1)};
    }
    Names words;
    std::istringstream stream(text);
    for (std::string word; stream >> std::quoted(word, '"', '\0');) words.push_back(word);
    return words;
}

std::vector<Line> linesOf(const Path& list, size_t most = SIZE_MAX) {
    std::string text = readTextFile(list);
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    std::vector<Line> lines;
    std::istringstream stream(text);
    size_t number = 0;
    for (std::string line; lines.size() < most && std::getline(stream, line);) {
        ++number;
        line = std::string(trimmed(line));
        // In QNN's lists, such lines name the outputs.
        const bool isRemark = (line.starts_with('#') || line.starts_with('%')) && !locate(line, list);
        if (!line.empty() && !isRemark) lines.push_back({number, wordsOf(line, list)});
    }
    return lines;
}

std::pair<std::string, std::string> inputAndFile(const std::string& word) {
    const size_t mark = word.find(":=");
    if (mark == std::string::npos) return {"", word};
    return {word.substr(0, mark), word.substr(mark + 2)};
}

/// By input name; a file that feeds the whole model has none.
std::map<std::string, Path> filesOf(const Line& line, const Path& list, const Destination& destination) {
    std::map<std::string, Path> files;
    std::vector<ValueInfo> inputs = destination.inputs;
    std::ranges::stable_partition(inputs, &ValueInfo::mustBeFed);
    const auto refuse = [&] { throw Error(failure(kListedInputs, line.number, destination.inputList())); };
    for (const std::string& word : line.words) {
        auto [input, name] = inputAndFile(word);
        const std::optional<Path> file = locate(name, list);
        if (!file) throw Error(failure(kListedFileMissing, line.number, name));
        if (line.words.size() == 1 && (extensionOf(*file) == ".npz" || isAudioFile(*file) || fs::is_directory(*file)))
            return {{"", *file}};
        if (input.empty() && files.size() < inputs.size()) input = inputs[files.size()].name;
        if (std::ranges::count(inputs, input, &ValueInfo::name) == 0 || !files.emplace(input, *file).second) refuse();
    }
    if (std::ranges::any_of(inputs, [&](const ValueInfo& one) { return one.mustBeFed() && !files.contains(one.name); }))
        refuse();
    return files;
}

/// Paths below the folder that holds all the files, as if that folder had been given.
Names namesOf(const std::vector<Path>& files) {
    std::vector<Path> absolute;
    for (const Path& file : files) absolute.push_back(fs::absolute(file).lexically_normal());
    Path common = absolute[0].parent_path();
    for (const Path& file : absolute) {
        while (*file.lexically_proximate(common).begin() == "..") common = common.parent_path();
    }
    Names names;
    for (const Path& file : absolute) names.push_back(file.lexically_proximate(common).generic_string());
    return names;
}

}  // namespace

bool isList(const Path& file) { return isOneOf(extensionOf(file), {".txt", ".lst", ".list"}); }

std::vector<Path> listedFiles(const Path& list, size_t mostLines) {
    std::vector<Path> files;
    for (const Line& line : linesOf(list, mostLines)) {
        for (const std::string& word : line.words) {
            if (const auto file = locate(inputAndFile(word).second, list)) files.push_back(*file);
        }
    }
    return files;
}

SampleSource openList(const Path& file, const Destination& destination) {
    const auto samples = std::make_shared<std::vector<std::map<std::string, Path>>>();
    std::vector<Path> firstFiles;
    std::vector<int64_t> labels;
    bool areImages = false;
    std::optional<size_t> unlabelled;
    for (Line& line : linesOf(file)) {
        const auto label = line.words.size() > 1 ? parseInteger(line.words.back()) : std::nullopt;
        if (label && *label >= 0 && !locate(line.words.back(), file)) {
            labels.push_back(*label);
            line.words.pop_back();
        } else if (!unlabelled) {
            unlabelled = line.number;
        }
        firstFiles.push_back(samples->emplace_back(filesOf(line, file, destination)).begin()->second);
        for (const auto& [input, path] : samples->back()) areImages |= isImageFile(path);
    }
    if (samples->empty()) return {};
    if (unlabelled && !labels.empty() && destination.labels.empty()) throw Error(failure(kLineUnlabelled, *unlabelled));
    const Destination ready = std::ranges::any_of(firstFiles, isAudioFile) ? forAudio(destination) : destination;
    const auto load = [samples, destination = ready](size_t sample) {
        const std::map<std::string, Path>& files = samples->at(sample);
        if (files.contains("")) return readFeed(files.at(""), destination);
        Feed feed;
        for (const ValueInfo& input : destination.inputs) {
            if (files.contains(input.name)) feed.merge(readInput(files.at(input.name), input, *destination.feeding));
        }
        return feed;
    };
    SampleSource source{namesOf(firstFiles), [samples](size_t sample) { return samples->at(sample).begin()->second; },
                        load, areImages};
    if (ready.audio) ready.audio->describeIn(source);
    source.labels = labels.size() == samples->size()
                        ? Labels{labels}
                        : labelsFromFolders(source.names, destination.classes, destination.feeding->classNames());
    return source;
}

}  // namespace equant::forms
