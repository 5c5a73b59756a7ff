#pragma once

#include "core/document/document.h"

namespace equant {

/// Turns the English text of a Message into the reader's language.
using Translate = std::function<std::string(std::string_view)>;

/// One self-contained page.
std::string htmlReport(const Document& document, const Translate& translate = {},
                       const std::vector<Exhibit>& exhibits = {});
/// The one figure that stands for a model: the evaluator's, or else its task's. Null if there is neither.
nlohmann::ordered_json taskAsJson(const Accuracy& accuracy);
std::string jsonReport(const Document& document);
/// Writes JSON to a `.json` file, and HTML to any other.
std::string reportFor(const Document& document, const Path& file, const Translate& translate,
                      const std::vector<Exhibit>& exhibits);
void saveReport(const Document& document, const Path& file, const Translate& translate = {},
                const std::vector<Exhibit>& exhibits = {});

}  // namespace equant
