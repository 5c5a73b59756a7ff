#include "core/search/goal_search.h"

#include "core/analysis/deviation.h"

#include <cmath>

namespace equant {
namespace {

/// Each take-back is a run over all samples, and the later ones save little.
constexpr size_t kMostTakeBacks = 24;
constexpr size_t kMostFailedTakeBacks = 6;
/// The number of runs that the progress bar expects.
constexpr double kUsualRuns = 24;
/// A take-back is worth a run if the forecast misses the goal by no more than this.
constexpr double kForecastErrorDb = 0.3;
/// Among variants whose costs are this close, the most accurate wins.
constexpr double kSameCost = 0.001;
/// Points this far above the goal show what more accuracy would cost.
constexpr std::array kOutlookDb{3.0, 8.0};

}  // namespace

GoalSearcher::GoalSearcher(const Forecast& forecast, Measure measure)
    : m_forecast(forecast), m_measure(std::move(measure)) {}

TradeOff GoalSearcher::pointFor(const Widenings& widenings, const Context& context) {
    if (const auto known = std::ranges::find(m_points, widenings, &TradeOff::widenings); known != m_points.end())
        return *known;
    const auto progress = [&](size_t runs) { return 1 - std::exp(-2 * double(runs) / kUsualRuns); };
    TradeOff point = m_forecast.priced(widenings);
    m_measure(point, context.part(progress(m_points.size() - 1), progress(m_points.size())));
    return m_points.emplace_back(std::move(point));
}

bool GoalSearcher::climb(const std::vector<Widenings>& ladder, const Context& context) {
    const auto rungWith = [&](size_t from, double gainDb) {
        const double wanted = m_forecast.snrDb(ladder[from]) + gainDb;
        while (from + 1 < ladder.size() && m_forecast.snrDb(ladder[from]) < wanted) ++from;
        return from;
    };
    size_t low = 0;
    size_t high = 0;
    for (double leastGainDb = 0.5; !pointFor(ladder[high], context).meetsGoal; leastGainDb *= 2) {
        if (high + 1 == ladder.size()) return false;
        low = high;
        high = std::max(rungWith(low, std::max(pointFor(ladder[low], context).missingDb, leastGainDb)), low + 1);
    }
    while (high > low + 1) {
        const size_t middle = (low + high) / 2;
        (pointFor(ladder[middle], context).meetsGoal ? high : low) = middle;
    }
    if (m_isFrugal) return true;
    takeBack(ladder[high], context);
    for (const double gainDb : kOutlookDb) pointFor(ladder[rungWith(high, gainDb)], context);
    return true;
}

void GoalSearcher::takeBack(Widenings widenings, const Context& context) {
    Widenings needed;
    for (size_t run = 0; run < kMostTakeBacks && needed.size() < kMostFailedTakeBacks; ++run) {
        const TradeOff standing = pointFor(widenings, context);
        const double forecastDb = m_forecast.snrDb(widenings);
        const double spareDb = std::max(-standing.missingDb, 0.0) + kForecastErrorDb;
        double bestYield = 0;
        std::optional<Widening> best;
        for (const Widening& widening : widenings) {
            Widenings fewer = widenings;
            std::erase(fewer, widening);
            const double lossDb = forecastDb - m_forecast.snrDb(fewer);
            if (lossDb > spareDb || std::ranges::count(needed, widening) > 0 || !m_forecast.isRunnable(fewer)) continue;
            const double yield = (standing.cost - m_forecast.priced(fewer).cost) / (lossDb + 0.01);
            if (yield <= bestYield) continue;
            bestYield = yield;
            best = widening;
        }
        if (!best) return;
        Widenings fewer = widenings;
        std::erase(fewer, *best);
        if (pointFor(fewer, context).meetsGoal) {
            widenings = std::move(fewer);
        } else {
            needed.push_back(*best);
        }
    }
}

void GoalSearcher::run(const TradeOff& narrow, bool isFrugal, const Context& context) {
    m_isFrugal = isFrugal;
    m_points = {narrow};
    const std::vector<Widenings> ladder = m_forecast.ladder(context);
    if (climb(ladder, context) || isFrugal) return;
    // The goal is out of reach, so show what can be had for less.
    for (const size_t quarter : {1, 2, 3}) pointFor(ladder[(ladder.size() - 1) * quarter / 4], context);
}

GoalSearch GoalSearcher::result() const {
    GoalSearch search{.points = m_points};
    std::ranges::stable_sort(search.points, {}, &TradeOff::cost);
    if (search.points.empty()) return search;
    const auto cheapest = std::ranges::find(search.points, true, &TradeOff::meetsGoal);
    const auto shortfall = [&](const TradeOff& point) {
        if (cheapest == search.points.end()) return std::pair(point.missingDb, -point.snrDb);
        return std::pair(point.meetsGoal && point.cost <= cheapest->cost + kSameCost ? 0.0 : 1.0, -point.snrDb);
    };
    search.adopted = std::ranges::min(search.points, {}, shortfall).widenings;
    return search;
}

}  // namespace equant
