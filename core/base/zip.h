#pragma once

#include "core/base/files.h"

#include <functional>
#include <map>
#include <vector>

struct zip;

namespace equant {

/// Reads a zip archive. One reader serves one thread.
class ZipReader {
public:
    explicit ZipReader(const Path& path);
    ZipReader(Bytes bytes, Path shownAs);

    [[nodiscard]] std::vector<std::string> names() const;
    [[nodiscard]] std::string read(const std::string& name) const;
    /// Hands over an entry piece by piece, for entries that may not fit in memory.
    void stream(const std::string& name, const std::function<void(std::string_view)>& sink) const;

private:
    Bytes m_bytes;
    Path m_path;
    std::shared_ptr<zip> m_archive;
};

/// Writes an uncompressed archive atomically.
void writeZip(const Path& path, const std::map<std::string, Bytes>& entries);

}  // namespace equant
