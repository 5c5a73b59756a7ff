#include "core/text/sentence_piece.h"

#include "core/base/diagnostic.h"
#include "core/base/encoding.h"
#include "core/text/stages.h"

#include <google/protobuf/unknown_field_set.h>

#include <bit>

namespace equant::tokenizing {
namespace {

using google::protobuf::UnknownField;

constexpr Message kNoSentencePiece{"tokenizer-damaged",
                                   "This is no SentencePiece model of unigrams with a vocab.json beside it.",
                                   "Save the tokenizer again, with save_pretrained."};

/// Calls `visit` for each field of this number and type in a serialized message.
void forEachField(std::string_view message, int number, UnknownField::Type type,
                  const std::function<void(const UnknownField&)>& visit) {
    google::protobuf::UnknownFieldSet fields;
    if (message.size() > (128 << 20) || !fields.ParseFromArray(message.data(), int(message.size())))
        throw Error(failure(kNoSentencePiece));
    for (int i = 0; i < fields.field_count(); ++i) {
        if (fields.field(i).number() == number && fields.field(i).type() == type) visit(fields.field(i));
    }
}

std::string bytesIn(std::string_view message, int number) {
    std::string bytes;
    forEachField(message, number, UnknownField::TYPE_LENGTH_DELIMITED,
                 [&](const UnknownField& field) { bytes = field.length_delimited(); });
    return bytes;
}

}  // namespace

std::string describeMarian(std::string_view model, std::string_view vocabulary) {
    constexpr size_t kMostIds = 1'000'000;
    // The other language's pieces are only ever written.
    constexpr double kNeverChosen = -1e4;
    forEachField(bytesIn(model, 2), 3, UnknownField::TYPE_VARINT, [](const UnknownField& kind) {
        if (kind.varint() != 1) throw Error(failure(kNoSentencePiece));
    });
    std::unordered_map<std::string, double> scores;
    forEachField(model, 1, UnknownField::TYPE_LENGTH_DELIMITED, [&](const UnknownField& piece) {
        double& score = scores[bytesIn(piece.length_delimited(), 1)];
        forEachField(piece.length_delimited(), 2, UnknownField::TYPE_FIXED32,
                     [&](const UnknownField& field) { score = std::bit_cast<float>(field.fixed32()); });
    });
    const Description ids = Description::parse(vocabulary, nullptr, false);
    if (scores.empty() || !ids.is_object() || !ids.contains("</s>") || !ids.contains("<unk>"))
        throw Error(failure(kNoSentencePiece));

    std::vector<std::pair<std::string, double>> pieces;
    Description added = Description::array();
    for (const auto& [piece, id] : ids.items()) {
        if (!id.is_number_unsigned() || id >= kMostIds) throw Error(failure(kNoSentencePiece));
        pieces.resize(std::max(pieces.size(), id.get<size_t>() + 1), {"", kNeverChosen});
        pieces[id] = {piece, scores.contains(piece) ? scores.at(piece) : kNeverChosen};
        const bool isSpecial = piece == "</s>" || piece == "<unk>" || piece == "<pad>";
        if (isSpecial || (piece.starts_with(">>") && piece.ends_with("<<")))
            added.push_back({{"id", id}, {"content", piece}, {"special", isSpecial}, {"rstrip", true}});
    }
    Description file = Description::parse(R"({
        "normalizer": {"type": "Sequence", "normalizers": [{"type": "Precompiled"}, {"type": "Strip"},
                       {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}]},
        "pre_tokenizer": {"type": "Metaspace", "replacement": "▁"},
        "post_processor": {"type": "TemplateProcessing",
                           "single": [{"Sequence": {"id": "A"}}, {"SpecialToken": {"id": "end"}}],
                           "pair": [{"Sequence": {"id": "A"}}, {"Sequence": {"id": "B"}}, {"SpecialToken": {"id": "end"}}]}
    })");
    file["normalizer"]["normalizers"][0]["precompiled_charsmap"] = base64(bytesIn(bytesIn(model, 3), 2));
    file["post_processor"]["special_tokens"]["end"]["ids"] = Description::array({ids["</s>"]});
    file["added_tokens"] = std::move(added);
    file["model"] = {{"type", "Unigram"}, {"unk_id", ids["<unk>"]}, {"vocab", pieces}};
    return file.dump();
}

}  // namespace equant::tokenizing
