#pragma once

#include "core/planner/policy.h"
#include "core/steps/step.h"
#include "core/tasks/exhibit.h"

// Work on a frontier that has been made already.
namespace equant {

/// Makes a point the model, and verifies it. The point then has the figures that were measured.
Document confirmPoint(const Document& document, const Assignment& assignment, const Context& context = {});

/// Whether the recipe only asks for another point than the document's did, so that no repair has to run again.
bool asksForOtherPoint(const Document& document, const Recipe& recipe);
/// As runRecipe, but it picks from the same frontier where it can.
Document runOrPickAgain(const Document& document, const Recipe& recipe, const Context& context = {},
                        const Observer& observer = {});

/// Positions among the points that are good enough and no slower than float.
struct Highlights {
    size_t fastest = 0;
    size_t mostAccurate = 0;
    size_t smallest = 0;
};
/// `recommended` stands for the aim that it was picked for.
Highlights highlightsOf(const Frontier& frontier, size_t recommended, Aim aim);

constexpr Message kFirstChoice{"pane-first", "First"};
constexpr Message kSecondChoice{"pane-second", "Second"};

/// The answers of two points, for the sample on which they differ most. Nothing where the task is not clear.
std::optional<Exhibit> answersOfTwo(const Document& document, const Assignment& first, const Assignment& second,
                                    const Context& context = {});

/// Applies a fix, and keeps the others on offer.
Document applyRemedy(const Document& document, const Remedy& remedy, const Context& context = {});

/// The model that the steps and these edits give. `start` has those steps, and only edits that stay.
Document withEdits(const Document& now, const Document& start, const std::vector<Edit>& edits, const Context& context,
                   const Observer& observer);
/// Whether `earlier` can be that start.
bool leadsToEdits(const Document& earlier, const Recipe& wanted);

}  // namespace equant
