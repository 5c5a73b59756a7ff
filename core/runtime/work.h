#pragma once

#include "core/runtime/session.h"

namespace equant {

/// What each node that computes floats costs for one feed, in multiply-accumulates, by node name. It runs the graph
/// for the sizes that shape inference does not know. Budgets count this instead of time, so that results are the
/// same on every machine.
std::map<std::string, double> workByNode(const Graph& graph, const Feed& feed, const std::stop_token& stop = {});

/// The sum over all nodes; at least 1.
double workOf(const Graph& graph, const Feed& feed, const std::stop_token& stop = {});

}  // namespace equant
