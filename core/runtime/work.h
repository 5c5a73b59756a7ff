#pragma once

#include "core/runtime/session.h"

namespace equant {

/// What each node that computes floats costs for one feed, in multiply-accumulates, by node name. It runs the graph
/// for the sizes that shape inference does not know. Budgets count this instead of time, so that results are the
/// same on every machine.
std::map<std::string, double> workByNode(const Graph& graph, const Feed& feed, const std::stop_token& stop = {});

/// The sum over all nodes; at least 1.
double workOf(const Graph& graph, const Feed& feed, const std::stop_token& stop = {});

/// How many samples a fit of the graph's layers takes: as many as `budget` pays for, but no fewer than give a weight
/// enough positions. `ofSample` is the work of one.
size_t samplesToFit(const Graph& graph, double ofSample, double budget, size_t most);

}  // namespace equant
