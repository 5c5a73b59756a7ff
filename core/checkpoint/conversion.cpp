#include "core/checkpoint/conversion.h"

#include "core/base/folder.h"
#include "core/checkpoint/decoder_graph.h"
#include "core/data/description/model_folder.h"
#include "core/graph/opset.h"

namespace equant {
namespace {

/// With the index, if there is one, first.
std::vector<Path> weightFilesOf(const Path& file) {
    if (file.extension() != ".json") return {file};
    std::set<Path> shards;
    for (const auto& [tensor, shard] : Settings::read(file).get<std::map<std::string, std::string>>("weight_map"))
        shards.insert(file.parent_path() / Path(shard).filename());
    std::vector files{file};
    files.insert(files.end(), shards.begin(), shards.end());
    return files;
}

NamedTensors tensorsIn(const Path& shard) {
    const auto file = std::make_shared<const File>(File::open(shard));
    return parseSafetensors(file->size(),
                            [file](uint64_t offset, size_t length) { return Bytes::of(file->read(offset, length)); });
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

LoadedModel loadAnyModel(const Path& file, ExternalData external) {
    const Path config = file.parent_path() / "config.json";
    if (!isSafetensors(file) || !isFile(config)) return loadModel(file, external);
    const Architecture model = Architecture::of(Settings::read(config));
    LoadedModel loaded{.files = weightFilesOf(file)};
    NamedTensors tensors;
    for (const Path& shard : loaded.files) {
        if (shard.extension() != ".json") tensors.merge(blaming(shard, [&] { return tensorsIn(shard); }));
    }
    loaded.graph = blaming(file.parent_path(), [&] { return decoderGraph(model, std::move(tensors)); });
    loaded.graph.file = file;
    loaded.files.push_back(config);
    inferShapes(loaded.graph);
    return loaded;
}

std::string genaiConfigFor(const Path& folder) {
    const Settings config = Settings::read(folder / "config.json");
    return genaiConfigOf(Architecture::of(config), Settings::read(folder / "generation_config.json").over(config))
               .dump(2) +
           '\n';
}

std::vector<Path> convertCheckpoint(const Path& folder, const Path& output, Delivery& delivery) {
    Graph graph = loadAnyModel(mainModelOf(folder)).graph;
    if (graph.constants.erase(kTiedHead) > 0)
        graph.nodes.insert(graph.nodes.begin(), {"/lm_head/Transpose", "Transpose", {kTokenTable}, {kTiedHead}});

    std::vector<Path> files;
    for (const Path& draft : saveModel(graph, delivery.draftOf(output / kBuiltModel)))
        files.insert(files.begin(), output / draft.filename());
    writeFile(delivery.draftOf(files.emplace_back(output / kGenaiConfig)), genaiConfigFor(folder));
    for (const Path& name : companionsIn(folder))
        writeFile(delivery.draftOf(files.emplace_back(output / name)), readFile(folder / name));
    return files;
}

}  // namespace equant
