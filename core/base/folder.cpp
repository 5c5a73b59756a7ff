#include "core/base/folder.h"

#include "core/base/diagnostic.h"

#include <algorithm>

namespace equant {
namespace {

constexpr Message kFolderTooDeep{"folder-too-deep", "It has folders nested more than %1 levels deep.",
                                 "Give the folder that holds the samples."};
constexpr Message kFolderUnreadable{"cannot-read", "It cannot be read: %1.", "Check the path and its permissions."};

constexpr size_t kDeepestFolder = 16;

/// `way` holds the folders from the top down to the one that is read.
void addContent(FolderContent& content, std::vector<Path>& way) {
    if (way.size() > kDeepestFolder + 1) throw Error(failure(kFolderTooDeep, kDeepestFolder).in(way[0]));
    std::error_code error;
    for (std::filesystem::directory_iterator entry(way.back(), error), end; !error && entry != end;
         entry.increment(error)) {
        const Path& path = entry->path();
        if (path.filename().string().starts_with('.') || path.filename() == "__MACOSX") continue;
        const bool leadsOn = isFolder(path);
        if (leadsOn && std::ranges::any_of(way, [&](const Path& above) { return isSameFile(path, above); })) continue;
        content.entries.push_back(path.lexically_relative(way[0]));
        if (!leadsOn) continue;
        way.push_back(path);
        addContent(content, way);
        way.pop_back();
    }
    if (error && way.size() == 1) throw Error(failure(kFolderUnreadable, error.message()).in(way[0]));
    if (error) content.unreadable.push_back(way.back().lexically_relative(way[0]));
}

}  // namespace

FolderContent contentOf(const Path& folder) {
    FolderContent content;
    std::vector way{folder};
    addContent(content, way);
    return content;
}

bool isFolder(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::is_directory(path, unreadable);
}

bool liesInside(const Path& path, const Path& folder) {
    // No way leads from one drive to another.
    const Path way = path.lexically_relative(folder);
    return path.root_name() == folder.root_name() && !way.empty() && *way.begin() != "..";
}

bool isFile(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::is_regular_file(path, unreadable);
}

}  // namespace equant
