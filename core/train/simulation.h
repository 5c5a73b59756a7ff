#pragma once

#include "core/quant/plan.h"
#include "core/train/autodiff/fake_quantize.h"

#include <functional>

namespace equant {

/// A copy of a float graph with a FakeQuantize node wherever lowering would quantize an activation.
struct Simulation {
    struct Site {
        size_t position;     ///< of the FakeQuantize node
        std::string tensor;  ///< its input
        std::string group;
    };

    Graph graph;
    std::vector<Site> sites;
    std::map<std::string, std::string> ranges;  ///< by group id: the constant that holds its range
    std::map<std::string, std::string> biases;  ///< by node name: the constant that holds its shifted bias
};

/// Whether a planned layer can take a bias shift without gaining a node.
bool acceptsBiasShift(const Node& node, const NodePlan& planned);

/// `settingsFor` gets a group's id. Weights stay as they are, for the caller to quantize.
Simulation simulate(const Graph& graph, const Plan& plan,
                    const std::function<autodiff::FakeQuantize(const std::string&)>& settingsFor);

}  // namespace equant
