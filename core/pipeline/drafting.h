#pragma once

#include "core/calibrate/calibration.h"
#include "core/passes/pass_report.h"
#include "core/pipeline/pipeline.h"

// The moves on a draft document that steps and edits are made of.
namespace equant {

PlacementOptions placementFor(const Recipe& recipe);
CalibrationOptions calibrationFor(const Document& document);

/// Whether a step ran on this document and was not rolled back.
bool isInEffect(const Document& document, Step step);

/// Runs a float pass on the draft's graph, and forgets the statistics that it outdates. `only` limits equalization to
/// the pairs that hold these nodes or tensors.
PassReport runFloatPass(Document& draft, Step step, const Samples& samples, const Context& context,
                        const Observer& observer, const Names& only = {});

/// Makes a fresh plan for the draft's graph, with the refinements that are in effect.
void planAfresh(Document& draft, const Samples& samples, const Context& context);

/// Plans again after a float pass, but keeps edits and refinements wherever the pass changed nothing.
void planAround(Document& draft, const PassReport& change, const Samples& samples, const Context& context);

/// Drops the figures that described the draft before a change.
void forgetMeasurements(Document& draft);

}  // namespace equant
