#include "core/quant/stored_weights.h"

#include "core/base/text.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/graph/twins.h"
#include "core/quant/weights.h"

#include <cmath>
#include <ranges>

namespace equant {
namespace {

/// Below this, the scales and the two nodes take more room than the codes save.
constexpr size_t kFewestWeights = 512;
/// Any other constant has to save more, since its error is not averaged over a sum.
constexpr size_t kFewestStored = 4096;
constexpr int64_t kShortestRun = 16;
/// Of the usual difference between two neighbours.
constexpr double kLargestStep = 0.2;

bool holdsWeights(const Node& node, size_t slot) {
    return isWeightedOp(node) ? slot < 2 : contains(weightSlotsOf(node), slot);
}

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
    if (slot != 1 || !holdsWeights(node, slot)) return rank - 1;
    const bool rowsAreInputs = !node.domain.empty() || node.is({"MatMul", "ConvTranspose"}) ||
                               (node.is("Gemm") && node.integer("transB") == 0);
    if (rowsAreInputs) return node.is("MatMul") ? rank - 2 : 0;
    return node.is("Conv") ? 1 : rank - 1;
}

size_t longestAxisOf(const Tensor& value) { return std::ranges::max_element(value.shape()) - value.shape().begin(); }

/// The usual difference between neighbours along an axis, as a share of the largest value in their row.
std::optional<float> usualDifference(const Tensor& value, int axis) {
    const std::span<const float> values = value.floats();
    const size_t stride = AxisView::of(value.shape(), axis).inner;
    const size_t row = value.shape().back() >= kShortestRun ? value.shape().back() : values.size();
    const float largest = Range::of(values).magnitude();
    std::vector<float> shares;
    for (size_t i = stride; i < values.size(); i += values.size() / 512 | 1U) {
        const float peak = row == values.size() ? largest : Range::of(values.subspan(i / row * row, row)).magnitude();
        if (values[i] != values[i - stride] && peak > 0)
            shares.push_back(std::abs(values[i] - values[i - stride]) / peak);
    }
    std::ranges::sort(shares);
    return shares.empty() ? std::nullopt : std::optional(shares[shares.size() / 2]);
}

/// Weights keep their differences in 8 bits. A grid of coordinates needs 16, and a ramp beside a mask keeps none.
DataType typeThatKeeps(const Tensor& value) {
    double step = 1;
    for (int axis = 0; axis < value.rank(); ++axis) {
        if (value.shape()[axis] >= kShortestRun)
            step = std::min(step, kLargestStep * usualDifference(value, axis).value_or(1));
    }
    if (step > 1.0 / INT8_MAX) return DataType::Int8;
    return step > 1.0 / INT16_MAX ? DataType::Int16 : DataType::Float;
}

DataType storageOf(const Node& node, size_t slot, const Tensor* value) {
    const bool isWeights = holdsWeights(node, slot);
    if (value == nullptr || value->type() != DataType::Float || value->rank() < 2 ||
        value->size() < (isWeights ? kFewestWeights : kFewestStored) ||
        (!isWeights && value->size() == size_t(std::ranges::max(value->shape()))) ||
        !std::isfinite(Range::of(value->floats()).magnitude()))
        return DataType::Float;
    // These need each value to be right, however small it is.
    const bool readsScales =
        node.op.find("Quant") != std::string::npos || node.op.starts_with("Q") || node.op.ends_with("NBits");
    if (readsScales || node.is({"Shape", "Size", "Equal", "Div", "Pow"})) return DataType::Float;
    return isWeights ? DataType::Int8 : typeThatKeeps(*value);
}

using Scopes = std::vector<const Graph*>;

const Tensor* findIn(const Scopes& scopes, const std::string& name) {
    for (const Graph* scope : scopes | std::views::reverse) {
        if (const Tensor* constant = scope->constant(name)) return constant;
    }
    return nullptr;
}

/// A branch with layers has a plan of its own.
bool isStoredFromOutside(const Node& node, const Graph& body) { return !node.is("If") || countLayers(body) == 0; }

bool readsStorable(const Scopes& scopes, const Node& node, std::optional<size_t> plannedSlot) {
    for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
        if (slot != plannedSlot && storageOf(node, slot, findIn(scopes, node.input(slot))) != DataType::Float)
            return true;
    }
    return std::ranges::any_of(node.bodies(), [&](const auto& body) {
        Scopes inner = scopes;
        inner.push_back(body.get());
        return (scopes.size() > 1 || isStoredFromOutside(node, *body)) &&
               std::ranges::any_of(body->nodes, [&](const Node& member) { return readsStorable(inner, member, {}); });
    });
}

class WeightStorer {
public:
    WeightStorer(Graph& top, NameSource& names) : m_top(top), m_names(names), m_scopes{&top} {}

    void visit(Node& node) {
        for (size_t slot = 0; slot < node.inputs.size(); ++slot) {
            const Tensor* value = findIn(m_scopes, node.input(slot));
            if (const DataType type = storageOf(node, slot, value); type != DataType::Float)
                node.inputs[slot] = expanded(node, slot, *value, type);
        }
        changeBodies(node, [&](Graph& body) {
            if (m_scopes.size() == 1 && !isStoredFromOutside(node, body)) return;
            m_scopes.push_back(&body);
            for (Node& inner : body.nodes) visit(inner);
            m_scopes.pop_back();
            body.prune();
        });
    }

    std::vector<Node> added;

private:
    std::string expanded(const Node& node, size_t slot, const Tensor& weights, DataType type) {
        std::string& result = m_expanded[weights.hash()];
        if (!result.empty()) return result;
        // A filter's scale also runs along its taps.
        const bool sumsRest = slot == 1 && node.is("Conv");
        size_t axis = summedAxisOf(node, slot, weights.rank());
        if (!sumsRest && weights.shape()[axis] < kShortestRun) axis = longestAxisOf(weights);
        Shape scaleShape = weights.shape();
        std::fill(scaleShape.begin() + ptrdiff_t(axis),
                  sumsRest ? scaleShape.end() : scaleShape.begin() + ptrdiff_t(axis) + 1, 1);
        const size_t inner = sumsRest ? 1 : AxisView::of(weights.shape(), int(axis)).inner;
        std::vector<float> scales(elementCount(scaleShape), std::numeric_limits<float>::min());
        const size_t block = weights.size() / scales.size() * inner;
        const auto scaleOf = [&](size_t i) -> float& { return scales[i / block * inner + i % inner]; };
        const std::span<const float> values = weights.floats();
        const float largest = type == DataType::Int8 ? INT8_MAX : INT16_MAX;
        for (size_t i = 0; i < values.size(); ++i) scaleOf(i) = std::max(scaleOf(i), std::abs(values[i]) / largest);
        std::vector<int32_t> codes(values.size());
        for (size_t i = 0; i < values.size(); ++i) codes[i] = int32_t(std::nearbyint(values[i] / scaleOf(i)));

        const std::string& name = node.input(slot);
        const Names constants{m_names.fresh(name + "/quantized"), m_names.fresh(name + "/scale")};
        m_top.constants[constants[0]] = packIntegers(type, weights.shape(), codes);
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
    Scopes m_scopes;
    std::unordered_map<uint64_t, std::string> m_expanded;
};

/// Rows are looked up in their codes, unless the whole table is expanded for another reader anyway.
bool isTable(const Graph& graph, const Node& node, const Twins& twins) {
    const Tensor* table = node.is("Gather") && node.integer("axis") == 0 ? graph.constant(node.input(0)) : nullptr;
    if (storageOf(node, 0, table) != DataType::Int8 || table->rank() != 2 || table->shape()[1] < kShortestRun)
        return false;
    const Twins::Readers& readers = *twins.readersOf(*table);
    return readers.count == 0 || (readers.firstLayer != nullptr && !twins.isTied(graph, *readers.firstLayer));
}

}  // namespace

void planStorage(const Graph& graph, const std::map<std::string, const Message*>& spared, Plan& plan) {
    const Twins twins(graph);
    for (const Node& node : graph.nodes) {
        if (spared.contains(node.name)) continue;
        const bool hasWeights = plan.node(node.name) != nullptr && plan.node(node.name)->weights;
        if (isTable(graph, node, twins)) {
            const Quantizer like{.scheme = {.isSigned = true, .symmetric = true, .narrow = true}, .axis = 0};
            plan.tables[node.name].quantizer = fitWeights(graph.constants.at(node.input(0)), like);
        } else if (readsStorable({&graph}, node, hasWeights ? std::optional<size_t>(1) : std::nullopt)) {
            plan.storing[node.name] = true;
        }
    }
}

void storeWeights(Graph& lowered, const Plan& plan, NameSource& names) {
    WeightStorer storer(lowered, names);
    for (Node& node : lowered.nodes) {
        if (plan.stores(node.name)) storer.visit(node);
    }
    lowered.nodes.insert(lowered.nodes.begin(), storer.added.begin(), storer.added.end());
}

}  // namespace equant
