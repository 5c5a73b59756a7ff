#include "core/packing/stages.h"

#include "core/base/text.h"
#include "core/train/autodiff/kernel.h"

#include <utility>

namespace equant {
namespace {

class StageCutter {
public:
    explicit StageCutter(const Graph& graph) : m_graph(graph), m_index(graph), m_output(graph.outputs.at(0).name) {
        for (const std::string& name : graph.inputNames()) m_varying.insert(name);
        for (const Node& node : graph.nodes) {
            if (std::ranges::any_of(node.reads(), [&](const std::string& name) { return m_varying.contains(name); }))
                m_varying.insert(node.outputs.begin(), node.outputs.end());
        }
    }

    std::vector<Stage> cut() {
        std::vector<Stage> stages = groupLayers();
        NameSet held;
        for (const std::string& name : m_graph.inputNames()) held.insert(name);
        std::vector<std::set<const Node*>> behind;
        for (size_t i = 0; i < stages.size(); ++i) {
            for (const Node* layer : stages[i].layers) held.insert(layer->output());
            behind.push_back(nodesFor(i + 1 < stages.size() ? stages[i + 1].input() : m_output, held));
            for (const Node* node : behind.back()) held.insert(node->outputs.begin(), node->outputs.end());
        }
        NameSet needed{m_output};
        for (size_t i = stages.size(); i-- > 0;) noteNeeds(stages[i], behind[i], needed);
        return stages;
    }

private:
    /// Those that compute `wanted` from `held`. What follows from constants alone is no part of a sample.
    [[nodiscard]] std::set<const Node*> nodesFor(const std::string& wanted, const NameSet& held) const {
        std::set<const Node*> nodes;
        for (Names pending{wanted}; !pending.empty();) {
            const std::string name = std::move(pending.back());
            pending.pop_back();
            const Node* producer = held.contains(name) || !m_varying.contains(name) ? nullptr : m_index.producer(name);
            if (producer != nullptr && nodes.insert(producer).second)
                std::ranges::copy(producer->reads(), std::back_inserter(pending));
        }
        return nodes;
    }

    [[nodiscard]] std::vector<Stage> groupLayers() const {
        const std::set<const Node*> nodes = nodesFor(m_output, {});
        const auto layerOf = [&](const Node* node) {
            return node->is({"MatMul", "Gemm"}) ? Layer::of(m_graph, *node) : std::nullopt;
        };
        int64_t vocabulary = 0;
        for (const Node* node : nodes) {
            if (const auto layer = layerOf(node)) vocabulary = int64_t(layer->outputs());
        }
        std::vector<Stage> stages(1);
        std::map<std::string, size_t> readers;
        for (const Node* node : nodes) {
            const Tensor* table =
                node->is("Gather") && node->integer("axis") == 0 ? m_graph.constant(node->input(0)) : nullptr;
            if (table != nullptr && table->type() == DataType::Float && table->rank() == 2 &&
                table->shape()[0] == vocabulary)
                stages.push_back({{node}});
            if (!layerOf(node)) continue;
            const auto [place, isNew] = readers.emplace(node->input(0), stages.size());
            (isNew ? stages.emplace_back() : stages[place->second]).layers.push_back(node);
        }
        return stages;
    }

    /// `needed` is what is needed behind the stage, and becomes what is needed before it.
    void noteNeeds(Stage& stage, const std::set<const Node*>& nodes, NameSet& needed) const {
        stage.kept = needed;
        NameSet read;
        for (const Node* node : nodes) {
            for (const std::string& name : node->reads()) {
                if (m_varying.contains(name) && !nodes.contains(m_index.producer(name))) read.insert(name);
            }
            for (const std::string& name : node->outputs) {
                if (needed.erase(name) > 0) stage.results.push_back(name);
            }
        }
        stage.read.assign(read.begin(), read.end());
        needed.merge(read);
        for (const Node* layer : stage.layers) needed.erase(layer->output());
        if (!stage.layers.empty()) needed.insert(stage.input());
    }

    const Graph& m_graph;
    GraphIndex m_index;
    std::string m_output;
    NameSet m_varying;
};

}  // namespace

std::vector<Stage> cutIntoStages(const Graph& graph) { return StageCutter(graph).cut(); }

LoadedStage::LoadedStage(const Graph& graph, const Stage& stage, Context context)
    : m_graph(graph), m_stage(stage), m_context(std::move(context)), m_weights(stage.layers.size()) {
    m_context.quiet().forEach(m_weights.size(), [&](size_t layer, size_t) {
        m_weights[layer] = graph.constants.at(stage.layers[layer]->input(stage.looksUp() ? 0 : 1)).loaded();
    });
}

autodiff::MatrixView LoadedStage::weights(size_t layer) const {
    const Tensor& own = m_weights[layer];
    const autodiff::MatrixView view{own.floats().data(), size_t(own.shape()[0]), size_t(own.shape()[1])};
    return m_stage.looksUp() || m_stage.layers[layer]->integer("transB") != 0 ? view.transposed() : view;
}

std::vector<float> LoadedStage::product(size_t layer, const Feed& front) const {
    constexpr Message kTokenBeyondTable{"token-unknown", "The token %1 lies beyond the model's %2 tokens.",
                                        "Give the model's own tokenizer."};
    const Tensor& input = front.at(m_stage.input());
    const autodiff::MatrixView matrix = weights(layer);
    std::vector<float> result;
    if (m_stage.looksUp()) {
        for (const int64_t token : input.toIntegers()) {
            if (size_t(token) >= matrix.columns)
                throw Error(failure(kTokenBeyondTable, token, matrix.columns).in(m_graph.file));
            std::copy_n(matrix.data + token * matrix.rows, matrix.rows, std::back_inserter(result));
        }
        return result;
    }
    const size_t rows = input.size() / matrix.rows;
    result.resize(rows * matrix.columns);
    autodiff::multiply({input.floats().data(), rows, matrix.rows}, matrix, result.data(), matrix.columns,
                       autodiff::Write::Replace);
    return result;
}

const Session& LoadedStage::rest(const Feed& front) const {
    const std::scoped_lock lock(m_mutex);
    if (m_rest) return *m_rest;
    std::vector<ValueInfo> given;
    for (const std::string& name : m_stage.read) {
        const Tensor& value = front.at(name);
        given.push_back({name, value.type(), Shape(value.rank(), kUnknownSize)});
    }
    return m_rest.emplace(m_graph.extract(m_stage.results, given), Execution::Tapped, m_context.backend);
}

void LoadedStage::advance(Feed& front, std::vector<std::vector<float>> products) const {
    for (size_t i = 0; i < m_stage.layers.size(); ++i) {
        const Node& layer = *m_stage.layers[i];
        std::vector<float> values = products.empty() ? product(i, front) : std::move(products[i]);
        if (const Tensor* bias = m_graph.constant(layer.input(2))) {
            for (size_t at = 0; at < values.size(); at += bias->size())
                autodiff::addTo(&values[at], bias->floats().data(), bias->size());
        }
        Shape shape = front.at(m_stage.input()).shape();
        if (!m_stage.looksUp()) shape.pop_back();
        shape.push_back(int64_t(m_stage.looksUp() ? weights(i).rows : weights(i).columns));
        front[layer.output()] = Tensor(std::move(shape), std::move(values));
    }
    if (!m_stage.results.empty()) front.merge(rest(front).run(front, m_context.stop));
    std::erase_if(front, [&](const auto& entry) { return !m_stage.kept.contains(entry.first); });
}

void runInStages(const Graph& graph, std::vector<Feed> feeds, const std::function<void(size_t, const Tensor&)>& take,
                 const Context& context) {
    const std::vector<Stage> stages = cutIntoStages(graph);
    for (size_t i = 0; i < stages.size(); ++i) {
        const LoadedStage stage(graph, stages[i], context);
        context.nth(i, stages.size()).forEach(feeds.size(), [&](size_t sample, size_t) {
            stage.advance(feeds[sample]);
            if (i + 1 == stages.size()) take(sample, std::exchange(feeds[sample], {}).at(graph.outputs[0].name));
        });
    }
}

}  // namespace equant
