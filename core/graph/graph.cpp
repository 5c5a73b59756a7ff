#include "core/graph/graph.h"

#include "core/base/diagnostic.h"
#include "core/base/text.h"

#include <queue>
#include <ranges>
#include <utility>

namespace equant {
namespace {

constexpr Message kUnknownNode{"unknown-node", "The model has no node named '%1'.", "Did you mean '%2'?"};
constexpr Message kCycle{"cycle", "It depends on its own output, so the graph cannot run.", "Export the model again."};

Names namesIn(const std::vector<ValueInfo>& values) {
    Names names;
    for (const ValueInfo& value : values) names.push_back(value.name);
    return names;
}

void addOuterReads(const Graph& body, Names& reads) {
    std::unordered_set<std::string> local;
    for (const ValueInfo& input : body.inputs) local.insert(input.name);
    for (const Node& node : body.nodes) local.insert(node.outputs.begin(), node.outputs.end());
    const auto add = [&](const Names& names) {
        for (const std::string& name : names) {
            if (!local.contains(name) && !body.constants.contains(name)) reads.push_back(name);
        }
    };
    for (const Node& node : body.nodes) add(node.reads());
    add(body.outputNames());
}

/// ONNX refuses a Resize unless the length of its list of sizes is known, which a piece's inputs do not say.
void declareSizes(const Graph& whole, Graph& part) {
    constexpr const char* kMark = "/listed";
    for (auto node = part.nodes.begin(); node != part.nodes.end(); ++node) {
        const std::string sizes = node->is("Resize") ? node->input(3) : "";
        const auto rank = sizes.empty() ? std::nullopt : whole.rankOf(node->input(0));
        if (!rank || whole.constant(sizes) != nullptr || sizes.ends_with(kMark)) continue;
        const std::string name = node->inputs[3] = node->name + kMark;
        part.constants[name + "/length"] =
            Tensor::list(Shape{node->attributes.contains("axes") ? std::ssize(node->attribute<Shape>("axes")) : *rank});
        node = std::next(part.nodes.insert(node, {name, "Reshape", {sizes, name + "/length"}, {name}}));
    }
}

}  // namespace

bool Node::is(std::initializer_list<std::string_view> ops) const { return domain.empty() && isOneOf(op, ops); }

const std::string& Node::input(size_t slot) const {
    static const std::string absent;
    return slot < inputs.size() ? inputs[slot] : absent;
}

std::vector<std::shared_ptr<const Graph>> Node::bodies() const {
    std::vector<std::shared_ptr<const Graph>> result;
    for (const auto& [key, value] : attributes) {
        if (const auto* body = std::get_if<std::shared_ptr<const Graph>>(&value)) result.push_back(*body);
    }
    return result;
}

Names Node::reads() const {
    Names result = inputs;
    for (const auto& body : bodies()) addOuterReads(*body, result);
    std::erase(result, "");
    return result;
}

bool ValueInfo::isStatic() const {
    return shape && std::ranges::all_of(*shape, [](int64_t size) { return size >= 0; });
}

std::string ValueInfo::shapeText() const {
    if (!shape) return "?";
    Names parts;
    for (size_t axis = 0; axis < shape->size(); ++axis) {
        const std::string symbol = axis < axisNames.size() && !axisNames[axis].empty() ? axisNames[axis] : "?";
        parts.push_back((*shape)[axis] >= 0 ? std::to_string((*shape)[axis]) : symbol);
    }
    return "[" + joined(parts) + "]";
}

int64_t Graph::opset() const { return opsets.contains("") ? opsets.at("") : 0; }

const Tensor* Graph::constant(const std::string& name) const {
    const auto found = constants.find(name);
    return found == constants.end() ? nullptr : &found->second;
}

std::optional<float> Graph::scalar(const std::string& name) const {
    const Tensor* tensor = constant(name);
    if (tensor == nullptr || tensor->type() != DataType::Float || tensor->size() != 1) return {};
    return tensor->floats()[0];
}

ValueInfo Graph::info(const std::string& tensor) const {
    if (const Tensor* value = constant(tensor)) return {tensor, value->type(), value->shape()};
    if (const auto found = values.find(tensor); found != values.end()) return found->second;
    for (const auto* list : {&inputs, &outputs}) {
        if (const auto found = std::ranges::find(*list, tensor, &ValueInfo::name); found != list->end()) return *found;
    }
    return {tensor};
}

std::optional<int> Graph::rankOf(const std::string& tensor) const {
    const auto shape = info(tensor).shape;
    return shape ? std::optional(int(shape->size())) : std::nullopt;
}

bool Graph::isInput(const std::string& tensor) const {
    return std::ranges::count(inputs, tensor, &ValueInfo::name) > 0;
}
bool Graph::isOutput(const std::string& tensor) const {
    return std::ranges::count(outputs, tensor, &ValueInfo::name) > 0;
}
Names Graph::inputNames() const { return namesIn(inputs); }
Names Graph::outputNames() const { return namesIn(outputs); }

const Node* Graph::findNode(const std::string& name) const {
    const auto found = std::ranges::find(nodes, name, &Node::name);
    return found == nodes.end() ? nullptr : &*found;
}

const Node& Graph::node(const std::string& name) const {
    if (const Node* found = findNode(name)) return *found;
    Names known;
    for (const Node& other : nodes) known.push_back(other.name);
    throw Error(failure(kUnknownNode, name, closestTo(name, known)).in(file));
}

Node& Graph::node(const std::string& name) { return nodes[&std::as_const(*this).node(name) - nodes.data()]; }

void Graph::sort() {
    const GraphIndex index(*this);
    std::vector<size_t> waitingFor(nodes.size());
    std::vector<std::vector<size_t>> followers(nodes.size());
    std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
    for (size_t i = 0; i < nodes.size(); ++i) {
        for (const std::string& name : nodes[i].reads()) {
            if (const Node* producer = index.producer(name)) {
                followers[producer - nodes.data()].push_back(i);
                ++waitingFor[i];
            }
        }
        if (waitingFor[i] == 0) ready.push(i);
    }
    std::vector<Node> sorted;
    sorted.reserve(nodes.size());
    while (!ready.empty()) {
        const size_t i = ready.top();
        ready.pop();
        sorted.push_back(std::move(nodes[i]));
        for (const size_t follower : followers[i]) {
            if (--waitingFor[follower] == 0) ready.push(follower);
        }
    }
    if (sorted.size() < nodes.size()) {
        const auto stuck = std::ranges::find_if(waitingFor, [](size_t count) { return count > 0; });
        throw Error(failure(kCycle).in(file).at(nodes[stuck - waitingFor.begin()].name));
    }
    nodes = std::move(sorted);
}

void Graph::prune() {
    std::unordered_set<std::string> needed;
    for (const ValueInfo& output : outputs) needed.insert(output.name);
    std::vector<Node> kept;
    decltype(values) described;
    for (Node& node : nodes | std::views::reverse) {
        if (std::ranges::none_of(node.outputs, [&](const std::string& name) { return needed.contains(name); }))
            continue;
        for (std::string& name : node.reads()) needed.insert(std::move(name));
        for (const std::string& name : node.outputs) described.insert(values.extract(name));
        kept.push_back(std::move(node));
    }
    std::ranges::reverse(kept);
    nodes = std::move(kept);
    values = std::move(described);
    std::erase_if(constants, [&](const auto& entry) { return !needed.contains(entry.first); });
}

Graph Graph::emptyCopy() const {
    return {.rest = rest, .opsets = opsets, .irVersion = irVersion, .envelope = envelope, .file = file};
}

Graph Graph::extract(const Names& wanted, const std::vector<ValueInfo>& given) const {
    Graph part = emptyCopy();
    std::unordered_set<std::string> cut;
    for (const ValueInfo& value : given) cut.insert(value.name);
    std::unordered_set<std::string> needed(wanted.begin(), wanted.end());
    const auto isOwed = [&](const std::string& name) { return needed.contains(name) && !cut.contains(name); };
    for (const Node& candidate : nodes | std::views::reverse) {
        if (std::ranges::none_of(candidate.outputs, isOwed)) continue;
        for (const std::string& name : candidate.reads()) needed.insert(name);
        part.nodes.push_back(candidate);
        for (std::string& name : part.nodes.back().outputs) {
            // A node that is needed for one output must not redefine another that was given.
            if (cut.contains(name)) name += "/recomputed";
            if (const auto known = values.find(name); known != values.end()) part.values.insert(*known);
        }
    }
    std::ranges::reverse(part.nodes);
    NameSet optionals;
    for (const ValueInfo& value : inputs) {
        if (value.isOptional) optionals.insert(value.name);
    }
    for (const ValueInfo& value : given) {
        if (needed.erase(value.name) == 0) continue;
        // A tensor that was fed for an Optional does not tell that type.
        part.inputs.push_back(optionals.contains(value.name) ? info(value.name) : value);
    }
    for (const ValueInfo& value : inputs) {
        if (needed.contains(value.name)) part.inputs.push_back(value);
    }
    if (!given.empty()) declareSizes(*this, part);
    for (const std::string& name : needed) {
        if (const Tensor* value = constant(name)) part.constants.emplace(name, *value);
    }
    std::unordered_set<std::string> listed;
    for (const std::string& name : wanted) {
        if (listed.insert(name).second) part.outputs.push_back(info(name));
    }
    return part;
}

void changeBodies(Node& node, const std::function<void(Graph&)>& change) {
    for (auto& [key, value] : node.attributes) {
        if (auto* body = std::get_if<std::shared_ptr<const Graph>>(&value)) {
            Graph changed = **body;
            change(changed);
            *body = std::make_shared<const Graph>(std::move(changed));
        }
    }
}

bool anyNode(const Graph& graph, const std::function<bool(const Node&)>& test) {
    return std::ranges::any_of(graph.nodes, [&](const Node& node) {
        return test(node) || std::ranges::any_of(node.bodies(), [&](const auto& body) { return anyNode(*body, test); });
    });
}

GraphIndex::GraphIndex(const Graph& graph) {
    for (const ValueInfo& output : graph.outputs) m_outputs.insert(output.name);
    for (const Node& node : graph.nodes) {
        m_nodes[node.name] = &node;
        for (const std::string& name : node.outputs) {
            if (!name.empty()) m_producers[name] = &node;
        }
        for (const std::string& name : node.reads()) {
            auto& readers = m_consumers[name];
            if (readers.empty() || readers.back() != &node) readers.push_back(&node);
        }
    }
}

const Node* GraphIndex::producer(const std::string& tensor) const {
    const auto found = m_producers.find(tensor);
    return found == m_producers.end() ? nullptr : found->second;
}

const std::vector<const Node*>& GraphIndex::consumers(const std::string& tensor) const {
    static const std::vector<const Node*> none;
    const auto found = m_consumers.find(tensor);
    return found == m_consumers.end() ? none : found->second;
}

const Node* GraphIndex::soleConsumer(const std::string& tensor) const {
    const auto& readers = consumers(tensor);
    return readers.size() == 1 && !m_outputs.contains(tensor) ? readers[0] : nullptr;
}

NameSource::NameSource(const Graph& graph) { collect(graph); }

void NameSource::collect(const Graph& graph) {
    for (const ValueInfo& input : graph.inputs) m_taken.insert(input.name);
    for (const auto& [name, value] : graph.constants) m_taken.insert(name);
    for (const Node& node : graph.nodes) {
        m_taken.insert(node.name);
        m_taken.insert(node.outputs.begin(), node.outputs.end());
        for (const auto& body : node.bodies()) collect(*body);
    }
}

std::string NameSource::fresh(const std::string& wish) {
    std::string name = wish;
    for (int suffix = 2; !m_taken.insert(name).second; ++suffix) name = fmt::format("{}_{}", wish, suffix);
    return name;
}

}  // namespace equant
