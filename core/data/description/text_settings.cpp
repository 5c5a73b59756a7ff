#include "core/base/text.h"
#include "core/data/description/readers.h"

#include <unicode/locid.h>

namespace equant::describing {
namespace {

constexpr int64_t kLongestGeneration = 1 << 30;

std::optional<bool> switchOf(const Settings& settings, const char* key) {
    return settings.has(key) ? std::optional(settings.get<bool>(key)) : std::nullopt;
}

TokenizerSettings tokenizerSettingsOf(const Settings& config) {
    if (config.get("split_special_tokens", false)) config.refuse("split_special_tokens");
    const auto isLeft = [&](const char* key) {
        return config.has(key) ? std::optional(config.get<std::string>(key) == "left") : std::nullopt;
    };
    // A token is a text, or an object that holds one.
    const auto token = [&](const char* key) {
        return config.at(key).is_object() ? config.part(key).get<std::string>("content") : config.get<std::string>(key);
    };
    TokenizerSettings settings{.cutsLeft = isLeft("truncation_side"),
                               .padsLeft = isLeft("padding_side"),
                               .padToken = token("pad_token"),
                               .lowerCase = switchOf(config, "do_lower_case"),
                               .stripsAccents = switchOf(config, "strip_accents"),
                               .spacesIdeographs = switchOf(config, "tokenize_chinese_chars"),
                               .prefixSpace = switchOf(config, "add_prefix_space")};
    // Only these classes build their template anew.
    const auto type = config.get<std::string>("tokenizer_class");
    const auto isOfClass = [&](const char* name) { return type.starts_with(fmt::format("{}Tokenizer", name)); };
    if (config.has("add_bos_token") &&
        std::ranges::any_of(std::array{"Llama", "CodeLlama", "Gemma", "GPTNeoX", "Cohere"}, isOfClass))
        settings.around = {config.get("add_bos_token", false) ? token("bos_token") : "",
                           config.get("add_eos_token", false) ? token("eos_token") : ""};
    return settings;
}

/// Whisper takes a language by its token, its code or its English name.
int64_t languageTokenOf(const Settings& config) {
    const std::string wanted = lowerCase(config.get<std::string>("language"));
    for (const auto& [token, id] : config.get<std::map<std::string, int64_t>>("lang_to_id")) {
        const std::string code = token.size() > 4 ? token.substr(2, token.size() - 4) : token;
        icu::UnicodeString shown;
        std::string name;
        icu::Locale(code.c_str()).getDisplayLanguage(icu::Locale::getEnglish(), shown).toUTF8String(name);
        if (isOneOf(wanted, {token, code, lowerCase(name)})) return id;
    }
    config.refuse("language");
}

Shape startOf(const Settings& config) {
    Shape start{config.get<int64_t>("decoder_start_token_id")};
    if (config.has("forced_bos_token_id")) start.push_back(config.get<int64_t>("forced_bos_token_id"));
    const bool isNamed = config.has("language") || config.has("task");
    for (const nlohmann::json& forced : config.get<std::vector<nlohmann::json>>("forced_decoder_ids")) {
        if (!forced.is_array() || forced.size() != 2) config.refuse("forced_decoder_ids");
        if (!isNamed) start.push_back(forced[1].is_number_integer() ? forced[1].get<int64_t>() : -1);
    }
    if (start.size() == 1 && config.has("task_to_id")) {
        const auto tasks = config.get<std::map<std::string, int64_t>>("task_to_id");
        const auto task = tasks.find(config.get<std::string>("task", "transcribe"));
        if (task == tasks.end()) config.refuse("task");
        start.insert(start.end(), {config.has("language") ? languageTokenOf(config) : -1, task->second});
    }
    if (const auto plain = config.get<int64_t>("no_timestamps_token_id", -1); plain >= 0 && !contains(start, plain))
        start.push_back(plain);
    return start;
}

}  // namespace

TextSettings textSettingsOf(const Settings& config, const std::function<Settings(const std::string&)>& open) {
    const Settings tokenizer = open("tokenizer_config.json");
    const Settings sentences = open("sentence_bert_config.json");
    TextSettings text{tokenizerSettingsOf(tokenizer)};
    for (const auto& [settings, key] : {std::pair(config, "max_position_embeddings"),
                                        {config, "n_positions"},
                                        {tokenizer, "model_max_length"},
                                        {sentences, "max_seq_length"},
                                        {open("genai_config.json").part("model"), "context_length"}}) {
        // A tokenizer without a limit gives 1e30.
        if (const auto most = settings.get<double>(key); most >= 1 && most < double(text.longest))
            text.longest = size_t(most);
    }
    if (sentences.get("do_lower_case", false)) text.tokenizer.lowersFirst = true;
    const Settings prompts = open("config_sentence_transformers.json");
    text.prefix = prompts.part("prompts").get<std::string>(prompts.get<std::string>("default_prompt_name").c_str());
    const Settings pooling = open("1_Pooling/config.json");
    const auto mode = pooling.at("pooling_mode").is_string() ? pooling.get<std::string>("pooling_mode") : "";
    if (mode == "cls" || pooling.get("pooling_mode_cls_token", false)) text.pooling = Pooling::First;
    if (mode == "lasttoken" || pooling.get("pooling_mode_lasttoken", false)) text.pooling = Pooling::Last;
    return text;
}

std::optional<Generation> generationOf(const Settings& config) {
    if (!config.has("decoder_start_token_id")) return {};
    for (const char* key : {"sequence_bias", "force_words_ids", "exponential_decay_length_penalty",
                            "watermarking_config", "stop_strings"}) {
        if (config.has(key)) config.refuse(key);
    }
    for (const auto& [key, neutral] :
         {std::pair("encoder_no_repeat_ngram_size", 0.0), {"encoder_repetition_penalty", 1}, {"guidance_scale", 1}}) {
        if (config.get(key, neutral) != neutral) config.refuse(key);
    }
    Generation generation{.start = startOf(config),
                          .ends = config.list<int64_t>("eos_token_id"),
                          .suppressed = config.list<int64_t>("suppress_tokens"),
                          .suppressedAtFirst = config.list<int64_t>("begin_suppress_tokens"),
                          .uniqueRun = size_t(config.count("no_repeat_ngram_size", 0, 0, kLongestGeneration)),
                          .repetitionPenalty = config.get("repetition_penalty", 1.F)};
    for (const Shape& word : config.get<std::vector<Shape>>("bad_words_ids")) {
        if (word.size() != 1) config.refuse("bad_words_ids");
        generation.suppressed.push_back(word[0]);
    }
    const auto length = [&](const char* whole, const char* added, int64_t fallback) {
        return size_t(config.has(added) ? std::ssize(generation.start) + config.count(added, 0, 0, kLongestGeneration)
                                        : config.count(whole, fallback, 0, kLongestGeneration));
    };
    generation.shortest = length("min_length", "min_new_tokens", 0);
    // Older files spell out the library's default of 20, which every caller overrides.
    constexpr int kLibraryLength = 20;
    if (config.has("max_new_tokens") || config.get("max_length", 0) != kLibraryLength)
        generation.longest = length("max_length", "max_new_tokens", kLongestGeneration);
    if (config.get("num_beams", 1) > 1) generation.unapplied.emplace_back("num_beams");
    for (const char* key : {"do_sample", "return_timestamps"}) {
        if (config.get(key, false)) generation.unapplied.emplace_back(key);
    }
    return generation;
}

}  // namespace equant::describing
