#include "core/base/text.h"
#include "core/data/audio.h"
#include "core/data/image.h"
#include "core/data/sample_forms.h"

namespace equant::forms {
namespace {

namespace fs = std::filesystem;

constexpr Message kFolderTooDeep{"folder-too-deep", "It has folders nested more than %1 levels deep.",
                                 "Give the folder that holds the samples."};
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

constexpr int kDeepestFolder = 16;

enum class Form { Images, Audio, Feeds, Arrays, RawArrays, TestData, UnreadImages };

std::optional<Form> formOf(const fs::directory_entry& entry) {
    const Path& path = entry.path();
    if (std::error_code brokenLink; !entry.exists(brokenLink))
        return isImageFile(path) ? std::optional(Form::UnreadImages) : std::nullopt;
    if (entry.is_directory()) {
        return path.filename().string().starts_with("test_data_set") ? std::optional(Form::TestData) : std::nullopt;
    }
    if (!entry.is_regular_file()) return {};
    const std::string ending = extensionOf(path);
    if (isImageFile(path)) return Form::Images;
    if (isAudioFile(path)) return Form::Audio;
    if (isOneOf(ending, {".heic", ".heif", ".avif", ".jxl", ".jp2", ".pbm", ".exr", ".hdr", ".dng", ".cr2", ".nef"}))
        return Form::UnreadImages;
    if (ending == ".npz") return Form::Feeds;
    if (ending == ".raw") return Form::RawArrays;
    return ending == ".npy" && !soundsLikeLabels(path) ? std::optional(Form::Arrays) : std::nullopt;
}

/// Whether a link leads back to a folder on the way to it, whose samples would then count again and again.
bool leadsBack(const fs::directory_entry& entry, int depth) {
    if (!entry.is_symlink()) return false;
    for (Path above = entry.path().parent_path(); depth-- >= 0; above = above.parent_path()) {
        if (isSameFile(entry.path(), above)) return true;
    }
    return false;
}

std::map<Form, Names> scanFolder(const Path& folder, const Path& labels) {
    std::map<Form, Names> found;
    const auto options =
        fs::directory_options::follow_directory_symlink | fs::directory_options::skip_permission_denied;
    for (fs::recursive_directory_iterator entry(folder, options), end; entry != end; ++entry) {
        const std::string name = entry->path().filename();
        const bool isPassedOver = name.starts_with('.') || name == "__MACOSX" || leadsBack(*entry, entry.depth());
        if (std::error_code brokenLink; isPassedOver || !entry->exists(brokenLink)) entry.disable_recursion_pending();
        if (isPassedOver) continue;
        if (entry.depth() > kDeepestFolder) throw Error(failure(kFolderTooDeep, kDeepestFolder));
        if (const auto form = formOf(*entry); form && !isSameFile(entry->path(), labels))
            found[*form].push_back(entry->path().lexically_relative(folder));
    }
    for (auto& [form, names] : found) std::ranges::sort(names, naturalLess);
    return found;
}

void findLabels(SampleSource& source, const Path& folder, int64_t classes) {
    if (const Path table = folder / "labels.csv"; fs::exists(table)) {
        try {
            source.labels = readLabels(table, source.names);
        } catch (const Error& error) {
            // Nobody asked for this file, and it may describe something other than classes.
            source.findings.push_back(note(kLabelsUnused, error.diagnostic().in({}).text()).in(table));
        }
        return;
    }
    source.labels = labelsFromFolders(source.names, classes);
    NameSet folders;
    for (const std::string& name : source.names)
        folders.insert(Path(name).has_parent_path() ? *Path(name).begin() : "");
    if (source.labels.values.empty() && classes > 0 && folders.size() > 1 && !folders.contains(""))
        source.findings.push_back(note(kFoldersNotClasses, folders.size(), classes).in(folder));
}

}  // namespace

SampleSource openFolder(const Path& folder, const Destination& destination) {
    std::map<Form, Names> found = scanFolder(folder, destination.labels);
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
    source.sampleRate = ready.audio ? ready.audio->rate() : 0;
    for (const auto& [other, skipped] : found) {
        const Message& reason = other == Form::UnreadImages ? kImagesSkipped : kOtherFormSkipped;
        source.findings.push_back(warning(reason, skipped.size(), joinedFew(skipped, 10)).in(folder));
    }
    if (destination.labels.empty()) findLabels(source, folder, destination.classes);
    return source;
}

}  // namespace equant::forms
