#include "core/planner/costs.h"

#include "core/base/text.h"

namespace equant {
namespace {

/// Starting a kernel takes about as long as converting this many values.
constexpr double kElementsOfACall = 4000;
/// Even a wide node with no work of its own makes the model harder to deploy.
constexpr double kLeastWideCost = 2e-4;

using Amounts = std::map<std::string, double>;

/// Not every profiler counts elements. Then the shape serves, if only its batch is open.
double elementsOf(const ValueInfo& value, double profiled, double ofInput) {
    if (profiled > 0) return profiled;
    Shape shape = value.shape.value_or(Shape());
    if (shape.empty()) return ofInput;
    shape[0] = std::max<int64_t>(shape[0], 1);
    return contains(shape, kUnknownSize) ? ofInput : double(elementCount(shape));
}

void countElements(const Graph& graph, const Plan& plan, const Amounts& written, Amounts& elements) {
    for (const Node& node : graph.nodes) {
        // A node that was fused away has the size of its input.
        const double ofInput = elements[node.input(0)];
        for (const std::string& tensor : node.outputs)
            elements[tensor] =
                written.contains(node.name) ? elementsOf(graph.info(tensor), written.at(node.name), ofInput) : ofInput;
    }
    for (const BranchPlan& branch : plan.branches) countElements(*branch.graph, *branch.plan, written, elements);
}

}  // namespace

void takeTimes(Sites& sites, const Graph& graph, const Plan& plan, const Profiles& profiles, const Feed& feed) {
    std::map<Arithmetic, Amounts> times;
    std::map<Arithmetic, double> converting;
    Amounts written;
    double whole = 1e-9;
    for (const auto& [arithmetic, profile] : profiles) {
        for (const LayerTime& layer : profile) {
            whole += arithmetic == Arithmetic::Wide ? layer.ms : 0;
            // A dynamic layer brings its own conversion.
            const bool isOwn = !layer.isConversion || arithmetic == Arithmetic::Dynamic;
            (isOwn ? times[arithmetic][layer.node] : converting[arithmetic]) += layer.ms;
            if (!layer.isConversion) written[layer.node] = layer.elements;
        }
    }
    sites.otherTime = 1;
    for (Site& site : sites.list) {
        for (Form& form : site.forms) form.time = times[form.arithmetic][site.node] / whole;
        sites.otherTime -= times[Arithmetic::Wide][site.node] / whole;
    }

    Amounts elements;
    for (const auto& [name, tensor] : feed) elements[name] = double(tensor.size());
    countElements(graph, plan, written, elements);
    double converted = kElementsOfACall;
    for (auto& [tensor, tie] : sites.conversions) {
        tie.amount = elements[tensor] + kElementsOfACall;
        converted += tie.hasFloatEnd ? tie.amount : 0;
    }
    for (auto& [tensor, tie] : sites.conversions) tie.amount *= converting[Arithmetic::Narrow] / converted / whole;
}

void tabulateTimes(Sites& sites, const Amounts& work, Precision narrow) {
    const auto workOf = [&](const Site& site) { return work.contains(site.node) ? work.at(site.node) : 0; };
    double allWork = 1;
    double parameters = 1;
    for (const Site& site : sites.list) {
        allWork += workOf(site);
        parameters += site.parameters;
    }
    for (Site& site : sites.list) {
        for (Form& form : site.forms) {
            const bool isWide = form.arithmetic == Arithmetic::Wide;
            const int tensors = bitsOf(isWide ? sites.rules.wide.value_or(Precision::Float) : narrow);
            const int widest = site.parameters > 0 ? std::max(tensors, bitsOf(form.weights)) : tensors;
            form.time = (workOf(site) / allWork * widest + site.parameters / parameters * bitsOf(form.weights)) / 64 +
                        (isWide ? kLeastWideCost : 0);
        }
    }
}

}  // namespace equant
