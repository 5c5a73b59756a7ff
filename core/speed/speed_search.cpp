#include "core/speed/speed_search.h"

#include "core/speed/rewrite.h"

namespace equant {
namespace {

constexpr Message kTimingVariants{"timing-variants", "Timing variants of the model"};

/// Padding adds zeros to the file, and a user who asks for speed still expects a small one.
constexpr double kMostGrowth = 1.08;
/// The fewest that have quartiles, besides the first, which is slow.
constexpr size_t kFewestRounds = 6;
/// A search is as long as about this many races of two, and half of its time goes into loading their models.
constexpr double kUsualRaces = 12;
constexpr size_t kVariantsInRace = 4;

uint64_t bytesOf(const Graph& graph) {
    // What a node and its names take in a file, roughly.
    constexpr uint64_t kNodeBytes = 150;
    uint64_t bytes = kNodeBytes * graph.nodes.size();
    for (const auto& [name, value] : graph.constants) bytes += value.byteSize();
    return bytes;
}

void addLayersWithoutKernel(const Graph& graph, const Plan& plan, NameSet& names) {
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = node.is({"Conv", "ConvTranspose"}) ? plan.active(node.name) : nullptr;
        if (planned != nullptr && !planned->inputs.empty() && planned->outputs.empty()) names.insert(node.name);
    }
    for (const BranchPlan& branch : plan.branches) addLayersWithoutKernel(*branch.graph, *branch.plan, names);
}

void addLayersThatCanBeDynamic(const Graph& graph, const Plan& plan, NameSet& names) {
    for (const Node& node : graph.nodes) {
        const NodePlan* planned = plan.active(node.name);
        if (planned != nullptr && canBeDynamic(node, planned->weights) && plan.quantizer(node.input(0)))
            names.insert(node.name);
    }
    for (const BranchPlan& branch : plan.branches) addLayersThatCanBeDynamic(*branch.graph, *branch.plan, names);
}

SpeedVariant toggled(SpeedVariant variant, const std::string& rewrite) {
    if (variant.rewrites.erase(rewrite) == 0) variant.rewrites.insert(rewrite);
    return variant;
}

}  // namespace

std::vector<Widening> SpeedVariant::widenings() const {
    std::vector<Widening> all;
    for (const std::string& node : inFloat) {
        if (!unquantized.contains(node)) all.push_back({.node = node, .keepsWeights = true});
    }
    for (const std::string& node : unquantized) all.push_back({.node = node});
    for (const std::string& node : dynamic) {
        if (!inFloat.contains(node))
            all.push_back({.node = node, .precision = Precision::Dynamic, .keepsWeights = true});
    }
    return all;
}

Plan SpeedVariant::appliedTo(const Plan& plan, const Widener& widener) const {
    Plan result = widener.widened(plan, widenings());
    result.rewrites.assign(rewrites.begin(), rewrites.end());
    return result;
}

SpeedSearch::SpeedSearch(const Plan& plan, const Widener& widener, Feed feed, TimingOptions timing, double seconds)
    : m_plan(plan), m_widener(widener), m_feed(std::move(feed)), m_timing(std::move(timing)), m_seconds(seconds) {}

Graph SpeedSearch::exportOf(const SpeedVariant& variant, Names* applied) const {
    return lowerForExport(m_widener.graph, variant.appliedTo(m_plan, m_widener), m_widener.target, applied);
}

Session SpeedSearch::loaded(const Graph& model, const Context& context) const {
    return Session(model, Execution::Fused, m_timing.on(context.backend));
}

std::vector<Timing> SpeedSearch::timed(const std::vector<Session>& models, const Context& context,
                                       double length) const {
    // Longer races no longer change their result.
    constexpr double kLongestRace = 1;
    return timeInTurn(models, m_feed, kFewestRounds, length * std::min(m_seconds / kUsualRaces / 2, kLongestRace),
                      context);
}

bool SpeedSearch::isBeatenBy(const SpeedVariant& variant, const Graph& model, const Context& context) const {
    const bool leads = variant == m_leaders.back() && m_leading;
    const std::vector<Timing> timings =
        timed({leads ? *m_leading : loaded(exportOf(variant), context), loaded(model, context)}, context);
    return timings[1].isFasterThan(timings[0]);
}

std::vector<SpeedVariant> SpeedSearch::race(std::vector<SpeedVariant> variants, const Context& context) {
    context.report(std::min(m_clock.seconds() / m_seconds, 1.0));
    std::vector<Graph> graphs(variants.size());
    context.quiet().forEach(variants.size(), [&](size_t i, size_t) {
        if (m_tried.contains(variants[i])) return;
        Names applied;
        graphs[i] = exportOf(variants[i], &applied);
        variants[i].rewrites = {applied.begin(), applied.end()};
    });
    std::vector<size_t> entrants;
    for (size_t i = 0; i < variants.size(); ++i) {
        if (m_tried.insert(variants[i]).second && bytesOf(graphs[i]) <= m_mostBytes) entrants.push_back(i);
    }
    if (entrants.empty()) return {};
    std::vector<Session> models(entrants.size() + 1, m_leading.value());
    context.quiet().forEach(entrants.size(),
                            [&](size_t i, size_t) { models[i] = loaded(graphs[entrants[i]], context); });
    const std::vector<Timing> timings = timed(models, context, double(models.size()) / 2);
    std::optional<size_t> winner;
    std::vector<SpeedVariant> faster;
    for (size_t i = 0; i < entrants.size(); ++i) {
        if (variants[entrants[i]].inFloat == m_inFloat.inFloat && !m_finalists.contains(m_inFloat))
            m_finalists.emplace(m_inFloat = variants[entrants[i]], models[i]);
        if (!m_allDynamic.dynamic.empty() && variants[entrants[i]].dynamic == m_allDynamic.dynamic &&
            !m_finalists.contains(m_allDynamic))
            m_finalists.emplace(m_allDynamic = variants[entrants[i]], models[i]);
        if (!timings[i].isFasterThan(timings.back())) continue;
        faster.push_back(variants[entrants[i]]);
        if (!winner || timings[i].ms() < timings[*winner].ms()) winner = i;
    }
    if (!winner) return {};
    m_leaders.push_back(variants[entrants[*winner]]);
    m_leading = models[*winner];
    return faster;
}

void SpeedSearch::chooseRewrites(const Context& context) {
    m_inIntegers = {.inFloat = m_withoutKernel};
    // Those layers are more accurate with float inputs, and no slower, so this needs no race.
    if (m_tried.insert(m_inIntegers).second) {
        m_leaders.push_back(m_inIntegers);
        m_leading = loaded(exportOf(m_inIntegers), context);
    }
    // Small gains may show only together.
    std::vector<SpeedVariant> variants{{m_possibleRewrites, m_withoutKernel}};
    for (const std::string& rewrite : m_possibleRewrites) variants.push_back(toggled(m_inIntegers, rewrite));
    SpeedVariant together = m_inIntegers;
    for (const SpeedVariant& faster : race(variants, context)) {
        if (faster.rewrites.size() == 1) together.rewrites.insert(*faster.rewrites.begin());
    }
    if (hasTime(0.4)) race({together}, context);
    m_inIntegers = m_leaders.back();
    m_finalists.emplace(m_inIntegers, *m_leading);
}

void SpeedSearch::chooseRegions(const Context& context) {
    // Scales fold only into float layers, and never cost time.
    NameSet chosen = m_inIntegers.rewrites;
    chosen.insert("fold-scales");
    m_inFloat = {{"fold-scales"}, integerNodesOf(m_plan)};
    race({m_inFloat}, context);
    const auto profileOf = [&](const SpeedVariant& variant) {
        return profileLayers(exportOf(variant), m_widener.graph, m_feed, m_timing, m_seconds / kUsualRaces / 4,
                             context);
    };
    m_regions.emplace(m_widener.graph, m_plan, profileOf(m_inFloat), profileOf(m_inIntegers), m_feed);
    // A profile has no conversions where the plan has none, and the float side changes its layout at a border too.
    for (const double integerWeight : {1.0, 1.2, 0.8}) {
        std::vector<SpeedVariant> variants;
        for (const double conversionWeight : {1.0, 2.5, 6.0})
            variants.push_back({chosen, m_regions->fastest(conversionWeight, integerWeight, m_withoutKernel)});
        if (integerWeight == 1 || hasTime(0.6)) race(variants, context);
    }
}

void SpeedSearch::chooseDynamicLayers(const Context& context) {
    NameSet layers;
    addLayersThatCanBeDynamic(m_widener.graph, m_plan, layers);
    if (layers.empty()) return;
    SpeedVariant fixed{m_leaders.back().rewrites, integerNodesOf(m_plan)};
    fixed.rewrites.insert("fold-scales");
    std::erase_if(fixed.inFloat, [&](const std::string& node) { return layers.contains(node); });
    // Convolutions are far faster in integers, so only a network of matrices tries all else in float.
    if (2 * layers.size() > countLayers(m_widener.graph)) {
        m_allDynamic = {fixed.rewrites, fixed.inFloat, {}, layers};
        race({fixed, m_allDynamic}, context);
    }
    if (!hasTime(0.7)) return;
    const auto timesOf = [&](const SpeedVariant& variant) {
        std::map<std::string, double> times;
        for (const LayerTime& layer :
             profileLayers(exportOf(variant), m_widener.graph, m_feed, m_timing, m_seconds / kUsualRaces / 4, context))
            times[layer.node] += layer.ms;
        return times;
    };
    SpeedVariant mixed = m_leaders.back();
    SpeedVariant other = mixed;
    other.dynamic = mixed.dynamic.empty() ? layers : NameSet();
    std::erase_if(other.inFloat, [&](const std::string& node) { return other.dynamic.contains(node); });
    auto own = timesOf(mixed);
    auto others = timesOf(other);
    for (const std::string& layer : layers) {
        // Single layers' times are noisier than the model's.
        if (!(others[layer] < 0.9 * own[layer])) continue;
        if (mixed.dynamic.erase(layer) == 0) mixed.dynamic.insert(layer);
        mixed.inFloat.erase(layer);
    }
    race({mixed}, context);
}

void SpeedSearch::refine(const Context& context) {
    for (bool improved = true; improved && hasTime(0.75);) {
        std::vector<SpeedVariant> variants;
        for (const std::string& rewrite : m_possibleRewrites) variants.push_back(toggled(m_leaders.back(), rewrite));
        for (NameSet& inFloat : m_regions->neighboursOf(m_leaders.back().inFloat)) {
            inFloat.insert(m_withoutKernel.begin(), m_withoutKernel.end());
            variants.push_back({m_leaders.back().rewrites, std::move(inFloat), {}, m_leaders.back().dynamic});
        }
        // The later neighbours are predicted to lose by ever more.
        variants.resize(std::min(variants.size(), 3 * kVariantsInRace));
        improved = false;
        for (size_t first = 0; first < variants.size() && !improved && hasTime(0.75); first += kVariantsInRace) {
            const auto some = std::span(variants).subspan(first, std::min(kVariantsInRace, variants.size() - first));
            improved = !race({some.begin(), some.end()}, context).empty();
        }
    }
}

void SpeedSearch::runFinal(const Context& context) {
    constexpr double kLength = 3;
    // The balance between integer and float kernels moves by about this much from one process to the next.
    constexpr double kSureGain = 0.04;
    m_finalists.emplace(m_leaders.back(), *m_leading);
    std::vector<SpeedVariant> variants;
    std::vector<Session> models;
    for (const auto& [variant, model] : m_finalists) {
        variants.push_back(variant);
        models.push_back(model);
    }
    if (models.size() < 2) return;
    const std::vector<Timing> timings = timed(models, context, kLength);
    const auto fastest = std::ranges::min_element(timings, {}, &Timing::ms);
    size_t best = fastest - timings.begin();
    // Ranges taken at run time are more accurate than fixed ones, and float is more still. So the others have to be
    // faster beyond doubt.
    for (const SpeedVariant& safer : {m_allDynamic, m_inFloat}) {
        const size_t place = std::ranges::find(variants, safer) - variants.begin();
        if (place == variants.size() || safer.inFloat.empty()) continue;
        if (!fastest->isFasterThan(timings[place]) || fastest->ms() > (1 - kSureGain) * timings[place].ms())
            best = place;
    }

    if (variants[best] != m_leaders.back()) m_leaders.push_back(variants[best]);
    m_leading = models[best];
}

void SpeedSearch::run(const Context& context) {
    const Context named = context.part(0, 1, kTimingVariants);
    const Graph plain = exportOf({});
    m_mostBytes = uint64_t(kMostGrowth * double(bytesOf(plain)));
    m_leading = loaded(plain, context);
    m_tried.insert(SpeedVariant());
    const Names all = rewrites().names();
    Names possible;
    std::ignore = exportOf({{all.begin(), all.end()}}, &possible);
    m_possibleRewrites = {possible.begin(), possible.end()};
    addLayersWithoutKernel(m_widener.graph, m_plan, m_withoutKernel);
    chooseRewrites(named);
    chooseRegions(named);
    chooseDynamicLayers(named);
    refine(named);
    runFinal(named);
}

}  // namespace equant
