#pragma once

#include "core/calibrate/calibration.h"
#include "core/passes/pass_report.h"
#include "core/planner/widening.h"
#include "core/steps/step.h"

// The moves on a draft document that steps and edits are made of.
namespace equant {

PlacementOptions placementFor(const Recipe& recipe);
CalibrationOptions calibrationFor(const Document& document);

bool isPerTensor(const Document& document);
Widener widenerFor(const Document& document);
NameSet layersOf(const Plan& plan);

/// Chooses every calibrated range again, and leaves the rest of the plan alone.
void recalibrateRanges(Document& draft);

/// Makes a fresh plan for the draft's graph, with the refinements that are in effect.
void planAfresh(Document& draft, const Samples& samples, const Context& context);

/// Plans again after a float pass, but keeps edits and refinements wherever the pass changed nothing.
void planAround(Document& draft, const PassReport& change, const Samples& samples, const Context& context);

/// Drops the figures that described the draft before a change.
void forgetMeasurements(Document& draft);

}  // namespace equant
