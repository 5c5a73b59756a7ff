#include "core/analysis/comparer.h"

#include "core/analysis/row_pairing.h"

#include <algorithm>
#include <numeric>

namespace equant {
namespace {

/// Strings become numbers that are equal where the strings are.
std::vector<float> labelsAsNumbers(const Tensor& tensor, std::map<std::string, float>& numbers) {
    if (tensor.type() != DataType::String) return tensor.toFloats();
    std::vector<float> values;
    for (const std::string& text : tensor.strings())
        values.push_back(numbers.emplace(text, float(numbers.size())).first->second);
    return values;
}

Difference compareLabels(const Tensor& expected, const Tensor& got) {
    const auto countEqual = [](const auto& a, const auto& b) {
        return std::transform_reduce(a.begin(), a.begin() + std::min(std::ssize(a), std::ssize(b)), b.begin(), 0.0,
                                     std::plus(), std::equal_to());
    };
    Difference difference{.labels = double(std::max(expected.size(), got.isNull() ? 0 : got.size()))};
    const bool areStrings = expected.type() == DataType::String;
    if (!got.isNull() && areStrings == (got.type() == DataType::String)) {
        difference.equalLabels = areStrings ? countEqual(expected.strings(), got.strings())
                                            : countEqual(expected.toIntegers(), got.toIntegers());
    }
    return difference;
}

std::optional<int> rowAxisOf(const Shape& expected, const Shape& got, std::optional<int> declared) {
    if (expected.size() != got.size() || expected.empty()) return {};
    std::vector<int> differing;
    for (int axis = 0; axis < std::ssize(expected); ++axis) {
        if (expected[axis] != got[axis]) differing.push_back(axis);
    }
    if (!differing.empty()) return differing.size() == 1 ? std::optional(differing[0]) : std::nullopt;
    if (declared && *declared < std::ssize(expected)) return declared;
    const auto several = std::ranges::find_if(expected, [](int64_t size) { return size != 1; });
    return several == expected.end() ? 0 : int(several - expected.begin());
}

RowTable tableOf(const Tensor& expected, const Tensor& got, int axis, Meaning meaning) {
    std::vector<int> order(expected.rank());
    std::iota(order.begin(), order.end(), 0);
    std::rotate(order.begin(), order.begin() + axis, order.begin() + axis + 1);
    std::map<std::string, float> numbers;
    const auto rowsOf = [&](const Tensor& tensor) {
        return Tensor(tensor.shape(), labelsAsNumbers(tensor, numbers)).transposed(order).toFloats();
    };
    const AxisView view = AxisView::of(expected.shape(), axis);
    return {rowsOf(expected), rowsOf(got), view.outer * view.inner, meaning == Meaning::Labels};
}

/// A row without a partner is compared with zeros, and agrees with nothing.
Difference comparePaired(const RowTable& table, const std::vector<size_t>& partners) {
    std::vector<float> expected = table.expected;
    std::vector<float> got(expected.size());
    std::vector<bool> isTaken(table.got.size() / table.width);
    Difference difference{.rows = double(std::max(partners.size(), isTaken.size()))};
    difference.unpaired = difference.rows - double(std::min(partners.size(), isTaken.size()));
    for (size_t row = 0; row < partners.size(); ++row) {
        if (partners[row] == kNoPartner) continue;
        isTaken[partners[row]] = true;
        for (size_t column = 0; column < table.width; ++column) {
            const size_t at = row * table.width + column;
            got[at] = table.got[partners[row] * table.width + column];
            difference.equalLabels += double(table.areLabels && got[at] == expected[at]);
        }
    }
    if (table.areLabels) {
        difference.labels = difference.rows * double(table.width);
        return difference;
    }
    for (size_t at = 0; at < table.got.size(); ++at) {
        if (!isTaken[at / table.width]) got.push_back(table.got[at]);
    }
    expected.resize(got.size());
    difference.amounts.add(Tensor::list(std::move(expected)), Tensor::list(std::move(got)));
    return difference;
}

/// The one axis whose size the graph leaves open, apart from a batch axis that the inputs have too.
std::optional<int> openAxisOf(const Graph& graph, const std::string& tensor) {
    const auto declared = std::ranges::find(graph.outputs, tensor, &ValueInfo::name);
    const ValueInfo value = declared != graph.outputs.end() && declared->shape ? *declared : graph.info(tensor);
    const auto isBatch = [&](size_t axis) {
        return axis < value.axisNames.size() && !value.axisNames[axis].empty() &&
               std::ranges::any_of(
                   graph.inputs,
                   [&](const ValueInfo& input) {
                       return !input.axisNames.empty() && input.axisNames[0] == value.axisNames[axis];
                   });
    };
    std::vector<int> open;
    for (size_t axis = 0; value.shape && axis < value.shape->size(); ++axis) {
        if ((*value.shape)[axis] < 0 && !isBatch(axis)) open.push_back(int(axis));
    }
    // A lone open first axis before two fixed ones is a batch axis under another name.
    if (open.size() != 1 || (open[0] == 0 && value.shape->size() > 2)) return {};
    return open[0];
}

}  // namespace

void Difference::merge(const Difference& other, double weight) {
    amounts.merge(other.amounts, weight);
    labels += other.labels * weight;
    equalLabels += other.equalLabels * weight;
    rows += other.rows * weight;
    unpaired += other.unpaired * weight;
}

Comparer::Comparer(const Graph& floatModel, const Names& tensors, bool givenChoices) {
    const Dataflow flow(floatModel);
    const bool hasOpenCount =
        anyNode(floatModel, [](const Node& node) { return node.is({"NonMaxSuppression", "NonZero", "Compress"}); });
    for (const std::string& name : tensors) {
        m_tensors.push_back({name, flow.meaningOf(name), flow.hasChosenRows(name, givenChoices),
                             hasOpenCount ? openAxisOf(floatModel, name) : std::nullopt});
    }
}

Names Comparer::names() const {
    Names names;
    for (const Compared& tensor : m_tensors) names.push_back(tensor.name);
    return names;
}

std::vector<Difference> Comparer::compare(const Feed& expected, const Feed& got) const {
    struct Group {
        std::vector<RowTable> tables;
        std::vector<size_t> positions;
    };
    std::vector<Difference> differences(m_tensors.size());
    std::map<std::pair<int64_t, int64_t>, Group> groups;  // by the number of rows in each model
    for (size_t i = 0; i < m_tensors.size(); ++i) {
        const Compared& tensor = m_tensors[i];
        if (!expected.contains(tensor.name)) continue;
        const Tensor& a = expected.at(tensor.name);
        const Tensor b = got.contains(tensor.name) ? got.at(tensor.name) : Tensor();
        const bool pairs = tensor.hasChosenRows && !b.isNull() && a.size() + b.size() > 0;
        if (const auto axis = pairs ? rowAxisOf(a.shape(), b.shape(), tensor.rowAxis) : std::nullopt) {
            Group& group = groups[{a.shape()[*axis], b.shape()[*axis]}];
            group.tables.push_back(tableOf(a, b, *axis, tensor.meaning));
            group.positions.push_back(i);
        } else if (tensor.meaning == Meaning::Labels) {
            differences[i] = compareLabels(a, b);
        } else {
            differences[i].amounts.add(a, b);
        }
    }
    for (const auto& [counts, group] : groups) {
        const std::vector<size_t> partners = pairRows(group.tables);
        for (size_t i = 0; i < group.tables.size(); ++i)
            differences[group.positions[i]] = comparePaired(group.tables[i], partners);
    }
    return differences;
}

}  // namespace equant
