#pragma once

#include "core/planner/options.h"
#include "core/steps/step.h"

// Language models are quantized one layer at a time, so that they need not fit into memory.
namespace equant {

/// For a decoder of text with a cache, unless the recipe asks for something that only the general pipeline has.
bool packsWeights(const Graph& model, const Recipe& recipe, const Target& target);

/// In place of the recipe's steps. A draft whose layers are packed already only gets their forms chosen again.
void runPacking(Document& draft, const PlannerChoices& stored, const Observer& observer, const Context& context);

/// For a document that packs its weights. Throws for a kind of edit that it has nothing for.
void applyPackedEdit(Document& draft, const Edit& edit, const Context& context);

/// Lets a run that is killed go on later, from a hidden folder beside its output.
Context resumingBeside(const Path& output, Context context);

}  // namespace equant
