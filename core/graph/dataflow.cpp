#include "core/graph/dataflow.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/opset.h"

namespace equant {
namespace {

bool choosesRows(const Node& node) { return node.is({"TopK", "NonMaxSuppression", "NonZero"}); }

bool onlyMoves(const Node& node) {
    return node.op == "ZipMap" || node.is({"Reshape", "Transpose", "Squeeze", "Unsqueeze", "Flatten", "Identity",
                                           "Cast", "QuantizeLinear", "DequantizeLinear"});
}

/// The first of the node's outputs that holds labels, whatever its inputs hold; those behind it do too.
std::optional<size_t> firstLabelOutput(const Node& node) {
    if (node.is({"TopK", "MaxPool", "Unique"})) return 1;
    const bool decides =
        node.is({"ArgMax", "ArgMin", "NonMaxSuppression", "NonZero", "Equal", "Greater", "GreaterOrEqual", "Less",
                 "LessOrEqual", "IsNaN", "IsInf", "Multinomial", "Shape", "Size"});
    return decides ? std::optional<size_t>(0) : std::nullopt;
}

bool mentions(const std::string& name, std::initializer_list<std::string_view> words) {
    const std::string lower = lowerCase(name);
    return std::ranges::any_of(words, [&](std::string_view word) { return lower.find(word) != std::string::npos; });
}

}  // namespace

Dataflow::Dataflow(const Graph& graph) : m_graph(graph), m_index(graph) {
    for (const ValueInfo& input : graph.inputs) {
        if (!isFloating(input.type) && input.type != DataType::UInt8) m_labels.insert(input.name);
    }
    for (const Node& node : graph.nodes) follow(node);
}

void Dataflow::follow(const Node& node) {
    const Names reads = node.reads();
    const auto readsFrom = [&](const std::unordered_set<std::string>& tensors) {
        return std::ranges::any_of(reads, [&](const std::string& name) { return tensors.contains(name); });
    };
    const auto mark = [&](std::unordered_set<std::string>& tensors, size_t first = 0) {
        for (size_t slot = first; slot < node.outputs.size(); ++slot) tensors.insert(node.outputs[slot]);
    };
    const auto inBodies = [&](const auto& test) {
        return std::ranges::any_of(node.bodies(), [&](const auto& body) { return anyNode(*body, test); });
    };
    const bool readsValues = !node.is({"Shape", "Size"});
    const bool followsLayer = isWeightedOp(node) || inBodies(isWeightedOp) || (readsValues && readsFrom(m_fromLayers));
    if (followsLayer) mark(m_fromLayers);

    // A scatter puts the rows back where they came from, as behind a mixture of experts.
    const bool keepsOrder = readsValues && !node.op.starts_with("Scatter");
    const bool choosesInBody = followsLayer && inBodies(choosesRows);
    if (choosesInBody || (keepsOrder && readsFrom(m_chosenInBody))) mark(m_chosenInBody);
    if (choosesInBody || (followsLayer && choosesRows(node)) || (keepsOrder && readsFrom(m_chosen))) mark(m_chosen);
    if (node.is("Compress") && m_fromLayers.contains(node.input(1))) {
        mark(m_chosen);
        m_choices.push_back({node.input(1), DataType::Bool});
    }
    if (followsLayer && choosesRows(node)) m_choices.push_back({node.outputs.back(), DataType::Int64});

    // Arithmetic on labels gives labels. So does a look-up, unless the table holds amounts.
    const auto isLabelOrConstant = [&](const std::string& name) {
        return m_labels.contains(name) || m_graph.constant(name) != nullptr;
    };
    const bool takesFromFirst =
        node.op.starts_with("Gather") || node.is({"Slice", "Reshape", "Expand", "Tile", "Compress"});
    const Tensor* table = m_graph.constant(node.input(0));
    const bool passesLabels = takesFromFirst
                                  ? (table != nullptr ? !isFloating(table->type()) : m_labels.contains(node.input(0)))
                                  : readsFrom(m_labels) && std::ranges::all_of(reads, isLabelOrConstant);
    if (node.op.ends_with("Classifier")) {
        m_labels.insert(node.output());
    } else if (const auto first = firstLabelOutput(node)) {
        mark(m_labels, *first);
    } else if (passesLabels && !isWeightedOp(node) && node.domain != kRuntimeDomain && node.bodies().empty()) {
        mark(m_labels);
    }
}

Meaning Dataflow::meaningOf(const std::string& tensor) const {
    const DataType type = m_graph.info(tensor).type;
    if (type == DataType::String || type == DataType::Bool) return Meaning::Labels;
    const Node* origin = originOf(tensor);
    if (origin == nullptr) return Meaning::Amounts;
    // Floats are labels only where they were cast from those.
    const DataType computed = m_graph.info(origin->output()).type;
    if (isFloating(computed) && !origin->is("TopK")) return Meaning::Amounts;
    const bool comesFromBody = !origin->bodies().empty() && (type == DataType::Int64 || type == DataType::Int32);
    return m_labels.contains(tensor) || comesFromBody ? Meaning::Labels : Meaning::Amounts;
}

const Node* Dataflow::originOf(const std::string& tensor) const {
    const Node* node = m_index.producer(tensor);
    while (node != nullptr && onlyMoves(*node)) node = m_index.producer(node->input(0));
    return node;
}

bool Dataflow::holdsPickedClass(const std::string& tensor) const {
    const Node* origin = originOf(tensor);
    return origin != nullptr && origin->is({"ArgMax", "ArgMin"});
}

ClassScores Dataflow::classScoresIn(const std::string& tensor) const {
    const Node* origin = originOf(tensor);
    if (origin == nullptr || hasChosenRows(tensor) || meaningOf(tensor) == Meaning::Labels) return ClassScores::No;
    if (origin->is({"Softmax", "LogSoftmax"}) || mentions(tensor, {"logit", "prob", "class", "softmax"}))
        return ClassScores::Yes;
    const bool dividesByNorm = origin->is("Div") && m_graph.constant(origin->input(1)) == nullptr;
    const bool normalizes = origin->op.ends_with("Normalization") || dividesByNorm || origin->is("ConvTranspose");
    return normalizes || mentions(tensor, {"embed", "feat", "hidden", "pooler", "audio", "wav", "box", "landmark"})
               ? ClassScores::No
               : ClassScores::Possibly;
}

bool Dataflow::hasChosenRows(const std::string& tensor, bool givenChoices) const {
    return (givenChoices ? m_chosenInBody : m_chosen).contains(tensor);
}

Names Dataflow::scoresBehind(const std::string& tensor) const {
    Names scores;
    NameSet seen{tensor};
    for (Names pending{tensor}; !pending.empty();) {
        const Node* node = m_index.producer(pending.back());
        pending.pop_back();
        for (const std::string& name : node != nullptr ? node->reads() : Names()) {
            if (!m_fromLayers.contains(name) || !seen.insert(name).second) continue;
            (m_labels.contains(name) ? pending : scores).push_back(name);
        }
    }
    return scores;
}

Names amountsToJudge(const Graph& graph) {
    const Dataflow flow(graph);
    Names tensors;
    const auto add = [&](const Names& more) {
        std::ranges::copy_if(more, std::back_inserter(tensors),
                             [&](const auto& name) { return !contains(tensors, name); });
    };
    for (const std::string& output : graph.outputNames())
        add(flow.meaningOf(output) == Meaning::Amounts ? Names{output} : flow.scoresBehind(output));
    for (const ValueInfo& choice : flow.choices()) add(flow.scoresBehind(choice.name));
    return tensors.empty() ? graph.outputNames() : tensors;
}

}  // namespace equant
