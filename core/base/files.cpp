#include "core/base/files.h"

#include "core/base/diagnostic.h"
#include "core/base/encoding.h"
#include "core/base/text.h"
#include "core/base/write_failure.h"
#include "core/platform/file_calls.h"
#include "core/platform/process.h"

#include <xxhash.h>

#include <random>
#include <utility>

namespace equant {
namespace {

constexpr Message kCannotRead{"cannot-read", "It cannot be read: %1.", "Check the path and its permissions."};
constexpr Message kCannotWrite{"cannot-write", "It cannot be written: %1.",
                               "Check that the folder exists, is writable and has room."};
constexpr Message kTruncated{"truncated-file", "The file ends too early.", "Copy or download it again."};
constexpr Message kNotRegular{"not-a-file", "This is a pipe or a device, not a file.", "Save its content to a file."};
constexpr Message kLfsPointer{"lfs-pointer", "This is a Git LFS pointer, not the file itself.",
                              "Run 'git lfs pull' in its repository."};
constexpr Message kHugeText{"huge-text", "It has %1, above the limit of %2 for a text file.",
                            "Check that it is the right file."};

constexpr Message kNoTemporaryFolder{"no-temporary-folder", "The folder for temporary files cannot be used: %1.",
                                     "Set TMPDIR to a folder that exists, is writable and has room."};

constexpr std::string_view kLfsStart = "version https://git-lfs";
constexpr size_t kLargestLfsPointer = 1024;
constexpr uint64_t kLargestText = 256'000'000;

[[noreturn]] void cannotRead(const Path& path, int code = errno) {
    if (code == ENOMEM) throw std::bad_alloc();
    throw Error(failure(kCannotRead, std::generic_category().message(code)).in(path));
}

[[noreturn]] void cannotWrite(const Path& path, int code = errno) {
    failToWrite(path, std::generic_category().message(code));
}

Path folderOf(const Path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

std::string unusedName(std::string_view extension = "") {
    std::random_device chance;
    return fmt::format(".equant-{:08x}{:04x}{}", chance(), chance() & 0xFFFF, extension);
}

}  // namespace

void failToWrite(const Path& path, std::string_view reason) { throw Error(failure(kCannotWrite, reason).in(path)); }

Bytes Bytes::of(std::string text) {
    // A short string would sit inside the object, with no alignment to speak of.
    text.reserve(std::max<size_t>(text.size(), sizeof(std::string)));
    auto owner = std::make_shared<const std::string>(std::move(text));
    return {owner, *owner};
}

File File::open(const Path& path) {
    const int descriptor = platform::openToRead(path);
    if (descriptor < 0) cannotRead(path);
    File file(descriptor, path);
    const auto status = platform::statusOf(descriptor);
    if (!status) cannotRead(path);
    if (status->type == std::filesystem::file_type::directory) cannotRead(path, EISDIR);
    if (status->type != std::filesystem::file_type::regular) throw Error(failure(kNotRegular).in(path));
    // A pointer may stand in for any file: a model, its external data or a sample.
    if (status->size <= kLargestLfsPointer && file.read(0, status->size).starts_with(kLfsStart))
        throw Error(failure(kLfsPointer).in(path));
    return file;
}

Path temporaryFolder() {
    Path folder = platform::pathInVariable("TMPDIR");
    if (folder.empty()) folder = platform::usualTemporaryFolder();
    if (!platform::canWriteInto(folder))
        throw Error(failure(kNoTemporaryFolder, std::generic_category().message(errno)).in(folder));
    return folder;
}

File File::temporary() {
    const Path name = temporaryFolder() / unusedName();
    const int descriptor = platform::createScratch(name);
    if (descriptor < 0)
        throw Error(failure(kNoTemporaryFolder, std::generic_category().message(errno)).in(temporaryFolder()));
    return {descriptor, name};
}

File::File(File&& other) noexcept
    : m_descriptor(std::exchange(other.m_descriptor, -1)), m_path(std::move(other.m_path)) {}

File::~File() {
    if (m_descriptor >= 0) platform::closeFile(m_descriptor);
}

uint64_t File::size() const {
    const auto status = platform::statusOf(m_descriptor);
    if (!status) cannotRead(m_path);
    return status->size;
}

std::string File::read(uint64_t offset, size_t length) const {
    std::string bytes(length, '\0');
    for (size_t done = 0; done < length;) {
        const int64_t count = platform::readAt(m_descriptor, offset + done, std::span(bytes).subspan(done));
        if (count == 0) throw Error(failure(kTruncated).in(m_path));
        if (count < 0 && errno != EINTR) cannotRead(m_path);
        done += std::max<int64_t>(count, 0);
    }
    return bytes;
}

Bytes File::map() const {
    const size_t length = size();
    if (length == 0) return {};
    const std::shared_ptr<const void> start = platform::mapFile(m_descriptor, length);
    if (!start) cannotRead(m_path);
    return {start, {static_cast<const char*>(start.get()), length}};
}

Bytes File::snapshot() const {
    constexpr uint64_t kLargestInMemory = uint64_t(1) << 30;
    constexpr uint64_t kPiece = 1 << 22;
    const uint64_t length = size();
    if (length <= kLargestInMemory) return Bytes::of(read(0, length));
    const File copy = temporary();
    for (uint64_t at = 0; at < length; at += kPiece) copy.write(at, read(at, std::min(kPiece, length - at)));
    return copy.map();
}

void File::write(uint64_t offset, std::string_view bytes) const {
    for (size_t done = 0; done < bytes.size();) {
        const int64_t count = platform::writeAt(m_descriptor, offset + done, bytes.substr(done));
        if (count < 0 && errno != EINTR) cannotWrite(m_path);
        done += std::max<int64_t>(count, 0);
    }
}

AtomicFile::AtomicFile(const Path& path)
    : m_draft(folderOf(path) / unusedName(".part")), m_file(platform::createNew(m_draft), path) {
    if (m_file.m_descriptor < 0) cannotWrite(path);
}

AtomicFile::~AtomicFile() {
    std::error_code ignored;
    std::filesystem::remove(m_draft, ignored);
}

void AtomicFile::append(std::string_view bytes) {
    m_file.write(m_size, bytes);
    m_size += bytes.size();
}

void AtomicFile::commit() {
    if (!platform::flushToDisk(m_file.m_descriptor)) cannotWrite(m_file.m_path);
    moveFile(m_draft, m_file.m_path);
}

ScratchFolder::ScratchFolder(const Path& parent) : m_path((parent.empty() ? Path(".") : parent) / unusedName()) {
    if (!platform::makePrivateFolder(m_path)) cannotWrite(parent);
}

ScratchFolder::~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(m_path, ignored);
}

std::string readFile(const Path& path) {
    const File file = File::open(path);
    return file.read(0, file.size());
}

std::string readTextFile(const Path& path) {
    const File file = File::open(path);
    if (file.size() > kLargestText)
        throw Error(failure(kHugeText, formatBytes(file.size()), formatBytes(kLargestText)).in(path));
    return blaming(path, [&] { return decodeText(file.read(0, file.size())); });
}

std::string readTextFile(const Path& path, uint64_t mostBytes) {
    constexpr Message kTooLarge{"file-too-large", "It has %1, above the limit of %2 for a file of this kind.",
                                "Check that it is the right file, or give a part of it."};
    if (const uint64_t size = File::open(path).size(); size > mostBytes)
        throw Error(failure(kTooLarge, formatBytes(size), formatBytes(mostBytes)).in(path));
    return readTextFile(path);
}

void writeFile(const Path& path, std::string_view bytes) {
    AtomicFile file(path);
    file.append(bytes);
    file.commit();
}

void requireWritable(const Path& path) {
    if (std::filesystem::is_directory(path)) cannotWrite(path, EISDIR);
    // Renaming over a device or a pipe would replace it.
    if (std::filesystem::exists(path) && !std::filesystem::is_regular_file(path)) cannotWrite(path, EINVAL);
    const AtomicFile probe(path);
}

void moveFile(const Path& from, const Path& to) {
    std::error_code error;
    std::filesystem::rename(from, to, error);
    if (error) failToWrite(to, error.message());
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
