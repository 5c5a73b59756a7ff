#pragma once

#include "core/analysis/summary.h"
#include "core/document/document.h"
#include "core/engine/profiling.h"

// The results that the commands print.
namespace equant::cli {

void printModel(const Graph& graph, uint64_t bytes);
std::string modelAsJson(const Graph& graph, uint64_t bytes);

void printEvaluation(const Evaluation& evaluation);
void printProfile(const ModelProfile& profile);
void printSteps(const std::vector<StepReport>& steps);
void printFindings(const std::vector<Diagnostic>& findings);
void printSensitivities(const std::vector<Sensitivity>& sensitivities);
void printLayerErrors(std::vector<LayerError> layers);
void printRemedies(const std::vector<Remedy>& remedies);
/// The closing summary of a quantization.
void printResult(const Document& document, double seconds);

}  // namespace equant::cli
