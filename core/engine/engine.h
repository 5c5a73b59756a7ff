#pragma once

// The jobs on a document. Each returns a new one and leaves its argument as it was, also when it throws Error or
// Cancelled. Any of them may take long, so a window calls them from a worker thread.
#include "core/engine/advising.h"
#include "core/engine/collecting.h"
#include "core/engine/comparing.h"
#include "core/engine/editing.h"
#include "core/engine/exporting.h"
#include "core/engine/folders.h"
#include "core/engine/foreign.h"
#include "core/engine/measuring.h"
#include "core/engine/opening.h"
#include "core/engine/profiling.h"
#include "core/engine/recipe_data.h"
#include "core/engine/running.h"
#include "core/engine/split_advice.h"
#include "core/engine/transforming.h"
