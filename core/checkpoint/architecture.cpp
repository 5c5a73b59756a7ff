#include "core/checkpoint/architecture.h"

#include "core/base/text.h"

#include <cmath>

namespace equant {
namespace {

constexpr Message kFamilyUnknown{"checkpoint-family",
                                 "Equant cannot build a model of the type '%1' from its checkpoint.",
                                 "It builds these: %2. Export any other with Optimum first."};

constexpr std::array kFamilies{
    Family{"llama"},
    Family{"mistral"},
    Family{"phi3"},
    Family{"qwen2"},
    Family{.type = "qwen3", .normalizesHeads = true},
    Family{.type = "gemma", .isGemma = true},
    Family{.type = "gemma2", .isGemma = true, .normalizesResults = true, .globalEvery = 2},
    Family{
        .type = "gemma3_text", .isGemma = true, .normalizesResults = true, .normalizesHeads = true, .globalEvery = 6},
};

constexpr int64_t kMostLayers = 1024;
constexpr int64_t kLargestSize = 1 << 21;
constexpr int64_t kLargestHead = 512;
constexpr std::string_view kSliding = "sliding_attention";
constexpr std::string_view kFull = "full_attention";

Family familyOf(const Settings& config) {
    const auto type = config.get<std::string>("model_type");
    const auto* family = std::ranges::find(kFamilies, type, &Family::type);
    if (family != kFamilies.end()) return *family;
    std::vector<std::string> known;
    for (const Family& other : kFamilies) known.emplace_back(other.type);
    throw Error(failure(kFamilyUnknown, type, joined(known)).in(config.file()));
}

int64_t sizeIn(const Settings& config, const char* key, int64_t most = kLargestSize) {
    if (!config.has(key)) config.refuse(key);
    return config.count(key, 0, 1, most);
}

std::vector<std::string> layerTypesOf(const Settings& config, const Family& family) {
    const int64_t count = sizeIn(config, "num_hidden_layers", kMostLayers);
    auto types = config.list<std::string>("layer_types");
    const auto isKnown = [](const std::string& type) { return type == kSliding || type == kFull; };
    if (!types.empty() && (std::ssize(types) != count || !std::ranges::all_of(types, isKnown)))
        config.refuse("layer_types");
    const bool isQwen = family.type.starts_with("qwen");
    const bool hasWindow = config.has("sliding_window") && config.get("use_sliding_window", !isQwen) &&
                           !isOneOf(family.type, {"llama", "gemma"});
    const int64_t first = isQwen ? config.count("max_window_layers", 28, 0, kMostLayers) : 0;
    const int64_t every = config.count("sliding_window_pattern", family.globalEvery, 1, kMostLayers);
    for (auto layer = std::ssize(types); layer < count; ++layer)
        types.emplace_back(hasWindow && layer >= first && (every == 0 || (layer + 1) % every != 0) ? kSliding : kFull);
    return types;
}

/// Transformers 5 keeps them under one key, by the layer's type where that matters. Version 4 has them in several.
Settings rotationSettingsOf(const Settings& config, const Family& family, const std::string& layerType) {
    const Settings newer = config.part("rope_parameters");
    if (!newer.empty()) return (newer.has(layerType.c_str()) ? newer.part(layerType.c_str()) : newer).over(config);
    if (family.type != "gemma3_text") return config.part("rope_scaling").over(config);
    const bool isLocal = layerType == kSliding;
    const Settings base(
        {{"rope_theta", isLocal ? config.get("rope_local_base_freq", 1e4) : config.get("rope_theta", 1e6)}},
        config.file());
    return (isLocal ? base : config.part("rope_scaling").over(base)).over(config);
}

bool takesGelu(const Settings& config, const Family& family) {
    const char* key = family.isGemma ? "hidden_activation" : "hidden_act";
    const auto name = config.get<std::string>(key, family.isGemma ? "gelu_pytorch_tanh" : "silu");
    if (!isOneOf(name, {"silu", "swish", "gelu_pytorch_tanh", "gelu_new"})) config.refuse(key);
    return name.starts_with("gelu");
}

}  // namespace

Architecture Architecture::of(const Settings& config) {
    Architecture model{familyOf(config)};
    if (config.has("quantization_config")) config.refuse("quantization_config");
    if (config.get("use_bidirectional_attention", false)) config.refuse("use_bidirectional_attention");
    model.vocabulary = sizeIn(config, "vocab_size");
    model.width = sizeIn(config, "hidden_size");
    model.innerWidth = sizeIn(config, "intermediate_size");
    model.heads = sizeIn(config, "num_attention_heads", kMostLayers);
    model.keyHeads = config.count("num_key_value_heads", model.heads, 1, model.heads);
    model.headSize = config.count("head_dim", model.family.isGemma ? 256 : model.width / model.heads, 1, kLargestHead);
    // ONNX Runtime's attention takes no others.
    if (model.headSize % 16 != 0 || model.headSize == 0 || model.headSize > kLargestHead)
        config.refuse(config.has("head_dim") ? "head_dim" : "num_attention_heads");
    if (model.heads % model.keyHeads != 0) config.refuse("num_key_value_heads");
    model.positions = sizeIn(config, "max_position_embeddings");
    model.epsilon = config.get("rms_norm_eps", 1e-6F);
    model.scoreScale = 1 / std::sqrt(config.get("query_pre_attn_scalar", float(model.headSize)));
    model.scoreCap = config.get("attn_logit_softcapping", 0.F);
    model.logitCap = config.get("final_logit_softcapping", 0.F);
    model.isTied = config.get("tie_word_embeddings", model.family.isGemma);
    model.takesGelu = equant::takesGelu(config, model.family);
    for (const std::string& type : layerTypesOf(config, model.family))
        model.layers.push_back(
            {type == kSliding ? sizeIn(config, "sliding_window") : 0,
             rotationOf(rotationSettingsOf(config, model.family, type), model.headSize, model.positions)});
    return model;
}

}  // namespace equant
