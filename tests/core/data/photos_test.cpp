#include "core/base/json.h"
#include "core/data/image/image.h"
#include "tests/core/data/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class PhotosTest : public QObject {
    Q_OBJECT

    static Image pattern(int width, int height) {
        Image image{width, height};
        for (int y = 0; y < height; ++y) {
            for (int x = 0; x < width; ++x) {
                for (int c = 0; c < 3; ++c) image.pixels.push_back(uint8_t(x * x * 7 + y * 13 + c * 71 + x * y));
            }
        }
        return image;
    }

private Q_SLOTS:
    void eachPresetGivesWhatItsNamesakeGives() {
        const Json cases = parseJson(readFile(testData("fitted-photos.json")));
        QCOMPARE(cases.size(), 16);
        for (const Json& one : cases) {
            const Image got = fitted(pattern(one["width"], one["height"]), 7, 7, preprocessingPreset(one["preset"]));
            const auto expected = one["pixels"].get<std::vector<int>>();
            for (size_t i = 0; i < expected.size(); ++i)
                QVERIFY2(std::abs(got.pixels.at(i) - expected[i]) <= 1, one["preset"].get<std::string>().c_str());
        }
    }

    void yoloxIsBgrFrom0To255AtTheTopLeft() {
        const Tensor got = preprocess({2, 1, {1, 2, 3, 4, 5, 6}}, preprocessingPreset("yolox"),
                                      {"x", DataType::Float, Shape{1, 3, 2, 2}});
        QCOMPARE(got.toFloats(), (std::vector<float>{3, 6, 114, 114, 2, 5, 114, 114, 1, 4, 114, 114}));
    }

    void aPresetGivesItsUsualSizeWhereTheModelHasNone() {
        const ValueInfo open{"x", DataType::Float, Shape{1, 3, kUnknownSize, kUnknownSize}};
        QCOMPARE(preprocess(pattern(50, 37), preprocessingPreset("imagenet"), open).shape(), (Shape{1, 3, 224, 224}));
        QCOMPARE(preprocess(pattern(50, 37), preprocessingPreset("unit"), open).shape(), (Shape{1, 3, 37, 50}));
    }

    void aPlainPhotoOfAnySizeKeepsItsColour() {
        Random random(5);
        std::vector<std::pair<int, int>> sizes{{1, 1}, {1, 9000}, {20000, 3}, {500, 375}, {640, 480}, {341, 256}};
        while (sizes.size() < 150) sizes.emplace_back(1 + random.below(400), 1 + random.below(400));
        for (const auto& [width, height] : sizes) {
            const Image image{width, height, std::vector<uint8_t>(size_t(width) * height * 3, 201)};
            const Preprocessing options{.fit = Fit(random.below(4)),
                                        .crop = 0.5 + random.unit() / 2,
                                        .interpolation = Interpolation(random.below(3))};
            const Image got = fitted(image, int(1 + random.below(260)), int(1 + random.below(260)), options);
            const bool pads = options.fit == Fit::Pad || options.fit == Fit::Corner;
            const auto kept = size_t(std::ranges::count(got.pixels, 201));
            QVERIFY(kept > 0);
            QCOMPARE(kept + (pads ? std::ranges::count(got.pixels, 114) : 0), size_t(got.width) * got.height * 3);
        }
    }

    void everyFormatIsTurnedUprightAndLosesOnlyItsAlpha() {
        for (const char* ending : {"png", "webp", "tiff"}) {
            const Image image = decodeImage(readFile(testData(fmt::format("turned/photo.{}", ending))));
            QVERIFY2(image.width == 3 && image.pixels == pattern(3, 2).pixels, ending);
        }
    }

    void aDamagedFileIsReadOrRefusedButEndsNothing() {
        Random random(9);
        std::vector<std::string> files{encoded(filled(Qt::red), "BMP"), encoded(filled(Qt::red), "JPEG")};
        for (const char* ending : {"png", "webp", "tiff"})
            files.push_back(readFile(testData(fmt::format("turned/photo.{}", ending))));
        size_t refused = 0;
        for (int round = 0; round < 300; ++round) {
            std::string bytes = files[round % files.size()];
            bytes[random.below(bytes.size())] ^= char(1 << random.below(3));
            if (round % 3 == 0) bytes.resize(random.below(bytes.size()));
            const std::string code = errorOf([&] { decodeImage(bytes); }).code;
            QVERIFY2(code.empty() || code == "bad-image" || code == "huge-image", code.c_str());
            refused += code.empty() ? 0 : 1;
        }
        QVERIFY(refused > 50);
    }

    void skippedImagesAreCountedAndNamed() {
        SKIP_WITHOUT_LINKS();
        const Workbench bench;
        for (const char* name : {"a.pnm", "b.pnm", "c.pnm"})
            bench.write(fmt::format("photos/{}", name), "P5 1 1 255 x");
        bench.write("photos/phone.heic", "x");
        std::filesystem::create_symlink("gone.jpg", bench.path("photos/link.jpg"));
        const Samples samples = opened({bench.path("photos")}, takingInput({1, 3, 2, 2}));
        QCOMPARE(samples.size(), 3);
        QCOMPARE(samples.findings().at(0).arguments, (Names{"2", "link.jpg, phone.heic"}));
    }
};

EQUANT_SUITE(PhotosTest)

}  // namespace equant::test

#include "photos_test.moc"
