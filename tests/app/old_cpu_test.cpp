#include "core/base/json.h"
#include "core/graph/model_file.h"
#include "core/quant/lowering.h"
#include "tests/app/program.h"
#include "tests/support/suite.h"

namespace equant::test {

/// Runs exports on an emulated Haswell, which has AVX2 and no VNNI.
class OldCpuTest : public QObject {
    Q_OBJECT

    double snrOnHaswell(const Graph& model, const std::vector<Feed>& feeds, const std::string& target) const {
        const Document document = m_bench.quantize(model, feeds, {.target = target});
        saveModel(lower(*document.graph, *document.plan, document.target), m_bench.path("out.onnx"));
        QProcess emulator;
        emulator.setWorkingDirectory(m_bench.path("").c_str());
        emulator.start("qemu-x86_64", {"-cpu", "Haswell", QCoreApplication::applicationDirPath() + "/equant", "compare",
                                       "model.onnx", "out.onnx", "--data", "data", "--json"});
        emulator.waitForFinished(-1);
        const Json result = Json::parse(emulator.readAllStandardOutput().toStdString());
        return result["latency"]["cpu"].get<std::string>().ends_with("(no VNNI)")
                   ? result["accuracy"]["outputs"][0]["snrDb"].get<double>()
                   : NAN;
    }

    Workbench m_bench;

private Q_SLOTS:
    void boundedPairsDoNotOverflowWhereUnboundedOnesDo() {
#ifndef __x86_64__
        QSKIP("Only x86 overflows.");
#endif
        // Large inputs and weights of one sign, through each kernel: an odd number of inputs, the fast convolution,
        // groups, depthwise with and without a multiplier, and both matrix products.
        ModelBuilder b;
        const auto positive = [&](const Shape& shape) {
            std::vector<float> values = b.random(shape, 0.1F).toFloats();
            for (float& value : values) value = (value + 1) * float(shape[0]) / float(values.size());
            return Tensor(shape, values);
        };
        std::string tensor = b.input("x", {1, 3, 6, 6});
        for (const auto& [shape, groups] : std::vector<std::pair<Shape, int64_t>>{{{16, 3, 3, 3}, 1},
                                                                                  {{16, 16, 3, 3}, 1},
                                                                                  {{16, 1, 3, 3}, 16},
                                                                                  {{32, 1, 3, 3}, 16},
                                                                                  {{6, 16, 3, 3}, 2},
                                                                                  {{6, 1, 3, 3}, 6}})
            tensor = b.node("Conv", {tensor, b.constant(positive(shape))}, {{"group", groups}, {"pads", Shape(4, 1)}});
        tensor =
            b.node("Gemm", {b.node("Flatten", {tensor}), b.constant(positive({9, 216}))}, {{"transB", int64_t(1)}});
        const Graph model = b.finish({b.node("MatMul", {tensor, b.constant(positive({9, 4}))})});
        std::vector<Feed> feeds(8);
        for (Feed& feed : feeds) feed["x"] = positive({1, 3, 6, 6});
        QCOMPARE_GT(snrOnHaswell(model, feeds, "ort"), 40);
        QCOMPARE_LT(snrOnHaswell(model, feeds, "ort-vnni"), 30);
    }
};

EQUANT_SUITE(OldCpuTest)

}  // namespace equant::test

#include "old_cpu_test.moc"
