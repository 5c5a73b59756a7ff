#pragma once

#include "core/document/recipe.h"

namespace equant {

struct Demo {
    Path model;
    Recipe recipe;
};

/// Unpacks the built-in model and its labelled images, by default into the user's cache folder.
Demo unpackDemo(const Path& folder = {});

}  // namespace equant
