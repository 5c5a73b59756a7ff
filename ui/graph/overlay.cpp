#include "ui/graph/overlay.h"

#include "core/base/text.h"
#include "ui/base/text.h"
#include "ui/base/theme.h"

namespace equant::ui {
namespace {

using Legend = std::vector<std::pair<QColor, QString>>;

Legend legendOf(Overlay overlay) {
    if (overlay == Overlay::OperatorKind) {
        return {{colour(Hue::Blue), Text::tr("Layer")},        {colour(Hue::Orange), Text::tr("Activation")},
                {colour(Hue::Green), Text::tr("Pooling")},     {colour(Hue::Teal), Text::tr("Normalization")},
                {colour(Hue::Yellow), Text::tr("Arithmetic")}, {colour(Hue::Red), Text::tr("Control flow")},
                {colour(Hue::Grey), Text::tr("Other")}};
    }
    if (overlay == Overlay::Precision) {  // in the order of Precision
        return {{colour(Hue::Orange), "int4"},
                {colour(Hue::Blue), "int8"},
                {colour(Hue::Green), "int16"},
                {colour(Hue::Teal), "fp8"},
                {colour(Hue::Grey), "float"}};
    }
    return {{colour(Hue::Red), "< 10 dB"},     {colour(Hue::Orange), "10–20 dB"},
            {colour(Hue::Yellow), "20–30 dB"}, {colour(Hue::Teal), "30–40 dB"},
            {colour(Hue::Blue), "≥ 40 dB"},    {colour(Hue::Grey), Text::tr("Not measured")}};
}

/// A place in the legend of operator kinds.
size_t kindOf(const Diagram::Box& box) {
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

}  // namespace

Dressing dress(const Diagram& diagram, const Document& document, Overlay overlay) {
    Dressing dressing{.legend = legendOf(overlay), .hasPairs = !document.pairs.empty()};
    const auto precisions = precisionsOf(document);
    const auto marks = pairMarks(document);
    std::unordered_map<std::string, double> errors;
    if (overlay == Overlay::LayerError || overlay == Overlay::AccumulatedError) {
        for (const LayerError& layer : document.layerErrors) {
            errors[layer.node] = overlay == Overlay::LayerError ? layer.aloneSnrDb : layer.accumulatedSnrDb;
        }
    }
    for (const Diagram::Box& box : diagram.boxes) {
        Dressing::Box& look = dressing.boxes.emplace_back(Dressing::Box{dressing.legend.back().first});
        if (box.op.empty()) continue;
        const auto planned = precisions.find(box.name);
        const Precision precision = planned == precisions.end() ? Precision::Float : planned->second;
        if (document.plan) look.badge = qs(nameOf(precision));
        if (const auto mark = marks.find(box.name); mark != marks.end()) look.pairs = mark->second;

        if (overlay == Overlay::OperatorKind) {
            look.colour = dressing.legend[kindOf(box)].first;
        } else if (overlay == Overlay::Precision) {
            look.colour = dressing.legend[size_t(precision)].first;
        } else if (const auto error = errors.find(box.name); error != errors.end()) {
            look.colour = dressing.legend[size_t(std::clamp(error->second / 10, 0.0, 4.0))].first;
            if (error->second < 200) look.badge = decimal(error->second, 0) + " dB";
        }
    }
    return dressing;
}

}  // namespace equant::ui
