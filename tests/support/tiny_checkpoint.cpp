#include "tests/support/tiny_checkpoint.h"

namespace equant::test {

std::string safetensorsOf(const std::map<std::string, Tensor>& tensors) {
    nlohmann::json header = nlohmann::json::object();
    std::string data;
    for (const auto& [name, tensor] : tensors) {
        header[name] = {{"dtype", tensor.type() == DataType::Float ? "F32" : "BF16"},
                        {"shape", tensor.shape()},
                        {"data_offsets", {data.size(), data.size() + tensor.byteSize()}}};
        data += tensor.bytes().view;
    }
    const std::string text = header.dump();
    return std::string(Tensor::scalar(std::ssize(text)).bytes().view) + text + data;
}

TinyCheckpoint::TinyCheckpoint(float spread) {
    config = {{"model_type", "llama"},      {"vocab_size", 64},       {"hidden_size", 32},
              {"intermediate_size", 48},    {"num_hidden_layers", 1}, {"num_attention_heads", 2},
              {"num_key_value_heads", 1},   {"head_dim", 16},         {"max_position_embeddings", 32},
              {"tie_word_embeddings", true}};
    ModelBuilder b;
    tensors["model.embed_tokens.weight"] = b.random({64, 32});
    for (const std::string norm : {"norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"})
        tensors["model." + norm + ".weight"] = Tensor::list(std::vector<float>(32, 1));
    const std::map<std::string, Shape> layers{
        {"self_attn.q", {32, 32}}, {"self_attn.k", {16, 32}}, {"self_attn.v", {16, 32}}, {"self_attn.o", {32, 32}},
        {"mlp.gate", {48, 32}},    {"mlp.up", {48, 32}},      {"mlp.down", {32, 48}}};
    for (const auto& [name, shape] : layers)
        tensors["model.layers.0." + name + "_proj.weight"] = b.random(shape, spread);
}

Path TinyCheckpoint::save(const Workbench& bench) const {
    std::map<std::string, std::map<std::string, Tensor>> shards;
    nlohmann::json index;
    for (const auto& [name, tensor] : tensors) {
        const char* shard = tensor.rank() == 1 ? "gains.safetensors" : "matrices.safetensors";
        shards[shard][name] = tensor;
        index["weight_map"][name] = shard;
    }
    for (const auto& [name, own] : shards) bench.write("checkpoint/" + name, safetensorsOf(own));
    nlohmann::json tokenizer{{"pre_tokenizer", {{"type", "WhitespaceSplit"}}},
                             {"model", {{"type", "WordPiece"}, {"unk_token", "w0"}}}};
    for (int id = 0; id < 64; ++id) tokenizer["model"]["vocab"]["w" + std::to_string(id)] = id;
    bench.write("checkpoint/tokenizer.json", tokenizer.dump());
    bench.write("checkpoint/model.safetensors.index.json", index.dump());
    return bench.write("checkpoint/config.json", config.dump()).parent_path();
}

}  // namespace equant::test
