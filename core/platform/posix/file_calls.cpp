#include "core/platform/file_calls.h"

#include "core/platform/process.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace equant::platform {
namespace {

std::filesystem::path belowHome(const char* variable, const char* usual) {
    if (std::filesystem::path named = pathInVariable(variable); !named.empty()) return named;
    const std::filesystem::path home = pathInVariable("HOME");
    return home.empty() ? home : home / usual;
}

}  // namespace

int openToRead(const std::filesystem::path& path) { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); }

int createNew(const std::filesystem::path& path) {
    return ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
}

int createScratch(const std::filesystem::path& path) {
    const int descriptor = ::open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor >= 0) ::unlink(path.c_str());
    return descriptor;
}

void closeFile(int descriptor) { ::close(descriptor); }

std::optional<FileStatus> statusOf(int descriptor) {
    using enum std::filesystem::file_type;
    struct stat status{};
    if (::fstat(descriptor, &status) != 0) return {};
    if (S_ISDIR(status.st_mode)) return FileStatus{directory};
    return FileStatus{S_ISREG(status.st_mode) ? regular : unknown, uint64_t(status.st_size)};
}

int64_t readAt(int descriptor, uint64_t offset, std::span<char> bytes) {
    return ::pread(descriptor, bytes.data(), bytes.size(), off_t(offset));
}

int64_t writeAt(int descriptor, uint64_t offset, std::string_view bytes) {
    return ::pwrite(descriptor, bytes.data(), bytes.size(), off_t(offset));
}

bool flushToDisk(int descriptor) { return ::fsync(descriptor) == 0; }

std::shared_ptr<const void> mapFile(int descriptor, size_t length) {
    void* start = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (start == MAP_FAILED) return {};
    return {start, [length](void* address) { ::munmap(address, length); }};
}

bool makePrivateFolder(const std::filesystem::path& path) { return ::mkdir(path.c_str(), 0700) == 0; }
bool canWriteInto(const std::filesystem::path& folder) { return ::access((folder / ".").c_str(), W_OK | X_OK) == 0; }

std::filesystem::path usualTemporaryFolder() { return "/tmp"; }
std::filesystem::path cacheHome() { return belowHome("XDG_CACHE_HOME", ".cache"); }
std::filesystem::path dataHome() { return belowHome("XDG_DATA_HOME", ".local/share"); }

}  // namespace equant::platform
