#pragma once

#include "core/document/document.h"

namespace equant {

/// Turns the English text of a Message into the reader's language.
using Translate = std::function<std::string(std::string_view)>;

/// One self-contained page.
std::string htmlReport(const Document& document, const Translate& translate = {});
std::string jsonReport(const Document& document);
/// Writes JSON to a `.json` file, and HTML to any other.
void saveReport(const Document& document, const Path& file, const Translate& translate = {});

}  // namespace equant
