#include "core/base/files.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <random>
#include <utility>

namespace equant {
namespace {

constexpr Message kCannotRead{"cannot-read", "It cannot be read: %1.", "Check the path and its permissions."};
constexpr Message kCannotWrite{"cannot-write", "It cannot be written: %1.",
                               "Check that the folder exists, is writable and has room."};
constexpr Message kTruncated{"truncated-file", "The file ends too early.", "Copy or download it again."};

[[noreturn]] void failWith(const Message& message, const Path& path, int code = errno) {
    throw Error(failure(message, std::generic_category().message(code)).in(path));
}

Path folderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

}  // namespace

Bytes Bytes::of(std::string text) {
    // A short string would sit inside the object, with no alignment to speak of.
    text.reserve(std::max<size_t>(text.size(), sizeof(std::string)));
    auto owner = std::make_shared<const std::string>(std::move(text));
    return {owner, *owner};
}

File File::open(const Path& path) {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) failWith(kCannotRead, path);
    File file(descriptor, path);
    if (std::filesystem::is_directory(path)) failWith(kCannotRead, path, EISDIR);
    return file;
}

File File::temporary() {
    std::string name = std::filesystem::temp_directory_path() / "equant-XXXXXX";
    const int descriptor = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor < 0) failWith(kCannotWrite, name);
    ::unlink(name.c_str());
    return {descriptor, name};
}

File::File(File&& other) noexcept
    : m_descriptor(std::exchange(other.m_descriptor, -1)), m_path(std::move(other.m_path)) {}

File::~File() {
    if (m_descriptor >= 0) ::close(m_descriptor);
}

uint64_t File::size() const {
    struct stat status{};
    if (::fstat(m_descriptor, &status) != 0) failWith(kCannotRead, m_path);
    return status.st_size;
}

std::string File::read(uint64_t offset, size_t length) const {
    std::string bytes(length, '\0');
    for (size_t done = 0; done < length;) {
        const ssize_t count = ::pread(m_descriptor, bytes.data() + done, length - done, off_t(offset + done));
        if (count == 0) throw Error(failure(kTruncated).in(m_path));
        if (count < 0 && errno != EINTR) failWith(kCannotRead, m_path);
        done += std::max<ssize_t>(count, 0);
    }
    return bytes;
}

Bytes File::map() const {
    const size_t length = size();
    if (length == 0) return {};
    void* start = ::mmap(nullptr, length, PROT_READ, MAP_PRIVATE, m_descriptor, 0);
    if (start == MAP_FAILED) failWith(kCannotRead, m_path);
    return {std::shared_ptr<void>(start, [length](void* address) { ::munmap(address, length); }),
            {static_cast<const char*>(start), length}};
}

void File::write(uint64_t offset, std::string_view bytes) const {
    for (size_t done = 0; done < bytes.size();) {
        const ssize_t count = ::pwrite(m_descriptor, bytes.data() + done, bytes.size() - done, off_t(offset + done));
        if (count < 0 && errno != EINTR) failWith(kCannotWrite, m_path);
        done += std::max<ssize_t>(count, 0);
    }
}

AtomicFile::AtomicFile(const Path& path)
    : m_draft(folderOf(path) / fmt::format(".equant-{:08x}.part", std::random_device()())),
      m_file(::open(m_draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666), path) {
    if (m_file.m_descriptor < 0) failWith(kCannotWrite, path);
}

AtomicFile::~AtomicFile() { ::unlink(m_draft.c_str()); }

void AtomicFile::append(std::string_view bytes) {
    m_file.write(m_size, bytes);
    m_size += bytes.size();
}

void AtomicFile::commit() {
    if (::fsync(m_file.m_descriptor) != 0) failWith(kCannotWrite, m_file.m_path);
    moveFile(m_draft, m_file.m_path);
}

ScratchFolder::ScratchFolder(const Path& parent) {
    std::string name = (parent.empty() ? Path(".") : parent) / ".equant-XXXXXX";
    if (::mkdtemp(name.data()) == nullptr) failWith(kCannotWrite, parent);
    m_path = name;
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

std::string readFile(const Path& path) {
    const File file = File::open(path);
    return file.read(0, file.size());
}

std::string readTextFile(const Path& path) { return decodeText(readFile(path)); }

void writeFile(const Path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.append(bytes);
    file.commit();
}

void requireWritable(const Path& path) {
    if (std::filesystem::is_directory(path)) failWith(kCannotWrite, path, EISDIR);
    // Renaming over a device or a pipe would replace it.
    if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) failWith(kCannotWrite, path, EINVAL);
    const AtomicFile probe(path);
}

void moveFile(const Path& from, const Path& to) {
    if (::rename(from.c_str(), to.c_str()) != 0) failWith(kCannotWrite, to);
}

bool isSameFile(const Path& a, const Path& b) {
    std::error_code missing;
    return std::filesystem::equivalent(a, b, missing);
}

std::string extensionOf(const Path& path) { return lowerCase(path.extension().string()); }

uint64_t hashBytes(std::string_view bytes, uint64_t seed) {
    return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace equant
