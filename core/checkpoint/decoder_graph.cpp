#include "core/checkpoint/decoder_graph.h"

#include "core/base/text.h"
#include "core/graph/opset.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kTensorMissing{"checkpoint-unfit", "The checkpoint has no tensor '%1'.",
                                 "Give the checkpoint of a model that generates text, with all its shards."};
constexpr Message kTensorOtherShape{"checkpoint-unfit",
                                    "The tensor '%1' has the shape %2, but config.json calls for %3.",
                                    "Give the config.json that belongs to these weights."};
constexpr Message kTensorsLeft{"checkpoint-unfit",
                               "The checkpoint has tensors that its type of model does not use: %1.",
                               "Export this model with Optimum first."};

constexpr int64_t kDecoderOpset = 21;

/// Matrices of outputs by inputs, as one of inputs by outputs in float32.
Tensor joinedAndTurned(const std::vector<Tensor>& parts) {
    const size_t inputs = parts[0].shape()[1];
    size_t outputs = 0;
    for (const Tensor& part : parts) outputs += part.shape()[0];
    return Tensor::deferred(DataType::Float, {int64_t(inputs), int64_t(outputs)}, [=] {
        constexpr size_t kBand = 32;
        std::vector<float> turned(inputs * outputs);
        size_t column = 0;
        for (const Tensor& part : parts) {
            const Tensor stored = part.loaded();
            const size_t rows = stored.shape()[0];
            const size_t rowBytes = stored.byteSize() / rows;
            for (size_t first = 0; first < rows; first += kBand) {
                const size_t count = std::min(kBand, rows - first);
                const std::vector<float> band = Tensor(stored.type(), {int64_t(count * inputs)},
                                                       stored.bytes().slice(first * rowBytes, count * rowBytes))
                                                    .toFloats();
                for (size_t input = 0; input < inputs; ++input) {
                    for (size_t row = 0; row < count; ++row)
                        turned[input * outputs + column + row] = band[row * inputs + input];
                }
                column += count;
            }
        }
        return Tensor::adopt(std::move(turned));
    });
}

Tensor asFloats(const Tensor& stored) {
    return Tensor::deferred(DataType::Float, stored.shape(),
                            [=] { return stored.loaded().cast(DataType::Float).bytes(); });
}

/// Nodes are named as the modules that they come from, which is how the studio folds them.
class DecoderBuilder {
public:
    DecoderBuilder(const Architecture& model, NamedTensors tensors) : m_model(model), m_tensors(std::move(tensors)) {}

    Graph build() && {
        m_graph.opsets = {{"", kDecoderOpset}, {kRuntimeDomain, 1}};
        m_graph.irVersion = irVersionFor(kDecoderOpset);
        m_graph.inputs = {
            {"input_ids", DataType::Int64, Shape(2, kUnknownSize), {"batch_size", "sequence_length"}},
            {"attention_mask", DataType::Int64, Shape(2, kUnknownSize), {"batch_size", "total_sequence_length"}}};
        m_graph.outputs = {sequenceOf("logits", m_model.vocabulary)};
        readLengths();
        const std::string table = kTokenTable;
        const Tensor rows = take(table, {m_model.vocabulary, m_model.width});
        m_graph.constants[table] = asFloats(rows);
        std::string stream = add("model.embed_tokens", "Gather", {table, "input_ids"});
        if (m_model.family.isGemma)
            stream = add("model.embed_tokens", "Mul", {stream, number(std::sqrt(float(m_model.width)))});
        for (size_t layer = 0; layer < m_model.layers.size(); ++layer) {
            stream = block(layer, stream);
        }
        head(normalized("model.norm", stream, m_model.width), rows);
        requireAllTaken();
        return std::move(m_graph);
    }

private:
    static ValueInfo sequenceOf(const std::string& name, int64_t width) {
        return {name, DataType::Float, Shape{kUnknownSize, kUnknownSize, width}, {"batch_size", "sequence_length"}};
    }

    Tensor take(const std::string& name, const Shape& shape) {
        const auto entry = m_tensors.extract(name);
        if (!entry) throw Error(failure(kTensorMissing, name));
        if (entry.mapped().shape() != shape)
            throw Error(failure(kTensorOtherShape, name, formatShape(entry.mapped().shape()), formatShape(shape)));
        return entry.mapped();
    }

    void requireAllTaken() const {
        Names left;
        for (const auto& [name, value] : m_tensors) {
            if (!name.ends_with("inv_freq")) left.push_back(name);
        }
        if (!left.empty()) throw Error(failure(kTensorsLeft, joinedFew(left)));
    }

    std::string constant(const std::string& name, Tensor value) {
        m_graph.constants[name] = std::move(value);
        return name;
    }
    std::string number(float value) { return constant(fmt::format("float/{}", value), Tensor::scalar(value)); }
    std::string integers(const Shape& values) {
        return constant("integers/" + formatShape(values), Tensor::list(values));
    }

    std::string add(std::string module, const std::string& op, Names inputs,
                    std::map<std::string, Attribute> attributes = {}) {
        std::ranges::replace(module, '.', '/');
        const std::string name = m_names.fresh("/" + module + "/" + op);
        m_graph.nodes.push_back({name, op, std::move(inputs), {name + "/output"}, std::move(attributes)});
        return m_graph.nodes.back().output();
    }

    Names split(const std::string& module, const std::string& tensor, const Shape& sizes) {
        add(module, "Split", {tensor, integers(sizes)}, {{"axis", int64_t(-1)}});
        Names& outputs = m_graph.nodes.back().outputs;
        while (outputs.size() < sizes.size()) outputs.push_back(fmt::format("{}_{}", outputs[0], outputs.size()));
        return outputs;
    }

    void readLengths() {
        const std::map<std::string, Attribute> toInt32{{"to", int64_t(DataType::Int32)}};
        const std::string counts =
            add("lengths", "ReduceSum", {"attention_mask", integers({1})}, {{"keepdims", int64_t(0)}});
        m_lastPositions = add("lengths", "Cast", {add("lengths", "Sub", {counts, integers({1})})}, toInt32);
        m_total = add("lengths", "Shape", {"attention_mask"}, {{"start", int64_t(1)}});
        m_totalForAttention = add("lengths", "Cast", {add("lengths", "Squeeze", {m_total})}, toInt32);
    }

    /// Spelled out, so that ONNX's checker and every pass know it. ONNX Runtime fuses it as it loads the model.
    std::string normalized(const std::string& module, const std::string& tensor, int64_t width) {
        std::vector<float> gains = take(module + ".weight", {width}).toFloats();
        for (float& gain : gains) gain += m_model.family.isGemma ? 1 : 0;
        const std::string mean = add(module, "ReduceMean", {add(module, "Pow", {tensor, number(2)}), integers({-1})});
        const std::string size = add(module, "Sqrt", {add(module, "Add", {mean, number(m_model.epsilon)})});
        return add(module, "Mul",
                   {add(module, "Div", {tensor, size}), constant(module + ".weight", Tensor::list(std::move(gains)))});
    }

    struct Part {
        std::string module;
        int64_t outputs = 0;
    };

    /// One layer from the parts, or from `module` itself where the checkpoint has them joined.
    std::string linear(const std::string& module, const std::string& tensor, int64_t inputs, std::vector<Part> parts) {
        int64_t outputs = 0;
        for (const Part& part : parts) outputs += part.outputs;
        if (m_tensors.contains(module + ".weight")) parts = {{module, outputs}};
        std::vector<Tensor> weights;
        std::vector<Tensor> biases;
        const bool hasBias = m_tensors.contains(parts[0].module + ".bias");
        for (const Part& part : parts) {
            weights.push_back(take(part.module + ".weight", {part.outputs, inputs}));
            if (hasBias) biases.push_back(take(part.module + ".bias", {part.outputs}).cast(DataType::Float));
        }
        const std::string product =
            add(module, "MatMul", {tensor, constant(module + ".weight", joinedAndTurned(weights))});
        return hasBias ? add(module, "Add", {product, constant(module + ".bias", Tensor::concatenate(biases))})
                       : product;
    }
    std::string linear(const std::string& module, const std::string& tensor, int64_t inputs, int64_t outputs) {
        return linear(module, tensor, inputs, {{module, outputs}});
    }

    /// The runtime computes it as it loads the model. A long context's table would take tens of megabytes.
    std::string tableOf(const std::vector<float>& speeds, int64_t positions, float gain, bool isSine) {
        const std::string counted = add("rotation", "Range", {number(0), number(float(positions)), number(1)});
        const std::string angles = add("rotation", "Mul",
                                       {add("rotation", "Unsqueeze", {counted, integers({1})}),
                                        constant(m_names.fresh("speeds"), Tensor::list(speeds))});
        const std::string table = add("rotation", isSine ? "Sin" : "Cos", {angles});
        return gain == 1 ? table : add("rotation", "Mul", {table, number(gain)});
    }

    /// The cosines and the sines.
    Names tablesOf(const Rotation& rotation) {
        for (const auto& [known, tables] : m_tables) {
            if (known == rotation) return tables;
        }
        Names tables;
        for (const bool isSine : {false, true}) {
            std::string& table =
                tables.emplace_back(tableOf(rotation.speeds, m_model.positions, rotation.gain, isSine));
            if (rotation.longSpeeds.empty()) continue;
            const auto soFar = [&](const std::string& whole) {
                return add("rotation", "Slice", {whole, integers({0}), m_total});
            };
            table = add("rotation", "Where",
                        {add("rotation", "Greater", {m_total, integers({rotation.shortLength})}),
                         soFar(tableOf(rotation.longSpeeds, m_model.positions, rotation.gain, isSine)), soFar(table)});
        }
        return m_tables.emplace_back(rotation, tables).second;
    }

    std::string normalizedHeads(const std::string& module, const std::string& tensor, int64_t heads) {
        const std::string apart = add(module, "Reshape", {tensor, integers({0, 0, heads, m_model.headSize})});
        return add(module, "Reshape",
                   {normalized(module, apart, m_model.headSize), integers({0, 0, heads * m_model.headSize})});
    }

    std::string attention(size_t layer, const std::string& module, const std::string& tensor) {
        const int64_t queries = m_model.heads * m_model.headSize;
        const int64_t keys = m_model.keyHeads * m_model.headSize;
        Names inputs{linear(module + ".qkv_proj", tensor, m_model.width,
                            {{module + ".q_proj", queries}, {module + ".k_proj", keys}, {module + ".v_proj", keys}}),
                     "", ""};
        if (m_model.family.normalizesHeads) {
            inputs = split(module, inputs[0], {queries, keys, keys});
            inputs[0] = normalizedHeads(module + ".q_norm", inputs[0], m_model.heads);
            inputs[1] = normalizedHeads(module + ".k_norm", inputs[1], m_model.keyHeads);
        }
        Names caches;
        const Shape cache{kUnknownSize, m_model.keyHeads, kUnknownSize, m_model.headSize};
        for (const char* kind : {"key", "value"}) {
            m_graph.inputs.push_back({inputs.emplace_back(fmt::format("past_key_values.{}.{}", layer, kind)),
                                      DataType::Float,
                                      cache,
                                      {"batch_size", "", "past_sequence_length"}});
            m_graph.outputs.push_back({caches.emplace_back(fmt::format("present.{}.{}", layer, kind)),
                                       DataType::Float,
                                       cache,
                                       {"batch_size", "", "total_sequence_length"}});
        }
        const Architecture::Attention& own = m_model.layers[layer];
        const Names tables = tablesOf(own.rotation);
        inputs.insert(inputs.end(), {m_lastPositions, m_totalForAttention, tables[0], tables[1]});
        const std::string mixed = add(module, "GroupQueryAttention", inputs,
                                      {{"num_heads", m_model.heads},
                                       {"kv_num_heads", m_model.keyHeads},
                                       {"scale", m_model.scoreScale},
                                       {"softcap", m_model.scoreCap},
                                       {"local_window_size", own.window > 0 ? own.window : -1},
                                       {"do_rotary", int64_t(1)}});
        Node& node = m_graph.nodes.back();
        node.domain = kRuntimeDomain;
        node.outputs.insert(node.outputs.end(), caches.begin(), caches.end());
        m_graph.values[mixed] = sequenceOf(mixed, queries);
        return linear(module + ".o_proj", mixed, queries, m_model.width);
    }

    std::string feedForward(const std::string& module, const std::string& tensor) {
        const int64_t inner = m_model.innerWidth;
        const Names halves =
            m_tensors.contains(module + ".gate_up_proj.weight")
                ? split(module, linear(module + ".gate_up_proj", tensor, m_model.width, 2 * inner), {inner, inner})
                : Names{linear(module + ".gate_proj", tensor, m_model.width, inner),
                        linear(module + ".up_proj", tensor, m_model.width, inner)};
        const std::string gate = m_model.takesGelu
                                     ? add(module, "Gelu", {halves[0]}, {{"approximate", "tanh"}})
                                     : add(module, "Mul", {halves[0], add(module, "Sigmoid", {halves[0]})});
        return linear(module + ".down_proj", add(module, "Mul", {gate, halves[1]}), inner, m_model.width);
    }

    std::string block(size_t layer, std::string stream) {
        const std::string module = fmt::format("model.layers.{}", layer);
        const auto norm = [&](const char* name, const std::string& tensor) {
            return normalized(fmt::format("{}.{}_layernorm", module, name), tensor, m_model.width);
        };
        const bool hasFourNorms = m_model.family.normalizesResults;
        const std::string attended = attention(layer, module + ".self_attn", norm("input", stream));
        stream = add(module, "Add", {stream, hasFourNorms ? norm("post_attention", attended) : attended});
        const std::string fed =
            feedForward(module + ".mlp", norm(hasFourNorms ? "pre_feedforward" : "post_attention", stream));
        return add(module, "Add", {stream, hasFourNorms ? norm("post_feedforward", fed) : fed});
    }

    void head(const std::string& stream, const Tensor& table) {
        const auto own = m_tensors.find("lm_head.weight");
        // Some checkpoints store a tied table twice.
        if (m_model.isTied && own != m_tensors.end() && own->second == table) m_tensors.erase(own);
        const bool isTied = m_model.isTied && !m_tensors.contains("lm_head.weight");
        const std::string logits =
            isTied ? add("lm_head", "MatMul", {stream, constant(kTiedHead, joinedAndTurned({table}))})
                   : linear("lm_head", stream, m_model.width, m_model.vocabulary);
        if (const float cap = m_model.logitCap; cap > 0)
            add("lm_head", "Mul",
                {add("lm_head", "Tanh", {add("lm_head", "Div", {logits, number(cap)})}), number(cap)});
        m_graph.nodes.back().outputs = {"logits"};
    }

    const Architecture& m_model;
    NamedTensors m_tensors;
    Graph m_graph;
    NameSource m_names{Graph()};
    std::vector<std::pair<Rotation, Names>> m_tables;
    std::string m_lastPositions;
    std::string m_total;
    std::string m_totalForAttention;
};

}  // namespace

Graph decoderGraph(const Architecture& model, NamedTensors tensors) {
    return DecoderBuilder(model, std::move(tensors)).build();
}

}  // namespace equant
