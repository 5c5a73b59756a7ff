#include "core/text/overrides.h"

namespace equant::tokenizing {
namespace {

std::optional<int64_t> idOfAdded(Description& file, const std::string& token) {
    for (const Description& added : file["added_tokens"]) {
        if (member<std::string>(added, "content") == token) return member<int64_t>(added, "id");
    }
    return {};
}

Description templateAround(Description& file, const std::array<std::string, 2>& tokens) {
    Description processor{{"type", "TemplateProcessing"}};
    const auto addToken = [&](const char* list, const std::string& token, int type) {
        if (token.empty()) return;
        const auto id = idOfAdded(file, token);
        if (!id) refusePart("special token", token);
        processor["special_tokens"][token]["ids"] = Ids{*id};
        processor[list].push_back({{"SpecialToken", {{"id", token}, {"type_id", type}}}});
    };
    for (const auto& [list, type] : {std::pair("single", 0), {"pair", 0}, {"pair", 1}}) {
        addToken(list, tokens[0], type);
        processor[list].push_back({{"Sequence", {{"id", type == 0 ? "A" : "B"}, {"type_id", type}}}});
        addToken(list, tokens[1], type);
    }
    return processor;
}

}  // namespace

void applySettings(Description& file, const TokenizerSettings& settings) {
    const auto set = [&](const char* stage, const char* type, const char* key, std::optional<bool> value) {
        if (value && file[stage].is_object() && member<std::string>(file[stage], "type") == type)
            file[stage][key] = *value;
    };
    set("normalizer", "BertNormalizer", "lowercase", settings.lowerCase);
    set("normalizer", "BertNormalizer", "strip_accents", settings.stripsAccents);
    set("normalizer", "BertNormalizer", "handle_chinese_chars", settings.spacesIdeographs);
    set("pre_tokenizer", "ByteLevel", "add_prefix_space", settings.prefixSpace);
    if (settings.cutsLeft) file["truncation"]["direction"] = *settings.cutsLeft ? "Left" : "Right";
    if (settings.padsLeft) file["padding"]["direction"] = *settings.padsLeft ? "Left" : "Right";
    if (const auto id = idOfAdded(file, settings.padToken)) file["padding"]["pad_id"] = *id;
    if (settings.around) file["post_processor"] = templateAround(file, *settings.around);
    if (settings.lowersFirst) {
        Description stages = Description::array({{{"type", "Lowercase"}}});
        if (!file["normalizer"].is_null()) stages.push_back(file["normalizer"]);
        file["normalizer"] = {{"type", "Sequence"}, {"normalizers", stages}};
    }
}

}  // namespace equant::tokenizing
