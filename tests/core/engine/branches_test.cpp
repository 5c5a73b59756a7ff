#include "core/analysis/summary.h"
#include "core/store/project.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <utility>

namespace equant::test {

class BranchesTest : public QObject {
    Q_OBJECT

    using Body = std::shared_ptr<const Graph>;

    static std::string choose(ModelBuilder& b, const std::string& name, const Body& yes, const Body& no) {
        return b.node("If", {"flag"}, {{"then_branch", yes}, {"else_branch", no}}, name);
    }

    static Graph branchingModel(ModelBuilder& b) {
        b.input("flag", {}, DataType::Bool);
        const std::string outside = b.conv("outside", b.input("x", {1, 4, 4, 4}), 4, 4);
        const Body yes = b.body([&] {
            const std::string first = b.conv("yes", outside, 4, 4);
            const Body inner = b.body([&] { return b.conv("inner", first, 4, 4); });
            return choose(b, "nested", inner, b.body([&] { return b.node("Neg", {first}, {}, "never"); }));
        });
        // Only this branch sees values ten times as large.
        const Body no =
            b.body([&] { return b.conv("no", b.node("Mul", {outside, b.scalar(10)}, {}, "louder"), 4, 4); });
        const std::string chosen = choose(b, "choice", yes, no);
        Graph model = b.finish({chosen});
        model.outputs[0] = {chosen, DataType::Float, Shape{1, 4, 4, 4}};
        return model;
    }

    std::vector<Feed> feedsWith(bool flag) {
        std::vector<Feed> feeds = m_builder.feeds(24);
        for (Feed& feed : feeds) feed["flag"] = Tensor::scalar<uint8_t>(flag ? 1 : 0).cast(DataType::Bool);
        return feeds;
    }

    std::vector<Feed> bothWays() {
        std::vector<Feed> feeds = feedsWith(true);
        std::ranges::copy(feedsWith(false), std::back_inserter(feeds));
        return feeds;
    }

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = branchingModel(m_builder);

private Q_SLOTS:
    void eachBranchIsCalibratedOnItsOwnSamples() {
        for (const Precision activations : {Precision::Int8, Precision::Int16}) {
            const Document document = verify(m_bench.quantize(m_model, bothWays(), {.activations = activations}));
            QCOMPARE(document.evaluation->quantizedLayers, 4);
            saveProject(document, m_bench.path("p.equant"));
            const Graph exported = m_bench.exported(loadProject(m_bench.path("p.equant")));
            QCOMPARE(summarize(exported).operators.at("Conv"), 4);
            QVERIFY(countOps(exported.node("choice").bodies().at(0)->nodes, "DequantizeLinear") >= 2);
            QVERIFY(snrBetween(m_model, exported, feedsWith(true)) > 28);
            QVERIFY(snrBetween(m_model, exported, feedsWith(false)) > 28);
        }
    }

    void aBranchThatNoSampleTakesNeedsNoRanges() {
        const Document document = verify(m_bench.quantize(m_model, feedsWith(true)));
        QCOMPARE(document.evaluation->quantizedLayers, 4);
        QVERIFY(hasCode(document.findings(), "branch-not-taken"));
        QVERIFY(snrBetween(m_model, m_bench.exported(document), feedsWith(false)) > 28);
    }

    void layersInBranchesCanBeKeptInFloat() {
        const Document document =
            m_bench.quantize(m_model, bothWays(), {.preset = Preset::Fast, .keepFloat = {"inner"}});
        QCOMPARE(document.plan->quantizedLayers(*document.graph), 3);
        const Document off = applyEdit(document, edits::Dequantize{});
        QVERIFY(snrBetween(m_model, m_bench.exported(off), bothWays()) > 100);
    }

    void layersInALoopAreReported() {
        ModelBuilder b;
        const std::string x = b.input("x", {1, 4, 4, 4});
        b.node("Loop", {}, {{"body", b.body([&] { return b.conv("again", x, 4, 4); })}});
        QVERIFY(hasCode(summarize(b.graph()).findings, "layers-in-body"));
        QVERIFY(!hasCode(summarize(m_model).findings, "layers-in-body"));
    }
};

EQUANT_SUITE(BranchesTest)

}  // namespace equant::test

#include "branches_test.moc"
