#pragma once

#include "core/planner/frontier.h"

#include <nlohmann/json_fwd.hpp>

namespace equant::edits {

/// Also for nodes that placement left in float.
struct Quantize {
    static constexpr const char* kKind = "quantize";
    Names nodes;
    std::optional<Precision> weights;
    std::vector<Precision> inputs;  ///< by slot; slots beyond the list take the recipe's
    std::vector<Precision> outputs;

    bool operator==(const Quantize&) const = default;
    void fields(auto& field) { field("nodes", nodes)("weights", weights)("inputs", inputs)("outputs", outputs); }
};

/// The nodes, and those that read or write the tensors. With neither, the whole graph.
struct Dequantize {
    static constexpr const char* kKind = "dequantize";
    Names nodes;
    Names tensors;

    bool operator==(const Dequantize&) const = default;
    void fields(auto& field) { field("nodes", nodes)("tensors", tensors); }
};

/// Takes a Dequantize back.
struct Restore {
    static constexpr const char* kKind = "restore";
    Names nodes;
    Names tensors;

    bool operator==(const Restore&) const = default;
    void fields(auto& field) { field("nodes", nodes)("tensors", tensors); }
};

struct SetPrecision {
    static constexpr const char* kKind = "set-precision";
    Names nodes;
    Names tensors;
    std::optional<Precision> weights;
    std::optional<Precision> activations;  ///< for the tensors, and those around the nodes

    bool operator==(const SetPrecision&) const = default;
    void fields(auto& field) {
        field("nodes", nodes)("tensors", tensors)("weights", weights)("activations", activations);
    }
};

struct SetCalibrator {
    static constexpr const char* kKind = "set-calibrator";
    Names nodes;
    Names tensors;
    std::optional<std::string> calibrator;

    bool operator==(const SetCalibrator&) const = default;
    void fields(auto& field) { field("nodes", nodes)("tensors", tensors)("calibrator", calibrator); }
};

struct SetRange {
    static constexpr const char* kKind = "set-range";
    Names nodes;
    Names tensors;
    std::optional<Range> range;

    bool operator==(const SetRange&) const = default;
    void fields(auto& field) { field("nodes", nodes)("tensors", tensors)("range", range); }
};

/// The pairs that hold one of the nodes or tensors.
struct EqualizePair {
    static constexpr const char* kKind = "equalize-pair";
    Names nodes;
    Names tensors;

    bool operator==(const EqualizePair&) const = default;
    void fields(auto& field) { field("nodes", nodes)("tensors", tensors); }
};

struct SplitLayer {
    static constexpr const char* kKind = "split-layer";
    Names nodes;
    std::optional<double> threshold;  ///< absent: half of the layer's largest weight

    bool operator==(const SplitLayer&) const = default;
    void fields(auto& field) { field("nodes", nodes)("threshold", threshold); }
};

/// The step is judged like any other, on top of the model as it stands.
struct RunStep {
    static constexpr const char* kKind = "run-step";
    std::optional<std::string> step;

    bool operator==(const RunStep&) const = default;
    void fields(auto& field) { field("step", step); }
};

/// Other widenings, in place of those that the planner chose.
struct Adopt {
    static constexpr const char* kKind = "adopt";
    std::vector<Widening> widenings;
    bool dropsRepairs = false;

    bool operator==(const Adopt&) const = default;
    void fields(auto& field) { field("widenings", widenings)("dropsRepairs", dropsRepairs); }
};

/// The first is what an edit without a kind means.
using Any = std::variant<Dequantize, Restore, Quantize, SetPrecision, SetCalibrator, SetRange, EqualizePair, SplitLayer,
                         RunStep, Adopt>;

}  // namespace equant::edits

namespace equant {

/// A change by hand, applied after the steps.
struct Edit : edits::Any {
    using edits::Any::Any;

    bool isOff = false;  ///< it stays in the recipe, but is not applied
    Names idleKeys;      ///< what a file said of it that belongs to another kind

    [[nodiscard]] std::string kind() const;
    [[nodiscard]] nlohmann::ordered_json asJson() const;
    void readJson(const nlohmann::ordered_json& json, const std::string& where);
    bool operator==(const Edit& other) const;
};

}  // namespace equant
