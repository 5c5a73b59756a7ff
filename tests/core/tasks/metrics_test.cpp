#include "core/base/text.h"
#include "core/data/formats/npy.h"
#include "core/tasks/average_precision.h"
#include "core/tasks/planes.h"
#include "core/tasks/transcripts.h"
#include "core/tasks/waveforms.h"
#include "tests/core/tasks/fixtures.h"
#include "tests/support/suite.h"

namespace equant::test {

/// The expected figures are those of pycocotools 2.0, scikit-image, scikit-learn and jiwer on the same numbers.
class MetricsTest : public QObject {
    Q_OBJECT

    /// With crowds, equal scores, more than 100 boxes of a class in one photo, and a class that has no true box.
    static std::vector<MatchedPhoto> madeUpPhotos() {
        Lehmer draw;
        std::vector<MatchedPhoto> photos;
        const auto boxOf = [](const std::array<int, 4>& v, int kind) {
            return Box{float(v[0]), float(v[1]), float(v[0] + v[2]), float(v[1] + v[3]), kind};
        };
        for (int photo = 0; photo < 30; ++photo) {
            std::vector<std::array<int, 4>> places;
            std::vector<Box> truths;
            std::vector<Box> found;
            for (int i = 0; i < 5; ++i) {
                places.push_back({draw(200), draw(200), 10 + draw(90), 10 + draw(90)});
                truths.push_back(boxOf(places.back(), draw(4)));
                truths.back().isCrowd = draw(6) == 0;
            }
            for (int i = 0; i < (photo == 0 ? 500 : 12); ++i) {
                const int source = draw(5);
                std::array<int, 4> place = places[source];
                for (int& value : place) value += draw(13) - 6;
                found.push_back(boxOf(place, draw(8) == 4 ? 4 : truths[source].kind));
                found.back().score = float(draw(50)) / 50;
            }
            photos.push_back(matchBoxes(found, truths, 100 - photo));
        }
        return photos;
    }

    static std::vector<double> scored(const std::vector<MatchedPhoto>& photos, const std::vector<uint32_t>& weights) {
        std::vector<const MatchedPhoto*> all;
        for (const MatchedPhoto& photo : photos) all.push_back(&photo);
        return PrecisionCurves(all).score(weights);
    }

    static Tensor oneHot(const std::vector<int>& picks, Shape shape, bool classesFirst) {
        std::vector<float> values(elementCount(shape));
        const size_t classes = values.size() / picks.size();
        for (size_t i = 0; i < picks.size(); ++i)
            values[classesFirst ? picks[i] * picks.size() + i : i * classes + picks[i]] = 1;
        return {std::move(shape), std::move(values)};
    }

private Q_SLOTS:
    void averagePrecisionIsThatOfPycocotools() {
        const std::vector<double> figures = scored(madeUpPhotos(), std::vector<uint32_t>(30, 1));
        const std::array expected{19.14414058, 37.17034246, 17.53990417, 14.99500415, 29.60047119, 14.44118279};
        QCOMPARE(figures.size(), expected.size());
        for (size_t i = 0; i < expected.size(); ++i) COMPARE_NEAR(figures[i], expected[i], 1e-6);
    }

    void aWeightCountsAPhotoThatOften() {
        Lehmer draw;
        std::vector<MatchedPhoto> photos = madeUpPhotos();
        // Copies of a photo tie with one another, so only distinct scores leave one order.
        for (MatchedPhoto& photo : photos) {
            for (MatchedPhoto::Hit& hit : photo.hits) hit.score = float(draw(1 << 23));
        }
        for (int round = 0; round < 5; ++round) {
            std::vector<uint32_t> weights;
            std::vector<MatchedPhoto> copies;
            for (const MatchedPhoto& photo : photos) copies.insert(copies.end(), weights.emplace_back(draw(3)), photo);
            COMPARE_NEAR(scored(photos, weights)[0], scored(copies, std::vector<uint32_t>(copies.size(), 1))[0], 1e-9);
        }
    }

    void imageFiguresAreThoseOfScikitImage() {
        Lehmer draw;
        std::vector<float> first(size_t(3) * 12 * 15);
        for (float& value : first) value = float(draw(256));
        std::vector<float> second = first;
        for (float& value : second) value += float(draw(81) - 40);
        AnswerBench bench;
        const TaskResult result =
            bench.compare({{{"exact", {{1, 3, 12, 15}, first}}, {"other", {{1, 3, 12, 15}, second}}}})
                .accuracy.task.value();
        QCOMPARE(result.name, "image");
        COMPARE_NEAR(result.figures[0].quantized, 20.596874130, 1e-6);
        COMPARE_NEAR(result.figures[1].quantized, 0.950650129, 1e-8);
        QVERIFY(std::isnan(result.figures[0].ofFloat) && result.figures[0].interval.empty());
    }

    void meanOverlapIsThatOfScikitLearn() {
        Lehmer draw;
        AnswerBench bench;
        std::vector<Feed> feeds;
        std::filesystem::create_directory(bench.path("masks"));
        for (const char* name : {"0", "1"}) {
            std::vector<uint8_t> truth;
            std::vector<int> found;
            for (int i = 0; i < 64; ++i) {
                const int kind = draw(3);
                truth.push_back(draw(10) == 0 ? 255 : kind);
                found.push_back(draw(4) == 0 ? draw(3) : kind);
            }
            bench.write(fmt::format("masks/00{}.npy", name), toNpy({{8, 8}, truth}));
            feeds.push_back({{"exact", oneHot(found, {1, 3, 8, 8}, true)},
                             {"other", oneHot(std::vector<int>(64), {1, 3, 8, 8}, true)}});
        }
        bench.recipe.data.labels = bench.path("masks");
        const TaskResult result = bench.compare(feeds).accuracy.task.value();
        QCOMPARE(result.name, "segmentation");
        COMPARE_NEAR(result.figures[0].ofFloat, 68.174603175, 1e-6);
        QCOMPARE(result.classes.size(), 3);
    }

    void errorRatesAreThoseOfJiwer() {
        const Names symbols = splitCharacters("_ abcehmnorstuéà");
        const auto spelled = [&](const std::string& text) {
            std::vector<int> picks;
            for (const std::string& letter : splitCharacters(text)) {
                const auto symbol = int(std::ranges::find(symbols, letter) - symbols.begin());
                picks.insert(picks.end(), {symbol, symbol, 0});
            }
            picks.resize(70);
            return oneHot(picks, {1, 70, std::ssize(symbols)}, false);
        };
        AnswerBench bench;
        bench.recipe.task.classNames = bench.write("symbols.txt", joined({symbols.begin() + 1, symbols.end()}, "\n"));
        bench.recipe.data.labels = bench.write("texts.tsv", "000.npz\tThe cat sat on a mat\n001.npz\tnée à tours\n");
        const TaskResult result =
            bench
                .compare({{{"exact", spelled("the cat sat on a mat")}, {"other", spelled("the bat sat on mat at")}},
                          {{"exact", spelled("née à tours")}, {"other", spelled("nee à tours")}}})
                .accuracy.task.value();
        QCOMPARE(result.name, "ctc");
        QCOMPARE(result.figures[0].ofFloat, 0);
        COMPARE_NEAR(result.figures[0].quantized, 16.129032258, 1e-6);
        COMPARE_NEAR(result.figures[1].quantized, 44.444444444, 1e-6);
        COMPARE_NEAR(result.figures[0].drop(), 16.129032258, 1e-6);
    }

    void signalRatioIgnoresStrengthAndOffset() {
        // The estimate is 5 + 3 * (reference + 0.1 * a wave at right angles to it).
        const std::vector<float> reference{1, -1, 1, -1};
        const std::vector<float> estimate{8.3F, 2.3F, 7.7F, 1.7F};
        COMPARE_NEAR(scaleInvariantSnrDb(reference, estimate), 20, 1e-4);
    }

    void perplexityIsThatOfTheNextTokens() {
        // The float model gives each next token a half, and the other model gives all four a quarter.
        const float high = std::log(3.F);
        AnswerBench bench;
        const TaskResult result =
            bench
                .compare({{{"input_ids", Tensor({1, 3}, Shape{0, 1, 2})},
                           {"exact", {{1, 3, 4}, std::vector<float>{0, high, 0, 0, 0, 0, high, 0, high, 0, 0, 0}}},
                           {"other", {{1, 3, 4}, std::vector<float>(12)}}}},
                         "logits")
                .accuracy.task.value();
        QCOMPARE(result.name, "language-model");
        COMPARE_NEAR(result.figures[0].ofFloat, 2, 1e-5);
        COMPARE_NEAR(result.figures[0].drop(), 100, 1e-3);
        COMPARE_NEAR(result.figures[1].quantized, 0.5 * std::log(2) + 0.5 * std::log(2. / 3), 1e-6);
    }

    void anEmbeddingThatMovesLosesItsNeighbours() {
        std::vector<Feed> feeds;
        const auto at = [](double angle) {
            std::vector<float> values(16);
            values[0] = float(std::cos(angle));
            values[1] = float(std::sin(angle));
            return Tensor({1, 16}, values);
        };
        // Each has one neighbour. The last moves from beside the third to beside the first, and takes both along.
        for (const auto& [before, after] : {std::pair(0., 0.), {0.2, 0.2}, {1., 1.}, {1.1, -0.1}})
            feeds.push_back({{"exact", at(before)}, {"other", at(after)}});
        const Accuracy accuracy = AnswerBench().compare(feeds, "embedding").accuracy;
        COMPARE_NEAR(accuracy.task.value().figures[0].quantized, 100 * (3 + std::cos(1.2)) / 4, 1e-4);
        QCOMPARE(accuracy.task->figures[1].quantized, 25);
        QCOMPARE(accuracy.mostChanged[0].position, 3);
    }

    void theIntervalIsThatOfTheBinomial() {
        // 40 of 400 answers change: -10 points, with a standard error of 1.5.
        std::vector<Feed> feeds;
        for (int i = 0; i < 400; ++i)
            feeds.push_back(
                {{"exact", oneHot({0}, {1, 2}, false)}, {"other", oneHot({i < 40 ? 1 : 0}, {1, 2}, false)}});
        AnswerBench bench;
        bench.recipe.task.name = "classification";
        const Figure figure = bench.compare(feeds).accuracy.task.value().figures[0];
        COMPARE_NEAR(figure.error, 1.5, 0.15);
        COMPARE_NEAR(figure.interval.at(0), -12.94, 0.5);
        COMPARE_NEAR(figure.interval.at(1), -7.06, 0.5);
        QVERIFY(figure.leavesOpen(9) && !figure.leavesOpen(1));
    }

    void anUnclearTaskIsNamedInANote() {
        ModelBuilder b;
        const Evaluation evaluation =
            AnswerBench().compare({{{"exact", b.random({1, 32})}, {"other", b.random({1, 32})}}});
        QVERIFY(!evaluation.accuracy.task);
        const auto found = std::ranges::find(evaluation.findings, "task-unclear", &Diagnostic::code);
        QVERIFY(found != evaluation.findings.end() && found->text().find("--task") != std::string::npos);
    }
};

EQUANT_SUITE(MetricsTest)

}  // namespace equant::test

#include "metrics_test.moc"
