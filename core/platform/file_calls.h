#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

// What the standard library cannot do with files. A function that fails sets errno.

namespace equant::platform {

/// These three give a descriptor that no child process inherits, or else -1. Opening a pipe does not wait for its
/// writer.
int openToRead(const std::filesystem::path& path);
int createNew(const std::filesystem::path& path);
/// Only this process can reach it, and it vanishes when it is closed or the process dies.
int createScratch(const std::filesystem::path& path);
void closeFile(int descriptor);

struct FileStatus {
    std::filesystem::file_type type = std::filesystem::file_type::unknown;
    uint64_t size = 0;
};
std::optional<FileStatus> statusOf(int descriptor);

/// These two give how many bytes they moved, or else -1. Several threads may call them at once.
int64_t readAt(int descriptor, uint64_t offset, std::span<char> bytes);
int64_t writeAt(int descriptor, uint64_t offset, std::string_view bytes);
bool flushToDisk(int descriptor);
/// It outlives the descriptor.
std::shared_ptr<const void> mapFile(int descriptor, size_t length);

bool makePrivateFolder(const std::filesystem::path& path);
bool canWriteInto(const std::filesystem::path& folder);

/// The user's folders, by the system's conventions. The last two are empty if the user has no home.
std::filesystem::path usualTemporaryFolder();
std::filesystem::path cacheHome();
std::filesystem::path dataHome();

}  // namespace equant::platform
