#pragma once

#include "core/document/document.h"

namespace equant::html {

/// The model with its modules folded, as inline SVG. Each box is coloured by its worst layer's error.
std::string graph(const Document& document, const std::function<std::string(std::string_view)>& translate);

}  // namespace equant::html
