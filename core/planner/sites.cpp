#include "core/planner/sites.h"

#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/twins.h"
#include "core/quant/dynamic_forms.h"
#include "core/quant/placement.h"

#include <cmath>

namespace equant {
namespace {

/// What a node that lowering adds takes in a file, besides the names that it repeats.
constexpr double kNodeBytes = 40;
/// Bounding pairs widens some scales, and blocks narrow them.
constexpr double kUnboundedNoise = 0.7;
constexpr double kBlockNoise = 0.4;

double parametersOf(const Graph& graph, const Node& node) {
    double count = 0;
    for (const std::string& name : node.reads()) {
        if (const Tensor* value = graph.constant(name); value != nullptr && value->rank() > 1)
            count += double(value->size());
    }
    for (const auto& body : node.bodies()) {
        for (const Node& inner : body->nodes) count += parametersOf(*body, inner);
    }
    return count;
}

class SiteFinder {
public:
    SiteFinder(const Target& target, const FormRules& rules) : m_target(target), m_sites{rules} {}

    Sites find(const Graph& graph, const Plan& plan) && {
        m_twins.add(graph);
        for (const BranchPlan& branch : plan.branches) m_twins.add(*branch.graph);
        add(graph, plan);
        std::erase_if(m_sites.conversions, [](const auto& entry) { return entry.second.sites.empty(); });
        return std::move(m_sites);
    }

private:
    [[nodiscard]] const FormRules& rules() const { return m_sites.rules; }

    void add(const Graph& graph, const Plan& plan) {
        for (const auto* ends : {&graph.inputs, &graph.outputs}) {
            for (const ValueInfo& value : *ends) m_sites.conversions[value.name].hasFloatEnd = true;
        }
        NameSet fused;
        for (const Node& node : graph.nodes) {
            const NodePlan* planned = plan.active(node.name);
            const Names quantized = planned != nullptr ? tie(graph, plan, node, *planned) : Names();
            if (planned != nullptr) addNode(graph, plan, node, *planned);
            if (planned != nullptr && !planned->outputs.empty())
                fused.insert(planned->fused.begin(), planned->fused.end());
            addStored(graph, plan, node);
            if (fused.contains(node.name) || node.is({"Shape", "Size"})) continue;
            for (const Names& tensors : {node.reads(), node.outputs}) {
                for (const std::string& tensor : tensors)
                    m_sites.conversions[tensor].hasFloatEnd |= !contains(quantized, tensor);
            }
        }
        for (const BranchPlan& branch : plan.branches) {
            if (branch.active && rules().wide == Precision::Float) add(*branch.graph, *branch.plan);
        }
    }

    /// Ties the site that comes next to the tensors that it has quantized, and returns those.
    Names tie(const Graph& graph, const Plan& plan, const Node& node, const NodePlan& planned) {
        Names tensors = planned.tensorsOf(node);
        std::erase_if(tensors, [&](const std::string& tensor) { return !plan.quantizer(tensor); });
        const OperatorRule* rule = m_target.rule(node.op);
        const bool canWriteFloats = rules().isTimed && rule != nullptr && rule->output == OutputRule::Optional;
        for (const std::string& tensor : tensors) {
            if (graph.constant(tensor) == nullptr) m_sites.conversions[tensor].sites.push_back(m_sites.list.size());
            if (!canWriteFloats || !contains(planned.outputs, tensor))
                m_sites.groups[plan.groupIds.at(tensor)].sites.push_back(m_sites.list.size());
        }
        return tensors;
    }

    /// A table, or weights that no integer kernel takes.
    void addStored(const Graph& graph, const Plan& plan, const Node& node) {
        const bool isTable = plan.tables.contains(node.name) && plan.tables.at(node.name).active;
        if (!isTable && !plan.stores(node.name)) return;
        const double count = parametersOf(graph, node);
        const bool isDynamic = contains(plan.dynamic, node.name);
        Site& site = m_sites.list.emplace_back(Site{node.name, false, count});
        site.forms = {{isDynamic ? Arithmetic::Dynamic : Arithmetic::Wide, Precision::Int8, count, 1},
                      {Arithmetic::Wide, Precision::Float, 4 * count, 0}};
        if (rules().isTimed && m_target.runsInOnnxRuntime && hasDynamicForm(graph, node))
            site.forms.insert(site.forms.begin() + 1,
                              {isDynamic ? Arithmetic::Wide : Arithmetic::Dynamic, Precision::Int8, count, 1});
    }

    void addNode(const Graph& graph, const Plan& plan, const Node& node, const NodePlan& planned) {
        const bool isNarrow = std::ranges::any_of(
            planned.inputs, [&](size_t slot) { return plan.quantizer(node.input(slot)).has_value(); });
        const Arithmetic own =
            isNarrow ? Arithmetic::Narrow : (planned.isDynamic ? Arithmetic::Dynamic : Arithmetic::Wide);
        Site& site = m_sites.list.emplace_back(Site{node.name, isWeightedOp(node)});
        if (isNarrow && plan.groupIds.contains(node.input(0))) site.inputGroup = plan.groupIds.at(node.input(0));
        if (planned.weights) site.parameters = double(graph.constants.at(node.input(1)).size());
        const auto offer = [&](Arithmetic arithmetic, Precision weights) {
            const auto isSame = [&](const Form& form) {
                return form.arithmetic == arithmetic && form.weights == weights;
            };
            if (std::ranges::none_of(site.forms, isSame))
                site.forms.push_back(priced({arithmetic, weights}, site, node, planned));
        };
        const Precision width = planned.weights ? planned.weights->scheme.precision : Precision::Float;
        offer(own, width);
        if (rules().isTimed && isNarrow && m_target.runsInOnnxRuntime && canBeDynamic(node, planned.weights))
            offer(Arithmetic::Dynamic, width);
        const bool isTied = m_twins.isTied(graph, node);
        const bool widensWithWeights = rules().wide && (rules().isTimed || rules().wide != Precision::Float);
        if (widensWithWeights) offer(Arithmetic::Wide, width);
        for (const Precision other :
             planned.weights || !widensWithWeights ? rules().weights : std::vector<Precision>()) {
            // Another width for one of several readers would be another copy.
            if ((!planned.weights || isTied) && other != Precision::Float) continue;
            if (rules().wide && (widensWithWeights || own == Arithmetic::Wide || other == Precision::Float))
                offer(Arithmetic::Wide, other);
            // Where times are measured, only the plan's own integer kernel has one.
            if (planned.weights && isNarrow && !rules().isTimed && bitsOf(other) <= 8) offer(own, other);
        }
    }

    [[nodiscard]] Form priced(Form form, const Site& site, const Node& node, const NodePlan& planned) const {
        const double nodeBytes = kNodeBytes + 4 * double(node.output().size());
        form.bytes = site.parameters * bitsOf(form.weights) / 8;
        if (form.arithmetic == Arithmetic::Narrow) form.bytes += 3 * nodeBytes;
        if (form.weights == Precision::Float) return form;
        const Quantizer& own = *planned.weights;
        const bool hasBlocks = form.weights == Precision::Int4 && form.arithmetic == Arithmetic::Wide &&
                               rules().isTimed && node.is({"MatMul", "Gemm"});
        const double scales =
            hasBlocks ? site.parameters / double(PlacementOptions().blockSize) : double(own.scales.size());
        // An integer kernel has a zero point and a scale for its bias too, and nibbles take five nodes to unpack.
        form.bytes += form.arithmetic == Arithmetic::Narrow ? 13 * scales : 4 * scales;
        form.bytes += (form.arithmetic == Arithmetic::Dynamic ||
                               (form.weights == Precision::Int4 && !hasBlocks && m_target.runsInOnnxRuntime)
                           ? 7
                           : 2) *
                      nodeBytes;
        form.weightNoise = std::pow(4, bitsOf(own.scheme.precision) - bitsOf(form.weights));
        if (own.pairAxis && form.arithmetic == Arithmetic::Wide) form.weightNoise *= kUnboundedNoise;
        if (hasBlocks && own.blockSize == 0) form.weightNoise *= kBlockNoise;
        return form;
    }

    const Target& m_target;
    Sites m_sites;
    Twins m_twins;
};

}  // namespace

Sites sitesOf(const Graph& graph, const Plan& plan, const Target& target, const FormRules& rules) {
    return SiteFinder(target, rules).find(graph, plan);
}

std::vector<Widening> wideningsOf(const Sites& sites, const Choice& choice) {
    std::vector<Widening> widenings;
    NameSet wideGroups;
    const bool widensTensors = sites.rules.wide != Precision::Float;
    for (size_t i = 0; i < choice.size(); ++i) {
        const Site& site = sites.list[i];
        const Form& form = site.forms[choice[i]];
        const bool moves = form.arithmetic != site.forms[0].arithmetic;
        if (moves && sites.rules.isTimed)
            widenings.push_back(
                {site.node, "", form.arithmetic == Arithmetic::Wide ? Precision::Float : Precision::Dynamic, true});
        if (form.weights != site.forms[0].weights || (moves && !sites.rules.isTimed && !widensTensors))
            widenings.push_back({site.node, "", form.weights});
        // No runtime multiplies 16-bit weights with narrower activations.
        if (moves && widensTensors && form.weights == Precision::Int16) wideGroups.insert(site.inputGroup);
    }
    for (const auto& [id, group] : sites.groups) {
        const auto isWide = [&](size_t site) {
            return sites.list[site].forms[choice[site]].arithmetic == Arithmetic::Wide;
        };
        if (widensTensors && (wideGroups.contains(id) || std::ranges::all_of(group.sites, isWide)))
            widenings.push_back({"", id, sites.rules.wide.value()});
    }
    return widenings;
}

size_t formAs(const Site& site, Arithmetic arithmetic) {
    for (const Arithmetic wanted : {arithmetic, Arithmetic::Wide}) {
        const auto found = std::ranges::find(site.forms, wanted, &Form::arithmetic);
        if (found != site.forms.end()) return found - site.forms.begin();
    }
    return 0;
}

Choice allAs(const Sites& sites, Arithmetic arithmetic) {
    Choice choice;
    for (const Site& site : sites.list) choice.push_back(formAs(site, arithmetic));
    return choice;
}

}  // namespace equant
