#include "core/data/formats/npy.h"
#include "core/data/image/image.h"
#include "core/data/labels/labels.h"
#include "tests/core/data/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <zip.h>

namespace equant::test {

/// Files as other programs and people save them give what the clean file gives.
class UserInputTest : public QObject {
    Q_OBJECT

    /// As numpy.savez_compressed writes it.
    static void writeDeflated(const Path& file, const char* entry, const std::string& bytes) {
        zip_t* archive = zip_open(file.string().c_str(), ZIP_CREATE, nullptr);
        const zip_int64_t index =
            zip_file_add(archive, entry, zip_source_buffer(archive, bytes.data(), bytes.size(), 0), 0);
        zip_set_file_compression(archive, index, ZIP_CM_DEFLATE, 9);
        zip_close(archive);
    }

    static std::string utf16(const QString& text) {
        return "\xFF\xFE" + std::string(reinterpret_cast<const char*>(text.utf16()), 2 * text.size());
    }

private Q_SLOTS:
    void readsCompressedArchives() {
        const Workbench bench;
        std::vector<float> values(2000, 7);
        values.back() = 9;
        const Path file = bench.write("feeds/readme.txt", "").replace_filename("A.NPZ");
        writeDeflated(file, "arr_0.npy", toNpy(Tensor({2, 1000}, values)));
        QVERIFY(std::filesystem::file_size(file) < 1000);
        QCOMPARE(opened({file.parent_path()}, takingInput({2, 1000})).load(0).at("x").toFloats(), values);
        const Samples stacked = opened({file}, takingInput({1, 1000}));
        QCOMPARE(stacked.size(), 2);
        QCOMPARE(stacked.load(1).at("x").floats().back(), 9);
    }

    void readsTheRowsOfAStack_data() {
        QTest::addColumn<QByteArray>("file");
        const auto row = [](const char* name, const std::string& bytes) {
            QTest::newRow(name) << QByteArray::fromStdString(bytes);
        };
        // Two samples of two channels and 1 × 3 pixels, which count from 1 to 12.
        const std::string counting = "\1\2\3\4\5\6\7\10\11\12\13\14";
        row("plain", npy("|u1", "2, 2, 1, 3", counting));
        row("each with its batch axis", npy("|u1", "2, 1, 2, 1, 3", counting));
        row("channels last", npy("|i1", "2, 1, 3, 2", "\1\4\2\5\3\6\7\12\10\13\11\14"));
        row("Fortran order", npy("|u1", "2, 2, 1, 3", "\1\7\4\12\2\10\5\13\3\11\6\14", true));
        row("Python 2's long integers", npy("|u1", "2L, 2L, 1L, 3L", counting));
        std::string doubles;
        for (const int top :
             {0x3FF0, 0x4000, 0x4008, 0x4010, 0x4014, 0x4018, 0x401C, 0x4020, 0x4022, 0x4024, 0x4026, 0x4028})
            doubles.append({char(top >> 8), char(top)}).append(6, '\0');
        row("big-endian float64", npy(">f8", "2, 2, 1, 3", doubles));
        row("format version 2", npy("|u1", "2, 2, 1, 3", counting).replace(6, 1, "\2").insert(10, 2, '\0'));
    }
    void readsTheRowsOfAStack() {
        QFETCH(QByteArray, file);
        const Workbench bench;
        const Samples samples = opened({bench.write("all.npy", file.toStdString())}, takingInput({-1, 2, 1, 3}));
        QCOMPARE(samples.size(), 2);
        QVERIFY(samples.load(1).at("x") == Tensor({1, 2, 1, 3}, std::vector<float>{7, 8, 9, 10, 11, 12}));
    }

    void readsImages_data() {
        QTest::addColumn<QString>("name");
        QTest::addColumn<QImage>("image");
        QTest::addColumn<QColor>("colour");
        const QColor orange(200, 100, 50);
        const QColor grey(90, 90, 90);
        QTest::newRow("grey PNG") << "a.png" << filled(grey, QImage::Format_Grayscale8) << grey;
        QTest::newRow("grey JPEG") << "a.jpeg" << filled(grey, QImage::Format_Grayscale8) << grey;
        QTest::newRow("16-bit grey") << "a.png" << filled(grey, QImage::Format_Grayscale16) << grey;
        QTest::newRow("paletted PNG") << "a.png" << filled(orange, QImage::Format_Indexed8) << orange;
        QTest::newRow("paletted BMP") << "a.bmp" << filled(orange, QImage::Format_Indexed8) << orange;
        QTest::newRow("PPM") << "a.ppm" << filled(orange) << orange;
        QTest::newRow("upper-case extension") << "写真 1.JPG" << filled(orange) << orange;
        QImage deep(4, 4, QImage::Format_RGBX64);
        deep.fill(QColor::fromRgba64(0xC8B0, 0x6480, 0x3210));
        QTest::newRow("16-bit colour") << "a.png" << deep << orange;
        QImage translucent(4, 4, QImage::Format_ARGB32);
        translucent.fill(qRgba(200, 100, 50, 128));
        QTest::newRow("alpha is dropped") << "a.png" << translucent << orange;
    }
    void readsImages() {
        QFETCH(QString, name);
        QFETCH(QImage, image);
        QFETCH(QColor, colour);
        const Workbench bench;
        bench.write("p/" + name.toStdString(), encoded(image, qPrintable(name.section('.', 1))));
        const Tensor pixel = opened({bench.path("p")}, takingInput({1, 3, 1, 1})).load(0).at("x");
        const double rounding = name.contains(".jp", Qt::CaseInsensitive) ? 2 : 0;
        COMPARE_NEAR(pixel.floats()[0], colour.red(), rounding);
        COMPARE_NEAR(pixel.floats()[1], colour.green(), rounding);
        COMPARE_NEAR(pixel.floats()[2], colour.blue(), rounding);
    }

    void appliesEveryExifOrientation() {
        QImage stored(32, 16, QImage::Format_RGB888);
        for (int x = 0; x < 32; ++x) {
            for (int y = 0; y < 16; ++y) stored.setPixelColor(x, y, x < 8 && y < 8 ? Qt::white : Qt::black);
        }
        // Where EXIF says that the first stored pixel is seen, for orientations 1 to 8: to the right, at the bottom.
        const std::array<std::pair<int, int>, 8> corners{
            {{0, 0}, {1, 0}, {1, 1}, {0, 1}, {0, 0}, {1, 0}, {1, 1}, {0, 1}}};
        for (int orientation = 1; orientation <= 8; ++orientation) {
            const Image image = decodeImage(encoded(stored, "JPG").insert(2, exifBlock(orientation)));
            const auto [right, bottom] = corners.at(orientation - 1);
            QCOMPARE(image.width, orientation < 5 ? 32 : 16);
            QVERIFY(image.pixels.at(3 * (bottom * (image.height - 1) * image.width + right * (image.width - 1))) > 250);
        }
    }

    void findsEachImageOnceAmongLinksAndStrayFiles() {
        SKIP_WITHOUT_LINKS();
        const Workbench bench;
        const std::string image = encoded(filled(Qt::red), "PNG");
        for (const char* name : {"p/a/b/c/1.png", "p/.cache/2.png", "p/__MACOSX/1.png", "elsewhere/3.png", "p/4.png"})
            bench.write(name, image);
        for (const char* name : {"p/mean.npy", "p/logo.avif", "p/desktop.ini"}) bench.write(name, "stray");
        std::filesystem::create_symlink("../elsewhere", bench.path("p/linked"));
        std::filesystem::create_symlink("../..", bench.path("p/a/b/up"));
        std::filesystem::create_symlink("gone.png", bench.path("p/broken.png"));
        std::filesystem::create_symlink("self.png", bench.path("p/self.png"));
        const Samples samples = opened({bench.path("p/")}, takingInput({1, 3, 4, 4}));
        Names names;
        for (size_t i = 0; i < samples.size(); ++i) names.push_back(samples.name(i));
        QCOMPARE(names, (Names{"4.png", "a/b/c/1.png", "linked/3.png"}));
    }

    void bytesThatDoNotDecodeAreRefusedWithTheirLine() {
        const Workbench bench;
        for (const char* third : {"c.jpg,\xC6\xFB\xB3\xB5", "c.jpg,caf\xE9", "c.jpg,汽车\xFF"}) {
            const Path file = bench.write("labels.csv", fmt::format("a.jpg,汽车\r\nb.jpg,飞机\r\n{}\r\n", third));
            const Diagnostic error = errorOf([&] { readTextFile(file); });
            QCOMPARE(error.code, "bad-encoding");
            QCOMPARE(error.arguments.at(0), "3");
        }
        const std::string english = "the photos of the café and the other things in the evening";
        QCOMPARE(readTextFile(bench.write("utf8.txt", english)), english);
    }

    void readsLabels_data() {
        QTest::addColumn<QByteArray>("text");
        const auto row = [](const char* name, const std::string& text) {
            QTest::newRow(name) << QByteArray::fromStdString(text);
        };
        row("semicolons", "file;label\na.jpg;1\nçà.jpg;0\n");
        row("tabs", "file\tlabel\na.jpg\t1\nçà.jpg\t0\n");
        row("spaces", "a.jpg  1\nçà.jpg 0\n");
        row("a byte-order mark", "\xEF\xBB\xBF\x61.jpg,1\nçà.jpg,0\n");
        row("UTF-16", utf16("file\tlabel\r\na.jpg\t1\r\nçà.jpg\t0\r\n"));
        row("quoted cells", "\"a.jpg\";\"dog; \"\"big\"\"\"\n\"çà.jpg\";\"cow\"\n");
        row("CRLF", "a.jpg,1\r\nçà.jpg,0\r\n");
        row("CR", "a.jpg,1\rçà.jpg,0\r");
        row("blank rows", "\na.jpg,1\n\n,\n  \nçà.jpg,0\n\n");
        row("a title row", "Test set, second half\nfile,label\na.jpg,1\nçà.jpg,0\n");
        row("another header", "Image Name,Size,CLASS_ID\na.jpg,5,1\nçà.jpg,5,0\n");
        row("accents as macOS stores them", "a.jpg,1\nc\u0327a\u0300.jpg,0\n");
        row("a no-break space in a class name", "a.jpg,sea lion\nçà.jpg,sea\u00A0cow\n");
        row("a bare list under a title", "Test set, second half\n\nlabel;\n1;\n0;\n");
        row("a decimal comma", "a.jpg;1,0\nçà.jpg;0,0\n");
        row("class names under a dotted heading", "file.name,class\na.jpg,dog\nçà.jpg,cow\n");
        row("class names under a title", "Pets v1.2,all\na.jpg,dog\nçà.jpg,cow\n");
        row("class names in another script", "a.jpg,猫\nçà.jpg,狗\n");
    }
    void readsLabels() {
        QFETCH(QByteArray, text);
        const Workbench bench;
        QCOMPARE(equant::readLabels(bench.write("标签 1.CSV", text.toStdString()), {"a.jpg", "çà.jpg"}).values,
                 (Shape{1, 0}));
    }

    void classNamesKeepTheModelsOrder() {
        const Names known{"dog", "cat", "ant"};
        QCOMPARE(parseLabelTable("a.jpg,ant\nb.jpg,dog\n", {"a.jpg", "b.jpg"}, known).values, (Shape{2, 0}));
        QCOMPARE(errorOf([&] { parseLabelTable("a.jpg,ant\nb.jpg,dgo\n", {"a.jpg", "b.jpg"}, known); }).code,
                 "unknown-class");
    }

    void aClassWithoutSamplesKeepsItsNumber() {
        QCOMPARE(parseLabelTable("a.jpg,dog\ngone.jpg,cat\nb.jpg,ant\n", {"a.jpg", "b.jpg"}).values, (Shape{2, 0}));
    }

    void aTargetFileMayComeFromWindows() {
        const Workbench bench;
        const QString text =
            "{\r\n  \"extends\": \"ort\",\r\n  \"title\": \"芯片\",\r\n  \"powerOfTwo\": true\r\n}\r\n";
        for (const std::string& bytes : {"\xEF\xBB\xBF" + text.toStdString(), utf16(text)}) {
            const Target target = loadTarget(bench.write("My chip.JSON", bytes).string());
            QCOMPARE(target.title, "芯片");
            QVERIFY(target.powerOfTwo);
        }
        const Path misspelt = bench.write("t.json", utf16(QString(text).replace("powerOfTwo", "power_of_two")));
        const Diagnostic error = errorOf([&] { loadTarget(misspelt.string()); });
        QCOMPARE(error.text(), misspelt.string() + ": The key 'power_of_two' is not known. Did you mean 'powerOfTwo'?");
    }
};

EQUANT_SUITE(UserInputTest)

}  // namespace equant::test

#include "user_input_test.moc"
