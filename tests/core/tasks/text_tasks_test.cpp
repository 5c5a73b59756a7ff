#include "core/data/formats/texts.h"
#include "core/engine/comparing.h"
#include "core/goals/ruling.h"
#include "core/tasks/entities.h"
#include "core/tasks/text_metrics.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class TextTasksTest : public QObject {
    Q_OBJECT

    /// A model that looks up a row for each of the tokens ?, |, ann, ##a, oslo and in.
    struct Scene : Workbench {
        ModelBuilder b;

        std::string lookUp(int64_t width, const std::vector<float>& rows) {
            if (b.graph().inputs.empty()) b.input("input_ids", {1, kUnknownSize}, DataType::Int64);
            return b.node("Gather", {b.constant(Tensor({6, width}, rows)), "input_ids"});
        }
        std::string named(const std::string& name, const std::string& op, Names inputs, Attributes attributes = {}) {
            b.graph().nodes.push_back({name, op, std::move(inputs), {name}, std::move(attributes)});
            return name;
        }
        void finish(const Names& outputs, const std::string& config = "{}") {
            std::ignore = save(b.finish(outputs));
            write("config.json", config);
            write("tokenizer.json",
                  R"({"normalizer": {"type": "BertNormalizer"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
                "post_processor": {"type": "BertProcessing", "cls": ["|", 1], "sep": ["|", 1]},
                "model": {"type": "WordPiece", "unk_token": "?", "vocab": {"?": 0, "|": 1, "ann": 2, "##a": 3, "oslo": 4, "in": 5}}})");
        }
        [[nodiscard]] TaskResult judge(const std::string& file, const std::string& content, size_t tokens = 0) const {
            const Recipe recipe{.data = {write(file, content)}, .sequence = {.maxTokens = tokens}};
            return compareModels(path("model.onnx"), path("model.onnx"), recipe, false).accuracy.task.value();
        }
    };

private Q_SLOTS:
    void entitiesAreReadAsConllDoes() {
        const std::vector<Entity> expected{{"A", 0, 1}, {"A", 2, 2}, {"B", 3, 4}, {"B", 5, 5}, {"A", 7, 7}};
        QVERIFY(entitiesIn({"B-A", "I-A", "B-A", "I-B", "E-B", "I-B", "O", "S-A"}) == expected);
    }

    /// Each sentence's closest tag leads by 1, and the noise takes 0.01 of that. Of 16 sentences, the nearest 4 lie
    /// within 1, so 100 × (4 / 16) / 1 × 0.01 / 2 per cent are expected to flip.
    void rareChangesAreEstimatedFromTheMargins() {
        const auto tagger = [](Scene& scene, float score) {
            scene.finish(
                {scene.named("logits", "Identity", {scene.lookUp(2, {5, 0, 5, 0, 1, score, 5, 0, 5, 0, 5, 0})})},
                R"({"id2label": {"0": "O", "1": "B-PER"}})");
        };
        Scene exact;
        Scene noisy;
        tagger(exact, 2);
        tagger(noisy, 1.99F);
        std::string sentences = "Ann B-PER\n";
        for (int length = 1; length < 16; ++length) {
            sentences += "\nAnn B-PER\n";
            for (int word = 0; word < length; ++word) sentences += "in O\n";
        }
        const Recipe recipe{.data = {exact.write("a.conll", sentences)}};
        const Accuracy accuracy =
            compareModels(exact.path("model.onnx"), noisy.path("model.onnx"), recipe, false).accuracy;
        COMPARE_NEAR(accuracy.expectedFlips.value(), 0.125, 1e-4);
        QVERIFY(ruleOn(accuracy, {.bounds = {{kMaxDrop, 1}}}).isMet());
    }

    void taggedWordsAreJudgedByTheirFirstTokens() {
        Scene scene;
        scene.finish({scene.named("logits", "Identity",
                                  {scene.lookUp(3, {1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 1, 0, 0})})},
                     R"({"id2label": {"0": "O", "1": "B-PER", "2": "B-LOC"}})");
        // It finds Anna, Oslo and Ann. Of these two are right, and there are four.
        for (const auto& [file, content] :
             {std::pair("a.txt",
                        "-DOCSTART- -X- O\r\n\r\nAnna B-NP B-PER\r\nin B-PP O\r\nOslo B-NP B-LOC\r\n\r\nAnn B-NP "
                        "B-LOC\r\nBob B-NP B-PER\r\n"),
              {"b.tsv", "# id = 1\n1\tAnna\tB-PER\n2\tin\tO\n3\tOslo\tB-LOC\n\n1\tAnn\tB-LOC\n2\tBob\tB-PER"},
              {"c.json",
               "{\"tokens\": [\"Anna\", \"in\", \"Oslo\"], \"ner_tags\": [1, 0, 2]}\n{\"tokens\": [\"Ann\", \"Bob\"], "
               "\"ner_tags\": [2, 1]}"}}) {
            const TaskResult result = scene.judge(file, content);
            QCOMPARE(result.name, "token-classification");
            COMPARE_NEAR(result.figures[0].ofFloat, 200.0 * 2 / 7, 1e-9);
            COMPARE_NEAR(result.figures[2].ofFloat, 50, 1e-9);
        }
        QCOMPARE(errorOf([&] { std::ignore = scene.judge("d.conll", "Anna B-GENE\nin O\n"); }).code, "labels-unfit");
        QCOMPARE(errorOf([&] { std::ignore = scene.judge("e.txt", "a O\nb O\nc\nd O\ne B-PER\n"); }).arguments.at(0),
                 "3");
    }

    void anAnswerIsCutFromItsContextInAnyWindow() {
        Scene scene;
        const auto pointer = [&](const char* name, const std::vector<float>& scores) {
            return scene.named(name, "Flatten", {scene.lookUp(1, scores)});
        };
        scene.finish({pointer("start_logits", {0, 0, 5, 0, 0, 0}), pointer("end_logits", {0, 0, 0, 0, 5, 0})});
        // It answers "Ánna, in Oslo", which has two of the second question's three words.
        const TaskResult result = scene.judge(
            "squad.json", R"({"data": [{"paragraphs": [{"context": "x x x x x x x x x x x x (Ánna, in Oslo) x", "qas": [
            {"question": "in?", "answers": [{"text": "x"}, {"text": "the Ánna in Oslo"}]}, {"question": "x", "answers": [{"text": "x in Oslo"}]}]}]}]})",
            16);
        COMPARE_NEAR(result.figures[0].ofFloat, (100 + 200.0 / 3) / 2, 1e-9);
        COMPARE_NEAR(result.figures[1].ofFloat, 50, 1e-9);
    }

    void passagesAreRankedWithinTheirQueries() {
        Scene scene;
        scene.finish({scene.named("logits", "ReduceSum", {scene.lookUp(1, {0, 0, 3, 0, 2, 1}), scene.b.integers({1})},
                                  {{"keepdims", int64_t(0)}})});
        const TaskResult result =
            scene.judge("a.csv", "query,text,label\nx,in,2\ny,ann,1\nx,ann,0\nx,oslo,1\ny,in,0\n");
        COMPARE_NEAR(result.figures[0].ofFloat, 75, 1e-9);
        const double second = 1 / std::log2(3);
        COMPARE_NEAR(result.figures[1].ofFloat, 50 + 50 * (second + 1) / (2 + second), 1e-9);
        QCOMPARE(errorOf([&] { std::ignore = scene.judge("b.csv", "query,passage,label\nx,in,good\nx,ann,0\n"); }).code,
                 "labels-unfit");
    }

    void anEmbeddingSearchesAllPassages() {
        Scene scene;
        scene.finish(
            {scene.named("last_hidden_state", "Identity", {scene.lookUp(2, {0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 1})})});
        // The passages point at (1, 1) and (3, 1), so each query is nearer to the other's.
        COMPARE_NEAR(scene.judge("a.csv", "query,passage\nann,in\noslo,ann ann in\n").figures[0].ofFloat, 50, 1e-9);
    }

    void textMetricsFollowTheirDefinitions() {
        // Of single letters 2 of 3 and 2 of 2 agree, and of pairs 1 of 2 and 1 of 1. The right text has no longer runs.
        COMPARE_NEAR(chrF(countCharacterRuns("a bc", "ab")), 500 * (7.0 / 12) / (4 * 7.0 / 12 + 1), 1e-9);
        // Five words against six: 4 of 5, 3 of 4, 2 of 3 and 1 of 2 runs agree.
        COMPARE_NEAR(bleu(countWordRuns("it costs 3.5, x", "it costs 3.5 , or so")),
                     100 * std::pow(0.2, 0.25) * std::exp(-0.2), 1e-9);
        COMPARE_NEAR(rougeL("A b, c d", "a x c"), 200.0 * 2 / 7, 1e-9);
        COMPARE_NEAR(scoreAnswer("", {}).exact, 100, 0);
    }

    void aModelThatWritesGetsSourcesAndTargets() {
        for (const auto& [ending, content] : {std::pair(".csv", "id;target;source\n1;eins;one two\n"),
                                              {".txt", "en\tde\none two\teins\n"},
                                              {".json", R"([{"article": "one two", "highlights": "eins"}])"}}) {
            const std::vector<TextSample> samples = parseTexts(content, ending, {.writes = true}).samples;
            QCOMPARE(samples.size(), 1);
            QCOMPARE(samples[0].text, "one two");
            QCOMPARE(samples[0].target, "eins");
        }
    }

    void labelsThatCannotBeUsedAreRefused() {
        QCOMPARE(errorOf([] { parseTexts(R"({"translation": {"en": "a", "de": "b"}})", ".jsonl"); }).code,
                 "text-column");
        QCOMPARE(errorOf([] { parseTexts(R"({"tokens": ["a"], "ner_tags": []})", ".jsonl"); }).code, "uneven-tags");
        QCOMPARE(errorOf([] { parseTexts("question,context,answers\na,b,{'text': ['b']}\n", ".csv"); }).code,
                 "list-in-cell");
        QCOMPARE(errorOf([] { parseTexts(std::string(99, '[') + std::string(99, ']'), ".json"); }).code,
                 "bad-json-line");
    }

    void aConversationIsOneText() {
        QCOMPARE(
            parseTexts(R"({"messages": [{"role": "user", "content": "a"}, {"content": [{"text": "b"}]}]})", ".jsonl")
                .samples.at(0)
                .text,
            "a\nb");
    }
};

EQUANT_SUITE(TextTasksTest)

}  // namespace equant::test

#include "text_tasks_test.moc"
