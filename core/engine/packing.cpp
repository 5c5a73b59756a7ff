#include "core/engine/packing.h"

#include "core/base/memory.h"
#include "core/base/time_limit.h"
#include "core/engine/corpus.h"
#include "core/engine/language_texts.h"
#include "core/engine/packed_choice.h"
#include "core/engine/resumption.h"
#include "core/graph/branch.h"
#include "core/packing/allocation.h"
#include "core/platform/cpu.h"
#include "core/store/archive.h"

namespace equant {
namespace {

constexpr Message kRoundingLayers{"rounding-layers", "Rounding one layer after another"};
constexpr Message kFittedToTokens{"packing-fitted", "The weights were fitted to %1 tokens."};
constexpr Message kFormsChosen{
    "packing-forms",
    "Layers with 4 bits in blocks: %1; with 8 bits in blocks: %2; with 8 bits and a range for each token: %3."};
constexpr Message kResumed{"packing-resumed", "The run went on from an earlier one, which had finished %1 layers."};
constexpr Message kPackingCutShort{"steps-skipped",
                                   "The run was cut short, so only the first %1 layers were fitted to the samples.",
                                   "Allow more time for a better model."};
constexpr Message kEditNotForPacked{"edit-refused",
                                    "The edit '%1' does not apply to a language model with packed weights.",
                                    "Choose int8 activations for a model with fixed ranges."};
constexpr Message kNeedsTextsForGoal{"no-data", "A goal of accuracy needs samples, and none were given.",
                                     "Give some, and run again."};

constexpr const char* kRoundingStep = "balance-rounding";

bool isPackedEdit(const Edit& edit) {
    const auto hasKernel = [](std::optional<Precision> asked) {
        return !asked || (asked != Precision::Int16 && asked != Precision::Float8);
    };
    if (const auto* set = std::get_if<edits::SetPrecision>(&edit))
        return set->tensors.empty() && hasKernel(set->weights) &&
               (!set->activations || set->activations == Precision::Float || set->activations == Precision::Dynamic);
    return edit.isOff || isOneOf(edit.kind(), {edits::Dequantize::kKind, edits::Restore::kKind, edits::Adopt::kKind});
}

bool isTextDecoder(const Graph& model, const Recipe& recipe) {
    const ValueInfo tokens = model.isInput(kTokenIds) ? model.info(kTokenIds) : ValueInfo();
    const std::optional<Shape>& logits = model.outputs.at(0).shape;
    if (!tokens.shape || tokens.shape->size() != 2 || tokens.shape->back() >= 0 || !logits || logits->size() != 3 ||
        (*logits)[1] >= 0 || followsEncoder(model))
        return false;
    const auto hidesLayers = [](const Node& node) { return !node.bodies().empty() && countLayers({{node}}) > 0; };
    return !stateLinksOf(model, recipe.sequence).empty() && std::ranges::none_of(model.nodes, hidesLayers) &&
           std::ranges::none_of(model.nodes,
                                [](const Node& node) {
                                    return node.is({"Conv", "DequantizeLinear"}) || !weightSlotsOf(node).empty();
                                }) &&
           cutIntoStages(model).size() > 2;
}

PackingRules packingRulesOf(const Document& draft) {
    return {draft.recipe.blockSize, draft.target.weights.isSigned, draft.target.weights.boundedPairs};
}

/// The noisiest first.
std::vector<Precision> formsFor(const Recipe& recipe, bool hasSamples) {
    const bool chooses = recipe.plans() || recipe.goal.maxSize;
    const bool takesFour = recipe.narrowestWeights() == Precision::Int4;
    if (recipe.activations == Precision::Dynamic && !takesFour) return {Precision::Dynamic};
    if (takesFour && !chooses) return {Precision::Int4};
    std::vector forms{Precision::Int8};
    // Without samples, nothing shows which layers can do with one range for a token.
    if (hasSamples && recipe.activations != Precision::Float) forms.insert(forms.begin(), Precision::Dynamic);
    if (takesFour) forms.insert(forms.begin(), Precision::Int4);
    return forms;
}

/// Gives a layer a form that it was not packed in, by rounding to the nearest code.
void setForm(Document& draft, const Node& node, Precision precision, const Context& context) {
    const auto entry = draft.plan->packed.find(node.name);
    if (entry == draft.plan->packed.end()) return;
    PackedLayer& layer = entry->second;
    if (node.is("Gather") && precision == Precision::Dynamic) precision = Precision::Int8;
    layer.precision = precision;
    if (precision == Precision::Float || layer.form(precision) != nullptr) return;
    const Stage alone{{&node}};
    layer.forms.push_back(packWeights(LoadedStage(*draft.graph, alone, context).weights(0), precision,
                                      packingRulesOf(draft), {}, nullptr, context.quiet()));
}

class PackingRun {
public:
    PackingRun(Document& draft, const Observer& observer, const Context& context)
        : m_draft(draft), m_recipe(draft.recipe), m_observer(observer), m_context(context) {
        const bool hasSamples = !draft.corpus->given().empty();
        if (!hasSamples && !m_recipe.goal.bounds.empty()) throw Error(failure(kNeedsTextsForGoal));
        m_fits = hasSamples && (wantsRepairs(m_recipe) || !m_recipe.goal.bounds.empty());
        const auto isOn = [&](const char* step) {
            return m_recipe.steps.contains(step) ? m_recipe.steps.at(step) : wantsRepairs(m_recipe);
        };
        m_options = {formsFor(m_recipe, m_fits), packingRulesOf(draft), isOn(kRoundingStep), isOn("smooth")};
        m_fitted = m_heldOut = draft.corpus->given().byContent(m_recipe.seed, context.quiet());
        uint64_t hash = 0;
        for (const Fingerprint& sample : m_fitted.fingerprints(context.quiet())) hash += sample.hash;
        m_choices = {.settings = settingsOf(m_recipe),
                     .model = fmt::format("{:016x}", hashBytes(draft.source.hash + toJson(draft.target).dump(), hash)),
                     .cpu = cpuName()};
        if (m_options.forms.size() > 1 && m_fitted.size() >= 4)
            std::tie(m_heldOut, m_fitted) = m_fitted.splitAt(
                splitAtTokens(m_fitted.first(m_fitted.size() / 4), tokensOf(m_recipe.goal.bounds.empty() ? 768 : 2048))
                    .first.size());
    }

    void run(const PlannerChoices& stored) {
        const bool replays =
            !stored.remeasure && stored.settings == m_choices.settings && stored.model == m_choices.model;
        const bool chooses = m_options.forms.size() > 1;
        if (!m_draft.plan)
            timed(kRoundingStep, [&](StepReport& report) {
                pack(chooses && !replays, report, m_context.part(0, chooses ? 0.85 : 1, kRoundingLayers));
            });
        for (const std::string& name : m_recipe.keepFloat) m_draft.plan->setActive(name, false);
        if (m_recipe.wideEnds) widenEnds();
        if (!chooses) return;
        m_draft.recipe.options.edit<PlannerChoices>() = replays ? stored : m_choices;
        timed(kReachGoalStep, [&](StepReport& report) {
            if (replays) {
                assignForms(m_draft.plan->packed, stored.chosen.widenings);
            } else {
                choosePackedForms(m_draft, m_options.rules, m_heldOut, m_observer,
                                  m_context.part(0.85, 1, steps().at(kReachGoalStep).about));
            }
            std::map<Precision, size_t> counts;
            for (const auto& [name, layer] : m_draft.plan->packed) {
                if (const PackedForm* form = layer.tiedTo.empty() ? layer.inUse() : nullptr) ++counts[form->precision];
                if (layer.precision != layer.forms[0].precision) report.changed.push_back(name);
            }
            report.notes.push_back(
                note(kFormsChosen, counts[Precision::Int4], counts[Precision::Int8], counts[Precision::Dynamic]));
        });
    }

private:
    [[nodiscard]] size_t tokensOf(size_t usual) const { return m_recipe.preset == Preset::Best ? 4 * usual : usual; }

    void timed(const char* step, const std::function<void(StepReport&)>& work) {
        if (m_observer.onStepStarted) m_observer.onStepStarted(step);
        const Stopwatch clock;
        StepReport report{step};
        work(report);
        report.seconds = clock.seconds();
        m_draft.triedSteps.emplace_back(step);
        m_draft.steps.push_back(report);
        if (m_observer.onStepFinished) m_observer.onStepFinished(report);
    }

    SurveyState startOfSurvey(bool probes, StepReport& report) const {
        SurveyState state;
        if (!m_fits) return state;
        const DecoderInputs inputs = decoderInputsOf(*m_draft.graph, m_recipe, *m_draft.description);
        const size_t length = m_recipe.sequence.maxTokens > 0
                                  ? m_recipe.sequence.maxTokens
                                  : std::min<size_t>(512, m_draft.description->text.valueOr({}).longest);
        size_t tokens = 0;
        for (const Shape& window :
             windowsOf(m_fitted, length, m_options.compensates || m_options.smooths ? tokensOf(8192) : 0)) {
            state.fitted.push_back(inputs.feedOf(rowOfTokens(window)));
            tokens += window.size();
        }
        if (tokens > 0) report.notes.push_back(note(kFittedToTokens, tokens));
        // It runs once for each layer, so it is short. Its parts come from several texts.
        const size_t probed = std::min(tokensOf(128), length);
        if (probes)
            state.probes = {inputs.feedOf(rowOfTokens(
                windowsOf(m_heldOut, probed, probed, std::max<size_t>(probed / m_heldOut.size(), 32)).at(0)))};
        return state;
    }

    void pack(bool probes, StepReport& report, const Context& context) {
        Survey survey(*m_draft.graph, m_options);
        SurveyState state = startOfSurvey(probes, report);
        Resumption resumption(m_fits ? context.resumeFolder : Path(),
                              m_choices.settings + m_choices.model + (probes ? "probed" : ""));
        if (resumption.restore(state, survey)) report.notes.push_back(note(kResumed, state.layers.size()));
        const auto goOn = [&](const Context& limited) {
            while (!survey.isDone(state)) {
                if (m_fits) resumption.keep(state);
                survey.step(state, limited);
            }
        };
        const auto& limit = m_recipe.goal.timeLimit;
        if (m_fits && !runWithin(limit ? std::optional(0.8 * *limit) : std::nullopt, context, goOn)) {
            m_draft.runFindings.push_back(warning(kPackingCutShort, state.layers.size()));
            m_choices.settings.clear();
            m_fits = false;
            state.fitted.clear();
            state.probes.clear();
        }
        goOn(context);
        resumption.discard();
        for (const auto& [name, layer] : state.layers) report.changed.push_back(name);
        m_draft.plan = Plan{.packed = std::move(state.layers)};
        returnFreedMemory();
    }

    void widenEnds() {
        std::vector<Stage> stages = cutIntoStages(*m_draft.graph);
        std::erase_if(stages, [](const Stage& stage) { return stage.layers.empty() || stage.looksUp(); });
        for (const Stage* end : {&stages.front(), &stages.back()}) {
            for (const Node* node : end->layers) {
                setForm(m_draft, *node, Precision::Int8, m_context);
                std::erase_if(m_draft.plan->packed.at(node->name).forms,
                              [](const PackedForm& form) { return form.precision == Precision::Int4; });
            }
        }
    }

    Document& m_draft;
    const Recipe& m_recipe;
    const Observer& m_observer;
    const Context& m_context;
    bool m_fits = false;
    SurveyOptions m_options;
    Samples m_fitted;
    Samples m_heldOut;
    PlannerChoices m_choices;
};

}  // namespace

bool packsWeights(const Graph& model, const Recipe& recipe, const Target& target) {
    const auto isGeneral = [](const auto& step) {
        return step.second && !isOneOf(step.first, {"smooth", kRoundingStep});
    };
    const bool hasForms = (!recipe.activations || !recipe.hasRanges()) &&
                          (!recipe.weights || recipe.weights == Precision::Int4 || recipe.weights == Precision::Int8) &&
                          !recipe.granularity;
    return hasForms && target.runsInOnnxRuntime && recipe.format.value_or(target.formats.front()) == "qdq" &&
           recipe.statistics.empty() && isOneOf(recipe.task.name, {kAutomatic, "language-model"}) &&
           std::ranges::none_of(recipe.steps, isGeneral) && std::ranges::all_of(recipe.edits, isPackedEdit) &&
           isTextDecoder(model, recipe);
}

void runPacking(Document& draft, const PlannerChoices& stored, const Observer& observer, const Context& context) {
    PackingRun(draft, observer, context).run(stored);
}

void applyPackedEdit(Document& draft, const Edit& edit, const Context& context) {
    if (!isPackedEdit(edit)) throw Error(failure(kEditNotForPacked, edit.kind()));
    const auto setActive = [&](const auto* change, bool active) {
        if (change == nullptr) return;
        if (!change->tensors.empty()) throw Error(failure(kEditNotForPacked, edit.kind()));
        if (change->nodes.empty()) draft.plan->setActive("", active);
        for (const std::string& name : change->nodes) draft.plan->setActive(draft.graph->node(name).name, active);
    };
    setActive(std::get_if<edits::Dequantize>(&edit), false);
    setActive(std::get_if<edits::Restore>(&edit), true);
    if (const auto* set = std::get_if<edits::SetPrecision>(&edit)) {
        for (const std::string& name : set->nodes)
            setForm(
                draft, draft.graph->node(name),
                set->activations == Precision::Dynamic ? Precision::Dynamic : set->weights.value_or(Precision::Int8),
                context);
    }
    const auto* adopt = std::get_if<edits::Adopt>(&edit);
    if (adopt == nullptr) return;
    assignForms(draft.plan->packed, {});
    for (const Widening& widening : adopt->widenings)
        setForm(draft, draft.graph->node(widening.node), widening.precision, context);
    if (draft.search) draft.search->adopted = adopt->widenings;
    for (const Edit& earlier : draft.recipe.edits) {
        if (!earlier.isOff && std::holds_alternative<edits::SetPrecision>(earlier))
            applyPackedEdit(draft, earlier, context);
    }
}

Context resumingBeside(const Path& output, Context context) {
    const Path whole =
        output.empty() ? output : (std::filesystem::absolute(output) / "").lexically_normal().parent_path();
    if (!whole.empty())
        context.resumeFolder = whole.parent_path() / ("." + whole.filename().string() + ".equant-resume");
    return context;
}

}  // namespace equant
