#include "core/quant/shipped_forms.h"

#include "core/engine/variants.h"
#include "core/graph/layer.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class ShippedFormsTest : public QObject {
    Q_OBJECT

    /// Read off the file alone.
    static ShippedForm formInExport(const Graph& exported, const std::string& name) {
        const GraphIndex index(exported);
        const Node& layer = exported.node(name);
        if (layer.is("MatMulInteger")) return {Precision::Dynamic, Precision::Int8};
        const auto isDequantized = [&](size_t slot) {
            return index.producer(layer.input(slot)) != nullptr &&
                   index.producer(layer.input(slot))->is("DequantizeLinear");
        };
        std::string weights = layer.input(1);
        while (index.producer(weights) != nullptr) weights = index.producer(weights)->input(0);
        const DataType type = exported.constants.at(weights).type();
        return {isDequantized(0) && isDequantized(1) ? Precision::Int8 : Precision::Float,
                type == DataType::Float ? Precision::Float : (bitsOf(type) == 16 ? Precision::Int16 : Precision::Int8)};
    }

private Q_SLOTS:
    void everyFormThatIsShownIsInTheExport() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = smallCnn(b);
        const Document narrow = bench.quantize(model, b.feeds(8));
        Random random(3);
        NameSet seen;
        for (int trial = 0; trial < 30; ++trial) {
            Assignment assignment;
            for (const Node& node : narrow.graph->nodes) {
                const size_t kind = narrow.plan->node(node.name) != nullptr ? random.below(4) : 0;
                if (kind > 1)
                    assignment.widenings.push_back(
                        {node.name, "", kind == 3 && node.is("Gemm") ? Precision::Dynamic : Precision::Float, true});
                if (kind == 1) assignment.widenings.push_back({node.name});
            }
            Document document = narrow;
            assign(document, assignment, {});
            const Graph exported = bench.exported(document);
            ShippedForms forms = shippedFormsOf(*document.graph, *document.plan);
            ShippedForms forecast = shippedFormsOf(*narrow.graph, *narrow.plan, assignment.widenings);
            for (const Node& node : document.graph->nodes) {
                if (!isWeightedOp(node)) continue;
                QCOMPARE(forms[node.name].text(), formInExport(exported, node.name).text());
                QCOMPARE(forecast[node.name].text(), forms[node.name].text());
                seen.insert(forms[node.name].text());
            }
            NameSet quantized;
            for (const Node& node : exported.nodes) {
                if (node.is("QuantizeLinear")) quantized.insert(node.name.substr(0, node.name.find("/quantize")));
            }
            QCOMPARE(quantizedTensorsOf(*document.graph, *document.plan), quantized);
        }
        QCOMPARE(seen, (NameSet{"dyn8", "float", "int8", "w8"}));
    }
};

EQUANT_SUITE(ShippedFormsTest)

}  // namespace equant::test

#include "shipped_forms_test.moc"
