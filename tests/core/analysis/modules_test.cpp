#include "core/analysis/modules.h"
#include "core/analysis/module_paths.h"
#include "core/base/random.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class ModulesTest : public QObject {
    Q_OBJECT

    /// Forty residual blocks of four nodes.
    static Graph blocks(bool isNamed) {
        ModelBuilder b;
        std::string tensor = b.conv("stem", b.input("x", {1, 2, 4, 4}), 2, 2);
        for (int block = 0; block < 40; ++block) {
            const auto name = [&](const char* part) {
                return isNamed ? fmt::format("/net/layer.{}/{}", block, part) : fmt::format("{}{}", part, block);
            };
            const std::string inner = b.node("Relu", {b.conv(name("a"), tensor, 2, 2)}, {}, name("relu"));
            tensor = b.node("Add", {b.conv(name("b"), inner, 2, 2), tensor}, {}, name("add"));
        }
        return b.finish({tensor});
    }

private Q_SLOTS:
    void blocksAreFoundByNameOrByStructure() {
        for (const bool isNamed : {true, false}) {
            const Graph graph = blocks(isNamed);
            const ModuleTree tree(graph);
            const auto parts = tree.partsOf(graph, tree.usuallyOpen());
            QCOMPARE(parts.size(), 41);
            QCOMPARE(parts[40].nodes, (std::vector<size_t>{157, 158, 159, 160}));
            QCOMPARE(parts[40].module->name, isNamed ? "layer.39" : "40");
        }
    }

    void whatPreparesAFloatInputIsNotAmongTheShapes() {
        ModelBuilder b;
        const std::string power = b.node("Sqrt", {b.node("Abs", {b.input("x", {2, 2})})});
        const Graph graph = b.finish({b.node("MatMul", {power, b.weights({2, 2})})});
        for (const ModulePath& path : modulePathsOf(graph))
            QVERIFY(path.empty() || path[0].kind != kShapesTitle.problem);
    }

    void partsAlwaysRunInOrder() {
        for (uint64_t seed = 0; seed < 50; ++seed) {
            Random random(seed);
            ModelBuilder b;
            Names tensors{b.input("x", {2, 2})};
            for (int i = 0; i < 30; ++i)
                tensors.push_back(b.node("MatMul", {tensors.back(), tensors[random.below(tensors.size())]}, {},
                                         fmt::format("m{}/n{}/{}", random.below(3), random.below(2), i)));
            const Graph graph = b.finish({tensors.back()});
            const ModuleTree tree(graph);
            const auto sources = sourcesOfNodes(graph);
            std::set<size_t> done;
            for (const auto& part : tree.partsOf(graph, {"m0/"})) {
                for (const size_t node : part.nodes)
                    QVERIFY(std::ranges::all_of(sources[node], [&](size_t source) { return done.contains(source); }) &&
                            done.insert(node).second);
            }
            QCOMPARE(done.size(), 30);
        }
    }
};

EQUANT_SUITE(ModulesTest)

}  // namespace equant::test

#include "modules_test.moc"
