#include "core/document/document.h"
#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/graph/model_file.h"
#include "core/quant/shipped_forms.h"

namespace equant {
namespace {

constexpr Message kNotQuantizedYet{"not-quantized-yet", "The model has not been quantized yet.",
                                   "Run the recipe first."};

constexpr Message kForeignModel{"foreign-model", "This model was quantized elsewhere, so it can only be inspected.",
                                "Open it together with its float model, and redo it with Equant."};

constexpr std::array kOrigins{
    Message{"on-evaluation-data", "%1 evaluation samples, which nothing was fitted to"},
    Message{"on-unused-samples", "%1 samples that calibration left unused"},
    Message{"on-calibration-samples", "the %1 calibration samples themselves"},
    Message{"on-partly-calibration-samples", "%1 samples, some of which are calibration samples too"},
    Message{"on-no-samples", "no samples, so the accuracy is unmeasured"},
    Message{"on-given-samples", "%1 samples"},
};

}  // namespace

std::string hashOf(const std::vector<Path>& files) {
    constexpr uint64_t kPiece = 1 << 22;
    uint64_t hash = 0;
    for (const Path& path : files) {
        const File file = File::open(path);
        for (uint64_t at = 0; at < file.size(); at += kPiece)
            hash = hashBytes(file.read(at, std::min(kPiece, file.size() - at)), hash);
    }
    return fmt::format("xxh3:{:016x}", hash);
}

const Message& describe(SampleOrigin origin) { return kOrigins.at(size_t(origin)); }

bool ModelSource::isIntact() const {
    try {
        return totalSize(files) == bytes && hashOf(files) == hash;
    } catch (const Error&) {
        return false;
    }
}

std::vector<Diagnostic> Document::findings() const {
    std::vector<Diagnostic> all;
    const auto add = [&](const std::vector<Diagnostic>& more) { all.insert(all.end(), more.begin(), more.end()); };
    if (evaluation) add(evaluation->findings);
    add(runFindings);
    add(modelFindings);
    if (plan) {
        add(plan->leftInFloat);
        add(plan->notes);
    }
    std::ranges::stable_sort(all, std::greater(), &Diagnostic::severity);
    return all;
}

RunRecord Document::record() const {
    RunRecord run{recipe, evaluation.value(), layerErrors, layerTimes, foreign};
    for (const TradeOff& point : search ? std::span(search->points) : std::span<const TradeOff>()) {
        if (point.isMeasured && &point != search->adoptedPoint()) run.points.push_back(point);
    }
    ShippedForms forms = plan ? shippedFormsOf(*graph, *plan) : ShippedForms();
    for (const Node& node : graph->nodes) {
        if (isWeightedOp(node) || (node.is("Gather") && forms.contains(node.name)))
            run.forms[node.name] = forms[node.name].text();
    }
    return run;
}

std::string Document::format() const { return recipe.format.value_or(target.formats.front()); }

bool isSameModel(const Document& before, const Document& after) {
    const auto partsOf = [](const Plan& plan) {
        std::map<std::string, bool> switches = plan.storing;
        std::map<std::string, std::pair<Scheme, Range>> ranges;
        for (const auto& [name, table] : plan.tables) switches[name] = table.active;
        for (const BranchPlan& branch : plan.branches) switches[branch.node] = branch.active;
        for (const auto& [id, group] : plan.groups) ranges[id] = {group.scheme, group.range};
        std::vector<Precision> forms;
        for (const auto& [name, layer] : plan.packed)
            forms.push_back(layer.active ? layer.precision : Precision::Float);
        return std::tuple(switches, ranges, plan.dynamic, forms);
    };
    return before.graph == after.graph && before.plan->nodes == after.plan->nodes &&
           partsOf(*before.plan) == partsOf(*after.plan) &&
           std::ranges::equal(before.plan->branches, after.plan->branches, {}, &BranchPlan::plan, &BranchPlan::plan);
}

std::vector<std::pair<Diagnostic, Names>> groupedFindings(const std::vector<Diagnostic>& findings) {
    std::vector<std::pair<Diagnostic, Names>> groups;
    std::map<std::string, size_t> places;
    for (const Diagnostic& finding : findings) {
        const auto [place, isNew] = places.emplace(finding.at({}).text(), groups.size());
        if (isNew) groups.emplace_back(finding, Names());
        auto& [first, nodes] = groups[place->second];
        if (!finding.node.empty() && !contains(nodes, finding.node)) nodes.push_back(finding.node);
        if (nodes.size() > 1) first.node = joinedFew(nodes, 3);
    }
    return groups;
}

void requireQuantizable(const Document& document) {
    for (const Diagnostic& finding : document.modelFindings) {
        if (finding.severity == Severity::Error) throw Error(finding);
    }
}

void requirePlan(const Document& document) {
    if (!document.plan) throw Error(failure(kNotQuantizedYet));
    if (!document.foreign.empty()) throw Error(failure(kForeignModel).in(document.foreign));
}

}  // namespace equant
