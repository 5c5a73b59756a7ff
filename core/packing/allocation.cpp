#include "core/packing/allocation.h"

#include "core/base/random.h"

namespace equant {
namespace {

/// Each in a unit of its own, since only their shares count.
struct KernelTimes {
    double prompt = 0;
    double token = 0;
};

class KernelTimer {
public:
    KernelTimer(const Graph& graph, std::vector<Precision> forms, const PackingRules& rules,
                const TimingOptions& timing, const Context& context)
        : m_graph(graph),
          m_forms(std::move(forms)),
          m_rules(rules),
          m_backend(timing.on(context.backend)),
          m_context(context) {}

    KernelTimes timesOf(const Layer& layer, Precision precision) {
        // More outputs take as long each.
        const size_t outputs = std::min<size_t>(layer.outputs(), 2048);
        auto& known = m_times[{layer.inputs(), outputs}];
        if (known.empty()) known = measure(int64_t(layer.inputs()), int64_t(outputs));
        const double scale = double(layer.outputs()) / double(outputs);
        return {known.at(precision).prompt * scale, known.at(precision).token * scale};
    }

private:
    static Tensor madeUp(const Shape& shape) {
        Random random(0);
        std::vector<float> values(elementCount(shape));
        for (float& value : values) value = random.unit() - 0.5F;
        return {shape, std::move(values)};
    }

    [[nodiscard]] std::map<Precision, KernelTimes> measure(int64_t inputs, int64_t outputs) const {
        constexpr int64_t kPromptTokens = 128;
        Graph layer = m_graph.emptyCopy();
        layer.inputs = {{"x", DataType::Float}};
        layer.outputs = {{"y", DataType::Float}};
        layer.nodes = {{"layer", "MatMul", {"x", "w"}, {"y"}}};
        const Tensor weights = layer.constants["w"] = madeUp({inputs, outputs});
        std::vector models{Session(layer, Execution::Fused, m_backend)};
        std::vector<double> sizes{1};
        for (const Precision precision : m_forms) {
            const PackedForm form = packWeights({weights.floats().data(), size_t(inputs), size_t(outputs)}, precision,
                                                m_rules, {}, nullptr, m_context);
            models.emplace_back(lowerPacked(layer, {{"layer", {.precision = precision, .forms = {form}}}}),
                                Execution::Fused, m_backend);
            sizes.push_back(double(form.bytes()) / double(weights.byteSize()));
        }
        const auto prompts = timeInTurn(models, {{"x", madeUp({kPromptTokens, inputs})}}, 5, 0.05, m_context);
        const auto tokens = timeInTurn(models, {{"x", madeUp({1, inputs})}}, 20, 0.01, m_context);
        std::map<Precision, KernelTimes> times;
        // One layer stays in the cache, but in a whole model each token fetches all weights anew.
        for (size_t i = 0; i < models.size(); ++i)
            times[i == 0 ? Precision::Float : m_forms[i - 1]] = {
                prompts[0].ms() * prompts[i].shareOf(prompts[0]),
                double(weights.size()) * std::max(sizes[i], std::min(tokens[i].shareOf(tokens[0]), 2 * sizes[i]))};
        return times;
    }

    const Graph& m_graph;
    std::vector<Precision> m_forms;
    PackingRules m_rules;
    Backend m_backend;
    const Context& m_context;
    std::map<std::pair<size_t, size_t>, std::map<Precision, KernelTimes>> m_times;
};

/// Where nothing was probed, every layer is taken to matter alike.
double divergenceOf(const PackedLayer& layer, const PackedForm& form) {
    return layer.divergence ? *layer.divergence * form.noise / (layer.forms[0].noise + 1e-30) : form.noise;
}

/// A tied table has its layer's codes, whose errors are about those of its own form of that width.
void joinTable(PackedSite& site, const std::string& name, const PackedLayer& table) {
    site.layers.push_back(name);
    site.forms.erase(Precision::Float);
    for (auto& [precision, costs] : site.forms) {
        const PackedForm* alike = table.form(precision);
        costs.divergence += divergenceOf(table, alike != nullptr ? *alike : table.forms.back()) *
                            (precision == Precision::Int8 ? 1 : 2);
    }
}

}  // namespace

std::vector<PackedSite> sitesOf(const Graph& graph, const PackedLayers& layers, const PackingRules& rules,
                                const TimingOptions& timing, const Context& context) {
    std::set<Precision> all;
    for (const auto& [name, layer] : layers) {
        for (const PackedForm& form : layer.forms) all.insert(form.precision);
    }
    KernelTimer timer(graph, {all.begin(), all.end()}, rules, timing, context);
    KernelTimes whole{1e-12, 1e-12};
    for (const Node& node : graph.nodes) {
        if (const auto layer = layers.contains(node.name) ? Layer::of(graph, node) : std::nullopt) {
            whole.prompt += timer.timesOf(*layer, Precision::Float).prompt;
            whole.token += timer.timesOf(*layer, Precision::Float).token;
        }
    }
    std::vector<PackedSite> sites;
    for (const Stage& stage : cutIntoStages(graph)) {
        PackedSite site;
        for (const Node* node : stage.layers) {
            const PackedLayer& packed = layers.at(node->name);
            if (!packed.active || (!packed.tiedTo.empty() && layers.at(packed.tiedTo).active)) continue;
            const auto add = [&](Precision precision, double divergence, uint64_t bytes) {
                const KernelTimes times =
                    stage.looksUp() ? KernelTimes() : timer.timesOf(Layer::of(graph, *node).value(), precision);
                PackedCosts& costs = site.forms[precision];
                costs = {costs.divergence + divergence, costs.bytes + double(bytes),
                         costs.time + (times.prompt / whole.prompt + times.token / whole.token) / 2};
            };
            site.layers.push_back(node->name);
            add(Precision::Float, 0, graph.constants.at(node->input(stage.looksUp() ? 0 : 1)).byteSize());
            for (const PackedForm& form : packed.forms) add(form.precision, divergenceOf(packed, form), form.bytes());
        }
        for (const auto& [name, table] : layers) {
            if (table.active && std::ranges::count(site.layers, table.tiedTo) > 0) joinTable(site, name, table);
        }
        if (!site.layers.empty()) sites.push_back(std::move(site));
    }
    return sites;
}

PackedCosts costsOf(std::span<const PackedSite> sites, const Allocation& allocation) {
    PackedCosts sum;
    for (size_t i = 0; i < sites.size(); ++i) {
        const PackedCosts& own = sites[i].forms.at(allocation[i]);
        sum = {sum.divergence + own.divergence, sum.bytes + own.bytes, sum.time + own.time};
    }
    return sum;
}

std::vector<Allocation> sweep(std::span<const PackedSite> sites, const std::function<double(const PackedCosts&)>& price,
                              double limit) {
    Allocation now;
    for (const PackedSite& site : sites)
        now.push_back(std::ranges::min_element(site.forms, {}, [&](const auto& form) {
                          return std::pair(price(form.second), form.second.divergence);
                      })->first);
    for (std::vector<Allocation> all{now};; all.push_back(now)) {
        const double room = limit - price(costsOf(sites, now));
        std::tuple<double, size_t, Precision> best;
        for (size_t i = 0; i < sites.size(); ++i) {
            const PackedCosts& from = sites[i].forms.at(now[i]);
            for (const auto& [precision, to] : sites[i].forms) {
                const double more = price(to) - price(from);
                const double gain = (from.divergence - to.divergence) / std::max(more, 1e-12);
                if (more <= room && gain > std::get<0>(best)) best = {gain, i, precision};
            }
        }
        if (std::get<0>(best) == 0) return all;
        now[std::get<1>(best)] = std::get<2>(best);
    }
}

Assignment assignmentOf(std::span<const PackedSite> sites, const Allocation& allocation, const PackedLayers& layers) {
    Assignment assignment;
    for (size_t i = 0; i < sites.size(); ++i) {
        for (const std::string& name : sites[i].layers) {
            const PackedLayer& layer = layers.at(name);
            const bool hasIt = allocation[i] == Precision::Float || layer.form(allocation[i]) != nullptr;
            if (hasIt && allocation[i] != layer.forms[0].precision)
                assignment.widenings.push_back({.node = name, .precision = allocation[i]});
        }
    }
    return assignment;
}

void assignForms(PackedLayers& layers, const std::vector<Widening>& widenings) {
    for (auto& [name, layer] : layers) layer.precision = layer.forms.at(0).precision;
    for (const Widening& widening : widenings) {
        if (const auto layer = layers.find(widening.node); layer != layers.end())
            layer->second.precision = widening.precision;
    }
}

}  // namespace equant
