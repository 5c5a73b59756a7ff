#pragma once

#include "core/text/stages.h"
#include "core/text/tokenizer.h"

namespace equant::tokenizing {

/// Changes a tokenizer.json as Transformers does when it loads one.
void applySettings(Description& file, const TokenizerSettings& settings);

}  // namespace equant::tokenizing
