#pragma once

#include "core/planner/frontier.h"

namespace equant {

enum class Aim { Accuracy, Speed, Size };
constexpr auto enumNames(Aim) { return namesOf("accuracy", "speed", "size"); }

/// Picks one point of a frontier.
struct Policy {
    std::optional<Aim> aim;  ///< without one, speed; or within a bound on size or time, accuracy
    std::optional<double> mostBytes;
    std::optional<double> mostTime;
    bool isTimed = true;
    // Of the model with every site narrow.
    double integerBytes = 0;
    double integerCost = 1;

    [[nodiscard]] Aim actualAim() const { return aim.value_or(mostBytes || mostTime ? Aim::Accuracy : Aim::Speed); }
    [[nodiscard]] size_t pick(std::span<const TradeOff> points) const;
};

}  // namespace equant
