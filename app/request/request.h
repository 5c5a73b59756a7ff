#pragma once

#include "core/engine/collecting.h"

namespace equant::cli {

constexpr const char* kNcnnTableCommand = "ncnn-table";

/// A command with its arguments, from the command line or from Python.
struct Request {
    std::string command;
    Path model;
    Path other;  ///< the second model of a comparison, or the table for ncnn
    Path ncnnLayers;
    Path ncnnWeights;
    Path output;
    Path report;
    Path savedRecipe;
    Path recipeFile;
    Recipe recipe;
    std::map<std::string, std::string> flags;  ///< by key, those that set the recipe
    std::string provider;                      ///< as the user has spelled it
    Shard shard;
    bool json = false;
    bool suggestsSplits = false;
    bool ranksQuantizers = false;
    bool suggestsFixes = false;
    bool comparesLayers = false;
    Context context;
    Diagnostics warnings;  ///< about the arguments
    /// Gets what the user should know before the work, and so could stop it for.
    std::function<void(const Diagnostic&)> warnEarly = [](const Diagnostic&) {};
};

}  // namespace equant::cli
