#include "core/planner/fastest.h"

#include "core/base/text.h"

#include <set>

namespace equant {
namespace {

/// All of them are loaded at once.
constexpr size_t kVariantsInRace = 4;
constexpr size_t kRoundsOfFlips = 3;
/// The same model, loaded twice, differs by about this much, since its memory lies elsewhere.
constexpr double kLeastGain = 0.01;

/// A rare input goes beyond any fixed range, which no sample may show. So those have to be faster by this much.
constexpr double kPriceOfFixedRanges = 0.03;

struct Variant {
    Choice choice;
    Names rewrites;
    Prices prices;
};

/// Choices that differ from one by a whole region of like sites, the most promising first.
std::vector<Variant> neighboursOf(const Sites& sites, const Variant& variant) {
    const auto arithmeticOf = [&](size_t site) { return sites.list[site].forms[variant.choice[site]].arithmetic; };
    std::vector<std::vector<size_t>> alike(sites.list.size());
    for (const auto& [tensor, tie] : sites.conversions) {
        for (const size_t site : tie.sites)
            std::ranges::copy_if(tie.sites, std::back_inserter(alike[site]),
                                 [&](size_t other) { return arithmeticOf(other) == arithmeticOf(site); });
    }
    std::multimap<double, Variant> byTime;
    std::vector<bool> seen(alike.size());
    for (size_t start = 0; start < alike.size(); ++start) {
        if (seen[start]) continue;
        Variant flipped = variant;
        for (std::vector pending{start}; !pending.empty();) {
            const size_t site = pending.back();
            pending.pop_back();
            if (seen[site]) continue;
            seen[site] = true;
            flipped.choice[site] =
                arithmeticOf(site) == Arithmetic::Narrow ? formAs(sites.list[site], Arithmetic::Wide) : 0;
            pending.insert(pending.end(), alike[site].begin(), alike[site].end());
        }
        if (flipped.choice != variant.choice)
            byTime.emplace(predict(sites, flipped.choice, variant.prices).time, flipped);
    }
    std::vector<Variant> neighbours;
    for (auto& [time, neighbour] : byTime) neighbours.push_back(std::move(neighbour));
    return neighbours;
}

Variant withDynamicLayers(const Sites& sites, Variant variant) {
    for (size_t i = 0; i < variant.choice.size(); ++i) {
        const Site& site = sites.list[i];
        const size_t dynamic = formAs(site, Arithmetic::Dynamic);
        if (site.forms[variant.choice[i]].arithmetic == Arithmetic::Narrow &&
            site.forms[dynamic].arithmetic == Arithmetic::Dynamic)
            variant.choice[i] = dynamic;
    }
    return variant;
}

class Tournament {
public:
    Tournament(Meter& meter, const Sites& sites, Variant first, size_t mostVariants)
        : leader(std::move(first)), m_left(mostVariants), m_meter(meter), m_sites(sites) {
        m_tried.insert(assignmentOf(leader));
    }

    [[nodiscard]] Assignment assignmentOf(const Variant& variant) const {
        return {wideningsOf(m_sites, variant.choice), variant.rewrites};
    }

    /// Times up to `most` new variants beside the leader, and returns whether one took the lead. `handicap` is by how
    /// much one has to be faster.
    bool challenge(const std::vector<Variant>& offered, const Context& context, size_t most = SIZE_MAX,
                   double handicap = kLeastGain) {
        std::vector<Variant> variants;
        for (const Variant& variant : offered) {
            if (variants.size() < std::min(most, m_left) && m_tried.insert(assignmentOf(variant)).second)
                variants.push_back(variant);
        }
        m_left -= variants.size();
        bool isLed = false;
        for (size_t first = 0; first < variants.size(); first += kVariantsInRace) {
            const auto some = std::span(variants).subspan(first, std::min(kVariantsInRace, variants.size() - first));
            std::vector entrants{assignmentOf(leader)};
            for (const Variant& variant : some) entrants.push_back(assignmentOf(variant));
            std::vector<double> times = m_meter.race(entrants, context.nth(first, variants.size()));
            if (!firstTime) firstTime = times[0];
            times[0] *= 1 - handicap;
            const size_t best = std::ranges::min_element(times) - times.begin();
            if (best > 0) leader = some[best - 1];
            isLed |= best > 0;
        }
        return isLed;
    }

    /// One more may run, also one that has lost.
    void allowFinal() {
        m_tried = {assignmentOf(leader)};
        m_left = 1;
    }

    Variant leader;
    std::optional<double> firstTime;

private:
    size_t m_left;
    Meter& m_meter;
    const Sites& m_sites;
    std::set<Assignment> m_tried;
};

}  // namespace

Fastest findFastest(Meter& meter, const Names& rewrites, size_t mostVariants, const Context& context) {
    const Sites sites = meter.sites(context.part(0, 0.2));
    if (mostVariants == 0) {
        // A profile has no conversions where the plan has none, and the float side changes its layout at a border too.
        const Prices prices{.conversions = 2.5};
        return {{wideningsOf(sites, solve(sites, prices)), rewrites},
                predict(sites, Choice(sites.list.size())).time,
                prices};
    }
    Tournament tournament(meter, sites, {Choice(sites.list.size()), rewrites}, mostVariants);
    std::vector<Variant> cuts;
    for (const double integers : {1.0, 1.2, 0.8}) {
        for (const double conversions : {2.5, 1.0, 6.0}) {
            const Prices prices{.conversions = conversions, .integers = integers};
            cuts.push_back({solve(sites, prices), rewrites, prices});
        }
    }
    // The plain ones come early, since a large model has few races.
    cuts.insert(cuts.begin() + 1,
                {{allAs(sites, Arithmetic::Dynamic), rewrites}, {allAs(sites, Arithmetic::Wide), rewrites}});
    tournament.challenge(cuts, context.part(0.2, 0.6));

    for (const std::string& rewrite : rewrites) {
        Variant without = tournament.leader;
        std::erase(without.rewrites, rewrite);
        // A rewrite has to pay, since it adds bytes or noise.
        if (without.choice != allAs(sites, Arithmetic::Wide))
            tournament.challenge({without}, context.part(0.6, 0.6), 1, 0);
    }
    for (size_t round = 0; round < kRoundsOfFlips; ++round) {
        if (!tournament.challenge(neighboursOf(sites, tournament.leader),
                                  context.part(0.7, 1).nth(round, kRoundsOfFlips), kVariantsInRace))
            break;
    }
    tournament.allowFinal();
    tournament.challenge({withDynamicLayers(sites, tournament.leader)}, context.part(1, 1), 1, -kPriceOfFixedRanges);
    return {tournament.assignmentOf(tournament.leader), tournament.firstTime.value_or(1), tournament.leader.prices};
}

}  // namespace equant
