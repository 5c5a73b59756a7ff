#pragma once

#include "core/base/files.h"
#include "core/quant/quantizer.h"

#include <map>

namespace equant {

enum class Granularity { Tensor, Channel, Group };
constexpr auto enumNames(Granularity) { return namesOf("tensor", "channel", "group"); }

enum class Role {
    Weighted,  ///< always quantized
    Integer,   ///< has an integer kernel, with scales of its own
    Passive,   ///< only moves or picks values, so its output shares its input's scale
};
constexpr auto enumNames(Role) { return namesOf("weighted", "integer", "passive"); }

enum class OutputRule {
    Required,  ///< the integer kernel exists only with a quantized output
    Optional,  ///< the output is quantized where the next integer node wants it so
    Never,     ///< only consumers quantize it
};
constexpr auto enumNames(OutputRule) { return namesOf("required", "optional", "never"); }

struct OperatorRule {
    Role role = Role::Integer;
    OutputRule output = OutputRule::Required;
    std::vector<std::string> fuses;  ///< activations that run inside the kernel, with no quantizer before them
    std::optional<Granularity> granularity;
    bool floatBias = false;
    bool constantWeightOnly = false;
    bool sharesScale = false;     ///< all inputs and the output have one scale
    bool skipBranchOnly = false;  ///< an input that comes straight from a weighted layer stays in float
    bool symmetricSecondInput = false;
    int winogradBits = 0;  ///< weight bits for 3×3 kernels with stride and dilation 1
    int biasBits = 32;     ///< of the integer bias, where the weights have 8 bits
    std::optional<Range> outputRange;

    void fields(auto& field) {
        field("role", role)("output", output)("fuses", fuses)("granularity", granularity)("floatBias", floatBias);
        field("constantWeightOnly", constantWeightOnly)("sharesScale", sharesScale)("skipBranchOnly", skipBranchOnly);
        field("symmetricSecondInput", symmetricSecondInput)("winogradBits", winogradBits)("outputRange", outputRange);
        field("biasBits", biasBits);
    }
};

struct TensorRule {
    std::vector<Precision> precisions{Precision::Int8};
    bool isSigned = true;
    bool symmetric = true;
    bool narrow = false;
    bool boundedPairs = false;    ///< for 8-bit weights; see Quantizer::pairAxis
    bool unsignedBlocks = false;  ///< 4-bit weights in blocks are unsigned, and so get a zero point for each block

    void fields(auto& field) {
        field("precisions", precisions)("signed", isSigned)("symmetric", symmetric)("narrow", narrow);
        field("boundedPairs", boundedPairs)("unsignedBlocks", unsignedBlocks);
    }
};

enum class Coverage {
    BetweenLayers,  ///< integer operators are used on the way from one weighted layer to the next
    Everywhere,     ///< every operator with a rule is quantized, the outputs included
};
constexpr auto enumNames(Coverage) { return namesOf("between-layers", "everywhere"); }

/// What a deployment runtime requires, as read from a rule file.
struct Target {
    std::string name;
    std::string title;
    std::string description;
    std::string usage;          ///< how to load the export, with the placeholders of usageOf
    std::string sideFileUsage;  ///< replaces `usage` for a format with a side file, where that is optional
    std::map<std::string, std::string> formatUsages;  ///< by format; these replace both
    std::string runtime;                              ///< another backend, which runs the exports where it is installed
    std::string evidence;   ///< whether exports were run on the real runtime, or only checked against its rules
    std::string processor;  ///< "arm" or "x86", where times taken on the other kind say nothing
    TensorRule activations;
    TensorRule weights;
    Granularity granularity = Granularity::Channel;  ///< the finest that it allows
    bool powerOfTwo = false;
    Rounding rounding = Rounding::HalfEven;
    Coverage coverage = Coverage::BetweenLayers;
    bool runsInOnnxRuntime = false;  ///< otherwise figures come from a literal run, and are called simulated
    bool needsDotProduct = false;    ///< its kernels saturate on x86 without VNNI
    bool pairPerConsumer = false;    ///< a Q and DQ pair may feed only one node
    bool keepsFastKernels = false;   ///< the export avoids the forms for which ONNX Runtime has only slow kernels
    bool allowsControlFlow = true;
    bool quantizesTables = false;             ///< embedding tables are stored in 8 bits
    bool opensImageSize = false;              ///< the export declares no height or width for its 4-D inputs
    int64_t newestOpset = 0;                  ///< 0 for no limit
    std::vector<std::string> formats{"qdq"};  ///< the first is the default
    std::map<std::string, OperatorRule> operators;
    /// All the standard operators that the runtime has, if they are known. An entry may list several.
    std::vector<std::string> supports;
    std::vector<std::string> lacks;  ///< or instead, those that it is known to lack

    [[nodiscard]] const OperatorRule* rule(const std::string& op) const;
    [[nodiscard]] Scheme activationScheme(Precision precision) const;
    [[nodiscard]] Scheme weightScheme(Precision precision) const;

    void fields(auto& field) {
        field("name", name)("title", title)("description", description)("usage", usage)("evidence", evidence);
        field("activations", activations)("weights", weights)("granularity", granularity)("powerOfTwo", powerOfTwo);
        field("rounding", rounding)("coverage", coverage)("runsInOnnxRuntime", runsInOnnxRuntime);
        field("needsDotProduct", needsDotProduct)("pairPerConsumer", pairPerConsumer);
        field("allowsControlFlow", allowsControlFlow)("newestOpset", newestOpset)("formats", formats);
        field("operators", operators)("sideFileUsage", sideFileUsage)("opensImageSize", opensImageSize);
        field("quantizesTables", quantizesTables)("keepsFastKernels", keepsFastKernels);
        field("formatUsages", formatUsages)("runtime", runtime)("supports", supports)("lacks", lacks);
        field("processor", processor);
    }
};

/// The target that files of format version 1 mean by "ort".
constexpr const char* kOrtOfVersion1 = "ort-u8";

/// The built-in targets, the default first.
std::vector<std::string> targetNames();
/// A built-in target by its name, or a rule file by its path.
Target loadTarget(const std::string& nameOrFile);

}  // namespace equant
