#include "core/quant/quantizer.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class QuantizerTest : public QObject {
    Q_OBJECT

    /// Random values, with every third exactly between two codes and some far outside.
    static Tensor withTies(ModelBuilder& builder, const Shape& shape, const Quantizer& quantizer) {
        std::vector<float> values = builder.random(shape, 1.5F).toFloats();
        quantizer.forEachRun(shape, [&](size_t offset, size_t length, size_t index) {
            const float scale = quantizer.scales[index];
            for (size_t i = offset; i < offset + length; ++i) {
                if (i % 3 == 0) values[i] = (std::floor(values[i] / scale) + 0.5F) * scale;
                if (i % 17 == 0) values[i] *= 50;
            }
        });
        return {shape, std::move(values)};
    }

private Q_SLOTS:
    void rounds_data() {
        QTest::addColumn<int>("rounding");
        QTest::addColumn<QList<float>>("expected");
        QTest::newRow("ties go to even") << int(Rounding::HalfEven) << QList<float>{1, 2, -1, -2, 0.5F, -64, 63.5F};
        QTest::newRow("ties go away from zero")
            << int(Rounding::HalfAway) << QList<float>{1.5F, 2, -1.5F, -2, 0.5F, -64, 63.5F};
        QTest::newRow("ties go up") << int(Rounding::HalfUp) << QList<float>{1.5F, 2, -1, -1.5F, 0.5F, -64, 63.5F};
    }
    void rounds() {
        QFETCH(int, rounding);
        const Quantizer quantizer{{.isSigned = true, .rounding = Rounding(rounding)}, {0.5F}, {0}};
        QList<float> got;
        for (const float value : {1.25F, 1.75F, -1.25F, -1.75F, 0.7F, -900.F, 900.F}) got << quantizer.fake(value);
        QTEST(got, "expected");
    }

    void fitsScalesAndZeroPoints() {
        const auto fitted = [](const Scheme& scheme, Range range) {
            const Quantizer quantizer = Quantizer::fit(scheme, range);
            return std::pair(quantizer.scales[0], quantizer.zeroPoints[0]);
        };
        QCOMPARE(fitted({}, {-51, 204}), std::pair(1.F, 51));
        QCOMPARE(fitted({}, {100, 510}), std::pair(2.F, 0));
        QCOMPARE(fitted({.isSigned = true}, {-51, 204}), std::pair(1.F, -77));
        QCOMPARE(fitted({.symmetric = true}, {-254, 3}), std::pair(2.F, 128));
        QCOMPARE(fitted({Precision::Int4, true, true}, {-1, 14}), std::pair(2.F, 0));
        QCOMPARE(fitted({.isSigned = true, .symmetric = true, .powerOfTwo = true}, {-1, 40}), std::pair(0.5F, 0));
        QCOMPARE(fitted({.isSigned = true, .symmetric = true, .usedBits = 6}, {-62, 1}), std::pair(2.F, 0));
    }

    void packsNibblesLowFirst() {
        QCOMPARE(packIntegers(DataType::Int4, {3}, std::vector{1, -2, 7}).bytes().view, "\xE1\x07");
    }

    void equalsOnnxRuntimeBitForBit() {
        const Shape shape{4, 8, 10};
        for (uint64_t seed = 0; seed < 168; ++seed) {
            const Scheme scheme{Precision(seed % 4), seed / 4 % 2 == 0, seed / 8 % 2 == 0, seed / 16 % 2 == 0};
            const size_t layout = scheme.precision == Precision::Float8 ? seed % 3 % 2 : seed % 3;
            const Quantizer like{.axis = layout == 0 ? std::nullopt : std::optional(1),
                                 .blockSize = layout == 2 ? 4 : 0};
            Random random(seed);
            std::vector<Range> ranges(elementCount(like.scaleShape(shape)));
            for (Range& range : ranges) range = {-3 * random.unit(), 0.1F + 3 * random.unit()};
            const Quantizer quantizer = Quantizer::fit(scheme, ranges, like.axis, like.blockSize);

            ModelBuilder b(seed, 21);
            const Tensor values = withTies(b, shape, quantizer);
            const std::string scale = b.constant(Tensor(like.scaleShape(shape), quantizer.scales));
            const std::string zero =
                b.constant(packIntegers(quantizer.storage(), like.scaleShape(shape), quantizer.zeroPoints));
            const Attributes attributes{{"axis", int64_t(1)}, {"block_size", like.blockSize}};
            const std::string codes = b.node("QuantizeLinear", {b.input("x", shape), scale, zero}, attributes);
            const std::string theirs = b.node("DequantizeLinear", {codes, scale, zero}, attributes);
            const std::string ours =
                b.node("DequantizeLinear", {b.constant(quantizer.encode(values, quantizer.storage())), scale, zero},
                       attributes);
            const Feed results = Session(b.finish({theirs, ours}), Execution::Literal).run({{"x", values}});
            const std::string which = fmt::format("seed {}", seed);
            QVERIFY2(results.at(theirs).toFloats() == quantizer.fake(values).toFloats(), which.c_str());
            QVERIFY2(results.at(theirs).toFloats() == results.at(ours).toFloats(), which.c_str());
        }
    }
};

EQUANT_SUITE(QuantizerTest)

}  // namespace equant::test

#include "quantizer_test.moc"
