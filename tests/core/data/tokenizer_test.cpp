#include "core/text/tokenizer.h"
#include "core/base/json.h"
#include "core/base/random.h"
#include "core/text/stages.h"
#include "tests/support/suite.h"

namespace equant::test {

/// The ids were worked out by hand from the format's description.
class TokenizerTest : public QObject {
    Q_OBJECT

    using Ids = std::vector<int64_t>;

    static Json bert() {
        return Json::parse(R"({"added_tokens": [{"id": 9, "content": "[MASK]", "special": true}],
            "normalizer": {"type": "BertNormalizer"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
            "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
            "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
                      "vocab": {"[UNK]": 0, "[CLS]": 1, "[SEP]": 2, "cafe": 3, "##s": 4, "!": 5, "猫": 6, "ca": 7, "##fes": 8}}})");
    }

    static Json bytePairs() {
        Json file = Json::parse(R"({"pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false},
            "model": {"type": "BPE", "vocab": {"bc": 256, "ab": 257, "Ġa": 258, "Ġabc": 259}, "merges": ["b c", ["a", "b"], "Ġ a", "Ġa bc"]}})");
        for (int byte = 0; byte < 256; ++byte) file["model"]["vocab"][tokenizing::byteSpellings()[byte]] = byte;
        return file;
    }

private Q_SLOTS:
    void wordPieceTakesTheLongestStart() {
        const Tokenizer tokenizer(bert().dump());
        QCOMPARE(tokenizer.encode("CAFÉS!猫猫\u200B cafex[MASK]").ids, (Ids{1, 3, 4, 5, 6, 6, 0, 9, 2}));
        QCOMPARE(tokenizer.decode(Ids{3, 4, 9, 7}), " cafes ca");
    }

    void aPairIsCutAtItsLongerText() {
        const Encoding encoding = Tokenizer(bert().dump()).encode("! ! ! ! !", "ca ca", {8});
        QCOMPARE(encoding.ids, (Ids{1, 5, 5, 5, 2, 7, 7, 2}));
        QCOMPARE(encoding.types, (Ids{0, 0, 0, 0, 0, 1, 1, 1}));
        QCOMPARE(Tokenizer(bert().dump()).encode("!", {}, {5, true}).mask, (Ids{1, 1, 1, 0, 0}));
    }

    void bytePairsMergeByRank() {
        QCOMPARE(Tokenizer(bytePairs().dump()).encode("abc abc  ab's").ids,
                 (Ids{'a', 256, 259, ' ', ' ', 257, '\'', 's'}));
    }

    void bytePairsLoseNothing() {
        const Tokenizer tokenizer(bytePairs().dump());
        const std::array<std::string, 10> parts{"a", "b", "c", " ", "\n", "é", "猫", "🙂", "'ll", "7"};
        Random random(1);
        for (int round = 0; round < 200; ++round) {
            std::string text;
            while (random.below(20) > 0) text += parts[random.below(parts.size())];
            QCOMPARE(tokenizer.decode(tokenizer.encode(text).ids), text);
        }
    }

    void unigramTakesTheBestSum() {
        const Tokenizer tokenizer(
            R"({"pre_tokenizer": {"type": "Metaspace", "replacement": "▁"}, "model": {"type": "Unigram", "unk_id": 0,
            "vocab": [["<unk>", 0], ["▁", -1], ["▁ab", -5], ["▁a", -2], ["b", -2], ["c", -4], ["bc", -3]]}})");
        QCOMPARE(tokenizer.encode("abc ab xyc").ids, (Ids{3, 6, 3, 4, 1, 0, 5}));
    }

    void anUnknownPartIsRefusedByName() {
        for (const char* stage : {"normalizer", "pre_tokenizer", "post_processor", "model"}) {
            Json file = bert();
            file[stage]["type"] = "Novel";
            const Diagnostic error = errorOf([&] { Tokenizer(file.dump()); });
            QCOMPARE(error.arguments, (std::vector<std::string>{stage, "Novel"}));
        }
        QCOMPARE(errorOf([] { Tokenizer(R"({"model": 3})"); }).code, "tokenizer-damaged");
    }
};

EQUANT_SUITE(TokenizerTest)

}  // namespace equant::test

#include "tokenizer_test.moc"
