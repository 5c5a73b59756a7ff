#include "core/quant/target.h"

#include "core/base/json.h"
#include "core/base/resources.h"
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kUnknownTarget{"unknown-target", "There is no target named '%1'.",
                                 "Choose one of %2, or give a .json rule file."};
constexpr Message kEmptyTargetList{"empty-target-list", "'%1' must not be empty."};
constexpr Message kBadWinogradBits{"bad-winograd-bits", "'winogradBits' must be between 2 and 8."};
constexpr Message kBadBiasBits{"bad-bias-bits", "'biasBits' must be between 16 and 32."};
constexpr Message kPrecisionRefused{"precision-refused", "The target '%1' does not take %2 here.",
                                    "Choose one of: %3."};

constexpr int kTargetVersion = 2;
constexpr std::string_view kTargetFolder = "targets/";

Target parseTarget(std::string_view text);

Target builtInTarget(const std::string& name) {
    const auto found = resources().find(fmt::format("{}{}.json", kTargetFolder, name));
    if (found == resources().end()) throw Error(failure(kUnknownTarget, name, joined(targetNames())));
    return parseTarget(found->second);
}

/// One entry may serve several operators, as in "Add, Mul"; null removes an inherited rule.
void expandOperators(Json& rules, Target& target) {
    if (!rules.contains("operators") || !rules["operators"].is_object()) return;
    for (const auto& [list, rule] : rules["operators"].items()) {
        for (const std::string& op : splitList(list)) {
            if (rule.is_null()) {
                target.operators.erase(op);
            } else {
                json::Reader<>().read(rule, target.operators[op], "operators." + op);
            }
        }
    }
    rules.erase("operators");
}

Target parseTarget(std::string_view text) {
    Json rules = parseJson(text);
    if (takeVersion(rules, kTargetVersion) == 1 && rules.value("extends", Json()) == "ort")
        rules["extends"] = kOrtOfVersion1;
    Target target;
    if (rules.contains("extends")) {
        target = builtInTarget(json::Reader<>::scalar<std::string>(rules["extends"], "extends"));
        target.name = target.title = target.description = target.evidence = "";
        // A usage line of the user's must not lose to an inherited one.
        if (rules.contains("usage") || rules.contains("sideFileUsage")) target.formatUsages.clear();
        rules.erase("extends");
    }
    expandOperators(rules, target);
    fromJson(rules, target);
    if (target.formats.empty()) throw Error(failure(kEmptyTargetList, "formats"));
    if (target.operators.empty()) throw Error(failure(kEmptyTargetList, "operators"));
    for (const auto& [op, rule] : target.operators) {
        if (rule.winogradBits != 0 && (rule.winogradBits < 2 || rule.winogradBits > 8))
            throw Error(failure(kBadWinogradBits));
        if (rule.biasBits < 16 || rule.biasBits > 32) throw Error(failure(kBadBiasBits));
    }
    return target;
}

Scheme schemeUnder(const Target& target, const TensorRule& rule, Precision precision) {
    if (precision != Precision::Float && !contains(rule.precisions, precision)) {
        std::vector<std::string> names;
        for (const Precision allowed : rule.precisions) names.push_back(nameOf(allowed));
        throw Error(failure(kPrecisionRefused, target.name, nameOf(precision), joined(names)));
    }
    return {.precision = precision,
            .isSigned = rule.isSigned,
            .symmetric = rule.symmetric,
            .powerOfTwo = target.powerOfTwo,
            .narrow = rule.narrow};
}

}  // namespace

const OperatorRule* Target::rule(const std::string& op) const {
    const auto found = operators.find(op);
    return found == operators.end() ? nullptr : &found->second;
}

Scheme Target::activationScheme(Precision precision) const { return schemeUnder(*this, activations, precision); }

Scheme Target::weightScheme(Precision precision) const {
    Scheme scheme = schemeUnder(*this, weights, precision);
    // We round the weights ourselves, so they can follow the target's rule; QuantizeLinear always rounds to even.
    scheme.rounding = rounding;
    return scheme;
}

std::vector<std::string> targetNames() {
    std::vector<std::string> names;
    for (const auto& [path, text] : resources()) {
        if (path.starts_with(kTargetFolder)) names.push_back(Path(path).stem().string());
    }
    std::ranges::sort(names, {}, [](const std::string& name) { return std::pair(!name.starts_with("ort"), name); });
    return names;
}

Target loadTarget(const std::string& nameOrFile) {
    if (extensionOf(nameOrFile) != ".json") return builtInTarget(nameOrFile);
    Target target = blaming(nameOrFile, [&] { return parseTarget(readTextFile(nameOrFile)); });
    if (target.name.empty()) target.name = Path(nameOrFile).stem().string();
    if (target.title.empty()) target.title = target.name;
    return target;
}

}  // namespace equant
