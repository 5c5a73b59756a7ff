#pragma once

#include "core/engine/collecting.h"

// What each command does, once its arguments are parsed. Each returns the exit status.
namespace equant::cli {

enum ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, GoalMissed = 3 };

struct Request {
    Path model;
    Path other;  ///< the second model of a comparison
    Path output;
    Path report;
    Path savedRecipe;
    Path recipeFile;
    Recipe recipe;
    std::map<std::string, std::string> flags;  ///< by key, those that set the recipe
    Shard shard;
    bool json = false;
    bool suggestsSplits = false;
    bool ranksQuantizers = false;
    bool suggestsFixes = false;
    bool comparesLayers = false;
    Context context;
};

int inspect(const Request& request);
int quantize(const Request& request);
int transform(const Request& request);
int collect(const Request& request);
int compare(const Request& request);
int profile(const Request& request);
int demo(Request request);

}  // namespace equant::cli
