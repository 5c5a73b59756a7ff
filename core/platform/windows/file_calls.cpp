#include "core/platform/file_calls.h"

#include "core/platform/process.h"
#include "core/platform/windows/api.h"

#include <io.h>

#include <algorithm>

namespace equant::platform {
namespace {

constexpr size_t kMostAtOnce = 1 << 30;

/// Sets errno after a call that failed.
template <class Result>
Result failed(Result result) {
    const std::error_condition known = lastError().default_error_condition();
    errno = known.category() == std::generic_category() ? known.value() : EIO;
    return result;
}

/// Others may rename or remove the file while it is open, as on other systems.
int openAs(const std::filesystem::path& path, DWORD access, DWORD creation, DWORD flags) {
    HANDLE file = CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                              creation, flags, nullptr);
    return file == INVALID_HANDLE_VALUE ? failed(-1) : _open_osfhandle(intptr_t(file), 0);
}

// NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime keeps handles as numbers
HANDLE handleOf(int descriptor) { return HANDLE(_get_osfhandle(descriptor)); }

OVERLAPPED placeAt(uint64_t offset) {
    OVERLAPPED place{};
    place.Offset = DWORD(offset);
    place.OffsetHigh = DWORD(offset >> 32);
    return place;
}

}  // namespace

int openToRead(const std::filesystem::path& path) {
    return openAs(path, GENERIC_READ, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

int createNew(const std::filesystem::path& path) { return openAs(path, GENERIC_WRITE, CREATE_NEW, 0); }

int createScratch(const std::filesystem::path& path) {
    return openAs(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW, FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
}

void closeFile(int descriptor) { _close(descriptor); }

std::optional<FileStatus> statusOf(int descriptor) {
    using enum std::filesystem::file_type;
    if (GetFileType(handleOf(descriptor)) != FILE_TYPE_DISK) return FileStatus();
    BY_HANDLE_FILE_INFORMATION status{};
    if (GetFileInformationByHandle(handleOf(descriptor), &status) == 0) return failed(std::nullopt);
    return FileStatus{(status.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0 ? directory : regular,
                      uint64_t(status.nFileSizeHigh) << 32 | status.nFileSizeLow};
}

int64_t readAt(int descriptor, uint64_t offset, std::span<char> bytes) {
    OVERLAPPED place = placeAt(offset);
    DWORD count = 0;
    if (ReadFile(handleOf(descriptor), bytes.data(), std::min(bytes.size(), kMostAtOnce), &count, &place) == 0)
        return GetLastError() == ERROR_HANDLE_EOF ? 0 : failed(-1);
    return count;
}

int64_t writeAt(int descriptor, uint64_t offset, std::string_view bytes) {
    OVERLAPPED place = placeAt(offset);
    DWORD count = 0;
    if (WriteFile(handleOf(descriptor), bytes.data(), std::min(bytes.size(), kMostAtOnce), &count, &place) == 0)
        return failed(-1);
    return count;
}

bool flushToDisk(int descriptor) { return FlushFileBuffers(handleOf(descriptor)) != 0 || failed(false); }

std::shared_ptr<const void> mapFile(int descriptor, size_t length) {
    const OwnedHandle mapping(CreateFileMappingW(handleOf(descriptor), nullptr, PAGE_READONLY, 0, 0, nullptr),
                              CloseHandle);
    const void* start = mapping ? MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, length) : nullptr;
    if (start == nullptr) return failed(nullptr);
    return {start, UnmapViewOfFile};
}

/// A new folder takes over its parent's rights, and the folder for temporary files is the user's own.
bool makePrivateFolder(const std::filesystem::path& path) {
    return CreateDirectoryW(path.c_str(), nullptr) != 0 || failed(false);
}

bool canWriteInto(const std::filesystem::path& folder) { return _waccess((folder / ".").c_str(), W_OK) == 0; }

std::filesystem::path usualTemporaryFolder() { return std::filesystem::temp_directory_path(); }
std::filesystem::path cacheHome() { return pathInVariable("LOCALAPPDATA"); }
std::filesystem::path dataHome() { return pathInVariable("LOCALAPPDATA"); }

}  // namespace equant::platform
