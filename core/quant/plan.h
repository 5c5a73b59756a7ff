#pragma once

#include "core/base/diagnostic.h"
#include "core/graph/graph.h"
#include "core/quant/packed.h"
#include "core/quant/target.h"

namespace equant {

/// The calibrator that picks among the others, for each tensor.
constexpr const char* kAutoCalibrator = "auto";

/// Who set a range.
enum class Chooser { Calibrator, Target, User, Training, Source };
constexpr auto enumNames(Chooser) { return namesOf("calibrator", "target", "user", "training", "source"); }

struct Proposal {
    Range range;
    std::string calibrator;  ///< never kAutoCalibrator, but the one that it picked
};

/// Tensors that share one quantizer. A group's id is the name of its first tensor.
struct ScaleGroup {
    Names members;
    Names sources;  ///< the members whose statistics count; the others only repeat their values
    Scheme scheme;  ///< Precision::Float leaves the tensors unquantized
    Range range;    ///< empty until it is calibrated
    Chooser chooser = Chooser::Calibrator;
    std::string calibrator = kAutoCalibrator;  ///< the one that proposed the range, once there is one

    [[nodiscard]] Quantizer quantizer() const { return Quantizer::fit(scheme, range); }
    void adopt(const Proposal& proposal) {
        range = proposal.range;
        calibrator = proposal.calibrator;
        chooser = Chooser::Calibrator;
    }
    bool operator==(const ScaleGroup&) const = default;
    void fields(auto& field) {
        field("members", members)("sources", sources)("scheme", scheme)("range", range)("chooser", chooser);
        field("calibrator", calibrator);
    }
};

/// A layer's weight scales before and after they were widened for its bias.
struct BiasGuard {
    std::vector<float> before;
    std::vector<float> after;

    bool operator==(const BiasGuard&) const = default;
    void fields(auto& field) { field("before", before)("after", after); }
};

/// How one node is quantized. Refinements live here, so the graph stays the float model.
struct NodePlan {
    Role role = Role::Weighted;
    bool active = true;          ///< false while it is dequantized; the rest is remembered
    std::vector<size_t> inputs;  ///< the slots, other than a layer's weight and bias, that it reads quantized
    Names fused;                 ///< the activation nodes that follow inside its kernel
    Names outputs;               ///< what its kernel writes quantized, behind the fused nodes; every reader sees that
    std::optional<Quantizer> weights;
    bool floatBias = false;
    Tensor refinedWeights;         ///< float weights to quantize in place of the graph's; null if there are none
    std::vector<float> biasShift;  ///< added to each output channel; empty if there is none
    std::optional<BiasGuard> guard;
    bool isDynamic = false;  ///< it quantizes its float input at run time, and writes floats
    int biasBits = 32;

    /// Whether only its weights are quantized, by choice, so that it computes in float.
    [[nodiscard]] bool onlyStoresWeights() const { return weights && inputs.empty() && !isDynamic; }
    /// What it reads and writes quantized, weights apart.
    [[nodiscard]] Names tensorsOf(const Node& node) const;
    bool operator==(const NodePlan&) const = default;
    void fields(auto& field) {
        field("role", role)("active", active)("inputs", inputs)("fused", fused)("outputs", outputs)("weights", weights);
        field("floatBias", floatBias)("refinedWeights", refinedWeights)("biasShift", biasShift)("guard", guard)(
            "dynamic", isDynamic);
        field("biasBits", biasBits);
    }
};

/// How the table that a Gather looks rows up in is quantized.
struct TablePlan {
    bool active = true;
    Quantizer quantizer;

    void fields(auto& field) { field("active", active)("quantizer", quantizer); }
};

struct Plan;

/// One branch of an If, quantized as a model of its own whose inputs are what it reads from outside.
struct BranchPlan {
    bool active = true;
    std::string node;
    std::string attribute;
    std::shared_ptr<const Graph> graph;
    std::shared_ptr<const Plan> plan;

    void fields(auto& field) {
        field("active", active)("node", node)("attribute", attribute)("graph", graph)("plan", plan);
    }
};

/// Which tensors are quantized, to which type, and who shares a scale.
struct Plan {
    std::map<std::string, NodePlan> nodes;        ///< by node name
    std::map<std::string, ScaleGroup> groups;     ///< by id
    std::map<std::string, std::string> groupIds;  ///< by tensor name
    std::vector<Diagnostic> leftInFloat;          ///< why some layers have no entry in `nodes`
    std::vector<Diagnostic> notes;                ///< where calibration had to step in
    std::map<std::string, TablePlan> tables;      ///< by the name of the Gather
    std::vector<BranchPlan> branches;
    /// The nodes that read a large constant which is no layer's weights and no table; and whether it is stored in
    /// integers now.
    std::map<std::string, bool> storing;
    Names dynamic;        ///< those of them, such as an LSTM or a Loop, that also compute in integers
    Names rewrites;       ///< exact ones, for faster kernels; only the export gets them
    PackedLayers packed;  ///< a language model's layers; a plan with these has nothing else

    [[nodiscard]] const NodePlan* node(const std::string& name) const;
    /// The node's plan, if it is quantized now.
    [[nodiscard]] const NodePlan* active(const std::string& name) const;
    [[nodiscard]] const ScaleGroup* group(const std::string& tensor) const;
    [[nodiscard]] ScaleGroup* group(const std::string& tensor);
    /// The tensor's quantizer, unless it has none or stays in float.
    [[nodiscard]] std::optional<Quantizer> quantizer(const std::string& tensor) const;
    [[nodiscard]] bool stores(const std::string& name) const { return storing.contains(name) && storing.at(name); }
    /// The widest quantized precision among the node's operands; Float if it has none, or is not quantized now.
    [[nodiscard]] Precision precisionOf(const Node& node) const;
    /// The weighted layers that are quantized now, those in branches included.
    [[nodiscard]] size_t quantizedLayers(const Graph& graph) const;
    /// Those of them that compute in integers; with `needsRanges`, only those with calibrated inputs.
    [[nodiscard]] size_t integerLayers(const Graph& graph, bool needsRanges = false) const;
    /// Quantizes or dequantizes a node, a table or the branches of an If; all of them for an empty name.
    void setActive(const std::string& name, bool active);
    /// Gives the tensor a group of its own, unless it has one.
    ScaleGroup& addGroup(const std::string& tensor, const Scheme& scheme);
    /// The entries for the nodes of `part`, a piece of the planned graph.
    [[nodiscard]] Plan restrictedTo(const Graph& part) const;

    void fields(auto& field) {
        field("nodes", nodes)("groups", groups)("groupIds", groupIds)("leftInFloat", leftInFloat)("notes", notes);
        field("tables", tables)("branches", branches)("rewrites", rewrites)("storing", storing)("dynamic", dynamic);
        field("packed", packed);
    }
};

}  // namespace equant
