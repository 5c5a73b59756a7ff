#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/passes/split_layers.h"
#include "core/pipeline/goal_step.h"
#include "core/pipeline/judged_steps.h"
#include "core/quant/lowering.h"
#include "core/quant/weights.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kApplyingEdit{"applying-edit", "Applying the edit"};
constexpr Message kTryingSplits{"trying-splits", "Trying layer splits"};
constexpr Message kNotQuantizedYet{"not-quantized-yet", "The model has not been quantized yet.",
                                   "Run the recipe first."};
constexpr Message kNoQuantizer{"no-quantizer", "The tensor '%1' has no quantizer.",
                               "Quantize a node that reads or writes it."};
constexpr Message kNoIntegerForm{"no-integer-form", "The target '%1' has no quantized form of this %2."};
constexpr Message kEditIncomplete{"edit-incomplete", "The edit '%1' needs a valid '%2'."};

constexpr size_t kSplitsTried = 6;
constexpr double kWorthSuggestingDb = 0.2;

class Editor {
public:
    Editor(Document& draft, const Edit& edit, const Context& context, const Observer& observer)
        : m_draft(draft), m_edit(edit), m_context(context), m_observer(observer) {}

    void apply() {
        for (const std::string& name : m_edit.nodes) std::ignore = graph().node(name);
        switch (m_edit.kind) {
            case EditKind::Quantize: quantize(); break;
            case EditKind::Dequantize: setActive(false); break;
            case EditKind::Restore: setActive(true); break;
            case EditKind::SetPrecision: setPrecision(); break;
            case EditKind::SetCalibrator: recalibrate(groupIds(), required(m_edit.calibrator, "calibrator")); break;
            case EditKind::SetRange: setRange(); break;
            case EditKind::EqualizePair: equalizePair(); break;
            case EditKind::SplitLayer: splitLayer(); break;
            case EditKind::Adopt: adoptWidenings(m_draft, m_edit.widenings); break;
            case EditKind::RunStep: runStep(required(m_edit.step, "step")); break;
        }
        protectBiases(graph(), plan());
    }

private:
    [[nodiscard]] const Graph& graph() const { return *m_draft.graph; }
    Plan& plan() { return *m_draft.plan; }
    const Samples& samples() { return Corpus::of(m_draft, m_context).parts(m_context.quiet()).all; }

    template <class T>
    T required(const std::optional<T>& value, const char* key) const {
        if (!value) throw Error(failure(kEditIncomplete, nameOf(m_edit.kind), key));
        return *value;
    }

    void setActive(bool active) {
        Names names = m_edit.nodes;
        for (const std::string& tensor : m_edit.tensors) {
            if (plan().group(tensor) == nullptr) throw Error(failure(kNoQuantizer, tensor));
            for (const Node& node : graph().nodes) {
                const NodePlan* planned = plan().node(node.name);
                if (planned != nullptr && contains(planned->tensorsOf(node), tensor)) names.push_back(node.name);
            }
        }
        if (m_edit.nodes.empty() && m_edit.tensors.empty()) names = {""};
        for (const std::string& name : names) plan().setActive(name, active);
    }

    void runStep(Step step) {
        Corpus::of(m_draft, m_context);
        if (step != Step::ReachGoal) return StepRunner(m_draft, m_observer, true).run(step, m_context);
        if (!m_draft.recipe.goal.isSet()) throw Error(failure(kEditIncomplete, nameOf(m_edit.kind), "goal"));
        adoptWidenings(m_draft, {});
        reachGoal(m_draft, m_draft.recipe.goal.timeLimit, m_context, m_observer);
    }

    /// The groups of the named tensors, and of those that the named nodes read and write.
    NameSet groupIds() {
        NameSet ids;
        for (const std::string& tensor : m_edit.tensors) {
            if (plan().group(tensor) == nullptr) throw Error(failure(kNoQuantizer, tensor));
            ids.insert(plan().groupIds.at(tensor));
        }
        for (const std::string& name : m_edit.nodes) {
            const NodePlan* planned = plan().node(name);
            if (planned == nullptr) continue;
            for (const size_t slot : planned->inputs) ids.insert(plan().groupIds.at(graph().node(name).input(slot)));
            for (const std::string& tensor : planned->outputs) ids.insert(plan().groupIds.at(tensor));
        }
        return ids;
    }

    void recalibrate(const NameSet& ids, Calibrator calibrator) {
        Names missing;
        for (const std::string& id : ids) {
            std::ranges::copy_if(plan().groups.at(id).sources, std::back_inserter(missing),
                                 [&](const std::string& name) { return !m_draft.statistics.contains(name); });
        }
        if (!missing.empty()) collectMissing(m_draft.statistics, graph(), missing, samples(), m_context);
        const GraphIndex index(graph());
        CalibrationOptions options = calibrationFor(m_draft);
        options.calibrator = calibrator;
        for (const std::string& id : ids) {
            ScaleGroup& group = plan().groups.at(id);
            if (group.chooser == Chooser::Target || group.scheme.precision == Precision::Float) continue;
            group.adopt(proposeFor(graph(), index, group, m_draft.statistics, options));
        }
    }

    void setWeights(const Node& node, NodePlan& planned, Precision precision) {
        PlacementOptions options = placementFor(m_draft.recipe);
        options.weights = precision;
        auto quantizer = weightQuantizerFor(graph(), node, m_draft.target, options);
        if (quantizer && planned.weights && quantizer->scheme == planned.weights->scheme) return;
        // Refinements belong to the grid that they were made for.
        planned.weights = std::move(quantizer);
        planned.refinedWeights = {};
        planned.biasShift.clear();
    }

    void setScheme(ScaleGroup& group, Precision precision, NameSet& changed) const {
        if (group.scheme.precision == precision) return;
        group.scheme = m_draft.target.activationScheme(precision);
        changed.insert(group.members[0]);
    }

    void setPrecision() {
        for (const std::string& name : m_edit.nodes) {
            if (m_edit.weights && plan().nodes.contains(name))
                setWeights(graph().node(name), plan().nodes.at(name), *m_edit.weights);
        }
        NameSet changed;
        for (const std::string& id : m_edit.activations ? groupIds() : NameSet())
            setScheme(plan().groups.at(id), *m_edit.activations, changed);
        recalibrate(changed, m_draft.calibrator);
    }

    void setRange() {
        const Range range = required(m_edit.range, "range");
        if (range.empty() || !std::isfinite(range.max - range.min))
            throw Error(failure(kEditIncomplete, nameOf(m_edit.kind), "range"));
        for (const std::string& id : groupIds()) {
            plan().groups.at(id).range = range;
            plan().groups.at(id).chooser = Chooser::User;
        }
    }

    NodePlan newPlanFor(const Node& node) {
        const OperatorRule* rule = m_draft.target.rule(node.op);
        const DataType type = graph().info(node.output()).type;
        const bool isLayer = Layer::of(graph(), node).has_value();
        if (rule == nullptr || (!isLayer && (type != DataType::Float || node.is({"Conv", "ConvTranspose", "Gemm"})))) {
            throw Error(failure(kNoIntegerForm, m_draft.target.name, node.op).at(node.name));
        }
        NodePlan planned{.role = rule->role == Role::Passive ? Role::Integer : rule->role,
                         .floatBias = rule->floatBias};
        for (size_t slot = 0; slot < (isLayer || rule->role == Role::Passive ? 1 : node.inputs.size()); ++slot) {
            if (slot == 0 || graph().info(node.input(slot)).type == DataType::Float) planned.inputs.push_back(slot);
        }
        if (rule->output == OutputRule::Required) planned.outputs = node.outputs;
        setWeights(node, planned, m_draft.recipe.weights);
        return planned;
    }

    void quantize() {
        NameSet changed;
        const auto configure = [&](const std::string& tensor, const std::vector<Precision>& asked, size_t slot) {
            ScaleGroup& group = plan().addGroup(tensor, m_draft.target.activationScheme(m_draft.recipe.activations));
            if (slot < asked.size()) setScheme(group, asked[slot], changed);
            if (group.range.empty()) changed.insert(group.members[0]);
        };
        for (const std::string& name : m_edit.nodes) {
            const Node& node = graph().node(name);
            if (std::ranges::any_of(plan().nodes,
                                    [&](const auto& entry) { return contains(entry.second.fused, name); }))
                continue;
            NodePlan& planned =
                plan().nodes.contains(name) ? plan().nodes.at(name) : plan().nodes[name] = newPlanFor(node);
            planned.active = true;
            if (planned.outputs.empty() && !m_edit.outputs.empty()) {
                planned.outputs = planned.fused.empty() ? node.outputs : graph().node(planned.fused.back()).outputs;
            }
            if (m_edit.weights) setWeights(node, planned, *m_edit.weights);
            for (const size_t slot : planned.inputs) configure(node.input(slot), m_edit.inputs, slot);
            for (size_t slot = 0; slot < planned.outputs.size(); ++slot)
                configure(planned.outputs[slot], m_edit.outputs, slot);
        }
        recalibrate(changed, m_draft.calibrator);
    }

    void finishFloatPass(const PassReport& change) {
        m_draft.runFindings.insert(m_draft.runFindings.end(), change.notes.begin(), change.notes.end());
        if (!change.changedNodes.empty()) planAround(m_draft, change, samples(), m_context.part(0.5, 1));
    }

    void equalizePair() {
        Names only = m_edit.nodes;
        only.insert(only.end(), m_edit.tensors.begin(), m_edit.tensors.end());
        if (only.empty()) throw Error(failure(kEditIncomplete, nameOf(m_edit.kind), "nodes"));
        finishFloatPass(runFloatPass(m_draft, Step::Equalize, samples(), m_context.part(0, 0.5), m_observer, only));
    }

    void splitLayer() {
        const SplitOptions recipeOptions = m_draft.recipe.split;
        PassReport change;
        for (const std::string& name : m_edit.nodes) {
            m_draft.recipe.split.nodes = {name};
            m_draft.recipe.split.threshold =
                m_edit.threshold.value_or(halfOfLargestWeight(graph(), graph().node(name)));
            change.merge(runFloatPass(m_draft, Step::SplitLayers, {}, m_context, m_observer));
        }
        m_draft.recipe.split = recipeOptions;
        finishFloatPass(change);
    }

    Document& m_draft;
    const Edit& m_edit;
    const Context& m_context;
    const Observer& m_observer;
};

}  // namespace

void requirePlan(const Document& document) {
    if (!document.plan) throw Error(failure(kNotQuantizedYet));
}

Document applyEdit(const Document& document, const Edit& edit, const Context& context, const Observer& observer) {
    requirePlan(document);
    Document draft = document;
    if (document.evaluation) draft.earlierRuns.push_back({document.recipe, *document.evaluation});
    forgetMeasurements(draft);
    Editor(draft, edit, context.part(0, 1, kApplyingEdit), observer).apply();
    const bool hasRunStep = edit.kind == EditKind::RunStep;
    if ((draft.graph != document.graph || (hasRunStep && draft.steps.back().verdict == Verdict::Kept)) &&
        edit.step != Step::ReachGoal) {
        // The search's variants were made from the plan that this edit has replaced.
        draft.search.reset();
        draft.sensitivities.clear();
    }
    draft.recipe.edits.push_back(edit);
    return draft;
}

Document suggestSplits(const Document& document, const Context& context) {
    requirePlan(document);
    Document result = document;
    const Judge& judge = Corpus::of(result, context).judge(context.part(0, 0.1, kTryingSplits));
    const auto scoreOf = [&](const Document& variant) {
        return judge
            .score(lower(*variant.graph, *variant.plan, variant.target), executionFor(variant.target), context.quiet())
            .db;
    };
    // A split halves the weights' step, so the layers whose weights lose most to rounding are tried.
    std::vector<std::pair<double, const Node*>> ranked;
    for (const Node& node : document.graph->nodes) {
        const NodePlan* planned = document.plan->active(node.name);
        if (planned == nullptr || !planned->weights) continue;
        const Tensor& weights = document.graph->constants.at(node.input(1));
        Deviation deviation;
        deviation.add(weights, planned->weights->fake(weights));
        ranked.emplace_back(deviation.rankingDb(), &node);
    }
    std::ranges::sort(ranked);
    ranked.resize(std::min(ranked.size(), kSplitsTried));
    const double before = scoreOf(result);
    result.splitSuggestions.clear();
    for (size_t i = 0; i < ranked.size(); ++i) {
        const Node& node = *ranked[i].second;
        const double threshold = halfOfLargestWeight(*document.graph, node);
        const Edit edit{.kind = EditKind::SplitLayer, .nodes = {node.name}, .threshold = threshold};
        const double gain = scoreOf(applyEdit(result, edit, context.part(0.1, 1).nth(i, ranked.size()))) - before;
        if (gain >= kWorthSuggestingDb)
            result.splitSuggestions.push_back({node.name, threshold, gain, countMacs(*document.graph, node)});
    }
    std::ranges::sort(result.splitSuggestions, std::greater(), &SplitSuggestion::gainDb);
    return result;
}

}  // namespace equant
