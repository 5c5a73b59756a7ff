#include "core/base/delivery.h"

#include "core/base/diagnostic.h"
#include "core/base/write_failure.h"

#include <cstdio>
#include <functional>
#include <ranges>

namespace equant {
namespace {

/// What a commit has done so far, as the steps that take it back.
using Undoing = std::vector<std::function<void()>>;

bool isTaken(const Path& path) {
    std::error_code unreadable;
    return std::filesystem::exists(std::filesystem::symlink_status(path, unreadable));
}

void makeFolder(const Path& folder, Undoing& undoing) {
    if (isTaken(folder)) return;
    makeFolder(folder.parent_path(), undoing);
    std::error_code error;
    if (std::filesystem::create_directory(folder, error); error) failToWrite(folder, error.message());
    undoing.emplace_back([folder, ignored = std::error_code()]() mutable { std::filesystem::remove(folder, ignored); });
}

void putInPlace(const Path& draft, const Path& place, const Path& keeping, Undoing& undoing) {
    requireWritable(place);
    if (isTaken(place)) {
        // With a second link, the earlier file never leaves its place. Not every file system has those.
        std::error_code unlinkable;
        if (std::filesystem::create_hard_link(place, keeping, unlinkable); unlinkable) moveFile(place, keeping);
        undoing.emplace_back(
            [=, ignored = std::error_code()]() mutable { std::filesystem::rename(keeping, place, ignored); });
    } else {
        undoing.emplace_back(
            [place, ignored = std::error_code()]() mutable { std::filesystem::remove(place, ignored); });
    }
    moveFile(draft, place);
}

}  // namespace

Path Delivery::draftOf(const Path& file) {
    const Path folder = std::filesystem::weakly_canonical(std::filesystem::absolute(file).parent_path());
    Path existing = folder;
    while (!isTaken(existing)) existing = existing.parent_path();
    return m_drafts.try_emplace(folder, existing).first->second.path() / file.filename();
}

void Delivery::commit() {
    Undoing undoing;
    try {
        for (const auto& [folder, drafts] : m_drafts) {
            makeFolder(folder, undoing);
            for (const auto& draft : std::vector(begin(std::filesystem::directory_iterator(drafts.path())), {})) {
                putInPlace(draft.path(), folder / draft.path().filename(),
                           drafts.path() / fmt::format(".earlier-{}", undoing.size()), undoing);
            }
        }
    } catch (...) {
        for (const auto& undo : undoing | std::views::reverse) undo();
        throw;
    }
    m_drafts.clear();
}

}  // namespace equant
