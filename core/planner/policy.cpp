#include "core/planner/policy.h"

#include <cmath>
#include <functional>

namespace equant {
namespace {

/// What a user who asks for speed gives up for a more accurate model.
constexpr double kTimeSlack = 1.05;
constexpr double kSizeSlack = 1.15;
constexpr double kSameSize = 1.005;

/// The points that are still in the running. It never runs empty.
class Field {
public:
    explicit Field(std::span<const TradeOff> points) {
        for (const TradeOff& point : points) m_points.push_back(&point);
    }

    [[nodiscard]] const TradeOff& least(const auto& key) const {
        return **std::ranges::min_element(m_points, {},
                                          [&](const TradeOff* point) { return std::invoke(key, *point); });
    }

    /// Keeps those within the limit, or failing that, those within `slack` of the least.
    void keep(const auto& key, double limit, double slack = 1) {
        const double lowest = std::invoke(key, least(key));
        const double most = lowest <= limit ? limit : lowest * slack;
        std::erase_if(m_points, [&](const TradeOff* point) { return double(std::invoke(key, *point)) > most; });
    }

private:
    std::vector<const TradeOff*> m_points;
};

}  // namespace

size_t Policy::pick(std::span<const TradeOff> points) const {
    // Chance may time the float model's own kernels as slower than themselves.
    const auto cost = [](const TradeOff& point) { return point.runsAsFloat ? 1 : point.cost; };
    const auto bytes = [](const TradeOff& point) { return double(point.bytes); };
    Field field(points);
    if (mostBytes) field.keep(bytes, *mostBytes, kSameSize);
    if (mostTime) field.keep(cost, *mostTime, kTimeSlack);
    // A bound on the size may rule out every model that is both accurate and no slower. Then accuracy comes first.
    if (mostBytes) field.keep([](const TradeOff& point) { return point.meetsGoal ? 0 : 1; }, 0);
    if (isTimed && !mostTime && actualAim() != Aim::Size) field.keep(cost, 1, kTimeSlack);
    field.keep([](const TradeOff& point) { return point.meetsGoal ? 0 : std::max(point.missingDb, 1e-9); }, 0);

    const double slack = isTimed ? kTimeSlack : 1.001;
    if (actualAim() == Aim::Size) field.keep(bytes, 0, kSameSize);
    if (actualAim() == Aim::Speed) {
        field.keep(bytes, kSizeSlack * integerBytes, kSizeSlack);
        field.keep(cost, 0, slack);
    }
    if (aim == Aim::Accuracy) field.keep(cost, integerCost, slack);
    const auto noise = [](const TradeOff& point) {
        return std::isnan(point.accuracyDb()) ? point.missingDb : -point.accuracyDb();
    };
    return &field.least([&](const TradeOff& point) { return std::tuple(noise(point), point.cost, point.bytes); }) -
           points.data();
}

}  // namespace equant
