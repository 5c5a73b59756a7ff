#include "core/speed/goal_ladder.h"

namespace equant {

std::vector<SpeedVariant> accuracyLadder(const SpeedVariant& start, const Plan& plan, const RegionModel& regions,
                                         const std::vector<Effect>& effects, const Context& context) {
    const double startMs = regions.predictedMs(start.inFloat);
    // Float weights cost no more time than stored ones, but four times the room. This prices that, and keeps a
    // quantizer that costs nothing from counting as infinitely good to take out.
    const double leastMs = 0.002 * std::max(startMs, 1e-6);
    const double weightsMs = 10 * leastMs;
    struct Move {
        NameSet nodes;
        std::string unquantized;
    };
    std::multimap<double, Move, std::greater<>> moves;
    for (const Effect& effect : effects) {
        const auto& [node, tensor, snrDb] = effect.source;
        Move move = tensor.empty() ? Move{{node}, node} : Move{regions.nodesAround(plan.groups.at(tensor).members)};
        NameSet inFloat = start.inFloat;
        inFloat.insert(move.nodes.begin(), move.nodes.end());
        const double lostMs =
            std::max(regions.predictedMs(inFloat) - startMs, 0.0) + (tensor.empty() ? weightsMs : leastMs);
        moves.emplace((effect.noise.empty() ? 0 : effect.worstNoise()) / lostMs, std::move(move));
    }
    std::vector<SpeedVariant> ladder{start};
    for (const auto& [yield, move] : moves) {
        context.check();
        SpeedVariant rung = ladder.back();
        rung.inFloat.insert(move.nodes.begin(), move.nodes.end());
        if (!move.unquantized.empty()) rung.unquantized.insert(move.unquantized);
        if (rung == ladder.back()) continue;
        // Islands of integers that the move has cut off may no longer pay for their conversions.
        rung.inFloat = regions.fastest(1, 1, rung.inFloat);
        ladder.push_back(std::move(rung));
    }
    return ladder;
}

}  // namespace equant
