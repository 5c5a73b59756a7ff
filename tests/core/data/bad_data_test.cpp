#include "core/base/json.h"
#include "core/base/zip.h"
#include "core/data/formats/npy.h"
#include "core/data/labels/labels.h"
#include "tests/core/data/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <sys/stat.h>

namespace equant::test {

/// Damaged files, and files beyond the limits, are refused with their name and the cause.
class BadDataTest : public QObject {
    Q_OBJECT

    static std::string little(uint64_t value, size_t width) { return {reinterpret_cast<const char*>(&value), width}; }

    /// A Zip64 archive whose one entry, "x.npy", has no data and claims to unpack to `size` bytes.
    static std::string archiveClaiming(uint64_t size) {
        const std::string entry =
            little(45, 4) + little(8, 2) + std::string(12, '\0') + little(UINT32_MAX, 4) + little(5, 2) + little(12, 2);
        const std::string nameAndSize = "x.npy" + little(1, 2) + little(8, 2) + little(size, 8);
        const std::string local = "PK\3\4" + entry + nameAndSize;
        const std::string central = "PK\1\2" + little(45, 2) + entry + std::string(14, '\0') + nameAndSize;
        return local + central + "PK\5\6" + little(0, 4) + little(1, 2) + little(1, 2) + little(central.size(), 4) +
               little(local.size(), 4) + little(0, 2);
    }

    static Diagnostic errorFor(const Path& data, const Shape& input = {1, 3, 4, 4}) {
        return errorOf([&] { std::ignore = opened({data}, takingInput(input)); });
    }

private Q_SLOTS:
    void aBadSampleIsNamed_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("code");
        const auto row = [](const std::string& name, const std::string& bytes, const char* code) {
            QTest::newRow(name.c_str()) << QByteArray::fromStdString(bytes) << code;
        };
        const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n";
        QImage noisy(64, 64, QImage::Format_RGB888);
        for (int i = 0; i < 64 * 64; ++i) noisy.setPixel(i % 64, i / 64, i * 2654435761U);
        for (const std::string format : {"png", "jpg", "bmp", "ppm"}) {
            const std::string whole = encoded(noisy, format.c_str());
            row("truncated." + format, whole.substr(0, whole.size() / 2), "bad-image");
        }
        row("truncated.tga", little(2 << 16, 8) + little(0, 4) + little(64, 2) + little(64, 2) + little(24, 2) + "abc",
            "bad-image");
        row("16-bit.pgm", "P5 1 1 65535\n\x80\x01", "bad-image");
        row("empty.jpg", "", "bad-image");
        row("pointer.png", pointer, "lfs-pointer");
        row("huge.pgm", "P5 16001 16000 255\n", "huge-image");

        const std::string array = toNpy(Tensor({3, 4, 4}, std::vector<float>(48)));
        row("empty.npy", "", "not-npy");
        row("truncated.npy", array.substr(0, array.size() - 1), "not-npy");
        row("pointer.npy", pointer, "lfs-pointer");
        row("pickle.npy", "\x80\x04\x95 a list", "pickled-array");
        row("objects.npy", npy("|O", "3,", "\x80\x04"), "pickled-array");
        row("complex.npy", npy("<c8", "1,", "12345678"), "npy-type");
        row("negative size.npy", npy("<f4", "-1, 4", ""), "bad-shape");
        row("too many elements.npy", npy("|u1", "1048576, 1048577", ""), "bad-shape");
        row("NaN in float16.npy", npy("<f2", "3, 4, 4", std::string(94, '\0') + little(0x7E00, 2)), "nan-sample");

        const Workbench bench;
        writeZip(bench.path("a.npz"), {{"x.npy", Bytes::of(array)}});
        std::string archive = readFile(bench.path("a.npz"));
        row("empty.npz", "", "bad-archive");
        row("truncated.npz", archive.substr(0, archive.size() / 2), "bad-archive");
        row("a changed byte.npz", archive.replace(200, 1, "\1"), "bad-archive");
        row("unpacks to a terabyte.npz", archiveClaiming(1'000'000'000'000), "entry-too-large");
    }
    void aBadSampleIsNamed() {
        QFETCH(QByteArray, bytes);
        const Workbench bench;
        const Path file = bench.write(std::string("data/") + QTest::currentDataTag(), bytes.toStdString());
        for (const Path& data : {file.parent_path(), file}) {
            const Diagnostic error = errorFor(data);
            QTEST(QString::fromStdString(error.code), "code");
            QVERIFY2(Path(error.text()).generic_string().starts_with(file.generic_string()), error.text().c_str());
        }
    }

    void aFeedMayUnpackToLessThanAStack() {
        const Workbench bench;
        const Path file = bench.write("data/a.npz", archiveClaiming(8'000'000'001));
        QCOMPARE(errorFor(file.parent_path()).code, "entry-too-large");
        QCOMPARE(errorFor(file).code, "bad-archive");
    }

    void emptyRowsAreNotCountedForEver() {
        const Workbench bench;
        QCOMPARE(errorFor(bench.write("a.npy", npy("<f4", "999999999999, 0", ""))).code, "too-many-rows");
    }

    void foldersNestUpToTheLimit() {
        const Workbench bench;
        std::string folder = "data/";
        for (int level = 0; level < 16; ++level) folder += "d/";
        bench.write(folder + "a.png", encoded(filled(Qt::red), "PNG"));
        QCOMPARE(errorFor(bench.path("data")).code, "");
        bench.write(folder + "d/a.png", encoded(filled(Qt::red), "PNG"));
        QCOMPARE(errorFor(bench.path("data")).code, "folder-too-deep");
    }

    void imagesOfAnotherFormatAreNotTakenForStrayFiles() {
        const Workbench bench;
        for (const char* name : {"data/1.heic", "data/2.AVIF", "data/logo.png"})
            bench.write(name, encoded(filled(Qt::red), "PNG"));
        const Diagnostic error = errorFor(bench.path("data"));
        QCOMPARE(error.code, "unread-images");
        QCOMPARE(error.arguments, Names{"1.heic"});
    }

    void anImageIsNotEnlargedWithoutBound() {
        const Workbench bench;
        const Path image = bench.write("a.png", encoded(filled(Qt::red), "PNG"));
        QCOMPARE(errorFor(image, {1, 3, 1, 16384}).code, "");
        QCOMPARE(errorFor(image, {1, 3, 1, 16385}).code, "huge-image-input");
    }

    void whatIsNoTableOfLabelsIsNamed() {
        const Workbench bench;
        writeZip(bench.path("l.xlsx"), {{"xl/workbook.xml", Bytes::of("<a/>")}});
        std::filesystem::resize_file(bench.write("huge.csv", ""), 256'000'001);
        std::map<std::string, std::string> codes{{"l.xlsx", "label-archive"},
                                                 {"huge.csv", "huge-text"},
                                                 {"empty.csv", "label-count"},
                                                 {"quote.csv", "unclosed-quote"}};
#ifndef _WIN32
        codes["pipe"] = "not-a-file";
        QCOMPARE(mkfifo(bench.path("pipe").c_str(), 0600), 0);
#endif
        bench.write("empty.csv", "");
        bench.write("quote.csv", "\"a.jpg,1\n");
        for (const auto& [name, code] : codes) {
            const Path file = bench.path(name);
            const Diagnostic error = errorOf([&] { readLabels(file, {"a.jpg"}); });
            QCOMPARE(error.code, code);
            QCOMPARE(error.file, file);
        }
    }

    void jsonNestsUpToTheLimit() {
        const auto nested = [](size_t depth) { return std::string(depth, '[') + std::string(depth, ']'); };
        QVERIFY(parseJson(nested(64)).is_array());
        QCOMPARE(errorOf([&] { parseJson(nested(65)); }).code, "json-too-deep");
    }
};

EQUANT_SUITE(BadDataTest)

}  // namespace equant::test

#include "bad_data_test.moc"
