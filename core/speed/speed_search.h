#pragma once

#include "core/search/widening.h"
#include "core/speed/regions.h"

namespace equant {

/// One way to run a planned model.
struct SpeedVariant {
    NameSet rewrites;
    NameSet inFloat;      ///< these nodes compute in float, from weights that are stored quantized
    NameSet unquantized;  ///< and these from their float weights
    NameSet dynamic;      ///< these layers take their input's range at run time, unless they are in float

    [[nodiscard]] std::vector<Widening> widenings() const;
    [[nodiscard]] Plan appliedTo(const Plan& plan, const Widener& widener) const;
    auto operator<=>(const SpeedVariant&) const = default;
    void fields(auto& field) {
        for (const auto& [key, set] : {std::pair("rewrites", &rewrites), std::pair("inFloat", &inFloat),
                                       std::pair("unquantized", &unquantized), std::pair("dynamic", &dynamic)}) {
            Names names(set->begin(), set->end());
            field(key, names);
            if (!std::ranges::equal(names, *set)) *set = {names.begin(), names.end()};
        }
    }
};

/// Looks for the fastest variant of a plan. Profiles say what to try, and only runs of the whole model decide.
class SpeedSearch {
public:
    /// It aims to take `seconds`. What it has found stays, also when `run` throws Cancelled.
    SpeedSearch(const Plan& plan, const Widener& widener, Feed feed, TimingOptions timing, double seconds);

    void run(const Context& context);

    /// Each was measured to be faster than the one before. The first is the plan as it is.
    [[nodiscard]] const std::vector<SpeedVariant>& leaders() const { return m_leaders; }
    /// Absent if the search was cut short before it had the profiles.
    [[nodiscard]] const std::optional<RegionModel>& regions() const { return m_regions; }
    /// Whether `model` is measurably faster than the variant.
    [[nodiscard]] bool isBeatenBy(const SpeedVariant& variant, const Graph& model, const Context& context) const;

private:
    [[nodiscard]] Graph exportOf(const SpeedVariant& variant, Names* applied = nullptr) const;
    [[nodiscard]] Session loaded(const Graph& model, const Context& context) const;
    [[nodiscard]] std::vector<Timing> timed(const std::vector<Session>& models, const Context& context,
                                            double length = 1) const;
    /// Times the variants that are new beside the leader, and returns those that beat it. The fastest takes the lead.
    std::vector<SpeedVariant> race(std::vector<SpeedVariant> variants, const Context& context);
    void chooseRewrites(const Context& context);
    void chooseRegions(const Context& context);
    /// Gives a matrix layer the fastest of fixed ranges, ranges at run time, and float.
    void chooseDynamicLayers(const Context& context);
    void refine(const Context& context);
    /// Other work on the machine can favour one kind of kernel for a while, so the best meet once more.
    void runFinal(const Context& context);
    [[nodiscard]] bool hasTime(double share) const { return m_clock.seconds() < share * m_seconds; }

    const Plan& m_plan;
    const Widener& m_widener;
    Feed m_feed;
    TimingOptions m_timing;
    double m_seconds;
    Stopwatch m_clock;
    uint64_t m_mostBytes = 0;
    NameSet m_possibleRewrites;
    NameSet m_withoutKernel;    ///< the layers that compute in float whatever their operands are
    SpeedVariant m_inIntegers;  ///< all others in integers, with the rewrites that speed that up
    SpeedVariant m_inFloat;
    SpeedVariant m_allDynamic;  ///< the matrix layers, with all else in float
    std::set<SpeedVariant> m_tried;
    std::vector<SpeedVariant> m_leaders{1};
    std::optional<Session> m_leading;
    std::map<SpeedVariant, Session> m_finalists;
    std::optional<RegionModel> m_regions;
};

}  // namespace equant
