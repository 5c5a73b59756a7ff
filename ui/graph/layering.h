#pragma once

#include "core/base/context.h"

namespace equant::ui {

/// A graph whose every link joins two neighbouring ranks. A vertex is a box, or a piece of a long edge's lane.
struct Layering {
    struct Vertex {
        int rank = 0;
        int position = 0;  ///< within its rank
        double width = 0;
        bool isLane = false;
        std::vector<int> above;
        std::vector<int> below;
    };
    std::vector<Vertex> vertices;
    std::vector<std::vector<int>> ranks;
};

/// Fills in `ranks` and the positions, so that few links cross.
void orderRanks(Layering& layering, const Context& context);

/// The centre of each vertex, by the method of Brandes and Köpf: four extreme alignments, and their median.
std::vector<double> placeHorizontally(const Layering& layering, const Context& context);

}  // namespace equant::ui
