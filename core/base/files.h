#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace equant {

using Path = std::filesystem::path;

/// Read-only bytes together with whatever keeps them alive. Copies share them.
struct Bytes {
    std::shared_ptr<const void> owner;
    std::string_view view;

    static Bytes of(std::string text);
    [[nodiscard]] Bytes slice(size_t offset, size_t length) const { return {owner, view.substr(offset, length)}; }
};

/// An open file. Reads at an offset are safe from several threads.
class File {
public:
    static File open(const Path& path);
    /// A nameless scratch file, which vanishes when it is closed or the program dies.
    static File temporary();

    File(File&& other) noexcept;
    File(const File&) = delete;
    File& operator=(const File&) = delete;
    File& operator=(File&&) = delete;
    ~File();

    [[nodiscard]] uint64_t size() const;
    [[nodiscard]] std::string read(uint64_t offset, size_t length) const;
    [[nodiscard]] Bytes map() const;
    /// The content as it is now, whatever happens to the file later. A large one is kept in a scratch file.
    [[nodiscard]] Bytes snapshot() const;
    void write(uint64_t offset, std::string_view bytes) const;

private:
    friend class AtomicFile;
    File(int descriptor, Path path) : m_descriptor(descriptor), m_path(std::move(path)) {}
    int m_descriptor;
    Path m_path;
};

/// Writes beside `path` and renames on commit, so a failure or a kill leaves the earlier file whole.
class AtomicFile {
public:
    explicit AtomicFile(const Path& path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void append(std::string_view bytes);
    [[nodiscard]] uint64_t size() const { return m_size; }
    void commit();

private:
    Path m_draft;
    File m_file;
    uint64_t m_size = 0;
};

/// `$TMPDIR`, or else /tmp. Throws an error that names the variable if no file can be made there.
Path temporaryFolder();

/// A private folder that is removed with all that it holds.
class ScratchFolder {
public:
    explicit ScratchFolder(const Path& parent = temporaryFolder());
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder();
    [[nodiscard]] const Path& path() const { return m_path; }

private:
    Path m_path;
};

std::string readFile(const Path& path);
std::string readTextFile(const Path& path);
/// Refuses a larger file before it reads any of it.
std::string readTextFile(const Path& path, uint64_t mostBytes);
void writeFile(const Path& path, std::string_view bytes);

/// Fails now if `path` could not be written later, after minutes of work.
void requireWritable(const Path& path);
void moveFile(const Path& from, const Path& to);
bool isSameFile(const Path& a, const Path& b);
std::string extensionOf(const Path& path);

uint64_t hashBytes(std::string_view bytes, uint64_t seed = 0);

}  // namespace equant
