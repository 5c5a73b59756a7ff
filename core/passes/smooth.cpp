#include "core/passes/smooth.h"
namespace equant {
PassReport smoothActivations(Graph&, const SmoothOptions&, const SmoothingSetting&, const Context&) { return {}; }
}  // namespace equant
