#include "core/base/options.h"

#include "core/base/json.h"
#include "core/base/registry.h"
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kOutOfRange{"recipe-value", "The setting '%1' is out of range.", "It must be %2."};

}  // namespace

void refuseName(std::string_view key, std::string_view name, const std::vector<std::string>& known) {
    json::refuseChoice(std::string(key), name, known);
}

bool Limits::allow(double value) const {
    return (excludesLeast ? value > least : value >= least) && (excludesMost ? value < most : value <= most) &&
           (rule == nullptr || rule(value));
}

std::string Limits::text() const {
    if (rule != nullptr) return std::string(ruleText);
    std::vector<std::string> parts;
    if (least > -kNone) parts.push_back(fmt::format("{} {}", excludesLeast ? ">" : "≥", least));
    if (most < kNone) parts.push_back(fmt::format("{} {}", excludesMost ? "<" : "≤", most));
    if (most == kNone && excludesMost) parts.emplace_back("< ∞");
    return joined(parts);
}

void Option::refuse(const std::string& text) const {
    if (!choices.empty()) refuseName(key, text, choices);
    json::refuseType(key, kind == Kind::Number ? "1.5" : "0, 1, 2, ...", text);
}

void Option::check() const {
    for (const std::string& text : value) {
        if (!choices.empty() && !allowsOthers && !contains(choices, text)) refuse(text);
        if (!limits) continue;
        double number = std::numeric_limits<double>::quiet_NaN();
        std::from_chars(text.data(), text.data() + text.size(), number);
        if (limits->allow(number)) continue;
        Diagnostic problem = failure(kOutOfRange, key, limits->text());
        problem.code = limits->code;
        throw Error(problem);
    }
}

}  // namespace equant
