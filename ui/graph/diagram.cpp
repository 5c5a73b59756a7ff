#include "ui/graph/diagram.h"

#include "core/graph/layer.h"
#include "ui/base/names.h"
#include "ui/base/text.h"

#include <fmt/ranges.h>

#include <QFontMetricsF>
#include <QRegularExpression>

namespace equant::ui {
namespace {

using EntryKind = Diagram::Entry::Kind;

/// Exporters put what tells names apart at their end.
QString shortened(const QString& text, qsizetype length = 26) {
    const QString line = text.simplified();
    return line.size() <= length ? line : "…" + line.right(length - 1);
}

QString weightLabel(const Node& node, size_t slot) {
    if (!node.is({"Conv", "ConvTranspose", "Gemm", "MatMul"}) || slot == 0) return QString("#%1").arg(slot);
    return slot == 1 ? "W" : "B";
}

/// Shaping text is slow, and most of a large graph's texts repeat.
class TextWidths {
public:
    explicit TextWidths(const QFont& font) : m_metrics(font) {}

    double of(const QString& text) {
        const auto [known, isNew] = m_widths.try_emplace(text);
        if (isNew) known->second = m_metrics.horizontalAdvance(text);
        return known->second;
    }

private:
    QFontMetricsF m_metrics;
    std::unordered_map<QString, double> m_widths;
};

class DiagramBuilder {
public:
    DiagramBuilder(const Scope& scope, const DiagramOptions& options) : m_options(options) {
        m_diagram.scope = scope;
        m_diagram.titleFont = m_diagram.rowFont = options.font;
        m_diagram.titleFont.setPixelSize(12);
        m_diagram.titleFont.setBold(true);
        m_diagram.rowFont.setPixelSize(10);
        // Hinted text does not scale evenly, and would outgrow its box at some zooms.
        m_diagram.titleFont.setHintingPreference(QFont::PreferVerticalHinting);
        m_diagram.rowFont.setHintingPreference(QFont::PreferVerticalHinting);
    }

    Diagram build(const Context& context) && {
        const Graph& graph = m_diagram.scope.graph();
        for (const ValueInfo& input : graph.inputs) addInput(input.name);
        QStringList names;
        for (const Node& node : graph.nodes) names << qs(node.name);
        names = withoutCommonParts(names);
        m_diagram.modules = std::make_shared<const ModuleTree>(graph);
        m_diagram.open = m_options.open ? *m_options.open : m_diagram.modules->usuallyOpen();
        for (const auto& [module, nodes] : m_diagram.modules->partsOf(graph, m_diagram.open)) {
            if (module == nullptr) {
                addNode(graph.nodes[nodes[0]], names[qsizetype(nodes[0])]);
            } else {
                addModule(*module, nodes);
            }
        }
        for (const ValueInfo& output : graph.outputs) addBox(port(output.name), {output.name});
        context.report(0.3);
        const std::vector<QSizeF> sizes = measure();
        context.report(0.6);
        GraphLayout layout = layOut(sizes, m_links, context);
        for (size_t i = 0; i < layout.boxes.size(); ++i) m_diagram.boxes[i].area = layout.boxes[i];
        for (size_t i = 0; i < layout.routes.size(); ++i) {
            Diagram::Edge& edge = m_diagram.edges[i];
            edge.route = std::move(layout.routes[i]);
            for (const QPointF& point : edge.route.points) edge.bounds |= QRectF(point - QPointF(6, 6), QSizeF(12, 12));
            if (edge.route.stub) edge.stubLabel = shortened(qs(edge.tensor), 18);
        }
        m_diagram.bounds = layout.bounds.adjusted(-40, -20, 40, 20);
        return std::move(m_diagram);
    }

private:
    static Diagram::Box port(const std::string& tensor) { return {.name = tensor, .title = shortened(qs(tensor))}; }

    void addEntry(EntryKind kind, const ValueInfo& info) {
        m_diagram.entries.push_back({kind, qs(info.name), qs(typeName(info.type)) + ' ' + shapeText(info)});
    }

    void addOutputs(const Names& tensors) {
        for (const std::string& tensor : tensors) {
            if (tensor.empty()) continue;
            const ValueInfo info = m_diagram.scope.info(tensor);
            if (tensor == tensors.front()) m_diagram.boxes.back().shape = shortened(shapeText(info), 30);
            m_origins[tensor] = {int(m_diagram.boxes.size()) - 1, int(m_origins.size())};
            addEntry(EntryKind::Tensor, info);
        }
    }

    void addInput(const std::string& tensor) {
        m_diagram.boxes.push_back(port(tensor));
        addOutputs({tensor});
    }

    void addBox(Diagram::Box box, Names reads) {
        std::erase_if(reads, [&](const auto& name) { return name.empty() || m_diagram.scope.constant(name); });
        // A body reads tensors of the graph around it, which it does not declare.
        for (const std::string& tensor : reads) {
            if (!m_origins.contains(tensor)) addInput(tensor);
        }
        const int id = int(m_diagram.boxes.size());
        std::set<int> linked;
        for (const std::string& tensor : reads) {
            const auto [from, bundle] = m_origins.at(tensor);
            // One edge stands for all that passes between two modules.
            if (!box.members.empty() && !m_diagram.boxes[from].members.empty() && !linked.insert(from).second) continue;
            m_links.push_back({from, id, bundle});
            m_diagram.edges.push_back({from, id, tensor});
        }
        m_diagram.boxes.push_back(std::move(box));
    }

    void addModule(const Module& module, const std::vector<size_t>& nodes) {
        Diagram::Box box{.name = module.path, .op = module.path, .title = shortened(moduleTitle(module))};
        NameSet inside;
        Names reads;
        Names outputs;
        size_t layers = 0;
        for (const size_t position : nodes) {
            const Node& node = m_diagram.scope.graph().nodes[position];
            box.members.push_back(node.name);
            layers += isWeightedOp(node) ? 1 : 0;
            m_diagram.entries.push_back({EntryKind::Node, qs(node.name), qs(node.op)});
            for (const std::string& tensor : node.reads()) {
                const Tensor* weight = m_diagram.scope.constant(tensor);
                if (weight != nullptr) addEntry(EntryKind::Weight, {tensor, weight->type(), weight->shape()});
                if (inside.insert(tensor).second) reads.push_back(tensor);
            }
            inside.insert(node.outputs.begin(), node.outputs.end());
            outputs.insert(outputs.end(), node.outputs.begin(), node.outputs.end());
        }
        box.rows << "⊞ " + (layers > 0 ? Text::tr("%1 nodes, %2 layers").arg(nodes.size()).arg(layers)
                                       : Text::tr("%1 nodes").arg(nodes.size()));
        // The room for its figures.
        box.rows << QString();
        addBox(std::move(box), reads);
        std::ranges::reverse(outputs);
        addOutputs(outputs);
    }

    void addNode(const Node& node, const QString& briefName) {
        Diagram::Box box{.name = node.name, .op = node.op.empty() ? "?" : node.op, .title = shortened(qs(node.op))};
        m_diagram.entries.push_back({EntryKind::Node, qs(node.name), qs(node.op)});
        if (m_options.helpers.contains(node.name)) {
            box.rows << Text::tr("added by Equant");
        } else if (m_options.names) {
            box.rows << shortened(briefName, 34);
        }
        for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
            const Tensor* weight = m_diagram.scope.constant(node.inputs[slot]);
            if (weight == nullptr) continue;
            const ValueInfo info{node.inputs[slot], weight->type(), weight->shape()};
            addEntry(EntryKind::Weight, info);
            if (m_options.weights && weight->size() > 1 && isFloating(weight->type())) {
                box.rows << weightLabel(node, slot) + "  " + shapeText(info);
            }
        }
        if (m_options.attributes) {
            for (const auto& [key, value] : node.attributes)
                box.rows << qs(key) + " = " + shortened(attributeText(value));
        }
        box.hasBodies = !node.bodies().empty();
        if (box.hasBodies) box.rows << Text::tr("Double-click to open");
        addBox(std::move(box), node.reads());
        addOutputs(node.outputs);
    }

    std::vector<QSizeF> measure() {
        TextWidths titles(m_diagram.titleFont);
        TextWidths rows(m_diagram.rowFont);
        // A module's figures come after the layout.
        const double summaryWidth = rows.of(Text::tr("worst %1").arg("-00.0 dB") + " · 0.0000 ms");
        std::vector<QSizeF> sizes;
        for (Diagram::Box& box : m_diagram.boxes) {
            box.shapeWidth = rows.of(box.shape);
            double width = titles.of(box.title) + (box.op.empty() ? 8 : Diagram::kBadgeWidth + 6);
            for (const QString& text : box.rows) width = std::max(width, rows.of(text));
            if (!box.members.empty()) width = std::max(width, summaryWidth);
            const double body = box.rows.empty() ? 0 : double(box.rows.size()) * Diagram::kRowHeight + 4;
            sizes.emplace_back(std::max(width + 2 * Diagram::kPadding, box.shapeWidth), Diagram::kHeaderHeight + body);
        }
        return sizes;
    }

    DiagramOptions m_options;
    Diagram m_diagram;
    std::vector<LayoutEdge> m_links;
    std::unordered_map<std::string, std::pair<int, int>> m_origins;  ///< each tensor's box and bundle
};

}  // namespace

Diagram makeDiagram(const Scope& scope, const DiagramOptions& options, const Context& context) {
    return DiagramBuilder(scope, options).build(context);
}

std::vector<Diagram::Entry> search(const Diagram& diagram, const QString& query, const std::set<EntryKind>& kinds,
                                   size_t limit) {
    QStringList exact;
    QStringList parts;
    for (const auto& match : QRegularExpression("\"([^\"]+)\"|([^\\s\"]+)").globalMatch(query)) {
        (match.capturedLength(1) > 0 ? exact : parts) << match.captured(match.lastCapturedIndex());
    }
    std::vector<Diagram::Entry> found;
    for (const Diagram::Entry& entry : diagram.entries) {
        const auto holds = [&](QString word) {
            if (entry.name.contains(word, Qt::CaseInsensitive) || entry.detail.contains(word, Qt::CaseInsensitive)) {
                return true;
            }
            return entry.detail.contains(word.replace('x', u'×'));
        };
        const auto is = [&](const QString& word) {
            return entry.name == word || entry.detail.split(' ').contains(word);
        };
        if (kinds.contains(entry.kind) && std::ranges::all_of(parts, holds) && std::ranges::all_of(exact, is)) {
            found.push_back(entry);
        }
        if (found.size() == limit) break;
    }
    return found;
}

QString moduleTitle(const Module& module) { return (translated(module.kind) + ' ' + qs(module.name)).trimmed(); }

QString shapeText(const ValueInfo& info) {
    if (!info.shape) return {};
    QStringList sizes;
    for (size_t axis = 0; axis < info.shape->size(); ++axis) {
        constexpr qsizetype kLongestName = 9;
        QString name = axis < info.axisNames.size() ? qs(info.axisNames[axis]) : QString();
        // Shape inference makes up names for the axes that it cannot work out.
        if (name.isEmpty() || name.startsWith("unk__")) name = "?";
        if (name.size() > kLongestName)
            name = name.left(std::min(name.indexOf('_') > 2 ? name.indexOf('_') : kLongestName, kLongestName)) + u'…';
        const int64_t size = (*info.shape)[axis];
        sizes << (size != kUnknownSize ? QString::number(size) : name);
    }
    return sizes.join(u'×');
}

QString attributeText(const Attribute& attribute) {
    const auto spell = []<class T>(const T& value) -> QString {
        if constexpr (std::is_same_v<T, Tensor>) {
            return qs(typeName(value.type()) + ' ' + formatShape(value.shape()));
        } else if constexpr (std::is_same_v<T, std::shared_ptr<const Graph>>) {
            return Text::tr("graph of %1 nodes").arg(value->nodes.size());
        } else if constexpr (std::is_same_v<T, Opaque>) {
            return bytesText(value.bytes.size());
        } else if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
            return qs(fmt::to_string(value)).left(500);
        } else {
            const std::span shown(value.data(), std::min<size_t>(value.size(), 32));
            return qs(fmt::format("{}{}", fmt::join(shown, ", "), shown.size() < value.size() ? ", …" : ""));
        }
    };
    return std::visit(spell, attribute);
}

}  // namespace equant::ui
