#include "core/planner/solve.h"

#include "core/planner/min_cut.h"

namespace equant {
namespace {

constexpr double kForbidden = 1e30;
/// Where nothing else decides, a site stays as it is.
constexpr double kChangeTime = 1e-9;

double timeOf(const Form& form, const Prices& prices) {
    return form.time * (form.arithmetic == Arithmetic::Narrow ? prices.integers : 1);
}

double dynamicNoiseOf(const Site& site, const Form& form) {
    return form.arithmetic == Arithmetic::Dynamic ? site.dynamicNoise : 0;
}

struct Offer {
    double price = kForbidden;
    size_t form = 0;
};

/// The cheapest narrow form, and the cheapest other one.
std::array<Offer, 2> offersOf(const Site& site, const Prices& prices, const Form* like) {
    std::array<Offer, 2> offers;
    for (size_t i = 0; i < site.forms.size(); ++i) {
        const Form& form = site.forms[i];
        const bool isAllowed =
            form.weights == site.forms[0].weights || (prices.widest && bitsOf(form.weights) <= bitsOf(*prices.widest));
        if (!isAllowed || (like != nullptr && form.arithmetic != like->arithmetic)) continue;
        const double price = timeOf(form, prices) + (i > 0 ? kChangeTime : 0) + prices.bytes * form.bytes +
                             prices.noise * (site.weightNoise * form.weightNoise + dynamicNoiseOf(site, form));
        Offer& best = offers.at(form.arithmetic == Arithmetic::Narrow ? 0 : 1);
        if (price < best.price) best = {price, i};
    }
    return offers;
}

}  // namespace

Prediction predict(const Sites& sites, const Choice& choice, const Prices& prices) {
    Prediction sum{sites.otherTime, sites.otherBytes};
    for (size_t i = 0; i < choice.size(); ++i) {
        const Site& site = sites.list[i];
        const Form& form = site.forms[choice[i]];
        sum.time += timeOf(form, prices);
        sum.bytes += form.bytes;
        sum.weightNoise += site.weightNoise * form.weightNoise;
        sum.tensorNoise += dynamicNoiseOf(site, form);
    }
    const auto isNarrow = [&](size_t site) {
        return sites.list[site].forms[choice[site]].arithmetic == Arithmetic::Narrow;
    };
    for (const auto& [id, group] : sites.groups)
        sum.tensorNoise += std::ranges::any_of(group.sites, isNarrow) ? group.amount : 0;
    for (const auto& [tensor, tie] : sites.conversions) {
        if (std::ranges::any_of(tie.sites, isNarrow) && (tie.hasFloatEnd || !std::ranges::all_of(tie.sites, isNarrow)))
            sum.time += prices.conversions * tie.amount;
    }
    return sum;
}

Choice solve(const Sites& sites, const Prices& prices, const Choice* like) {
    // The source's side is narrow.
    MinCut cut;
    std::vector<size_t> vertices;
    std::vector<std::array<Offer, 2>> offers;
    for (const Site& site : sites.list) {
        const auto [narrow, other] = offers.emplace_back(
            offersOf(site, prices, like != nullptr ? &site.forms[like->at(offers.size())] : nullptr));
        const size_t vertex = vertices.emplace_back(cut.addVertex());
        const double gain = other.price - narrow.price;
        cut.addEdge(gain > 0 ? MinCut::kSource : vertex, gain > 0 ? vertex : MinCut::kSink, std::abs(gain));
    }
    // A tie is paid for once, so the one edge that can be cut lies between two helpers.
    const auto add = [&](const Tie& tie, double price, bool sparesAllNarrow) {
        const size_t anyNarrow = cut.addVertex();
        const size_t allNarrow = sparesAllNarrow ? cut.addVertex() : MinCut::kSink;
        cut.addEdge(anyNarrow, allNarrow, price * tie.amount);
        for (const size_t site : tie.sites) {
            cut.addEdge(vertices[site], anyNarrow, kForbidden);
            if (sparesAllNarrow) cut.addEdge(allNarrow, vertices[site], kForbidden);
        }
    };
    for (const auto& [id, group] : sites.groups) add(group, prices.noise, false);
    for (const auto& [tensor, tie] : sites.conversions) add(tie, prices.conversions, !tie.hasFloatEnd);

    const std::vector<bool> isNarrow = cut.solve();
    Choice choice;
    for (size_t i = 0; i < offers.size(); ++i) choice.push_back(offers[i].at(isNarrow[vertices[i]] ? 0 : 1).form);
    return choice;
}

std::vector<Choice> partlyWide(const Sites& sites, const Prices& prices) {
    constexpr int kShares = 8;
    Sites marked = sites;
    for (Site& site : marked.list) site.weightNoise = site.dynamicNoise = 0;
    std::vector<std::pair<Tie*, double>> groups;
    double total = 0;
    for (auto& [id, group] : marked.groups) total += groups.emplace_back(&group, group.amount).second;

    std::multimap<double, Choice> byTime;
    const auto widenInOrder = [&](const auto& key) {
        std::ranges::stable_sort(groups, {}, key);
        for (int share = 1; share < kShares; ++share) {
            double spared = 0;
            for (auto& [group, noise] : groups) {
                group->amount = spared < total * share / kShares ? 1 : 0;
                spared += noise;
            }
            const Choice choice = solve(marked, {0, 1000, {}, prices.conversions, prices.integers});
            byTime.emplace(predict(sites, choice, prices).time, choice);
        }
    };
    widenInOrder([](const auto& group) { return -group.second; });
    widenInOrder([](const auto& group) { return group.first->sites.front(); });
    widenInOrder([](const auto& group) { return SIZE_MAX - group.first->sites.back(); });

    std::vector<Choice> choices;
    double least = kForbidden;
    for (const auto& [time, choice] : byTime) {
        const double noise = predict(sites, choice).noise();
        if (noise < least) choices.push_back(choice);
        least = std::min(least, noise);
    }
    return choices;
}

}  // namespace equant
