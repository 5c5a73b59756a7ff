#include "core/store/saved_statistics.h"

#include "core/store/project.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class SavedStatisticsTest : public QObject {
    Q_OBJECT

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = smallCnn(m_builder, 20);
    std::vector<Feed> m_feeds = m_builder.feeds(31);

private Q_SLOTS:
    void mergedShardsCalibrateLikeTheWholeSet() {
        const Document whole = m_bench.quantize(m_model, m_feeds);
        Recipe recipe{.preset = Preset::Fast};
        for (size_t shard = 0; shard < 3; ++shard) {
            recipe.statistics.push_back(m_bench.path(fmt::format("part{}", shard)));
            saveStatistics(collectStatistics(whole, whole.recipe, {shard, 3}, {}), recipe.statistics.back());
        }
        QCOMPARE(collectStatistics(whole, recipe, {}, {}).samples, 31);
        const Document reused = m_bench.quantize(m_model, {m_feeds[0]}, recipe);
        for (const auto& [name, statistics] : whole.statistics)
            QVERIFY(reused.statistics.at(name)->histogram == statistics->histogram);
        QVERIFY(reused.plan->groups == whole.plan->groups);
    }

    void refusesFilesThatDoNotBelong() {
        const Document document = m_bench.quantize(m_model, m_feeds);
        const auto errorWith = [&](const std::vector<Path>& files) {
            return errorOf([&] { m_bench.quantize(m_model, m_feeds, {.statistics = files}); });
        };
        saveStatistics({.model = "xxh3:0", .samples = 1}, m_bench.path("other"));
        QCOMPARE(errorWith({m_bench.path("other")}).code, "statistics-of-other-model");
        saveProject(document, m_bench.path("project"));
        QCOMPARE(errorWith({m_bench.path("project")}).code, "not-statistics");
        QCOMPARE(errorWith({m_bench.write("empty", "")}).file, m_bench.path("empty"));
        for (const char* preset : {"imagenet", "raw"})
            saveStatistics({document.source.hash, 1, preprocessingPreset(preset)}, m_bench.path(preset));
        QCOMPARE(errorWith({m_bench.path("imagenet"), m_bench.path("raw")}).code, "statistics-of-other-preprocessing");
        QCOMPARE(errorOf([&] { collectStatistics(document, document.recipe, {40, 50}, {}); }).code, "empty-shard");
    }

    void aFileOfVersion1StillOpens() {
        SavedStatistics total{.model = "xxh3:65dee8b1c0809615"};
        mergeSavedStatistics(total, {.statistics = {testData("version-1.statistics")}});
        QCOMPARE(total.samples, 2);
        const TensorStatistics& input = *total.tensors.at("x");
        QCOMPARE(input.range, (Range{-2, 3}));
        QCOMPARE(input.mean(0), 2.0);
        QCOMPARE(input.histogram.zeros, 1);
        QCOMPARE(input.histogram.total(), 4);
    }
};

EQUANT_SUITE(SavedStatisticsTest)

}  // namespace equant::test

#include "saved_statistics_test.moc"
