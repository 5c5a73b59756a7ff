#include "core/packing/rounding.h"

#include "core/packing/allocation.h"
#include "core/quant/pairs.h"
#include "tests/support/model_builder.h"
#include "tests/support/suite.h"

namespace equant::test {

class PackedRoundingTest : public QObject {
    Q_OBJECT

    static autodiff::MatrixView viewOf(const Tensor& matrix) {
        return {matrix.floats().data(), size_t(matrix.shape()[0]), size_t(matrix.shape()[1])};
    }

    static Graph layerOf(const Tensor& weights) {
        ModelBuilder b;
        return b.finish(
            {b.node("MatMul", {b.input("x", {kUnknownSize, weights.shape()[0]}), b.constant(weights)}, {}, "layer")});
    }

    static double snrOf(const Tensor& weights, const PackedForm& form, const Tensor& input) {
        const Graph model = layerOf(weights);
        return snrBetween(model, lowerPacked(model, {{"layer", {.precision = form.precision, .forms = {form}}}}),
                          {{{"x", input}}});
    }

private Q_SLOTS:
    void weightsOnTheGridArePackedExactly() {
        // From -1.5 to 6 in steps of 0.5, so the zero point is 3.
        std::vector<float> values(16);
        for (size_t i = 0; i < values.size(); ++i) values[i] = 0.5F * float(i) - 1.5F;
        const PackedForm form = packWeights({values.data(), 16, 1}, Precision::Int4, {16}, {}, nullptr, {});
        QCOMPARE(form.codes.toIntegers(), (Shape{0x10, 0x32, 0x54, 0x76, 0x98, 0xBA, 0xDC, 0xFE}));
        QCOMPARE(form.scales.toFloats(), std::vector{0.5F});
        QCOMPARE(form.zeroPoints.toIntegers(), Shape{3});
        QCOMPARE(form.noise, 0);
    }

    /// A bit gives 6 dB. A block of normal values spans about four deviations, and a whole column six.
    void everyFormRunsAsItsWidthPromises() {
        ModelBuilder b;
        for (const int64_t inputs : {32, 75, 160}) {
            const Tensor weights = b.random({inputs, 200});
            std::vector<float> factors = b.random({inputs}, 0.1F).toFloats();
            for (float& factor : factors) factor += 1;
            for (const auto& [precision, least] :
                 {std::pair(Precision::Int4, 20), {Precision::Int8, 38}, {Precision::Dynamic, 35}}) {
                for (const bool isSigned : {false, true})
                    QVERIFY(
                        snrOf(weights,
                              packWeights(viewOf(weights), precision, {32, isSigned, isSigned}, factors, nullptr, {}),
                              b.random({9, inputs})) > least);
            }
        }
    }

    void aHugeTokenCostsTheOthersNothing() {
        ModelBuilder b;
        const Tensor weights = b.random({64, 8});
        const Graph model = layerOf(weights);
        const PackedForm form =
            packWeights(viewOf(weights), Precision::Dynamic, {.boundsPairs = true}, {}, nullptr, {});
        const Session packed(lowerPacked(model, {{"layer", {.precision = form.precision, .forms = {form}}}}));
        const Feed feed{{"x", scaledAlong(b.random({2, 64}), 0, std::vector{1e4F, 1.F})}};
        const Tensor exact = Session(model).run(feed).begin()->second.row(1);
        const Tensor got = packed.run(feed).begin()->second.row(1);
        for (size_t i = 0; i < exact.size(); ++i) COMPARE_NEAR(got.floats()[i], exact.floats()[i], 0.5);
    }

    void compensationPaysOnInputsThatGoTogether() {
        ModelBuilder b;
        const Session mixing(layerOf(b.random({16, 96})));
        const auto inputs = [&](int64_t tokens) { return mixing.run({{"x", b.random({tokens, 16})}}).begin()->second; };
        const InputMoments moments = InputMoments::of(std::vector{inputs(2000)}, true, {}).value();
        const Tensor weights = b.random({96, 300});
        const Tensor unseen = inputs(50);
        const auto snrWith = [&](const InputMoments* known) {
            return snrOf(weights, packWeights(viewOf(weights), Precision::Int4, {}, {}, known, {}), unseen);
        };
        // Only a sixth of the errors cannot be made up for, which would be 7.8 dB.
        QVERIFY(snrWith(&moments) > snrWith(nullptr) + 5);

        const PackedForm bounded =
            packWeights(viewOf(weights), Precision::Dynamic, {.boundsPairs = true}, {}, &moments, {});
        const Shape codes = bounded.codes.toIntegers();
        forEachPair(bounded.codes.shape(), 0, [&](size_t first, size_t second, size_t) {
            QVERIFY(std::abs(codes[first] + codes[second]) <= 128);
        });
    }

    void bytesGoWhereTheySaveMost() {
        const auto site = [](double divergence, double bytes) {
            return PackedSite{{}, {{Precision::Int4, {divergence, bytes}}, {Precision::Int8, {0, 2 * bytes}}}};
        };
        // They save 2, 3 and 1 for each byte, and cost 17 bytes at first.
        const std::vector sites{site(20, 10), site(15, 5), site(2, 2)};
        QCOMPARE(sweep(sites, &PackedCosts::bytes).at(2),
                 (Allocation{Precision::Int8, Precision::Int8, Precision::Int4}));
        QCOMPARE(sweep(sites, &PackedCosts::bytes, 25).back(),
                 (Allocation{Precision::Int4, Precision::Int8, Precision::Int8}));
    }
};

EQUANT_SUITE(PackedRoundingTest)

}  // namespace equant::test

#include "rounding_test.moc"
