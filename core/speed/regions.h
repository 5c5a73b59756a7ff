#pragma once

#include "core/quant/plan.h"
#include "core/speed/profile.h"

namespace equant {

/// The nodes that a plan runs in integers, also inside branches.
NameSet integerNodesOf(const Plan& plan);

/// Predicts which of a plan's nodes are better off in float. Each has a measured time either way, and each tensor
/// between a float node and an integer one costs a conversion.
class RegionModel {
public:
    /// The profiles are of the plan with all its nodes in float, and as it is.
    RegionModel(const Graph& graph, const Plan& plan, const std::vector<LayerTime>& inFloat,
                const std::vector<LayerTime>& inIntegers, const Feed& feed);

    /// The float nodes of the fastest choice that holds `forced`. The weights multiply the measured times, to allow for
    /// what a profile cannot see.
    [[nodiscard]] NameSet fastest(double conversionWeight, double integerWeight, const NameSet& forced = {}) const;
    /// Choices that differ from `inFloat` by one whole region, the most promising first.
    [[nodiscard]] std::vector<NameSet> neighboursOf(const NameSet& inFloat) const;
    [[nodiscard]] double predictedMs(const NameSet& inFloat) const;
    /// The nodes that read or write a scale group's tensors quantized.
    [[nodiscard]] NameSet nodesAround(const Names& tensors) const;

private:
    struct Times {
        double floatMs = 0;
        double integerMs = 0;
    };
    struct Link {
        double elements = 0;
        NameSet nodes;             ///< those that have it quantized while they run in integers
        bool hasFloatEnd = false;  ///< something else reads or writes it
    };

    void addLinks(const Graph& graph, const Plan& plan, std::map<std::string, double>& elements);
    [[nodiscard]] double conversionMs(const Link& link) const;
    [[nodiscard]] static bool converts(const Link& link, const NameSet& inFloat);

    std::map<std::string, Times> m_nodes;
    std::map<std::string, Link> m_links;      ///< by tensor
    std::map<std::string, double> m_written;  ///< by node, the size of its output
    double m_msPerElement = 0;
};

}  // namespace equant
