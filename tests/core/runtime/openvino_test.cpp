#include "core/engine/exporting.h"
#include "core/runtime/openvino_library.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class OpenVinoTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() {
        if (!qEnvironmentVariableIsSet("EQUANT_OPENVINO")) QSKIP("EQUANT_OPENVINO names no folder of its libraries.");
        QVERIFY(OpenVinoLibrary::find() != nullptr);
    }

    void anExportIsMeasuredAndTimedThere() {
        ModelBuilder b;
        const Graph model = smallCnn(b);
        const Workbench bench;
        const Document document =
            verify(bench.quantize(model, b.feeds(40), {.preset = Preset::Fast, .target = "openvino"}));
        const Evaluation& evaluation = document.evaluation.value();
        QCOMPARE(evaluation.runtime, "openvino");
        QVERIFY(!evaluation.simulated);
        QVERIFY(evaluation.latency.value().quantizedMs > 0);
        // Eight bits give at most 50 dB, and a model that computes something else gives next to none.
        const double snr = evaluation.accuracy.worstSnrDb();
        QVERIFY2(snr > 20 && snr < 50, qPrintable(QString::number(snr)));
    }
};

EQUANT_SUITE(OpenVinoTest)

}  // namespace equant::test

#include "openvino_test.moc"
