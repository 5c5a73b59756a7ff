#pragma once

#include "core/report/report.h"

namespace equant {

/// One plain line on an evaluated document, such as "3.9× smaller, 3.3× faster, top-1 -0.10 (-0.80 to +0.50): ready".
std::string verdictOf(const Document& document, const Translate& translate = {});

/// The points that no other beats, and the adopted one.
std::vector<const TradeOff*> unbeatenPoints(const Frontier& frontier);

}  // namespace equant
