#include "core/engine/recipe_data.h"
#include "core/store/demo.h"
#include "core/store/recipe_file.h"
#include "tests/core/data/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// What a model's own files say, and how pixels are prepared where they say nothing.
class DescriptionTest : public QObject {
    Q_OBJECT

    /// One photo of the colour (200, 100, 50), and a model that takes one pixel.
    struct Scene : Workbench {
        Scene() { write("photos/a.png", encoded(filled(QColor(200, 100, 50)), "PNG")); }

        [[nodiscard]] std::vector<float> fedWith(const std::string& recipeText, const char* data = "photos") const {
            const ModelDescription description = describeModel(path("onnx/model.onnx"), {});
            Recipe recipe = parseRecipe(recipeText, usualRecipeFor(description));
            recipe.data.path = path(data);
            ModelBuilder b;
            const Graph model = b.finish({b.conv("c", b.input("x", {1, 3, 1, 1}), 3, 1)});
            return openData(recipe, model, description, {}).samples.load(0).at("x").toFloats();
        }
    };

    static bool isNear(const std::vector<float>& got, const std::vector<float>& expected) {
        return std::ranges::equal(got, expected, [](float a, float b) { return std::abs(a - b) < 1e-4; });
    }

private Q_SLOTS:
    void aPreprocessorConfigSetsThePreprocessing() {
        const Workbench bench;
        bench.write(
            "preprocessor_config.json",
            R"({"size": {"shortest_edge": 256}, "do_center_crop": true, "crop_size": {"height": 224, "width": 224},
            "resample": 3, "image_mean": [0.5, 0.5, 0.5], "image_std": [0.25, 0.25, 0.25], "pad_size": null})");
        const Preprocessing got = describeModel(bench.path("model.onnx"), {}).pixels.value.value();
        QVERIFY(got.width == 224 && got.fit == Fit::Crop && got.interpolation == Interpolation::Bicubic);
        QCOMPARE(got.crop, 0.875);
        QCOMPARE(got.deviation, (std::vector<float>{63.75, 63.75, 63.75}));
        QVERIFY(!describeModel(bench.path("other/model.onnx"), {}).pixels.value);
    }

    void aRecipeIsAPatchOverTheModelsFiles() {
        const Scene scene;
        scene.write("preprocessor_config.json",
                    R"({"size": 8, "image_mean": [0, 0, 0], "image_std": [0.5, 0.5, 0.5], "rescale_factor": 0.01})");
        QVERIFY(isNear(scene.fedWith(R"({"preset": "fast"})"), {4, 2, 1}));
        QVERIFY(isNear(scene.fedWith(R"({"preprocessing": {"channelOrder": "bgr"}})"), {1, 2, 4}));
    }

    void aSettingThatCannotBeFollowedIsRefusedByName() {
        const Scene scene;
        scene.write("preprocessor_config.json", R"({"size": 8, "image_mean": 0, "image_std": 1, "resample": 5})");
        const Diagnostic error = errorOf([&] { std::ignore = scene.fedWith("{}"); });
        QCOMPARE(error.code, "setting-unsupported");
        QCOMPARE(error.arguments.at(0), "resample");
    }

    void pixelsHaveNoDefault() {
        const Scene scene;
        scene.write("bytes/a.npy", npy("|u1", "3, 1, 1", "\1\2\3"));
        for (const char* data : {"photos", "bytes"})
            QCOMPARE(errorOf([&] { std::ignore = scene.fedWith("{}", data); }).code, "pixels-unsaid");
    }

    void torchvisionsUnitsAreUnderstood() {
        QVERIFY(isNear(Scene().fedWith(R"({"preprocessing": {"mean": [0.4], "deviation": [0.2]}})"),
                       {98 / 51.F, -2 / 51.F, -52 / 51.F}));
    }

    void theLabelsShowThePreset() {
        const Workbench bench;
        Demo demo = unpackDemo(bench.path(""));
        demo.recipe.preprocessing = {};
        const Document opened = openModel(demo.model);
        const RecipeData data = openData(demo.recipe, *opened.original, *opened.description, {});
        QCOMPARE(data.feeding.preprocessing.deviation, preprocessingPreset("fashion-mnist").deviation);
    }

    void ultralyticsMetadataGivesTheHeadAndThePixels() {
        const ModelDescription description = describeModel(
            {}, {{"author", "Ultralytics"}, {"task", "obb"}, {"imgsz", "[192, 320]"}, {"names", "{0: 'b', 1: 'a'}"}});
        QVERIFY(description.head.isTurned);
        QCOMPARE(description.classNames.value, (Names{"b", "a"}));
        QVERIFY(description.pixels.value->height == 192 && description.pixels.value->fit == Fit::Pad);
    }
};

EQUANT_SUITE(DescriptionTest)

}  // namespace equant::test

#include "description_test.moc"
