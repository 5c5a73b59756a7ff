#include "core/graph/model_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// Models that no exporter writes. They are spelled out in protobuf's wire format, with onnx.proto's field numbers.
class BadModelsTest : public QObject {
    Q_OBJECT

    static std::string varint(uint64_t value) {
        return value < 128 ? std::string(1, char(value)) : char(value | 128) + varint(value >> 7);
    }
    static std::string field(uint64_t key, uint64_t value) { return varint(key << 3) + varint(value); }
    static std::string field(uint64_t key, const std::string& bytes) {
        return varint(key << 3 | 2) + varint(bytes.size()) + bytes;
    }

    static std::string node(const std::string& op, const std::string& from, const std::string& to) {
        return field(1, from) + field(2, to) + field(4, op);
    }
    static std::string call(const std::string& function, const std::string& from, const std::string& to) {
        return node(function, from, to) + field(7, "local");
    }
    static std::string opsets(uint64_t key) {
        return field(key, field(2, 17)) + field(key, field(1, "local") + field(2, 1));
    }

    /// A model from "x" to "y", with these other fields of its graph.
    static std::string model(const std::string& graph) {
        return field(1, 8) + field(7, graph + field(11, field(1, "x")) + field(12, field(1, "y"))) + opsets(8);
    }

    /// A model that adds the tensor "w", of `count` elements.
    static std::string withWeight(uint64_t count, const std::string& data, DataType type = DataType::Float) {
        return model(field(1, node("Add", "x", "y") + field(1, "w")) +
                     field(5, field(1, count) + field(2, uint64_t(type)) + field(8, "w") + data));
    }

    static std::string storedAt(const std::string& location, const std::string& key = "offset",
                                const std::string& value = "0") {
        return field(14, 1) + field(13, field(1, "location") + field(2, location)) +
               field(13, field(1, key) + field(2, value));
    }

    /// A function from "a" to "c" that calls another twice.
    static std::string doubling(const std::string& name, const std::string& called) {
        return field(25, field(1, name) + field(10, "local") + field(4, "a") + field(5, "c") + opsets(9) +
                             field(7, call(called, "a", "b")) + field(7, call(called, "b", "c")));
    }

    static std::string nestedIfs(int depth) {
        std::string graph = field(1, node("Relu", "x", "y"));
        while (depth-- > 0)
            graph = field(1, node("If", "x", "y") + field(5, field(1, "then_branch") + field(20, 5) + field(6, graph)));
        return model(graph);
    }

private Q_SLOTS:
    void theCauseAndTheFileAreNamed_data() {
        QTest::addColumn<QByteArray>("bytes");
        QTest::addColumn<QString>("says");
        const auto row = [](const char* name, const std::string& bytes, const char* says) {
            QTest::newRow(name) << QByteArray::fromStdString(bytes) << says;
        };
        row("model.tflite", std::string("\x1C\0\0\0TFL3", 8), "TensorFlow Lite");
        row("model.h5", "\x89HDF\r\n", "Keras");
        row("model.pkl", "\x80\x04\x95", "PyTorch");
        row("model.gguf", "GGUF\3", "GGUF");
        row("model.safetensors", std::string("\x40\0\0\0\0\0\0\0{\"a\"", 12), "safetensors");
        row("model.param", "7767517\n3 3\n", "ncnn");
        row("frozen.pb", field(1, field(1, "x") + field(2, "Placeholder")), "TensorFlow");
        row("net.caffemodel", field(1, "LeNet"), "Caffe");
        row("page.onnx", "\n\n<!DOCTYPE html>\n<html>", "web page");

        row("too few bytes", withWeight(2, field(9, "1234")), "'w' has the shape [2], which disagrees");
        row("too many bytes", withWeight(2, field(9, "123456789012")), "disagrees");
        row("too few listed values", withWeight(2, field(7, 5), DataType::Int64), "disagrees");
        row("too few strings", withWeight(2, field(6, "a"), DataType::String), "disagrees");
        row("a negative size", withWeight(uint64_t(-2), ""), "negative");
        row("beyond the size limit", withWeight((uint64_t(1) << 40) + 1, ""), "more than 1099511627776 elements");

        row("missing data", withWeight(2, storedAt("gone.bin")), "'gone.bin', which is missing");
        row("data of another length", withWeight(1, storedAt("w.bin", "length", "8")), "disagrees");
        row("data beyond the end", withWeight(2, storedAt("w.bin", "offset", "4")), "beyond the end");
        row("data before the start", withWeight(1, storedAt("w.bin", "offset", "-4")), "beyond the end");
        row("data in the folder above", withWeight(2, storedAt("sub/../../other.bin")), "outside the model's folder");
        row("data at an absolute path", withWeight(2, storedAt("/nowhere/w.bin")), "outside the model's folder");
        row("data behind a link", withWeight(2, storedAt("link.bin")), "outside the model's folder");
        row("data in a linked folder", withWeight(2, storedAt("up/other.bin")), "outside the model's folder");

        row("a node that reads itself", model(field(1, node("Relu", "y", "y"))), "depends on its own output");
        row("a tensor made twice", model(field(1, node("Relu", "x", "y")) + field(1, node("Abs", "x", "y"))),
            "more than once");
        row("bodies beyond the nesting limit", nestedIfs(40), "not an ONNX model");
        const std::string caller = model(field(1, call("f0", "x", "y")));
        row("a function that calls itself", caller + doubling("f0", "f0"), "call themselves");
        std::string functions;
        for (int i = 0; i < 40; ++i) functions += doubling(fmt::format("f{}", i), fmt::format("f{}", i + 1));
        row("functions that expand to a trillion nodes", caller + functions, "2000000 nodes");
    }
    void theCauseAndTheFileAreNamed() {
        QFETCH(QByteArray, bytes);
        QFETCH(QString, says);
        const Workbench bench;
        bench.write("other.bin", "12345678");
        bench.write("model/w.bin", "12345678");
        if (bytes.contains("link.bin") || bytes.contains("up/")) {
            SKIP_WITHOUT_LINKS();
            std::filesystem::create_symlink("../other.bin", bench.path("model/link.bin"));
            std::filesystem::create_symlink("..", bench.path("model/up"));
        }
        const Path file = bench.write(std::string("model/") + QTest::currentDataTag(), bytes.toStdString());
        const Diagnostic error = errorOf([&] { openModel(file); });
        QVERIFY2(QString::fromStdString(substitute(error.problem, error.arguments)).contains(says),
                 error.text().c_str());
        QCOMPARE(error.file, file);
    }

    void bodiesNestUpToTheLimit() {
        QCOMPARE(loadModel(Workbench().write("deep.onnx", nestedIfs(30))).graph.nodes.at(0).op, "If");
    }

    void aModelCutAtAnyByteIsRefused() {
        const Workbench bench;
        const std::string whole = withWeight(2, field(9, "12345678"));
        // What follows the first opset is one that the model does not use.
        for (size_t size = 1; size < whole.size() - opsets(8).size() + field(8, field(2, 17)).size(); ++size)
            QCOMPARE(errorOf([&] { loadModel(bench.write("cut.onnx", whole.substr(0, size))); }).code, "not-onnx");
        QCOMPARE(loadModel(bench.write("whole.onnx", whole)).graph.constants.size(), 1);
    }

    void externalDataThatIsAnLfsPointerIsNamed() {
        const Workbench bench;
        const Path data = bench.write("w.bin", "version https://git-lfs.github.com/spec/v1\n");
        const Diagnostic error = errorOf([&] { loadModel(bench.write("m.onnx", withWeight(2, storedAt("w.bin")))); });
        QCOMPARE(error.code, "lfs-pointer");
        QCOMPARE(error.file, data);
    }

    void aModelAndItsDataMayBeLinksIntoOneStore() {
        SKIP_WITHOUT_LINKS();
        const Workbench bench;
        std::filesystem::create_directory(bench.path("snapshot"));
        std::filesystem::create_symlink(bench.write("blobs/1", withWeight(2, storedAt("w.bin"))),
                                        bench.path("snapshot/m.onnx"));
        std::filesystem::create_symlink(bench.write("blobs/2", "12345678"), bench.path("snapshot/w.bin"));
        QCOMPARE(loadModel(bench.path("snapshot/m.onnx")).graph.constants.at("w").bytes().view, "12345678");
    }
};

EQUANT_SUITE(BadModelsTest)

}  // namespace equant::test

#include "bad_models_test.moc"
