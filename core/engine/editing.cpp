#include "core/engine/editing.h"
#include "core/base/text.h"
#include "core/engine/packing.h"
#include "core/engine/planning.h"
#include "core/engine/step_runner.h"
#include "core/engine/variants.h"
#include "core/graph/branch.h"
#include "core/graph/layer.h"
#include "core/passes/split_layers.h"
#include "core/quant/weights.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kApplyingEdit{"applying-edit", "Applying the edit"};
constexpr Message kNoQuantizer{"no-quantizer", "The tensor '%1' has no quantizer.",
                               "Quantize a node that reads or writes it."};
constexpr Message kNoIntegerForm{"no-integer-form", "The target '%1' has no quantized form of this %2."};
constexpr Message kEditIncomplete{"edit-incomplete", "The edit '%1' needs a valid '%2'."};

constexpr Message kEditIdle{"edit-idle", "The edit '%1' changes nothing, since the model is that way already."};

class Editor {
public:
    Editor(Document& draft, std::string kind, const Context& context, const Observer& observer)
        : m_draft(draft), m_kind(std::move(kind)), m_context(context), m_observer(observer) {}

    /// Returns whether the plan is a new one, and not the old one with some entries changed.
    bool apply(const Edit& edit) {
        std::visit(
            [this](const auto& action) {
                if constexpr (requires { action.nodes; }) {
                    for (const std::string& name : action.nodes) std::ignore = graph().node(name);
                }
                this->perform(action);
            },
            edit);
        boundNewIntegerLayers();
        protectBiases(graph(), plan());
        return m_replacedPlan;
    }

private:
    [[nodiscard]] const Graph& graph() const { return *m_draft.graph; }
    Plan& plan() { return *m_draft.plan; }
    const Samples& samples() { return Corpus::of(m_draft, m_context).parts(m_context.quiet()).all; }

    template <class T>
    T required(const std::optional<T>& value, const char* key) const {
        if (!value) throw Error(failure(kEditIncomplete, m_kind, key));
        return *value;
    }

    void perform(const edits::Dequantize& edit) { setActive(edit.nodes, edit.tensors, false); }
    void perform(const edits::Restore& edit) { setActive(edit.nodes, edit.tensors, true); }
    void perform(const edits::Adopt& edit) {
        for (const Widening& widening : edit.widenings) {
            const bool isOfRepair =
                m_draft.search && m_draft.search->narrowGraph && holdsNode(*m_draft.search->narrowGraph, widening.node);
            if (!widening.node.empty() && !isOfRepair && !holdsNode(graph(), widening.node))
                std::ignore = graph().node(widening.node);
        }
        if (!m_draft.search || !m_draft.search->narrowPlan) {
            plan() = widenerFor(m_draft).widened(plan(), edit.widenings);
            return;
        }
        Corpus::of(m_draft, m_context);
        adoptVariant(m_draft,
                     {edit.widenings, m_draft.recipe.options.get<PlannerChoices>().chosen.rewrites, edit.dropsRepairs},
                     m_context);
        repeatEarlierEdits();
    }

    /// Those that changed only the plan, which has been made anew.
    void repeatEarlierEdits() {
        for (const Edit& edit : m_draft.recipe.edits) {
            if (!edit.isOff && !isOneOf(edit.kind(), {edits::Adopt::kKind, edits::RunStep::kKind,
                                                      edits::EqualizePair::kKind, edits::SplitLayer::kKind}))
                apply(edit);
        }
    }

    void perform(const edits::SetCalibrator& edit) {
        recalibrate(groupIds(edit.nodes, edit.tensors), required(edit.calibrator, "calibrator"));
    }

    /// An edit can give quantized inputs to a layer whose weights were made for float ones.
    void boundNewIntegerLayers() {
        for (const Node& node : graph().nodes) {
            const NodePlan* planned = plan().node(node.name);
            if (planned == nullptr || !planned->weights || planned->weights->pairAxis ||
                planned->weights->scheme.precision != Precision::Int8 || planned->inputs.empty() ||
                !plan().quantizer(node.input(0)))
                continue;
            Quantizer& weights = *plan().nodes.at(node.name).weights;
            weights.pairAxis = pairAxisFor(graph(), node, m_draft.target);
            if (weights.pairAxis) weights = fitWeights(weightsOf(graph(), node, *planned), weights);
        }
    }

    void setActive(Names names, const Names& tensors, bool active) {
        if (names.empty() && tensors.empty()) names = {""};
        for (const std::string& tensor : tensors) {
            if (plan().group(tensor) == nullptr) throw Error(failure(kNoQuantizer, tensor));
            for (const Node& node : graph().nodes) {
                const NodePlan* planned = plan().node(node.name);
                if (planned != nullptr && contains(planned->tensorsOf(node), tensor)) names.push_back(node.name);
            }
        }

        for (const std::string& name : names) plan().setActive(name, active);
    }

    void perform(const edits::RunStep& edit) {
        const Step& step = steps().at(required(edit.step, "step"));
        Corpus::of(m_draft, m_context);
        if (step.stage != Step::Stage::Planning) {
            const auto before = m_draft.graph;
            m_replacedPlan =
                StepRunner(m_draft, m_observer, true).run(step, m_context) == Verdict::Kept || m_draft.graph != before;
            return;
        }
        // The run has planned already, unless a pass has replaced its plan since.
        if (m_draft.search) return;
        const auto choices = m_draft.recipe.options.get<PlannerChoices>();
        Planning(m_draft, {}, m_observer, m_context).choose(m_draft.recipe.goal.timeLimit, m_context);
        m_draft.recipe.options.edit<PlannerChoices>() = choices;
    }

    /// The groups of the named tensors, and of those that the named nodes read and write.
    NameSet groupIds(const Names& nodes, const Names& tensors) {
        NameSet ids;
        for (const std::string& tensor : tensors) {
            if (plan().group(tensor) == nullptr) throw Error(failure(kNoQuantizer, tensor));
            ids.insert(plan().groupIds.at(tensor));
        }
        for (const std::string& name : nodes) {
            const NodePlan* planned = plan().node(name);
            if (planned == nullptr) continue;
            for (const size_t slot : planned->inputs) ids.insert(plan().groupIds.at(graph().node(name).input(slot)));
            for (const std::string& tensor : planned->outputs) ids.insert(plan().groupIds.at(tensor));
        }
        return ids;
    }

    void recalibrate(const NameSet& ids, const std::string& calibrator) {
        Names missing;
        for (const std::string& id : ids) {
            std::ranges::copy_if(plan().groups.at(id).sources, std::back_inserter(missing),
                                 [&](const std::string& name) { return !m_draft.statistics.contains(name); });
        }
        if (ids.empty()) return;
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
        planned.isDynamic &= canBeDynamic(node, planned.weights);
        planned.refinedWeights = {};
        planned.biasShift.clear();
    }

    void setScheme(ScaleGroup& group, Precision precision, NameSet& changed) const {
        if (group.scheme.precision == precision) return;
        group.scheme = m_draft.target.activationScheme(precision);
        changed.insert(group.members[0]);
    }

    /// For a layer that computes in float, or takes its ranges at run time.
    void giveRanges(const Node& node) {
        NodePlan& planned = plan().nodes.at(node.name);
        if (!planned.weights || (!planned.inputs.empty() && !planned.isDynamic)) return;
        planned.isDynamic = false;
        planned.inputs = {0};
        if (planned.weights->scheme.precision == Precision::Int16)
            setWeights(node, planned, m_draft.recipe.startingWeights());
        const OperatorRule* rule = m_draft.target.rule(node.op);
        const Names results = planned.fused.empty() ? node.outputs : graph().node(planned.fused.back()).outputs;
        if (rule != nullptr && rule->output == OutputRule::Required && plan().group(results[0]) != nullptr)
            planned.outputs = results;
        plan().addGroup(node.input(0), m_draft.target.activationScheme(Precision::Float));
    }

    void perform(const edits::SetPrecision& edit) {
        for (const std::string& name : edit.nodes) {
            if (edit.weights && plan().nodes.contains(name))
                setWeights(graph().node(name), plan().nodes.at(name), *edit.weights);
        }
        if (edit.activations == Precision::Dynamic) {
            std::vector<Widening> widenings;
            for (const std::string& name : edit.nodes) widenings.push_back({name, "", Precision::Dynamic, true});
            plan() = widenerFor(m_draft).widened(plan(), widenings);
            return;
        }
        for (const std::string& name : edit.activations ? edit.nodes : Names()) {
            if (plan().nodes.contains(name) && edit.activations != Precision::Float) giveRanges(graph().node(name));
            if (plan().nodes.contains(name)) plan().nodes.at(name).isDynamic = false;
        }
        NameSet changed;
        for (const std::string& id : edit.activations ? groupIds(edit.nodes, edit.tensors) : NameSet())
            setScheme(plan().groups.at(id), *edit.activations, changed);
        recalibrate(changed, m_draft.calibrator);
    }

    void perform(const edits::SetRange& edit) {
        const Range range = required(edit.range, "range");
        if (range.empty() || !std::isfinite(range.max - range.min))
            throw Error(failure(kEditIncomplete, m_kind, "range"));
        for (const std::string& id : groupIds(edit.nodes, edit.tensors)) {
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
        setWeights(node, planned, m_draft.recipe.startingWeights());
        return planned;
    }

    void perform(const edits::Quantize& edit) {
        NameSet changed;
        const auto configure = [&](const std::string& tensor, const std::vector<Precision>& asked, size_t slot) {
            ScaleGroup& group =
                plan().addGroup(tensor, m_draft.target.activationScheme(placementFor(m_draft.recipe).activations));
            if (slot < asked.size()) setScheme(group, asked[slot], changed);
            if (group.range.empty()) changed.insert(group.members[0]);
        };
        for (const std::string& name : edit.nodes) {
            const Node& node = graph().node(name);
            if (std::ranges::any_of(plan().nodes,
                                    [&](const auto& entry) { return contains(entry.second.fused, name); }))
                continue;
            NodePlan& planned =
                plan().nodes.contains(name) ? plan().nodes.at(name) : plan().nodes[name] = newPlanFor(node);
            planned.active = true;
            if (m_draft.recipe.hasRanges()) giveRanges(node);
            if (planned.outputs.empty() && !edit.outputs.empty()) {
                planned.outputs = planned.fused.empty() ? node.outputs : graph().node(planned.fused.back()).outputs;
            }
            if (edit.weights) setWeights(node, planned, *edit.weights);
            for (const size_t slot : planned.inputs) configure(node.input(slot), edit.inputs, slot);
            for (size_t slot = 0; slot < planned.outputs.size(); ++slot)
                configure(planned.outputs[slot], edit.outputs, slot);
        }
        recalibrate(changed, m_draft.calibrator);
    }

    void finishFloatPass(const PassReport& change) {
        m_draft.runFindings.insert(m_draft.runFindings.end(), change.notes.begin(), change.notes.end());
        m_replacedPlan = !change.changedNodes.empty();
        if (m_replacedPlan) planAround(m_draft, change, samples(), m_context.part(0.5, 1));
    }

    void perform(const edits::EqualizePair& edit) {
        Names only = edit.nodes;
        only.insert(only.end(), edit.tensors.begin(), edit.tensors.end());
        if (only.empty()) throw Error(failure(kEditIncomplete, m_kind, "nodes"));
        finishFloatPass(
            applyRewrite(steps().at(kEqualizeStep),
                         {.draft = m_draft, .samples = FitSamples(samples()), .observer = m_observer, .only = only},
                         m_context.part(0, 0.5)));
    }

    void perform(const edits::SplitLayer& edit) {
        auto& options = m_draft.recipe.options.edit<SplitOptions>();
        const SplitOptions ofRecipe = options;
        PassReport change;
        for (const std::string& name : edit.nodes) {
            options.nodes = {name};
            options.threshold = edit.threshold.value_or(halfOfLargestWeight(graph(), graph().node(name)));
            change.merge(applyRewrite(steps().at(kSplitLayersStep), {m_draft, {}, m_observer}, m_context));
        }
        options = ofRecipe;
        finishFloatPass(change);
    }

    Document& m_draft;
    std::string m_kind;
    const Context& m_context;
    const Observer& m_observer;
    bool m_replacedPlan = false;
};

}  // namespace

Document applyEdit(const Document& document, const Edit& edit, const Context& context, const Observer& observer) {
    requirePlan(document);
    Document draft = document;
    if (edit.isOff) {
        draft.recipe.edits.push_back(edit);
        return draft;
    }
    if (document.evaluation) draft.earlierRuns.push_back(document.record());
    forgetMeasurements(draft);
    if (draft.packsWeights) {
        applyPackedEdit(draft, edit, context);
    } else if (Editor(draft, edit.kind(), context.part(0, 1, kApplyingEdit), observer).apply(edit)) {
        // The search's variants were made from the plan that this edit has replaced.
        draft.search.reset();
        draft.sensitivities.clear();
    }
    // A step says for itself what came of it.
    if (!std::holds_alternative<edits::RunStep>(edit) && isSameModel(document, draft))
        draft.runFindings.push_back(warning(kEditIdle, edit.kind()));
    draft.recipe.edits.push_back(edit);
    return draft;
}

}  // namespace equant
