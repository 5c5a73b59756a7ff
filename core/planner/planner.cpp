#include "core/planner/planner.h"

#include <cmath>

namespace equant {
namespace {

/// What doubling the size is worth, in the float model's time.
constexpr std::array kBytePrices{0.01, 0.04, 0.15, 0.6, 3.0, 1000.0};
constexpr size_t kMostRaces = 12;
/// A point that is only predicted has to promise this much more than a measured one, to be worth a run.
constexpr double kWorthARunDb = 0.5;
constexpr double kWorthARunShare = 0.01;
/// Among many variants, the one that seems fast enough is often one that was lucky.
constexpr double kRaceDoubt = 1.02;

/// What the known points suggest for another: their mean, with the nearer ones counting far more.
class Neighbourhood {
public:
    void add(double distance, double value) {
        const double weight = 1 / (std::pow(distance, 3) + 1e-12);
        m_sum += std::isfinite(value) ? weight * value : 0;
        m_weights += std::isfinite(value) ? weight : 0;
    }
    [[nodiscard]] double mean() const { return m_weights > 0 ? m_sum / m_weights : 0; }

private:
    double m_sum = 0;
    double m_weights = 0;
};

double weightShareOf(const Prediction& predicted) { return predicted.weightNoise / (predicted.noise() + 1e-20); }

/// A profile misses what the kernels do to each other, so its integer part is scaled to a run of the whole plan.
Prices matchedTo(double ownTime, const Sites& sites, Prices prices) {
    const Choice own(sites.list.size());
    const double rest = predict(sites, own, {.conversions = 0, .integers = 0}).time;
    const double factor = std::clamp((ownTime - rest) / (predict(sites, own, prices).time - rest + 1e-9), 0.3, 3.0);
    prices.conversions *= factor;
    prices.integers *= factor;
    return prices;
}

void discountPredictions(std::vector<TradeOff>& points, double aimDb) {
    for (TradeOff& point : points) {
        if (point.isMeasured) continue;
        point.snrDb -= kWorthARunDb;
        point.cost *= 1 + kWorthARunShare;
        point.bytes = uint64_t(double(point.bytes) * (1 + kWorthARunShare / 2));
        point.missingDb += aimDb;
        point.meetsGoal = point.missingDb <= 0;
    }
    // Where nothing promises to meet the goal, the aim must not hide what comes closest.
    if (std::ranges::any_of(points, &TradeOff::meetsGoal)) return;
    for (TradeOff& point : points) point.missingDb -= point.isMeasured ? 0 : aimDb - kWorthARunDb;
}

/// One point for each cell of a coarse grid, since the sweep gives hundreds.
std::vector<TradeOff> thinned(const std::vector<TradeOff>& points) {
    std::map<std::pair<int, int>, TradeOff> cells;
    for (const TradeOff& point : points) {
        if (point.isMeasured || isBeaten(point, points)) continue;
        const std::pair cell(int(point.cost / 0.08), int(std::log(double(point.bytes) + 1) / 0.25));
        if (!cells.contains(cell) || cells.at(cell).snrDb < point.snrDb) cells[cell] = point;
    }
    std::vector<TradeOff> kept;
    kept.reserve(cells.size());
    for (auto& [cell, point] : cells) kept.push_back(std::move(point));
    return kept;
}

}  // namespace

double Planner::Candidate::predictedDb() const { return -10 * std::log10(predicted.noise() + 1e-13); }

bool Planner::add(const Choice& choice) {
    if (const auto known = m_seen.find(choice); known != m_seen.end()) return known->second;
    Candidate candidate{choice, predict(m_sites, choice, m_options.prices), {.isMeasured = false}};
    TradeOff& point = candidate.point;
    double floatSurplus = 0;
    double layers = 0;
    bool isAllWide = m_sites.rules.isTimed;
    bool hasFourBits = false;
    for (size_t i = 0; i < choice.size(); ++i) {
        const Site& site = m_sites.list[i];
        const Form& form = site.forms[choice[i]];
        const bool isWide = form.arithmetic == Arithmetic::Wide;
        const bool isFloat = isWide && (m_sites.rules.wide == Precision::Float || form.weights == Precision::Float);
        floatSurplus += form.weights == Precision::Float ? site.parameters : -site.parameters;
        layers += site.isLayer ? 1 : 0;
        point.floatLayers += site.isLayer && isFloat ? 1 : 0;
        point.wideLayers +=
            site.isLayer && !isFloat && (isWide || bitsOf(form.weights) > bitsOf(site.forms[0].weights)) ? 1 : 0;
        isAllWide &= isWide;
        hasFourBits |= form.weights == Precision::Int4;
    }
    // A model whose weights are mostly in float is no answer to a wish for a quantized one.
    const bool isQuantized =
        floatSurplus <= 0 && double(point.floatLayers) <= std::ceil(m_options.mostFloatLayers * layers);
    m_seen[choice] = isQuantized || m_candidates.empty();
    if (!m_seen[choice]) return false;
    point.assignment = {wideningsOf(m_sites, choice), m_options.rewrites, m_options.hasRepairs && isAllWide};
    point.runsAsFloat = isAllWide && !hasFourBits;
    m_candidates.push_back(std::move(candidate));
    return true;
}

void Planner::sweep(const Context& context) {
    const Choice own(m_sites.list.size());
    const Choice wide = allAs(m_sites, Arithmetic::Wide);
    const Prediction start = m_candidates[0].predicted = predict(m_sites, own, m_options.prices);
    Prices prices = m_options.prices;
    const std::vector<Choice> between = partlyWide(m_sites, prices);
    for (const double bytePrice : kBytePrices) {
        prices.bytes = bytePrice / start.bytes;
        // The steps are fine around the plan's own noise, where most goals lie.
        for (int step = -24; step < 28; ++step) {
            context.check();
            const double octaves = step * 0.6 + std::max(step - 12, 0) * 1.2;
            prices.noise = (1 + bytePrice) * 0.1 * std::exp2(octaves) / (start.noise() + 1e-20);
            std::vector<const Choice*> likes{nullptr, &own, &wide};
            for (size_t i = 0; i < between.size() && step % 4 == 0; ++i) likes.push_back(&between[i]);
            for (const Choice* like : likes) {
                prices.widest = Precision::Float;
                if (add(solve(m_sites, prices, like))) continue;
                prices.widest = Precision::Int16;
                add(solve(m_sites, prices, like));
            }
        }
    }
}

void Planner::time(Candidate& candidate, const Context& context) {
    if (candidate.isTimed) return;
    const double cost =
        m_sites.rules.isTimed ? m_meter.race({candidate.point.assignment}, context)[0] : candidate.predicted.time;
    shareTime(candidate, cost);
}

void Planner::shareTime(Candidate& candidate, double cost) {
    const auto kernelsOf = [&](const Candidate& one) {
        std::vector<std::pair<Arithmetic, bool>> kernels;
        for (size_t i = 0; i < one.choice.size(); ++i) {
            const Form& form = m_sites.list[i].forms[one.choice[i]];
            kernels.emplace_back(form.arithmetic, form.weights == Precision::Int4);
        }
        return kernels;
    };
    const auto kernels = kernelsOf(candidate);
    for (Candidate& other : m_candidates) {
        if (&other != &candidate && (!m_sites.rules.isTimed || kernelsOf(other) != kernels)) continue;
        other.isTimed = true;
        other.point.cost = cost;
        if (m_sites.rules.isTimed) other.point.timeRatio = cost;
    }
}

void Planner::measure(Candidate& candidate, const Context& context) {
    time(candidate, context.quiet());
    TradeOff point = candidate.point;
    point.isMeasured = true;
    m_meter.measure(point, context);
    candidate.point = std::move(point);
}

std::vector<TradeOff> Planner::estimates() const {
    std::vector<const Candidate*> known;
    for (const Candidate& candidate : m_candidates) {
        if (candidate.isTimed) known.push_back(&candidate);
    }
    std::vector<TradeOff> points;
    for (const Candidate& candidate : m_candidates) {
        TradeOff& point = points.emplace_back(candidate.point);
        if (point.isMeasured) continue;
        const Prediction& own = candidate.predicted;
        Neighbourhood time;
        Neighbourhood bytes;
        Neighbourhood snr;
        Neighbourhood missing;
        for (const Candidate* other : known) {
            time.add(std::abs(own.time - other->predicted.time), other->point.cost - other->predicted.time);
            if (!other->point.isMeasured) continue;
            bytes.add(std::abs(own.bytes - other->predicted.bytes),
                      double(other->point.bytes) - other->predicted.bytes);
            // Fitted rounding takes away far more of the weights' noise than of the tensors'.
            const double distance = std::abs(candidate.predictedDb() - other->predictedDb()) +
                                    10 * std::abs(weightShareOf(own) - weightShareOf(other->predicted));
            snr.add(distance, other->point.snrDb - other->predictedDb());
            missing.add(distance, other->point.missingDb + other->predictedDb());
        }
        if (!candidate.isTimed)
            point.cost = point.runsAsFloat ? 1 : own.time + (m_sites.rules.isTimed ? time.mean() : 0);
        if (m_sites.rules.isTimed) point.timeRatio = point.cost;
        point.bytes = uint64_t(std::max(own.bytes + bytes.mean(), 0.0));
        point.heldOutSnrDb = point.snrDb = candidate.predictedDb() + snr.mean();
        point.missingDb = missing.mean() - candidate.predictedDb();
        point.meetsGoal = point.missingDb <= 0;
    }
    return points;
}

void Planner::confirm(const Context& context) {
    const Stopwatch clock;
    for (size_t races = 0;;) {
        std::vector<TradeOff> points = estimates();
        const auto runs = size_t(std::ranges::count(points, true, &TradeOff::isMeasured));
        if (runs >= m_options.mostRuns) return;
        // While every run misses, each aims further beyond the goal, and the last as far as it can.
        const bool isMet =
            std::ranges::any_of(points, [](const TradeOff& point) { return point.isMeasured && point.meetsGoal; });
        if (isMet && clock.seconds() >= m_options.patience) return;
        const double aimDb = isMet ? 0.2 : (runs + 1 == m_options.mostRuns ? 20 : 0.25 * std::exp2(double(runs)));
        for (TradeOff& point : points) {
            if (!point.isMeasured && point.cost != m_candidates[0].point.cost && m_sites.rules.isTimed)
                point.cost *= kRaceDoubt;
        }
        if (runs > 0) discountPredictions(points, aimDb);
        Candidate& picked = m_candidates[m_options.policy.pick(points)];
        if (picked.point.isMeasured) return;
        if (!picked.isTimed && ++races <= kMostRaces) {
            time(picked, context.quiet());
        } else {
            const auto done = [](size_t count) { return 1 - std::exp2(-double(count)); };
            measure(picked, context.part(done(runs), done(runs + 1)));
        }
    }
}

void Planner::run(const Context& context) {
    m_sites = m_meter.sites(context.part(0, 0.05));
    add(Choice(m_sites.list.size()));
    if (m_options.isLazy) {
        measure(m_candidates[0], context.part(0.05, 0.3));
        const TradeOff& own = m_candidates[0].point;
        if (own.meetsGoal && (own.runsAsFloat || own.timeRatio.value_or(0) <= 1)) return;
    }
    m_meter.rank(m_sites, context.part(m_options.isLazy ? 0.3 : 0.05, 0.4));
    for (Site& site : m_sites.list) site.weightNoise *= m_options.weightNoise;
    time(m_candidates[0], context.quiet());
    if (m_sites.rules.isTimed) m_options.prices = matchedTo(m_candidates[0].point.cost, m_sites, m_options.prices);
    sweep(context);
    shareTime(m_candidates[0], m_candidates[0].point.cost);
    confirm(context.part(0.4, 1));
}

Frontier Planner::result() const {
    const std::vector<TradeOff> all = estimates();
    Frontier frontier;
    std::ranges::copy_if(all, std::back_inserter(frontier.points), &TradeOff::isMeasured);
    if (frontier.points.empty()) return frontier;
    frontier.adopted = frontier.points[m_options.policy.pick(frontier.points)].assignment.widenings;
    std::ranges::copy(thinned(all), std::back_inserter(frontier.points));
    std::ranges::stable_sort(frontier.points, {},
                             [](const TradeOff& point) { return std::pair(point.cost, point.bytes); });
    return frontier;
}

}  // namespace equant
