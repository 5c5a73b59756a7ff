#include "core/base/text.h"
#include "core/base/zip.h"
#include "core/data/formats/npy.h"
#include "core/data/samples/sample_source.h"
#include "tests/core/data/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

/// Data in the forms that other tools take.
class FormsTest : public QObject {
    Q_OBJECT

    static std::string raw(std::vector<float> values) {
        return std::string(Tensor::list(std::move(values)).bytes().view);
    }
    static std::vector<float> valuesOf(const Samples& samples, size_t sample, const std::string& input = "x") {
        return samples.load(sample).at(input).toFloats();
    }

private Q_SLOTS:
    void aListStandsForJustItsFiles_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("plain") << QByteArray("./set/b c.raw\nset/a.raw\n");
        QTest::newRow("from Windows") << QByteArray("\xEF\xBB\xBF\"set\\b c.raw\"\r\n\r\nset\\a.raw \r\n");
        QTest::newRow("as QNN has it") << QByteArray("#y\n%y\n\"x:=set/b c.raw\"\nx:=set/a.raw");
    }
    void aListStandsForJustItsFiles() {
        QFETCH(QByteArray, text);
        const Workbench bench;
        bench.write("set/a.raw", raw({1, 2}));
        bench.write("set/b c.raw", raw({3, 4}));
        bench.write("set/unlisted.raw", raw({5, 6}));
        const DataSpec data{bench.write("list.txt", text.toStdString())};
        const Samples samples = opened(data, takingInput({1, 2}));
        QCOMPARE(samples.size(), 2);
        QCOMPARE(samples.name(0), "b c.raw");
        QCOMPARE(valuesOf(samples, 0), (std::vector<float>{3, 4}));
        QVERIFY(contains(filesOf(data), bench.path("set/a.raw")) &&
                !contains(filesOf(data), bench.path("set/unlisted.raw")));
    }

    void aListMayFeedSeveralInputsOrGiveLabels() {
        const Workbench bench;
        bench.write("a.raw", raw({1, 2}));
        bench.write("b.raw", raw({3}));
        Graph two = takingInput({1, 2});
        two.inputs.push_back({"gain", DataType::Float, Shape{1}});
        for (const char* line : {"a.raw b.raw", "gain:=b.raw x:=a.raw"})
            QCOMPARE(valuesOf(opened({bench.write("two.txt", line)}, two), 0, "gain"), std::vector<float>{3});
        QCOMPARE(errorOf([&] { opened({bench.write("two.txt", "a.raw")}, two); }).code, "listed-inputs");
        QCOMPARE(opened({bench.write("val.txt", "a.raw 1\n")}, takingInput({1, 2})).label(0), 1);
        const Diagnostic gone = errorOf([&] { opened({bench.write("l.txt", "a.raw\nc.raw")}, takingInput({1, 2})); });
        QCOMPARE(gone.arguments, (Names{"2", "c.raw"}));
    }

    void rawValuesTakeTheInputsShape() {
        const Workbench bench;
        const Path file = bench.write("six.raw", raw({1, 2, 3, 4, 5, 6}));
        QCOMPARE(valuesOf(opened({file}, takingInput({kUnknownSize, 2})), 2), (std::vector<float>{5, 6}));
        QCOMPARE(opened({file}, takingInput({1, kUnknownSize, 2})).load(0).at("x").shape(), (Shape{1, 3, 2}));
        QCOMPARE(errorOf([&] { opened({file}, takingInput({1, 4})); }).code, "raw-size");
        QCOMPARE(errorOf([&] { opened({file}, takingInput({1, kUnknownSize, kUnknownSize})); }).code, "raw-shape-open");
    }

    void anArchiveMayHoldSamplesAndLabelsUnderAnyNames() {
        const Workbench bench;
        const auto npyOf = [](const Tensor& tensor) { return Bytes::of(toNpy(tensor)); };
        const Bytes test = npyOf(Tensor({3, 2}, std::vector<float>{1, 2, 3, 4, 5, 6}));
        const Bytes truth = npyOf(Tensor::list(Shape{1, 0, 1}));
        writeZip(bench.path("two.npz"), {{"arr_0.npy", test}, {"arr_1.npy", truth}});
        writeZip(bench.path("keras.npz"), {{"x_test.npy", test},
                                           {"y_test.npy", truth},
                                           {"x_train.npy", npyOf(Tensor({3, 2}, std::vector<float>(6)))},
                                           {"y_train.npy", npyOf(Tensor::list(Shape{0, 0, 0}))}});
        for (const char* name : {"two.npz", "keras.npz"}) {
            const Samples samples = opened({bench.path(name)}, takingInput({1, 2}));
            QCOMPARE(valuesOf(samples, 2), (std::vector<float>{5, 6}));
            QCOMPARE(samples.label(2), 1);
            QCOMPARE(hasCode(samples.findings(), "array-chosen"), name == std::string("keras.npz"));
        }
    }

    void severalPathsAreAllRead() {
        const Workbench bench;
        bench.write("day/0.raw", raw({1, 2}));
        bench.write("night/0.raw", raw({3, 4}));
        const Path labels = bench.write("labels.csv", "night/0.raw,0\nday/0.raw,1\n");
        const Samples samples = opened(
            {.path = bench.path("day"), .labels = labels, .morePaths = {bench.path("night")}}, takingInput({1, 2}));
        QCOMPARE(valuesOf(samples, 1), (std::vector<float>{3, 4}));
        QCOMPARE(samples.label(0), 1);
    }

    void labelsFollowSamplesThatWereConverted() {
        QCOMPARE(parseLabelTable("b.JPEG 0\na.JPEG 3\n", {"a.npy", "b.npy"}).values, (Shape{3, 0}));
    }

    void anInfinityIsRefusedUnlessItIsAMask() {
        const Workbench bench;
        ModelBuilder b;
        const std::string scores =
            b.node("Add", {b.node("MatMul", {b.input("x", {1, 2}), b.weights({2, 2})}), b.input("mask", {1, 2})});
        const Graph model = b.finish({b.node("MatMul", {b.node("Softmax", {scores}), b.weights({2, 2})})});
        const Tensor sound({1, 2}, std::vector<float>{1, 2});
        const Tensor infinite({1, 2}, std::vector<float>{0, -INFINITY});
        QCOMPARE(opened({bench.saveFeeds({{{"x", sound}, {"mask", infinite}}})}, model).size(), 1);
        const Diagnostic error =
            errorOf([&] { opened({bench.saveFeeds({{{"x", infinite}, {"mask", sound}}})}, model); });
        QCOMPARE(error.code, "infinite-sample");
        QCOMPARE(error.file.filename(), "000.npz");
    }

    void aSampleThatChangesDuringTheWorkIsNoticed() {
        const Workbench bench;
        bench.write("set/a.raw", raw({1, 2}));
        const Samples samples = opened({bench.path("set")}, takingInput({1, 2}));
        bench.write("set/a.raw", raw({1, 3}));
        QCOMPARE(errorOf([&] { std::ignore = samples.load(0); }).code, "sample-changed");
    }
};

EQUANT_SUITE(FormsTest)

}  // namespace equant::test

#include "forms_test.moc"
