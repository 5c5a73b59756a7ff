#include "core/checkpoint/conversion.h"

#include "core/base/folder.h"
#include "core/checkpoint/decoder_graph.h"
#include "core/graph/model_file.h"

namespace equant {
namespace {

constexpr Message kBuildingDecoder{"building-decoder", "Building the model from its checkpoint"};

constexpr const char* kWeightsFile = "model.safetensors";
constexpr const char* kIndexFile = "model.safetensors.index.json";
constexpr const char* kBuiltModel = "model.onnx";
constexpr std::array kKeptFiles{"config.json",
                                "generation_config.json",
                                "tokenizer.json",
                                "tokenizer_config.json",
                                "tokenizer.model",
                                "special_tokens_map.json",
                                "added_tokens.json",
                                "vocab.json",
                                "merges.txt",
                                "chat_template.jinja",
                                "LICENSE"};

std::set<Path> shardsIn(const Path& folder) {
    if (isFile(folder / kWeightsFile)) return {folder / kWeightsFile};
    std::set<Path> shards;
    for (const auto& [tensor, file] :
         Settings::read(folder / kIndexFile).get<std::map<std::string, std::string>>("weight_map"))
        shards.insert(folder / Path(file).filename());
    return shards;
}

nlohmann::json genaiConfigOf(const Architecture& model, const Settings& generation) {
    const auto ends = generation.list<int64_t>("eos_token_id");
    const int64_t end = ends.empty() ? 0 : ends[0];
    const nlohmann::json decoder{
        {"filename", kBuiltModel},
        {"session_options", {{"provider_options", nlohmann::json::array()}}},
        {"head_size", model.headSize},
        {"hidden_size", model.width},
        {"num_attention_heads", model.heads},
        {"num_key_value_heads", model.keyHeads},
        {"num_hidden_layers", model.layers.size()},
        {"inputs",
         {{"input_ids", "input_ids"},
          {"attention_mask", "attention_mask"},
          {"past_key_names", "past_key_values.%d.key"},
          {"past_value_names", "past_key_values.%d.value"}}},
        {"outputs",
         {{"logits", "logits"}, {"present_key_names", "present.%d.key"}, {"present_value_names", "present.%d.value"}}}};
    return {{"model",
             {{"type", model.family.type},
              {"vocab_size", model.vocabulary},
              {"context_length", model.positions},
              {"bos_token_id", generation.get("bos_token_id", end)},
              {"eos_token_id", ends.size() > 1 ? nlohmann::json(ends) : nlohmann::json(end)},
              {"pad_token_id", generation.get("pad_token_id", end)},
              {"decoder", decoder}}},
            {"search",
             {{"max_length", model.positions},
              {"past_present_share_buffer", true},
              {"do_sample", generation.get("do_sample", false)},
              {"temperature", generation.get("temperature", 1.0)},
              {"top_k", generation.get("top_k", 50)},
              {"top_p", generation.get("top_p", 1.0)},
              {"repetition_penalty", generation.get("repetition_penalty", 1.0)}}}};
}

}  // namespace

bool isCheckpoint(const Path& folder) {
    const auto holds = [&](const char* name) { return isFile(folder / name) || isFile(folder / "onnx" / name); };
    return isFile(folder / "config.json") && (isFile(folder / kWeightsFile) || isFile(folder / kIndexFile)) &&
           std::ranges::none_of(
               std::array{kBuiltModel, "decoder_model.onnx", "decoder_model_merged.onnx", "encoder_model.onnx"}, holds);
}

std::vector<Path> checkpointFiles(const Path& folder) {
    std::vector<Path> files{folder / kIndexFile};
    std::ranges::copy(shardsIn(folder), std::back_inserter(files));
    for (const char* name : kKeptFiles) files.push_back(folder / name);
    std::erase_if(files, [](const Path& file) { return !isFile(file); });
    return files;
}

std::vector<Path> convertCheckpoint(const Path& folder, const Path& output, Delivery& delivery,
                                    const Context& context) {
    const Settings config = Settings::read(folder / "config.json");
    const Architecture model = Architecture::of(config);
    NamedTensors tensors;
    for (const Path& shard : shardsIn(folder))
        tensors.merge(blaming(shard, [&] { return parseSafetensors(File::open(shard).map()); }));
    const Graph graph = blaming(
        folder, [&] { return decoderGraph(model, std::move(tensors), context.part(0, 0.8, kBuildingDecoder)); });

    std::vector<Path> files;
    for (const Path& draft : saveModel(graph, delivery.draftOf(output / kBuiltModel)))
        files.insert(files.begin(), output / draft.filename());
    const auto write = [&](const char* name, const std::string& content) {
        writeFile(delivery.draftOf(files.emplace_back(output / name)), content);
    };
    write("genai_config.json",
          genaiConfigOf(model, Settings::read(folder / "generation_config.json").over(config)).dump(2) + '\n');
    for (const char* name : kKeptFiles) {
        if (isFile(folder / name)) write(name, readFile(folder / name));
    }
    return files;
}

OpenableModel::OpenableModel(const Path& model, const Context& context) : m_path(model) {
    if (!isCheckpoint(model)) return;
    m_path = m_scratch.emplace().path() / "built";
    Delivery delivery;
    convertCheckpoint(model, m_path, delivery, context);
    delivery.commit();
}

}  // namespace equant
