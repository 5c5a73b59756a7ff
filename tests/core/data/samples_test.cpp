#include "core/base/zip.h"
#include "core/data/formats/npy.h"
#include "core/data/image/image.h"
#include "core/data/labels/labels.h"
#include "core/run/activation_cache.h"
#include "tests/core/data/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class SamplesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsArraysAsPeopleSaveThem_data() {
        QTest::addColumn<QByteArray>("file");
        const auto row = [](const char* name, const std::string& bytes) {
            QTest::newRow(name) << QByteArray::fromStdString(bytes);
        };
        const Tensor clean({1, 2, 1, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
        for (const DataType type : {DataType::Float, DataType::Double, DataType::Float16, DataType::UInt8})
            row(typeName(type).c_str(), toNpy(clean.cast(type)));
        row("no batch axis", toNpy(clean.reshaped({2, 1, 3})));
        row("channels last", npy("|i1", "1, 1, 3, 2", "\1\4\2\5\3\6"));
        row("Fortran order", npy("|u1", "1, 2, 1, 3", "\1\4\2\5\3\6", true));
        row("big-endian", npy(">i2", "1, 2, 1, 3", std::string("\0\1\0\2\0\3\0\4\0\5\0\6", 12)));
    }
    void readsArraysAsPeopleSaveThem() {
        QFETCH(QByteArray, file);
        const Workbench bench;
        const Path path = bench.write("日本 語/a b.npy", file.toStdString());
        for (const Path& data : {path, path.parent_path()}) {
            const Samples samples = opened({data}, takingInput({-1, 2, 1, 3}));
            QCOMPARE(samples.size(), 1);
            QVERIFY(samples.load(0).at("x") == Tensor({1, 2, 1, 3}, std::vector<float>{1, 2, 3, 4, 5, 6}));
        }
    }

    void readsStackedArraysForSeveralInputs() {
        const Workbench bench;
        Graph graph = takingInput({1, 2});
        graph.inputs.push_back({"rate", DataType::Int64, Shape{}});
        graph.inputs.push_back({"word", DataType::String, Shape{1}});
        const std::string x = toNpy(Tensor({3, 2}, std::vector<float>{1, 2, 3, 4, 5, 6}));
        const std::string rate = toNpy(Tensor::scalar<int64_t>(8000));
        const std::string words = npy("|S2", "3,", std::string("abc\0de", 6));
        writeZip(bench.path("all.npz"),
                 {{"x.npy", Bytes::of(x)}, {"rate.npy", Bytes::of(rate)}, {"word.npy", Bytes::of(words)}});
        const DataSpec apart{.inputs = {{"x", bench.write("x.npy", x)},
                                        {"rate", bench.write("r.npy", rate)},
                                        {"word", bench.write("w.npy", words)}}};
        for (const DataSpec& data : {DataSpec{bench.path("all.npz")}, apart}) {
            const Samples samples = opened(data, graph);
            QCOMPARE(samples.size(), 3);
            QVERIFY(samples.load(1).at("x") == Tensor({1, 2}, std::vector<float>{3, 4}));
            QVERIFY(samples.load(2).at("rate") == Tensor::scalar<int64_t>(8000));
            QCOMPARE(samples.load(1).at("word").strings(), Names{"c"});
        }
    }

    void readsTestDataSets() {
        const Workbench bench;
        // TensorProto: dims 1 and 2, type float, raw data 1.0 and 2.0.
        const std::string tensor("\x08\x01\x08\x02\x10\x01\x4A\x08\0\0\x80\x3F\0\0\0\x40", 16);
        bench.write("sets/test_data_set_0/input_0.pb", tensor);
        QVERIFY(opened({bench.path("sets")}, takingInput({1, 2})).load(0).at("x") ==
                Tensor({1, 2}, std::vector<float>{1, 2}));
    }

    void refusesBadSamplesByName_data() {
        QTest::addColumn<QByteArray>("file");
        QTest::addColumn<QString>("code");
        const auto row = [](const char* code, const std::string& bytes) {
            QTest::newRow(code) << QByteArray::fromStdString(bytes) << code;
        };
        row("nan-sample", toNpy(Tensor({1, 2}, std::vector<float>{1, NAN})));
        row("wrong-shape", toNpy(Tensor({1, 3}, std::vector<float>{1, 2, 3})));
        row("pickled-array", npy("|O", "1, 2", "\x80\x04"));
        row("not-npy", npy("<f4", "1, 2", "short"));
        row("bad-shape", npy("<f4", "99999999999, 99999999999", ""));
    }
    void refusesBadSamplesByName() {
        QFETCH(QByteArray, file);
        const Workbench bench;
        bench.write("data/a.npy", toNpy(Tensor({1, 2}, std::vector<float>{1, 2})));
        bench.write("data/b.npy", file.toStdString());
        const Diagnostic error =
            errorOf([&] { std::ignore = opened({bench.path("data")}, takingInput({1, 2})).load(1); });
        QTEST(QString::fromStdString(error.code), "code");
        QCOMPARE(error.file.filename(), "b.npy");
    }

    void decodesEveryKindOfImage() {
        for (const QImage::Format format : {QImage::Format_RGB888, QImage::Format_Grayscale8, QImage::Format_Indexed8,
                                            QImage::Format_RGBA64, QImage::Format_ARGB32}) {
            const Image image = decodeImage(encoded(filled({51, 51, 51}, format), "PNG"));
            QCOMPARE(image.pixels, std::vector<uint8_t>(48, 51));
        }
        QCOMPARE(errorOf([] { decodeImage("no image"); }).code, "bad-image");
    }

    void preprocessesAsConfigured() {
        const Image image = decodeImage(encoded(filled({10, 20, 30}), "PNG"));
        const Preprocessing options{.channelOrder = ChannelOrder::Bgr, .mean = {10, 0, 2}, .deviation = {2}};
        QCOMPARE(preprocess(image, options, {"x", DataType::Float, Shape{1, 3, 1, 2}}).toFloats(),
                 (std::vector<float>{10, 10, 10, 10, 4, 4}));
        QCOMPARE(preprocess(image, options, {"x", DataType::Float, Shape{1, 2, 1, 3}}).toFloats(),
                 (std::vector<float>{10, 10, 4, 10, 10, 4}));
        const Tensor boxed =
            preprocess(image, {.fit = Fit::Pad, .deviation = {1}}, {"x", DataType::Float, Shape{1, 1, 2, 4}});
        QCOMPARE(boxed.toFloats(), (std::vector<float>{114, 18, 18, 114, 114, 18, 18, 114}));
    }

    void labelsImagesByFolderAmongStrayFiles() {
        const Workbench bench;
        for (const char* name : {"dog/deep/2.PNG", "cat/10.png", "cat/9.png", "cat/._9.png"})
            bench.write(std::string("p/") + name, encoded(filled(Qt::red), "PNG"));
        bench.write("p/cat/Thumbs.db", "stray");
        const Samples samples = opened({bench.path("p")}, takingInput({1, 3, 4, 4}));
        QCOMPARE(samples.size(), 3);
        QCOMPARE(samples.name(0), "cat/9.png");
        QCOMPARE(std::pair(samples.label(1), samples.label(2)), std::pair(int64_t(0), int64_t(1)));
    }

    void readsLabelTables_data() {
        QTest::addColumn<QByteArray>("text");
        QTest::newRow("plain") << QByteArray("file,label\na.jpg,1\nb c.jpg,0\n");
        QTest::newRow("no header, other order") << QByteArray("b c.jpg,0\na.jpg,1");
        QTest::newRow("spreadsheet") << QByteArray(
            "\xEF\xBB\xBFMy labels\r\n\r\nImage;Class\r\na.jpg;1.0\r\n;\r\n\"b c.jpg\";0\r\n");
        QTest::newRow("tabs, label first") << QByteArray("y\tpath\n1\tphotos\\A.JPG\n0\tphotos\\b c.jpg\n");
        QTest::newRow("class names") << QByteArray("a.jpg,dog\nb c.jpg,cat\n");
        QTest::newRow("more columns") << QByteArray(",file,Label,size\n0,a.jpg,1,40\n1,b c.jpg,0,50\n");
        QTest::newRow("as numpy.savetxt writes") << QByteArray("1.000e+00\n0.000e+00\n");
        QTest::newRow("a bare list") << QByteArray("1\n0\n");
        QTest::newRow("a NumPy array") << QByteArray::fromStdString(toNpy(Tensor::list<int64_t>({1, 0})));
    }
    void readsLabelTables() {
        QFETCH(QByteArray, text);
        const Workbench bench;
        QCOMPARE(readLabels(bench.write(text.contains("NUMPY") ? "l.npy" : "l.csv", text.toStdString()),
                            {"a.jpg", "b c.jpg"})
                     .values,
                 (Shape{1, 0}));
    }

    void refusesAmbiguousLabels() {
        const auto codeFor = [](const char* text) {
            return errorOf([&] { parseLabelTable(text, {"a.jpg", "b.jpg", "c.jpg"}); }).code;
        };
        QCOMPARE(codeFor("a.jpg,1\nb.jpg,2\n"), "label-missing");
        QCOMPARE(codeFor("a.jpg\nb.jpg\nc.jpg\n"), "label-missing");
        QCOMPARE(codeFor("a.jpg,1\nb.jpg,2\nc.jpg,x\n"), "bad-label");
        QCOMPARE(codeFor("a.jpg,1\nb.jpg,2\nc.jpg,3\na.jpg,4\n"), "label-conflict");
        QCOMPARE(codeFor("a.jpg,1,2\nb.jpg,2,2\nc.jpg,3,2\n"), "label-column");
    }

    void cachesActivationsBeyondItsBudget() {
        ModelBuilder b;
        const Graph graph = smallCnn(b);
        const auto feeds = b.feeds(5);
        Context context;
        context.memoryBudget = 4000;
        ActivationCache cache{Samples(feeds), context};
        cache.advance(graph, {"relu1.out"});
        cache.advance(graph, {"sum.out"});
        QVERIFY(!cache.holds("relu1.out"));
        const Feed expected = Session(graph.extract({"sum.out"}), Execution::Tapped).run(feeds[4]);
        for (size_t i = 0; i < 512; ++i)
            COMPARE_NEAR(cache.get(4, {"sum.out"}).at("sum.out").floats()[i], expected.at("sum.out").floats()[i], 1e-5);

        FeedStore store(feeds.size(), 1000);
        for (size_t i = 0; i < feeds.size(); ++i) store.put(i, feeds[i]);
        QCOMPARE(store.bytesInMemory(), 768);
        QVERIFY(store.get(3, {"x"}) == feeds[3]);
    }
};

EQUANT_SUITE(SamplesTest)

}  // namespace equant::test

#include "samples_test.moc"
