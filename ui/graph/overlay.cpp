#include "ui/graph/overlay.h"

#include "core/base/text.h"
#include "ui/base/text.h"
#include "ui/base/theme.h"
#include "ui/workspace/goals.h"

namespace equant::ui {
namespace {

using Legend = std::vector<std::pair<QColor, QString>>;

/// Five classes of decibels, of which the first and the last are open.
struct Bands {
    double from = 0;
    double width = 10;

    [[nodiscard]] size_t placeOf(double db) const { return size_t(std::clamp((db - from) / width, 0.0, 4.0)); }
    [[nodiscard]] QString edge(int index) const { return decimal(from + index * width, 0); }
    [[nodiscard]] QString span(int index) const { return edge(index) + u'–' + edge(index + 1) + " dB"; }
};

/// Sensitivities matter in comparison with each other, so their bands start at the worst.
Bands bandsOf(const Document& document, Overlay overlay) {
    constexpr double kWidth = 5;
    if (overlay != Overlay::Sensitivity || document.sensitivities.empty() ||
        std::isnan(document.sensitivities.front().snrDb))
        return {};
    return {kWidth * std::floor(std::clamp(document.sensitivities.front().snrDb, -100.0, 100.0) / kWidth), kWidth};
}

Legend legendOf(Overlay overlay, const Bands& bands) {
    if (overlay == Overlay::OperatorKind) {
        return {{colour(Hue::Blue), Text::tr("Layer")},        {colour(Hue::Orange), Text::tr("Activation")},
                {colour(Hue::Green), Text::tr("Pooling")},     {colour(Hue::Teal), Text::tr("Normalization")},
                {colour(Hue::Yellow), Text::tr("Arithmetic")}, {colour(Hue::Red), Text::tr("Control flow")},
                {colour(Hue::Grey), Text::tr("Other")}};
    }
    if (overlay == Overlay::Precision) {
        return {{colour(Hue::Orange), Text::tr("4 bits")},
                {colour(Hue::Blue), "int8"},
                {colour(Hue::Green), "int16"},
                {colour(Hue::Yellow), "fp8"},
                {colour(Hue::Teal), Text::tr("int8, ranges at run time")},
                {colour(Hue::Purple), Text::tr("Only weights")},
                {colour(Hue::Grey), "float"}};
    }
    if (overlay == Overlay::Time) {
        return {{colour(Hue::Red), Text::tr("Much slower than in float")},
                {colour(Hue::Orange), Text::tr("Slower")},
                {colour(Hue::Yellow), Text::tr("About the same")},
                {colour(Hue::Teal), Text::tr("Faster")},
                {colour(Hue::Blue), Text::tr("Much faster")},
                {colour(Hue::Grey), Text::tr("Fused or not measured")}};
    }
    return {{colour(Hue::Red), "< " + bands.edge(1) + " dB"},
            {colour(Hue::Orange), bands.span(1)},
            {colour(Hue::Yellow), bands.span(2)},
            {colour(Hue::Teal), bands.span(3)},
            {colour(Hue::Blue), "≥ " + bands.edge(4) + " dB"},
            {colour(Hue::Grey), Text::tr("Not measured")}};
}

/// A place in the legend of precisions, which goes from the narrowest to float.
size_t placeOfForm(const ShippedForm& form) {
    if (form.weights == Precision::Int4) return 0;
    if (form.arithmetic == Precision::Float) return form.weights == Precision::Float ? 6 : 5;
    return form.arithmetic == Precision::Dynamic ? 4 : size_t(form.arithmetic);
}

/// How many of a module's layers have each form.
QString mapOfForms(const Names& nodes, const ShippedForms& forms) {
    std::map<std::string, int> counts;
    for (const std::string& node : nodes) {
        if (formIn(forms, node).weights != Precision::Float) ++counts[formIn(forms, node).text()];
    }
    QStringList parts;
    for (const auto& [form, count] : counts) parts << QString("%1 × %2").arg(count).arg(qs(form));
    return parts.join(" · ");
}

/// A place in the legend of operator kinds.
size_t kindOf(const Diagram::Box& box) {
    if (!box.members.empty()) return 0;
    const std::string& op = box.op;
    if (isOneOf(op, {"Conv", "ConvTranspose", "Gemm", "MatMul", "Einsum", "LSTM", "GRU", "RNN", "QLinearConv",
                     "QLinearMatMul", "ConvInteger", "MatMulInteger"})) {
        return 0;
    }
    if (isOneOf(op, {"Relu", "LeakyRelu", "PRelu", "Clip", "Sigmoid", "HardSigmoid", "HardSwish", "Tanh", "Gelu", "Elu",
                     "Selu", "Mish", "Softplus", "Softmax", "LogSoftmax", "Erf"})) {
        return 1;
    }
    if (op.ends_with("Pool") || op.starts_with("Reduce")) return 2;
    if (op.ends_with("Normalization") || op == "LRN") return 3;
    if (isOneOf(op, {"Add", "Sub", "Mul", "Div", "Sum", "Pow", "Sqrt", "Exp", "Log", "Min", "Max", "Neg", "Abs"})) {
        return 4;
    }
    return box.hasBodies ? 5 : 6;
}

std::unordered_map<std::string, QString> pairMarks(const Document& document) {
    std::unordered_map<std::string, QString> marks;
    for (size_t i = 0; i < document.pairs.size(); ++i) {
        for (const Names* layers : {&document.pairs[i].producers, &document.pairs[i].consumers}) {
            for (const std::string& layer : *layers)
                marks[layer] = (marks[layer] + ' ' + QString::number(i + 1)).trimmed();
        }
    }
    return marks;
}

/// Each node's figure in decibels, for the overlays that show one.
std::unordered_map<std::string, double> figuresOf(const Document& document, Overlay overlay) {
    std::unordered_map<std::string, double> figures;
    if (overlay == Overlay::Sensitivity) {
        // A node's worst quantizer comes first.
        for (const Sensitivity& each : document.sensitivities) figures.emplace(each.node, each.snrDb);
    } else if (overlay == Overlay::LayerError || overlay == Overlay::AccumulatedError) {
        for (const LayerError& layer : document.layerErrors) {
            figures[layer.node] = overlay == Overlay::LayerError ? layer.aloneSnrDb : layer.accumulatedSnrDb;
        }
    }
    std::erase_if(figures, [](const auto& entry) { return std::isnan(entry.second); });
    return figures;
}

void addSensitivityTips(Dressing& dressing, const Document& document) {
    const QString lead = Text::tr("The output's SNR with only this quantized:");
    for (const Sensitivity& each : document.sensitivities) {
        QString& tip = dressing.nodeTips.try_emplace(each.node, lead).first->second;
        tip += '\n' + quantizerText(*document.plan, each.node, each.tensor) + ": " + decibels(each.snrDb);
        if (const ScaleGroup* group = document.plan->group(each.tensor)) {
            for (const std::string& member : group->members)
                dressing.tensorTips[member] = lead + ' ' + decibels(each.snrDb);
        }
    }
}

/// Each edge of a quantized tensor says how it is stored.
void addQuantizerTips(Dressing& dressing, const Document& document) {
    const Plan& plan = *document.plan;
    const NameSet quantized = quantizedTensorsOf(*document.graph, plan);
    for (const auto& [id, group] : plan.groups) {
        if (group.scheme.precision == Precision::Float || group.range.empty()) continue;
        const Quantizer quantizer = group.quantizer();
        const QString type = qs(typeName(quantizer.storage()));
        for (const std::string& member : group.members) {
            if (document.foreign.empty() && !quantized.contains(member)) continue;
            dressing.tensorTips[member] = Text::tr("%1, scale %2, zero point %3")
                                              .arg(type, significant(quantizer.scales[0]))
                                              .arg(quantizer.zeroPoints[0]);
            dressing.codings[member] =
                QString("%1 · %2 · %3").arg(type, significant(quantizer.scales[0], 3)).arg(quantizer.zeroPoints[0]);
        }
    }
}

Names nodesOf(const Diagram::Box& box) { return box.members.empty() ? Names{box.name} : box.members; }

QString summaryOf(const Names& nodes, const ModuleFigures& figures) {
    QStringList parts;
    if (const auto db = figures.worstDb(nodes); db && *db < kExactDb) parts << Text::tr("worst %1").arg(decibels(*db));
    if (const auto time = figures.time(nodes)) parts << millisecondsText(time->quantizedMs);
    return parts.join(" · ");
}

void showTimes(Dressing& dressing, const Diagram& diagram, const ModuleFigures& figures) {
    for (size_t i = 0; i < diagram.boxes.size(); ++i) {
        const std::string& name = diagram.boxes[i].name;
        const TimeComparison time = figures.time(nodesOf(diagram.boxes[i])).value_or(TimeComparison());
        if (diagram.boxes[i].op.empty() || time.quantizedMs <= 0) continue;
        const auto isFasterThan = [&](double ratio) { return time.quantizedMs < ratio * time.floatMs; };
        dressing.boxes[i].colour =
            dressing.legend[std::ranges::count_if(std::array{1.5, 1.1, 0.9, 0.6}, isFasterThan)].first;
        dressing.boxes[i].badge = millisecondsText(time.quantizedMs);
        dressing.nodeTips[name] = Text::tr("%1 in float, and %2 now, of which %3 go into conversions.")
                                      .arg(millisecondsText(time.floatMs), millisecondsText(time.quantizedMs),
                                           millisecondsText(time.conversionMs));
    }
}

}  // namespace

ModuleFigures::ModuleFigures(const Document& document, Overlay overlay) : m_errors(figuresOf(document, overlay)) {
    for (const TimeComparison& each : document.layerTimes) m_times[each.node] = each;
}

std::optional<double> ModuleFigures::worstDb(const Names& nodes) const {
    std::optional<double> worst;
    for (const std::string& node : nodes) {
        if (const auto found = m_errors.find(node); found != m_errors.end())
            worst = std::min(found->second, worst.value_or(found->second));
    }
    return worst;
}

std::optional<TimeComparison> ModuleFigures::time(const Names& nodes) const {
    std::optional<TimeComparison> sum;
    for (const std::string& node : nodes) {
        const auto found = m_times.find(node);
        if (found == m_times.end()) continue;
        if (!sum) sum.emplace();
        sum->floatMs += found->second.floatMs;
        sum->quantizedMs += found->second.quantizedMs;
        sum->conversionMs += found->second.conversionMs;
    }
    return sum;
}

Dressing dress(const Diagram& diagram, const Document& document, Overlay overlay,
               const std::optional<Assignment>& picked) {
    const Bands bands = bandsOf(document, overlay);
    Dressing dressing{.legend = legendOf(overlay, bands), .hasPairs = !document.pairs.empty()};
    const ShippedForms forms = picked && document.search ? formsOfPoint(document, *picked) : formsOf(document);
    const auto marks = pairMarks(document);
    const ModuleFigures figures(document, overlay);
    const ModuleFigures alone(document, Overlay::LayerError);
    if (document.plan) addQuantizerTips(dressing, document);
    if (document.foreign.empty()) dressing.codings.clear();
    if (overlay == Overlay::Sensitivity && document.plan) addSensitivityTips(dressing, document);
    for (const Diagram::Box& box : diagram.boxes) {
        Dressing::Box& look = dressing.boxes.emplace_back(Dressing::Box{dressing.legend.back().first});
        if (box.op.empty()) continue;
        const Names nodes = nodesOf(box);
        ShippedForm form;
        for (const std::string& node : nodes) form = std::ranges::min(form, formIn(forms, node), {}, placeOfForm);
        if (document.plan) look.badge = qs(form.text());
        if (!box.members.empty())
            look.summary = overlay == Overlay::Precision ? mapOfForms(nodes, forms) : summaryOf(nodes, alone);
        if (const auto mark = marks.find(box.name); mark != marks.end()) look.pairs = mark->second;

        if (overlay == Overlay::OperatorKind) {
            look.colour = dressing.legend[kindOf(box)].first;
        } else if (overlay == Overlay::Precision) {
            look.colour = dressing.legend[placeOfForm(form)].first;
        } else if (const auto error = figures.worstDb(nodes)) {
            look.colour = dressing.legend[bands.placeOf(*error)].first;
            if (*error < 200) look.badge = decimal(*error, 0) + " dB";
        }
    }
    if (overlay == Overlay::Time) showTimes(dressing, diagram, figures);
    return dressing;
}

}  // namespace equant::ui
