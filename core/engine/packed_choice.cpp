#include "core/engine/packed_choice.h"

#include "core/engine/corpus.h"
#include "core/engine/language_texts.h"
#include "core/engine/loaded_export.h"
#include "core/engine/variants.h"
#include "core/goals/ruling.h"
#include "core/packing/allocation.h"
#include "core/planner/options.h"

namespace equant {
namespace {

/// What users expect of 8 bits. Within it, a layer takes the faster of its two 8-bit kernels.
constexpr double kDivergenceOfEightBits = 0.01;
/// Other texts differ from the held-out ones.
constexpr double kRoomForOtherTexts = 1.3;
constexpr size_t kMostConfirmations = 4;
constexpr size_t kPointsOfSweep = 12;

class PackedChooser {
public:
    PackedChooser(Document& draft, const PackingRules& rules, const Context& context)
        : m_draft(draft),
          m_recipe(draft.recipe),
          m_layers(draft.plan->packed),
          m_sites(sitesOf(*draft.graph, m_layers, rules, m_recipe.timing, context)),
          m_isProbed(m_layers.begin()->second.divergence.has_value()),
          m_policy{.aim = m_recipe.optimize, .mostBytes = m_recipe.goal.maxSize} {
        if (m_recipe.goal.maxTime) m_policy.mostTime = 0.97 * *m_recipe.goal.maxTime;
        std::vector<PackedSite> inIntegers = m_sites;
        for (PackedSite& site : inIntegers) site.forms.erase(Precision::Float);
        // Widths alone hold for every layer, and without samples nothing speaks for leaving one in float.
        if (!m_recipe.plans() || !m_isProbed) m_sites = inIntegers;
        const Allocation finest = sweep(inIntegers, &PackedCosts::bytes).back();
        m_finest = costsOf(m_sites, finest);
        m_otherBytes = bytesWith(finest) - m_finest.bytes;
        m_policy.integerBytes = m_finest.bytes + m_otherBytes;
        m_policy.integerCost = m_finest.time;
        addCandidates();
    }

    void choose(const Samples& heldOut, const Observer& observer, const Context& context) {
        const Goal& goal = m_recipe.goal;
        const bool isBounded = m_policy.actualAim() == Aim::Accuracy && goal.bounds.empty() && !goal.maxTime;
        m_allowed = m_isProbed ? Floor().divergence / kRoomForOtherTexts : INFINITY;
        size_t chosen = pick();
        for (size_t run = 0; m_isProbed && !isBounded && run < kMostConfirmations && !m_points[chosen].isMeasured;
             ++run) {
            const size_t last = chosen;
            measure(m_points[last], heldOut, context.nth(run, kMostConfirmations));
            if (observer.onTradeOff) observer.onTradeOff(m_points[last]);
            chosen = pick();
            // A point that is nearly as good as the next guess is not worth another run.
            if (m_points[last].meetsGoal && isCloseTo(m_points[last], m_points[chosen])) chosen = last;
            if (run + 1 == kMostConfirmations) chosen = bestMeasuredOr(chosen);
        }
        assignForms(m_layers, m_points[chosen].assignment.widenings);
        m_points[chosen].bytes = uint64_t(exportBytes());
        m_draft.recipe.options.edit<PlannerChoices>().chosen = m_points[chosen].assignment;
        if (m_isProbed) publish(chosen, heldOut.size());
    }

private:
    /// With room for the metadata, and for the gaps that align external data.
    [[nodiscard]] double exportBytes() const {
        const Graph lowered = exportOf(m_draft);
        const auto bytes = double(bytesOf(lowered));
        return bytes + 256 + (bytes > 4e8 ? 4096.0 * double(lowered.constants.size()) : 0);
    }
    double bytesWith(const Allocation& allocation) {
        assignForms(m_layers, assignmentOf(m_sites, allocation, m_layers).widenings);
        return exportBytes();
    }

    void add(const Allocation& allocation, std::optional<double> bytes = {}) {
        const PackedCosts costs = costsOf(m_sites, allocation);
        TradeOff point{assignmentOf(m_sites, allocation, m_layers),          false, costs.time, costs.time,
                       uint64_t(bytes.value_or(costs.bytes + m_otherBytes)), NAN};
        point.divergence = costs.divergence;
        if (std::ranges::count(m_points, point.assignment, &TradeOff::assignment) > 0) return;
        for (const Widening& widening : point.assignment.widenings)
            ++(widening.precision == Precision::Float ? point.floatLayers : point.wideLayers);
        m_points.push_back(std::move(point));
    }

    void addCandidates() {
        const auto timeAndSize = [&](const PackedCosts& costs) {
            return costs.time + 0.1 * costs.bytes / m_finest.bytes;
        };
        // These have their exact sizes, so they come first.
        if (m_policy.mostBytes) addLargestWithin(*m_policy.mostBytes);
        for (const std::vector<Allocation>& all : {sweep(m_sites, &PackedCosts::bytes), sweep(m_sites, timeAndSize)}) {
            for (const Allocation& allocation : all) {
                const double bytes = costsOf(m_sites, allocation).bytes + m_otherBytes;
                if (!m_policy.mostBytes || std::abs(bytes / *m_policy.mostBytes - 1) > 0.01) add(allocation);
            }
        }
    }

    /// A form's nodes take room too, so the sum of the weights is only nearly the size.
    void addLargestWithin(double most) {
        double limit = most - m_otherBytes;
        for (int attempt = 0; attempt < 6; ++attempt) {
            const Allocation allocation = sweep(m_sites, &PackedCosts::bytes, limit).back();
            const double bytes = bytesWith(allocation);
            add(allocation, bytes);
            if (bytes <= most && attempt > 0) return;
            limit = costsOf(m_sites, allocation).bytes + most - bytes - 64 * attempt;
        }
    }

    /// Unless the user asks for more than speed, 8 bits are held to what they can keep.
    [[nodiscard]] double allowedDivergence() const {
        const bool asksNothing = m_recipe.goal.bounds.empty() && m_policy.actualAim() == Aim::Speed;
        if (!asksNothing) return m_allowed;
        const double finest = m_finest.divergence * m_correction;
        return m_isProbed ? std::min(m_allowed, std::max(kDivergenceOfEightBits / kRoomForOtherTexts, 1.1 * finest))
                          : finest * 1.001;
    }

    size_t pick() {
        for (TradeOff& point : m_points) {
            const double missingDb = 10 * std::log10(*point.divergence / allowedDivergence() + 1e-12);
            const bool isRuled = point.isMeasured && !m_recipe.goal.bounds.empty();
            if (!isRuled) point.missingDb = missingDb;
            point.meetsGoal = point.missingDb <= 0;
        }
        return m_policy.pick(m_points);
    }

    [[nodiscard]] bool isCloseTo(const TradeOff& point, const TradeOff& other) const {
        if (m_policy.mostTime && point.cost > *m_policy.mostTime) return false;
        return m_policy.actualAim() == Aim::Size ? double(point.bytes) < 1.01 * double(other.bytes)
                                                 : point.cost < 1.05 * other.cost;
    }

    [[nodiscard]] size_t bestMeasuredOr(size_t fallback) const {
        std::vector<TradeOff> good;
        std::ranges::copy_if(m_points, std::back_inserter(good),
                             [](const TradeOff& point) { return point.isMeasured && point.meetsGoal; });
        if (good.empty()) return fallback;
        return std::ranges::find(m_points, good[m_policy.pick(good)].assignment, &TradeOff::assignment) -
               m_points.begin();
    }

    /// It also corrects the predictions for all other points.
    void measure(TradeOff& point, const Samples& heldOut, const Context& context) {
        if (!m_reference)
            m_reference =
                stagedReference(*m_draft.graph, decoderInputsOf(*m_draft.graph, m_recipe, *m_draft.description),
                                heldOut, context.part(0, 0.4));
        assignForms(m_layers, point.assignment.widenings);
        const LoadedExport model(m_draft, exportOf(m_draft), context);
        const Accuracy accuracy = model.compareWith(*m_reference, context.part(0.4, 1));
        const double divergence = std::fmin(std::max(accuracy.task->figures.at(1).quantized, 1e-9), 1e3);
        const double error = divergence / std::max(*point.divergence, 1e-9);
        const bool timesIt = m_recipe.goal.maxTime && model.whole() != nullptr;
        const double delay =
            timesIt
                ? m_draft.corpus->latencyOf(*model.whole(), m_recipe.timing, kTimingSeconds, context.quiet()).ratio() -
                      point.cost
                : 0;
        m_correction *= error;
        for (TradeOff& other : m_points) {
            if (other.isMeasured) continue;
            *other.divergence *= error;
            other.timeRatio = other.cost += delay;
        }
        point.isMeasured = true;
        point.snrDb = point.heldOutSnrDb = accuracy.worstSnrDb();
        point.snrError = accuracy.outputs.at(0).snrError;
        point.drop = accuracy.drop();
        point.dropError = accuracy.dropError;
        if (m_recipe.goal.bounds.empty()) return;
        const Prospect prospect{double(m_draft.corpus->evaluation().size()), 1};
        point.missingDb = ruleOn(accuracy, m_recipe.goal, Floor(), prospect).missingDb;
        // Each miss asks for more, so that the search ends.
        m_allowed = divergence * std::pow(10, -(std::clamp(point.missingDb, -10.0, 10.0) + 0.3) / 10);
    }

    /// A few points of each stretch are enough to choose from.
    void publish(size_t chosen, size_t samples) {
        Frontier frontier{.adopted = m_points[chosen].assignment.widenings, .samples = samples};
        const auto has = [&](const TradeOff& point) {
            return std::ranges::count(frontier.points, point.assignment, &TradeOff::assignment) > 0;
        };
        frontier.points.push_back(m_points[chosen]);
        const size_t stride = m_points.size() / (2 * kPointsOfSweep) + 1;
        for (size_t i = 0; i < m_points.size(); ++i) {
            const TradeOff& point = m_points[i];
            const bool isSmall = double(point.bytes) <= 1.5 * m_policy.integerBytes;
            if (!has(point) && (point.isMeasured || (i % stride == 0 && isSmall))) frontier.points.push_back(point);
        }
        std::ranges::stable_sort(frontier.points, {}, &TradeOff::cost);
        m_draft.search = std::move(frontier);
    }

    Document& m_draft;
    const Recipe& m_recipe;
    PackedLayers& m_layers;
    std::vector<PackedSite> m_sites;
    bool m_isProbed;
    Policy m_policy;
    PackedCosts m_finest;  ///< of the most accurate model that has no layer in float
    double m_otherBytes = 0;
    std::vector<TradeOff> m_points;
    double m_allowed = 0;     ///< the KL at which the goal or the floor is just met
    double m_correction = 1;  ///< of the probes' KL
    std::unique_ptr<Reference> m_reference;
};

}  // namespace

void choosePackedForms(Document& draft, const PackingRules& rules, const Samples& heldOut, const Observer& observer,
                       const Context& context) {
    PackedChooser(draft, rules, context.quiet()).choose(heldOut, observer, context);
}

}  // namespace equant
