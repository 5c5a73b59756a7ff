#pragma once

#include "core/analysis/deviation.h"
#include "core/graph/dataflow.h"
#include "core/runtime/session.h"

namespace equant {

/// How one result of two models differs.
struct Difference {
    Deviation amounts;
    double labels = 0;
    double equalLabels = 0;
    double rows = 0;      ///< that were paired first, counted in the model that gave more
    double unpaired = 0;  ///< they count as errors in full

    void merge(const Difference& other, double weight = 1);
};

/// Compares the results of two models, each tensor in the way that its meaning calls for.
class Comparer {
public:
    /// With `givenChoices`, the second model gets the first one's Dataflow::choices, so its rows stay in step.
    Comparer(const Graph& floatModel, const Names& tensors, bool givenChoices = false);

    [[nodiscard]] Names names() const;
    [[nodiscard]] Meaning meaning(size_t tensor) const { return m_tensors[tensor].meaning; }
    /// One for each tensor.
    [[nodiscard]] std::vector<Difference> compare(const Feed& expected, const Feed& got) const;

private:
    struct Compared {
        std::string name;
        Meaning meaning = Meaning::Amounts;
        bool hasChosenRows = false;
        std::optional<int> rowAxis;  ///< where the graph tells
    };

    std::vector<Compared> m_tensors;
};

}  // namespace equant
