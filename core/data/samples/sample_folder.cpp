#include "core/base/folder.h"
#include "core/base/text.h"
#include "core/data/audio/audio.h"
#include "core/data/image/image.h"
#include "core/data/samples/sample_forms.h"

namespace equant::forms {
namespace {

namespace fs = std::filesystem;

constexpr Message kFoldersSkipped{"unreadable-folder",
                                  "Folders and links that cannot be read were skipped, %1 in all: %2.",
                                  "Check their permissions, and mend any link that leads nowhere."};
constexpr Message kUnreadImages{"unread-images", "Its images, such as '%1', are in a format that is not supported.",
                                "Convert them to JPEG or PNG."};
constexpr Message kImagesSkipped{"images-skipped", "Images that cannot be read were skipped, %1 in all: %2.",
                                 "Convert them to JPEG or PNG, and mend any link that leads nowhere."};
constexpr Message kOtherFormSkipped{
    "other-form-skipped",
    "A folder is read in its commonest form, so samples of other forms were skipped, %1 in all: %2.",
    "Put each form into a folder of its own, and give all the folders."};
constexpr Message kLabelsUnused{"labels-unused", "The labels in this file were not used: %1"};
constexpr Message kFoldersNotClasses{"folders-not-classes",
                                     "Its %1 folders were not taken for classes, since the model has %2.",
                                     "To measure top-1, give a table of labels."};

enum class Form { Images, Audio, Feeds, Arrays, RawArrays, TestData, UnreadImages, Unreadable };

std::optional<Form> formOf(const Path& path) {
    if (std::error_code brokenLink; !fs::exists(path, brokenLink))
        return isImageFile(path) ? Form::UnreadImages : Form::Unreadable;
    if (isFolder(path)) {
        return path.filename().string().starts_with("test_data_set") ? std::optional(Form::TestData) : std::nullopt;
    }
    if (!isFile(path)) return {};
    const std::string ending = extensionOf(path);
    if (isImageFile(path)) return Form::Images;
    if (isAudioFile(path)) return Form::Audio;
    if (isOneOf(ending, {".heic", ".heif", ".avif", ".jxl", ".jp2", ".pbm", ".exr", ".hdr", ".dng", ".cr2", ".nef"}))
        return Form::UnreadImages;
    if (ending == ".npz") return Form::Feeds;
    if (ending == ".raw") return Form::RawArrays;
    return ending == ".npy" && !soundsLikeLabels(path) ? std::optional(Form::Arrays) : std::nullopt;
}

std::map<Form, Names> scanFolder(const Path& folder, const Path& labels) {
    std::map<Form, Names> found;
    const FolderContent content = contentOf(folder);
    for (const Path& name : content.entries) {
        if (const auto form = formOf(folder / name); form && !isSameFile(folder / name, labels))
            found[*form].push_back(name.generic_string());
    }
    for (const Path& name : content.unreadable) found[Form::Unreadable].push_back(name.generic_string());
    for (auto& [form, names] : found) std::ranges::sort(names, naturalLess);
    return found;
}

void findLabels(SampleSource& source, const Path& folder, int64_t classes, const Names& known) {
    if (const Path table = folder / "labels.csv"; fs::exists(table)) {
        try {
            source.labels = readLabels(table, source.names, known);
        } catch (const Error& error) {
            // Nobody asked for this file, and it may describe something other than classes.
            source.findings.push_back(note(kLabelsUnused, error.diagnostic().in({}).text()).in(table));
        }
        return;
    }
    source.labels = labelsFromFolders(source.names, classes, known);
    NameSet folders;
    for (const std::string& name : source.names)
        folders.insert(Path(name).has_parent_path() ? Path(name).begin()->string() : "");
    if (source.labels.values.empty() && source.labels.findings.empty() && classes > 0 && folders.size() > 1 &&
        !folders.contains(""))
        source.findings.push_back(note(kFoldersNotClasses, folders.size(), classes).in(folder));
}

}  // namespace

SampleSource openFolder(const Path& folder, const Destination& destination) {
    std::map<Form, Names> found = scanFolder(folder, destination.labels);
    const Names unreadable = found[Form::Unreadable];
    found.erase(Form::Unreadable);
    const Diagnostic unread = warning(kFoldersSkipped, unreadable.size(), joinedFew(unreadable, 10)).in(folder);
    if (found.empty() && !unreadable.empty()) throw Error(unread.asError());
    if (found.empty()) return {};
    const auto commonest = std::ranges::max_element(found, {}, [](const auto& kind) { return kind.second.size(); });
    const Form form = commonest->first;
    const auto names = std::make_shared<const Names>(std::move(found.extract(commonest).mapped()));
    if (form == Form::UnreadImages) throw Error(failure(kUnreadImages, names->front()));
    const Destination ready = form == Form::Audio ? forAudio(destination) : destination;
    if (form != Form::Feeds && form != Form::TestData && form != Form::Audio) std::ignore = destination.onlyInput();

    SampleSource source{*names, [=](size_t sample) { return folder / names->at(sample); },
                        [=](size_t sample) { return readFeed(folder / names->at(sample), ready); },
                        form == Form::Images};
    if (ready.audio) ready.audio->describeIn(source);
    if (!unreadable.empty()) source.findings.push_back(unread);
    for (const auto& [other, skipped] : found) {
        const Message& reason = other == Form::UnreadImages ? kImagesSkipped : kOtherFormSkipped;
        source.findings.push_back(warning(reason, skipped.size(), joinedFew(skipped, 10)).in(folder));
    }
    if (destination.labels.empty()) findLabels(source, folder, destination.classes, destination.feeding->classNames());
    return source;
}

}  // namespace equant::forms
