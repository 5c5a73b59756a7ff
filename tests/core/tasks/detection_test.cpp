#include "core/tasks/box_guessing.h"
#include "core/tasks/class_matching.h"
#include "tests/core/data/fixtures.h"
#include "tests/core/tasks/fixtures.h"
#include "tests/support/suite.h"

#include <numbers>

namespace equant::test {

class DetectionTest : public QObject {
    Q_OBJECT

    /// Zeros, but for one row.
    static Tensor table(int64_t rows, int64_t row, const std::vector<float>& values, bool transposed = false,
                        std::vector<float> usual = {}) {
        usual.resize(values.size());
        std::vector<float> all;
        for (int64_t i = 0; i < rows; ++i)
            all.insert(all.end(), (i == row ? values : usual).begin(), (i == row ? values : usual).end());
        const Tensor tensor({1, rows, std::ssize(values)}, all);
        return transposed ? tensor.transposed({0, 2, 1}) : tensor;
    }

    /// Two photos of 128×64, and a model that finds a cat at (32, 16, 96, 48) in each, in a letterbox of 64.
    struct Scene : Workbench {
        Recipe recipe{.data = {path("set/images")}, .preprocessing = preprocessingPreset("yolo")};

        Scene() {
            for (const char* folder : {"set/images", "set/labels", "voc"})
                std::filesystem::create_directories(path(folder));
            for (const char* name : {"a", "b"})
                write(fmt::format("set/images/{}.png", name), encoded(filled(Qt::red).scaled(128, 64), "PNG"));
            ModelBuilder b;
            b.input("x", {1, 3, 64, 64});
            Graph model = b.finish({b.node("Identity", {b.constant(table(84, 7, {32, 32, 32, 16, 0, 0.9F}, true))})});
            model.metadata["names"] = "{0: 'dog', 1: 'cat'}";
            std::ignore = save(model);
        }
        double meanPrecisionWith(const Path& labels) {
            recipe.data.labels = labels;
            return compareModels(path("model.onnx"), path("model.onnx"), recipe, false)
                .accuracy.task.value()
                .figures[0]
                .ofFloat;
        }
        static std::string coco(const std::string& name, const std::string& second = "b.png", int width = 128) {
            return fmt::format(
                R"({{"images": [{{"id": 1, "file_name": "a.png", "width": {2}, "height": 64}}, {{"id": 2, "file_name": "{1}"}}],
                "categories": [{{"id": 17, "name": "{0}"}}], "annotations": [{{"image_id": 1, "category_id": 17, "bbox": [32, 16, 64, 32]}},
                {{"image_id": 2, "category_id": 17, "bbox": [32, 16, 50, 32]}}]}})",
                name, second, width);
        }
    };

    /// The scene's cat, with `rest` behind its scores.
    static TaskResult judgedAs(const std::string& task, std::vector<float> rest, const std::string& label) {
        Scene scene;
        ModelBuilder b;
        b.input("x", {1, 3, 64, 64});
        rest.insert(rest.begin(), {32, 32, 32, 16, 0, 0.9F});
        Graph model = b.finish({b.node("Identity", {b.constant(table(84, 7, rest, true))}),
                                b.node("Identity", {b.constant(Tensor({1, 1, 16, 16}, std::vector<float>(256, 1)))})});
        model.metadata = {{"names", "{0: 'dog', 1: 'cat'}"}, {"task", task}};
        const Path file = scene.save(model);
        for (const char* name : {"set/labels/a.txt", "set/labels/b.txt"}) scene.write(name, label);
        scene.recipe.data.labels = scene.path("set/labels");
        return compareModels(file, file, scene.recipe, false).accuracy.task.value();
    }

private Q_SLOTS:
    void pointsAndMasksHaveTheirOwnOverlap() {
        // The one point lies 32 pixels off, so its similarity is exp(-32² / (8 · 0.53 · 2048)) = 0.889: 8 levels of 10.
        const TaskResult pose = judgedAs("pose", {48, 32, 1}, "1 0.5 0.5 0.5 0.5 0.5 0.5 2");
        QCOMPARE(pose.name, "pose");
        COMPARE_NEAR(pose.figures[0].ofFloat, 80, 1e-6);
        // The mask fills its box, and the label is the triangle below the box's diagonal with a quarter of the rest.
        const TaskResult masks = judgedAs("segment", {1}, "1 0.25 0.25 0.375 0.25 0.75 0.75 0.25 0.75");
        QCOMPARE(masks.name, "instance-segmentation");
        COMPARE_NEAR(masks.figures[0].ofFloat, 30, 1e-6);
        QCOMPARE(judgedAs("segment", {1}, "1 0.5 0.5 0.5 0.5").name, "detection");
    }

    /// Each holds one box of class 1 at (16, 24, 48, 40) of a 64×64 input, with a score of 0.8.
    void eachLayoutIsRecognisedAndDecoded() {
        const float logit = std::log(4.F);
        const float root = std::pow(0.8F, 1 / 0.6F);
        const std::map<std::string, Feed> cases{
            {"yolov5", {{"y", table(252, 9, {32, 32, 32, 16, 1, 0, 0.8F})}}},
            {"yolov8", {{"y", table(84, 9, {32, 32, 32, 16, 0, 0.8F}, true)}}},
            {"yolo-end2end", {{"y", table(300, 0, {16, 24, 48, 40, 0.8F, 1})}}},
            {"yolox decoded", {{"y", table(84, 9, {32, 32, 32, 16, 1, 0, 0.8F})}}},
            {"yolox", {{"y", table(84, 64 + 2 * 4 + 1, {1, 0, std::numbers::ln2_v<float>, 0, 1, 0, 0.8F})}}},
            {"detr",
             {{"logits", table(9, 2, {-30, logit, 0}, false, {-30, -30, 0})},
              {"pred_boxes", table(9, 2, {0.5F, 0.5F, 0.5F, 0.25F})}}},
            {"detr-focal",
             {{"logits", table(9, 2, {-30, logit}, false, {-30, -40})},
              {"pred_boxes", table(9, 2, {0.5F, 0.5F, 0.5F, 0.25F})}}},
            {"rt-detr",
             {{"a", Tensor({1, 1}, Shape{1})},
              {"b", table(1, 0, {16, 24, 48, 40})},
              {"c", Tensor({1, 1}, std::vector{0.8F})}}},
            {"ssd", {{"scores", table(9, 2, {0.2F, 0, 0.8F})}, {"boxes", table(9, 2, {0.25F, 0.375F, 0.75F, 0.625F})}}},
            {"fastestdet",
             {{"y",
               table(16, 10, {root, 0, 0, 0, -std::log(3.F), 0, 1}, true, {0, 0, 0, 0, 0, 1}).reshaped({1, 7, 4, 4})}}},
        };
        const Samples samples({{{"x", Tensor({1, 3, 64, 64}, std::vector<float>(size_t(3) * 64 * 64))}}});
        for (const auto& [name, results] : cases) {
            Graph graph;
            for (const auto& [output, tensor] : results) graph.outputs.push_back({output});
            const TaskOptions options;
            const Subject subject{graph, samples, options, {}, results};
            const std::optional<BoxLayout> layout = boxLayoutOf(subject);
            QVERIFY2(layout, name.c_str());
            const Box box = decodeBoxes(*layout, subject.outputs(), results, samples.framing(0), {}).boxes.at(0);
            const float off = std::abs(box.left - 16) + std::abs(box.top - 24) + std::abs(box.right - 48) +
                              std::abs(box.bottom - 40) + std::abs(box.score - 0.8F);
            QVERIFY2(off < 1e-3F && box.kind == 1, name.c_str());
        }
    }

    /// The second true box has an overlap of 0.78, so at four of ten levels only half of the boxes are right.
    void everyFormOfLabelsGivesTheSameFigure() {
        constexpr double kExpected = (6 * 100 + 4 * 100. * 51 / 101) / 10;
        Scene scene;
        COMPARE_NEAR(scene.meanPrecisionWith(scene.write("coco.json", Scene::coco("Cat"))), kExpected, 1e-6);

        scene.write("set/labels/a.txt", "1 0.5 0.5 0.5 0.5\r\n");
        scene.write("set/labels/b.txt", "1 0.25 0.25 0.640625 0.25 0.640625 0.75\n");
        COMPARE_NEAR(scene.meanPrecisionWith(scene.path("set/labels")), kExpected, 1e-6);
        scene.recipe.data.path = scene.write("set/data.yaml", "path: /elsewhere\nval: images\nnames: [dog, cat]\n");
        COMPARE_NEAR(scene.meanPrecisionWith({}), kExpected, 1e-6);
        scene.write("set/other/c.png", encoded(filled(Qt::blue), "PNG"));
        scene.write("set/data.yaml", "train: other\nval: [images]\nnames: [dog, cat]\n");
        COMPARE_NEAR(scene.meanPrecisionWith({}), kExpected, 1e-6);

        for (const auto& [name, right] : {std::pair("a", 96), std::pair("b", 82)}) {
            scene.write(fmt::format("voc/{}.xml", name),
                        fmt::format("<annotation><object><name>cat</name><bndbox><xmin>33</xmin><ymin>17</ymin>"
                                    "<xmax>{}</xmax><ymax>48</ymax></bndbox></object></annotation>",
                                    right));
        }
        COMPARE_NEAR(scene.meanPrecisionWith(scene.path("voc")), kExpected, 1e-6);
    }

    void labelsThatDoNotFitAreRefusedWithTheCause() {
        Scene scene;
        const auto codeWith = [&](const Path& labels) {
            const Diagnostic error = errorOf([&] { scene.meanPrecisionWith(labels); });
            return error.file.empty() ? "names no file" : error.code;
        };
        QCOMPARE(codeWith(scene.write("1.json", Scene::coco("helmet"))), "classes-differ");
        QCOMPARE(codeWith(scene.write("2.json", Scene::coco("cat", "other.png"))), "label-missing");
        QCOMPARE(codeWith(scene.write("3.json", Scene::coco("cat", "b.png", 64))), "photo-size-differs");
        scene.write("set/labels/a.txt", "2 0.5 0.5 0.5 0.5\n");
        QCOMPARE(codeWith(scene.path("set/labels")), "label-beyond-classes");
        scene.write("set/labels/a.txt", "1 64 32 64 32\n");
        QCOMPARE(codeWith(scene.path("set/labels")), "bad-yolo-line");
    }

    void aLayoutFileDescribesAnotherDetector() {
        Scene scene;
        scene.recipe.task.decode =
            scene.write("own.json", R"({"transposed": true, "scores": {"column": 4}, "form": "corners"})").string();
        QCOMPARE(scene.meanPrecisionWith(scene.write("coco.json", Scene::coco("cat"))), 0);
        scene.write("own.json", R"({"transposed": true, "scores": {"column": 6}})");
        QCOMPARE(errorOf([&] { scene.meanPrecisionWith({}); }).code, "layout-unfit");
        scene.write("own.json", R"({"overlap": 45})");
        QCOMPARE(errorOf([&] { scene.meanPrecisionWith({}); }).code, "bad-layout");
    }

    void classesWithoutNamesGoByOrderOrById() {
        const Truths truths{.kind = Truths::Kind::Boxes,
                            .each = {{{{.kind = 0}, {.kind = 1}}}},
                            .classNames = {"person", "car"},
                            .ids = {1, 3}};
        QCOMPARE(matchClasses(truths, {}, 2).kindOf(1), 1);
        QCOMPARE(matchClasses(truths, {}, 4).kindOf(3), 1);
        QCOMPARE(matchClasses(truths, {}, 80).kindOf(2), 1);
        QCOMPARE(errorOf([&] { matchClasses(truths, {}, 7); }).code, "classes-differ");
    }
};

EQUANT_SUITE(DetectionTest)

}  // namespace equant::test

#include "detection_test.moc"
