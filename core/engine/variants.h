#pragma once

// From an assignment to the model that it stands for.

#include "core/steps/step.h"

namespace equant {

/// Whether times taken on this computer say anything about the document's target and widths.
bool isTimedHere(const Document& document);

/// Gives the draft's plan the assignment's forms, with no rounding fitted to them yet.
void assign(Document& draft, const Assignment& assignment, const Context& context);

/// Runs the steps that fit rounding and biases to the plan as it stands, in its branches too. The quick way leaves out
/// those that take gradients. Returns the steps that `seconds` or the user cut short.
Names fitRounding(Document& draft, bool isQuick, std::optional<double> seconds, const Context& context,
                  const Observer& observer = {});
bool takesGradients(const Recipe& recipe);

/// Gives the draft what every point of its frontier starts from.
void returnToNarrowPlan(Document& draft, const Context& context);
/// Makes another point of the document's frontier its model. Earlier changes to the plan are lost.
void adoptVariant(Document& draft, const Assignment& assignment, const Context& context);

Graph exportOf(const Document& document);
/// Of the file, but for its metadata.
uint64_t bytesOf(const Graph& model);

}  // namespace equant
