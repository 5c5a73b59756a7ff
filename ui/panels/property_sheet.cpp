#include "ui/panels/property_sheet.h"

#include "core/analysis/summary.h"
#include "core/graph/branch.h"
#include "core/graph/descriptions.h"
#include "core/graph/layer.h"
#include "ui/base/text.h"
#include "ui/graph/diagram.h"
#include "ui/workspace/goals.h"

namespace equant::ui {
namespace {

constexpr size_t kLongestList = 40;

QString rangeText(Range range) { return significant(range.min) + " … " + significant(range.max); }
QString typeText(const ValueInfo& info) { return qs(typeName(info.type)) + "  " + shapeText(info); }

/// All text passes through `escaped`, so a name cannot become markup.
class SheetWriter {
public:
    SheetWriter(const Document& document, const QColor& muted) : m_document(document), m_muted(muted.name()) {}

    PropertySheet write(const Selection& selection) && {
        const Scope model{{m_document.graph}};
        if (selection.nodes.size() > 1) {
            writeNodes(selection);
        } else if (const auto scope = selection.nodes.empty() ? std::nullopt : scopeOfNode(model, selection.nodes[0])) {
            writeNode(*scope, scope->graph().node(selection.nodes[0]));
        } else if (const auto home = selection.tensor.empty() ? std::nullopt : scopeOfTensor(model, selection.tensor)) {
            writeTensor(*home, selection.tensor);
        } else {
            writeModel();
        }
        m_sheet.html = "<table width='100%' cellspacing='0' cellpadding='2'>" + m_sheet.html + "</table>";
        return std::move(m_sheet);
    }

private:
    static QString escaped(const QString& text) { return text.toHtmlEscaped(); }
    void wide(const QString& html, int above = 0) {
        m_sheet.html += QString("<tr><td colspan='2' style='padding-top:%1px'>").arg(above) + html + "</td></tr>";
    }
    void title(const QString& text, const QString& name) {
        wide("<big><b>" + escaped(text) + "</b></big>");
        wide(escaped(name));
    }
    void section(const QString& text) { wide("<b>" + escaped(text) + "</b>", 12); }
    void remark(const QString& text) { wide("<font color='" + m_muted + "'>" + escaped(text) + "</font>"); }
    void line(const QString& key, const QString& value) {
        m_sheet.html += "<tr><td width='43%'><font color='" + m_muted + "'>" + escaped(key) + "</font></td><td>" +
                        escaped(value) + "</td></tr>";
    }
    void link(const std::string& name, Selection to) {
        wide(QString("<a style='text-decoration:none' href='%1'>").arg(m_sheet.links.size()) + escaped(qs(name)) +
                 "</a>",
             4);
        m_sheet.links.push_back(std::move(to));
    }
    void nodeLinks(const QString& heading, const Names& nodes) {
        if (!nodes.empty()) section(heading);
        for (size_t i = 0; i < std::min(nodes.size(), kLongestList); ++i) link(nodes[i], {.nodes = {nodes[i]}});
        if (nodes.size() > kLongestList) remark(Text::tr("and %1 more").arg(nodes.size() - kLongestList));
    }

    void writeModel() {
        const ModelSummary summary = summarize(*m_document.graph);
        title(Text::tr("Model"),
              fromPath(m_document.foreign.empty() ? nameOfModel(m_document) : m_document.foreign.filename()));
        if (const ModelSource& source = m_document.source; source.nodes > 0 && m_document.foreign.empty()) {
            line(Text::tr("Opset"), QString::number(source.opset));
            line(Text::tr("Nodes"), countText(source.nodes));
        }
        if (summary.opset != m_document.source.opset || summary.nodes != m_document.source.nodes)
            line(Text::tr("As shown"), Text::tr("opset %1, %2 nodes").arg(summary.opset).arg(countText(summary.nodes)));
        line(Text::tr("Layers"), countText(summary.weightedLayers));
        if (const auto& evaluation = m_document.evaluation; evaluation && evaluation->floatWeights) {
            line(Text::tr("Quantized layers"), countText(evaluation->quantizedLayers));
            line(Text::tr("Weights left in float"), percent(*evaluation->floatWeights));
        }
        line(Text::tr("Parameters"), countText(summary.parameters));
        if (summary.macs > 0) line(Text::tr("MACs"), countText(summary.macs));
        remark(Text::tr("Select a node or an edge to inspect it."));
        const Scope scope{{m_document.graph}};
        tensorList(Text::tr("Inputs"), scope, m_document.graph->inputNames());
        tensorList(Text::tr("Outputs"), scope, m_document.graph->outputNames());
        section(Text::tr("Operators"));
        QStringList counts;
        for (const auto& [op, count] : summary.operators) counts << qs(op) + QChar(QChar::Nbsp) + countText(count);
        wide(escaped(counts.join(",  ")));
        writeOrigin(*m_document.graph);
    }

    void writeOrigin(const Graph& model) {
        constexpr qsizetype kLongestText = 600;
        const auto brief = [](const std::string& text) {
            return qs(text).left(kLongestText) + (std::ssize(text) > kLongestText ? "…" : "");
        };
        const ModelOrigin origin = originOf(model);
        section(Text::tr("File"));
        if (!origin.producer.empty()) line(Text::tr("Producer"), brief(origin.producer));
        line(Text::tr("IR version"), QString::number(model.irVersion));
        for (const auto& [domain, version] : model.opsets)
            line(domain.empty() ? "ai.onnx" : qs(domain), Text::tr("opset %1").arg(version));
        if (!origin.description.empty()) remark(brief(origin.description));
        if (!model.metadata.empty()) section(Text::tr("Metadata"));
        for (const auto& [key, value] : model.metadata) line(qs(key), brief(value));
    }

    void writeNodes(const Selection& selection) {
        const PairInfo* pair = findPair(m_document, selection.pair);
        if (pair == nullptr) return nodeLinks(Text::tr("%1 nodes").arg(selection.nodes.size()), selection.nodes);
        title(Text::tr("Pair %1").arg(pair - m_document.pairs.data() + 1), qs(pair->id));
        line(Text::tr("Scales"), pair->scales.empty() ? Text::tr("none applied") : rangeText(Range::of(pair->scales)));
        nodeLinks(Text::tr("Written by"), pair->producers);
        nodeLinks(Text::tr("Passes through"), pair->relays);
        nodeLinks(Text::tr("Read by"), pair->consumers);
    }

    void writeNode(const Scope& scope, const Node& node) {
        title(qs(node.op), qs(node.name));
        if (!node.domain.empty()) line(Text::tr("Domain"), qs(node.domain));
        if (contains(m_document.helpers, node.name)) remark(Text::tr("Equant added this node when it read the model."));
        writeQuantization(scope, node);
        uint64_t parameters = 0;
        for (const std::string& input : node.inputs) {
            const Tensor* weight = scope.constant(input);
            if (weight != nullptr && isFloating(weight->type())) parameters += weight->size();
        }
        if (parameters > 0) line(Text::tr("Parameters"), countText(parameters));
        if (const uint64_t macs = countMacs(scope.graph(), node); macs > 0) line(Text::tr("MACs"), countText(macs));
        if (const PairInfo* pair = pairOf(m_document, {.nodes = {node.name}})) {
            link(Text::tr("Equalization pair %1").arg(pair - m_document.pairs.data() + 1).toStdString(),
                 selectionOf(*pair));
        }
        writeSensitivities([&](const Sensitivity& each) { return each.node == node.name; });
        if (!node.attributes.empty()) section(Text::tr("Attributes"));
        for (const auto& [key, value] : node.attributes) line(qs(key), attributeText(value));
        tensorList(Text::tr("Inputs"), scope, node.inputs);
        tensorList(Text::tr("Outputs"), scope, node.outputs);
        if (const std::string help = describeOperator(node, *m_document.graph); !help.empty()) {
            section(Text::tr("From ONNX's description"));
            remark(qs(help));
        }
    }

    void writePlan(const Plan& plan, const Node& node, bool isQuantized) {
        const auto switches = switchesOf(plan);
        const auto active = switches.find(node.name);
        if (active != switches.end() && !active->second)
            remark(Text::tr("Dequantized. Its scales are kept for Restore."));
        if (active == switches.end() && isQuantized) remark(Text::tr("Runs inside the kernel of the layer before it."));
        const NodePlan* planned = plan.node(node.name);
        if (planned != nullptr && !planned->fused.empty() && isQuantized)
            line(Text::tr("Fused"), joinedNames(planned->fused));
        for (const BranchPlan& branch : plan.branches) {
            if (branch.node != node.name || !branch.active) continue;
            line(qs(branch.attribute), Text::tr("%1 of %2 layers are quantized")
                                           .arg(branch.plan->quantizedLayers(*branch.graph))
                                           .arg(countLayers(*branch.graph)));
        }
    }

    void writeSensitivities(const std::function<bool(const Sensitivity&)>& belongs) {
        const std::vector<Sensitivity>& all = m_document.sensitivities;
        if (std::ranges::none_of(all, belongs)) return;
        section(Text::tr("Sensitivity"));
        remark(Text::tr("The output's SNR with only this quantized:"));
        for (size_t i = 0; i < all.size(); ++i) {
            if (!belongs(all[i])) continue;
            line(quantizerText(*m_document.plan, all[i].node, all[i].tensor),
                 Text::tr("%1, rank %2").arg(decibels(all[i].snrDb), countText(i + 1)));
        }
    }

    void writeQuantization(const Scope& scope, const Node& node) {
        if (!m_document.plan) return;
        const ShippedForm form = formIn(formsOf(m_document), node.name);
        line(Text::tr("Computes in"), form.arithmetic == Precision::Dynamic
                                          ? Text::tr("int8, with ranges taken at run time")
                                          : qs(nameOf(form.arithmetic)));
        if (form.weights != Precision::Float || isWeightedOp(node)) line(Text::tr("Weights"), qs(nameOf(form.weights)));
        if (const PackedForm* packed = shippedForm(m_document.plan->packed, node.name);
            packed != nullptr && packed->codes.rank() == 3)
            line(Text::tr("Group size"), QString::number(packed->codes.shape()[2] * 8 / bitsOf(packed->precision)));
        if (const Plan* plan = planOf(m_document, scope)) {
            writePlan(*plan, node, form.arithmetic != Precision::Float);
            if (scope.graphs.size() > 1) remark(Text::tr("It lies in a branch, which is edited as a whole at its If."));
        }
        for (const Diagnostic& reason : m_document.plan->leftInFloat) {
            if (reason.node == node.name) remark(sentenceOf(reason.at({})));
        }
        const auto error = std::ranges::find(m_document.layerErrors, node.name, &LayerError::node);
        if (error == m_document.layerErrors.end()) return;
        line(Text::tr("Layer alone"), decibels(error->aloneSnrDb));
        line(Text::tr("Accumulated"), decibels(error->accumulatedSnrDb));
    }

    void tensorList(const QString& heading, const Scope& scope, const Names& tensors) {
        section(heading);
        for (size_t i = 0; i < std::min(tensors.size(), kLongestList); ++i) {
            if (tensors[i].empty()) continue;
            link(tensors[i], {.tensor = tensors[i]});
            writeFacts(scope, tensors[i]);
        }
        if (tensors.size() > kLongestList) remark(Text::tr("and %1 more").arg(tensors.size() - kLongestList));
    }

    void writeTensor(const Scope& scope, const std::string& tensor) {
        const Tensor* weight = scope.constant(tensor);
        title(weight != nullptr ? Text::tr("Weight") : Text::tr("Tensor"), qs(tensor));
        writeFacts(scope, tensor);
        if (weight != nullptr && isFloating(weight->type()) && weight->size() > 1) {
            TensorStatistics statistics;
            statistics.add(weight->loaded().cast(DataType::Float).reshaped({1, 1, int64_t(weight->size())}));
            writeObserved(statistics);
        } else if (const auto seen = m_document.statistics.find(tensor); seen != m_document.statistics.end()) {
            writeObserved(*seen->second);
        }
        if (const ScaleGroup* group = m_document.plan ? m_document.plan->group(tensor) : nullptr)
            writeSensitivities([&](const Sensitivity& each) { return m_document.plan->group(each.tensor) == group; });
        const GraphIndex index(scope.graph());
        if (const Node* producer = index.producer(tensor)) nodeLinks(Text::tr("Written by"), {producer->name});
        Names readers;
        for (const Node* reader : index.consumers(tensor)) readers.push_back(reader->name);
        nodeLinks(Text::tr("Read by"), readers);
    }

    void writeObserved(const TensorStatistics& statistics) {
        if (statistics.histogram.total() == 0) return;
        section(Text::tr("Values"));
        line(Text::tr("Range"), rangeText(statistics.range));
        if (statistics.channels.size() == 1) {
            line(Text::tr("Mean"), significant(statistics.mean(0)));
            line(Text::tr("RMS"), significant(std::sqrt(statistics.meanSquare(0))));
        }
        line(Text::tr("Zeros"),
             percent(100.0 * double(statistics.histogram.zeros) / double(statistics.histogram.total())));
    }

    void writeFacts(const Scope& scope, const std::string& tensor) {
        const Tensor* constant = scope.constant(tensor);
        line(Text::tr("Type"), typeText(constant != nullptr ? ValueInfo{tensor, constant->type(), constant->shape()}
                                                            : scope.info(tensor)));
        if (constant != nullptr && constant->size() <= 8 &&
            (isFloating(constant->type()) || constant->type() == DataType::Int64)) {
            line(Text::tr("Values"), attributeText(constant->toFloats()));
        }
        const Plan* whole = planOf(m_document, scope);
        if (whole == nullptr) return;
        if (const ScaleGroup* group = whole->group(tensor))
            return quantizedTensorsOf(scope.graph(), *whole).contains(tensor) || !m_document.foreign.empty()
                       ? writeGroup(*group, tensor)
                       : remark(Text::tr("Stays in float."));
        for (const Node& node : scope.graph().nodes) {
            const auto table = node.input(0) == tensor ? whole->tables.find(node.name) : whole->tables.end();
            if (table != whole->tables.end() && table->second.active) return writeQuantizer(table->second.quantizer);
            const NodePlan* plan = node.input(1) == tensor ? whole->active(node.name) : nullptr;
            if (plan == nullptr || !plan->weights) continue;
            writeQuantizer(*plan->weights);
            if (!plan->refinedWeights.isNull()) remark(Text::tr("A step of the pipeline has refined these weights."));
            return;
        }
    }

    void writeQuantizer(const Quantizer& quantizer) {
        line(Text::tr("Stored as"), qs(typeName(quantizer.storage())));
        const auto [low, high] = std::ranges::minmax(quantizer.zeroPoints);
        if (quantizer.scales.size() == 1) {
            line(Text::tr("Scale"), significant(quantizer.scales[0], 6));
        } else {
            line(Text::tr("%1 scales").arg(quantizer.scales.size()), rangeText(Range::of(quantizer.scales)));
        }
        line(Text::tr("Zero point"), low == high ? QString::number(low) : QString("%1 … %2").arg(low).arg(high));
    }

    void writeGroup(const ScaleGroup& group, const std::string& tensor) {
        if (group.scheme.precision == Precision::Float || group.range.empty())
            return remark(Text::tr("Stays in float."));
        writeQuantizer(group.quantizer());
        line(Text::tr("Chosen range"), rangeText(group.range));
        const std::array reasons{Text::tr("The %1 calibrator chose it from the samples.").arg(qs(group.calibrator)),
                                 Text::tr("The target fixes this range."), Text::tr("You set this range."),
                                 Text::tr("This range was learned by gradient descent."),
                                 Text::tr("This is the range in the file.")};
        remark(reasons.at(size_t(group.chooser)));
        Names others = group.members;
        std::erase(others, tensor);
        if (others.empty()) return;
        others.resize(std::min<size_t>(others.size(), 4));
        remark(Text::tr("The operators between them need one scale for this and %1.").arg(joinedNames(others)));
    }

    const Document& m_document;
    QString m_muted;
    PropertySheet m_sheet;
};

}  // namespace

PropertySheet propertiesOf(const Document& document, const Selection& selection, const QColor& muted) {
    return SheetWriter(document, muted).write(selection);
}

}  // namespace equant::ui
