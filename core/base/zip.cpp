#include "core/base/zip.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"
#include "core/base/write_failure.h"

#include <zip.h>

namespace equant {
namespace {

constexpr Message kBadArchive{"bad-archive", "The archive is damaged: %1.", "Save or copy it again."};
constexpr Message kEntryTooLarge{"entry-too-large", "The entry '%1' unpacks to %2, above the limit of %3.",
                                 "Split the data into a folder of smaller files."};

constexpr uint64_t kLargestInMemory = 8'000'000'000;
constexpr uint64_t kLargestStreamed = 256'000'000'000;

uint64_t checkedSize(zip* archive, const std::string& name, uint64_t limit, const Path& path) {
    zip_stat_t status;
    if (zip_stat(archive, name.c_str(), 0, &status) != 0) {
        throw Error(failure(kBadArchive, name + ": " + zip_strerror(archive)).in(path));
    }
    if (status.size > limit) {
        throw Error(failure(kEntryTooLarge, name, formatBytes(status.size), formatBytes(limit)).in(path));
    }
    return status.size;
}

}  // namespace

ZipReader::ZipReader(const Path& path) : ZipReader(File::open(path).map(), path) {}

ZipReader::ZipReader(Bytes bytes, Path shownAs) : m_bytes(std::move(bytes)), m_path(std::move(shownAs)) {
    // libzip takes no bytes for an archive without entries.
    if (m_bytes.view.empty()) throw Error(failure(kBadArchive, "empty file").in(m_path));
    zip_error_t error;
    zip_error_init(&error);
    const std::unique_ptr<zip_error_t, void (*)(zip_error_t*)> release(&error, zip_error_fini);
    zip_source_t* source = zip_source_buffer_create(m_bytes.view.data(), m_bytes.view.size(), 0, &error);
    zip* archive = source == nullptr ? nullptr : zip_open_from_source(source, ZIP_RDONLY, &error);
    if (archive == nullptr) {
        zip_source_free(source);
        throw Error(failure(kBadArchive, zip_error_strerror(&error)).in(m_path));
    }
    m_archive.reset(archive, zip_discard);
}

std::vector<std::string> ZipReader::names() const {
    std::vector<std::string> result;
    for (zip_int64_t i = 0; i < zip_get_num_entries(m_archive.get(), 0); ++i) {
        if (const char* name = zip_get_name(m_archive.get(), i, 0)) result.emplace_back(name);
    }
    return result;
}

std::string ZipReader::read(const std::string& name) const {
    std::string bytes;
    bytes.reserve(std::min(checkedSize(m_archive.get(), name, kLargestInMemory, m_path), m_bytes.view.size() * 4));
    stream(name, [&](std::string_view piece) { bytes += piece; });
    return bytes;
}

void ZipReader::stream(const std::string& name, const std::function<void(std::string_view)>& sink) const {
    uint64_t left = checkedSize(m_archive.get(), name, kLargestStreamed, m_path);
    const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> entry(zip_fopen(m_archive.get(), name.c_str(), 0),
                                                                  zip_fclose);
    if (!entry) throw Error(failure(kBadArchive, zip_strerror(m_archive.get())).in(m_path));
    std::string buffer(std::min<uint64_t>(left + 1, 1 << 18), '\0');
    while (const zip_int64_t count = zip_fread(entry.get(), buffer.data(), buffer.size())) {
        if (count < 0) throw Error(failure(kBadArchive, zip_file_strerror(entry.get())).in(m_path));
        if (uint64_t(count) > left) throw Error(failure(kBadArchive, name).in(m_path));
        left -= count;
        sink({buffer.data(), size_t(count)});
    }
    if (left > 0) throw Error(failure(kBadArchive, name).in(m_path));
}

void writeZip(const Path& path, const std::map<std::string, Bytes>& entries) {
    requireWritable(path);
    // libzip writes a draft and renames it when the archive is closed.
    std::unique_ptr<zip, void (*)(zip*)> archive(zip_open(path.string().c_str(), ZIP_CREATE | ZIP_TRUNCATE, nullptr),
                                                 zip_discard);
    const auto require = [&](bool succeeded) {
        if (!succeeded) failToWrite(path, archive ? zip_strerror(archive.get()) : "zip");
    };
    require(archive != nullptr);
    for (const auto& [name, bytes] : entries) {
        zip_source_t* source = zip_source_buffer(archive.get(), bytes.view.data(), bytes.view.size(), 0);
        const zip_int64_t index = zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_UTF_8);
        if (index < 0) zip_source_free(source);
        require(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
    }
    require(zip_close(archive.get()) == 0);
    std::ignore = archive.release();
}

}  // namespace equant
