#include "core/quant/stored_weights.h"

#include "core/graph/branch.h"
#include "core/graph/layer.h"

#include <cmath>
#include <ranges>

namespace equant {
namespace {

/// Below this, the scales and the two nodes take more room than the codes save.
constexpr size_t kFewestStored = 512;
constexpr size_t kSmallestSharedBytes = 1024;

/// A scale runs along the axis that the operator sums over, or else along the last.
size_t summedAxisOf(const Node& node, size_t slot, int rank) {
    if (node.is("Einsum")) {
        auto equation = node.attribute<std::string>("equation");
        std::erase(equation, ' ');
        const std::string operands = equation.substr(0, equation.find("->"));
        const std::string own =
            slot == 0 ? operands.substr(0, operands.find(',')) : operands.substr(operands.find(',') + 1);
        const size_t summed = own.find_first_not_of(equation.substr(operands.size()));
        return std::ssize(own) == rank && summed != std::string::npos ? summed : rank - 1;
    }
    const bool rowsAreInputs = !node.domain.empty() || node.is({"MatMul", "ConvTranspose"}) ||
                               (node.is("Gemm") && node.integer("transB") == 0);
    if (rowsAreInputs) return node.is("MatMul") ? rank - 2 : 0;
    return node.is("Conv") ? 1 : rank - 1;
}

class WeightStorer {
public:
    WeightStorer(Graph& top, NameSource& names) : m_top(top), m_names(names), m_scopes{&top} {}

    void visit(Node& node) {
        for (const size_t slot : isWeightedOp(node) ? std::vector<size_t>{1} : weightSlotsOf(node)) {
            const Tensor* weights = find(node.input(slot));
            if (weights == nullptr || weights->type() != DataType::Float || weights->rank() < 2 ||
                weights->size() < kFewestStored || !std::isfinite(Range::of(weights->floats()).magnitude()))
                continue;
            node.inputs[slot] =
                expanded(node.input(slot), *weights, summedAxisOf(node, slot, weights->rank()), node.is("Conv"));
        }
        changeBodies(node, [&](Graph& body) {
            m_scopes.push_back(&body);
            for (Node& inner : body.nodes) visit(inner);
            m_scopes.pop_back();
            body.prune();
        });
    }

    std::vector<Node> added;

private:
    [[nodiscard]] const Tensor* find(const std::string& name) const {
        for (const Graph* scope : m_scopes | std::views::reverse) {
            if (const Tensor* constant = scope->constant(name)) return constant;
        }
        return nullptr;
    }

    /// With `sumsRest`, a scale also runs along all later axes.
    std::string expanded(const std::string& name, const Tensor& weights, size_t axis, bool sumsRest) {
        std::string& result = m_expanded[weights.hash()];
        if (!result.empty()) return result;
        Shape scaleShape = weights.shape();
        std::fill(scaleShape.begin() + ptrdiff_t(axis),
                  sumsRest ? scaleShape.end() : scaleShape.begin() + ptrdiff_t(axis) + 1, 1);
        const size_t inner = sumsRest ? 1 : AxisView::of(weights.shape(), int(axis)).inner;
        std::vector<float> scales(elementCount(scaleShape), std::numeric_limits<float>::min());
        const size_t block = weights.size() / scales.size() * inner;
        const auto scaleOf = [&](size_t i) -> float& { return scales[i / block * inner + i % inner]; };
        const std::span<const float> values = weights.floats();
        for (size_t i = 0; i < values.size(); ++i) scaleOf(i) = std::max(scaleOf(i), std::abs(values[i]) / INT8_MAX);
        std::vector<int8_t> codes(values.size());
        for (size_t i = 0; i < values.size(); ++i) codes[i] = int8_t(std::nearbyint(values[i] / scaleOf(i)));

        const Names constants{m_names.fresh(name + "/quantized"), m_names.fresh(name + "/scale")};
        m_top.constants[constants[0]] = Tensor(weights.shape(), std::move(codes));
        m_top.constants[constants[1]] = Tensor(scaleShape, std::move(scales));
        const std::string widened = m_names.fresh(name + "/widened");
        result = m_names.fresh(name + "/rescaled");
        added.push_back(
            {m_names.fresh(name + "/widen"), "Cast", {constants[0]}, {widened}, {{"to", int64_t(DataType::Float)}}});
        added.push_back({m_names.fresh(name + "/rescale"), "Mul", {widened, constants[1]}, {result}});
        return result;
    }

    Graph& m_top;
    NameSource& m_names;
    std::vector<const Graph*> m_scopes;
    std::unordered_map<uint64_t, std::string> m_expanded;
};

bool isWorthSharing(const Tensor& value) { return value.byteSize() >= kSmallestSharedBytes; }

class ConstantSharer {
public:
    ConstantSharer(Graph& top, NameSource& names) : m_top(top), m_names(names) { count(top); }

    void share(Graph& graph, std::map<std::string, std::string> renaming = {}) {
        for (const auto& [name, value] : std::map(graph.constants)) {
            if (!isWorthSharing(value) || graph.isOutput(name)) continue;
            Twins& twins = twinsOf(value);
            if (twins.count < 2) continue;
            if (twins.name.empty()) twins.name = &graph == &m_top ? name : m_names.fresh(name + "/shared");
            graph.constants.erase(name);
            m_top.constants[twins.name] = value;
            renaming[name] = twins.name;
        }
        for (Node& node : graph.nodes) {
            for (std::string& input : node.inputs) {
                if (renaming.contains(input)) input = renaming.at(input);
            }
            changeBodies(node, [&](Graph& body) { share(body, renaming); });
        }
    }

    [[nodiscard]] bool hasTwins() const { return m_hasTwins; }

private:
    struct Twins {
        Tensor value;
        size_t count = 0;
        std::string name;
    };

    Twins& twinsOf(const Tensor& value) {
        std::vector<Twins>& alike =
            m_seen[hashBytes(value.bytes().view.substr(0, kSmallestSharedBytes), value.byteSize())];
        const auto found = std::ranges::find(alike, value, &Twins::value);
        return found != alike.end() ? *found : alike.emplace_back(Twins{value});
    }

    void count(const Graph& graph) {
        for (const auto& [name, value] : graph.constants)
            m_hasTwins |= isWorthSharing(value) && ++twinsOf(value).count > 1;
        for (const Node& node : graph.nodes) {
            for (const auto& body : node.bodies()) count(*body);
        }
    }

    Graph& m_top;
    NameSource& m_names;
    std::unordered_map<uint64_t, std::vector<Twins>> m_seen;
    bool m_hasTwins = false;
};

}  // namespace

std::map<std::string, bool> nodesToStore(const Graph& graph) {
    std::map<std::string, bool> nodes;
    for (const Node& node : graph.nodes) {
        const bool holdsWeights = std::ranges::any_of(
            weightSlotsOf(node), [&](size_t slot) { return graph.constant(node.input(slot)) != nullptr; });
        const bool loopsOverLayers = !node.is("If") && std::ranges::any_of(node.bodies(), [](const auto& body) {
            return countLayers(*body) > 0;
        });
        if (holdsWeights || loopsOverLayers) nodes[node.name] = true;
    }
    return nodes;
}

void storeWeights(Graph& lowered, const Plan& plan, NameSource& names) {
    WeightStorer storer(lowered, names);
    for (Node& node : lowered.nodes) {
        if (plan.storing.contains(node.name) && plan.storing.at(node.name)) storer.visit(node);
    }
    lowered.nodes.insert(lowered.nodes.begin(), storer.added.begin(), storer.added.end());
}

void shareConstants(Graph& graph, NameSource& names) {
    if (ConstantSharer sharer(graph, names); sharer.hasTwins()) sharer.share(graph);
}

}  // namespace equant
