#include "core/base/json.h"
#include "core/data/audio/audio.h"
#include "core/data/description/model_folder.h"
#include "core/data/formats/texts.h"
#include "core/engine/comparing.h"
#include "core/engine/engine.h"
#include "tests/core/data/fixtures.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <numbers>

namespace equant::test {

class SequencesTest : public QObject {
    Q_OBJECT

    static constexpr const char* kLetters = R"({"pre_tokenizer": {"type": "WhitespaceSplit"},
        "model": {"type": "WordPiece", "unk_token": "?", "vocab": {"?": 0, "a": 1, "b": 2, "c": 3}}})";

    static std::vector<float> tone(double hertz, int rate, size_t count) {
        std::vector<float> wave(count);
        for (size_t i = 0; i < count; ++i)
            wave[i] = float(0.5 * std::sin(2 * std::numbers::pi * hertz * double(i) / rate));
        return wave;
    }

    /// Floats in two equal channels.
    static std::string wav(const std::vector<float>& wave, uint32_t rate) {
        const auto bytes = [](auto value) { return std::string(reinterpret_cast<const char*>(&value), sizeof value); };
        std::string data;
        for (const float value : wave) data += bytes(value) + bytes(value);
        return "RIFF" + bytes(uint32_t(36 + data.size())) + "WAVEfmt " + bytes(16) + bytes(0x20003) + bytes(rate) +
               bytes(rate * 8) + bytes(0x200008) + "data" + bytes(uint32_t(data.size())) + data;
    }

    /// Gives the sum of all frames so far, each times `gain`.
    static Graph summing(float gain) {
        ModelBuilder b;
        const std::string scaled = b.node("Mul", {b.input("x", {1, 4}), b.scalar(gain)});
        b.graph().nodes.push_back({"add", "Add", {scaled, b.input("sum", {1, 4})}, {"sum_out"}});
        return b.finish({b.node("ReduceMax", {"sum_out"}), "sum_out"});
    }

    /// A decoder whose cache holds the tokens' embeddings, and whose logits follow from the sum of those.
    static Graph decoder() {
        ModelBuilder b;
        const std::string embedded =
            b.node("Gather", {b.weights({4, 32}), b.input("input_ids", {1, kUnknownSize}, DataType::Int64)});
        const std::string past = b.input("past_key_values.0.key", {kUnknownSize, kUnknownSize, 32});
        b.graph().nodes.push_back({"cache", "Concat", {past, embedded}, {"present.0.key"}, {{"axis", int64_t(1)}}});
        const std::string sums = b.node("Add", {b.node("CumSum", {embedded, b.constant(Tensor::scalar(int64_t(1)))}),
                                                b.node("ReduceSum", {past, b.integers({1})})});
        b.graph().nodes.push_back({"head", "MatMul", {b.node("Tanh", {sums}), b.weights({32, 4})}, {"logits"}});
        return b.finish({"logits", "present.0.key"});
    }

private Q_SLOTS:
    void everyFormOfTextsGivesTheSameSamples() {
        for (const auto& [ending, content] :
             {std::pair(".csv", "idx,Sentence,label\r\n0,\"ﬁne, \"\"a\"\"\",1\r\n1,no,0\r\n"),
              {".csv", "\"ﬁne, \"\"a\"\"\";1\nno;0"},
              {".tsv", "label\ttext\n1\tﬁne, \"a\"\n\n0\tno\n"},
              {".jsonl", "{\"text\": \"ﬁne, \\\"a\\\"\", \"label\": 1}\n{\"label\": 0, \"text\": \"no\"}\n"}}) {
            const std::vector<TextSample> samples = parseTexts(content, ending).samples;
            QCOMPARE(samples.size(), 2);
            QCOMPARE(samples[0].text, "ﬁne, \"a\"");
            QCOMPARE(samples[1].label, "0");
        }
        QCOMPARE(parseTexts("premise,hypothesis\na,b\n", ".csv").samples.at(0).second, "b");
        QCOMPARE(parseTexts(";", ".csv").samples.at(0).text, ";");
        QCOMPARE(errorOf([] { parseTexts("one,two\na,b\n", ".csv"); }).code, "text-column");
        QCOMPARE(errorOf([] { parseTexts("text,label\na, b,1\n", ".csv"); }).code, "uneven-row");
    }

    void textsArePaddedOnlyForAModelThatNeedsIt() {
        const Workbench bench;
        Json tokenizer = Json::parse(kLetters);
        tokenizer["padding"]["strategy"]["Fixed"] = 4;
        const auto idsFor = [&](int64_t length, bool hasMask) {
            ModelBuilder b;
            Names outputs{b.node("Neg", {b.input("input_ids", {1, length}, DataType::Int64)})};
            if (hasMask) outputs.push_back(b.node("Neg", {b.input("attention_mask", {1, length}, DataType::Int64)}));
            const Samples samples = opened({bench.write("texts.txt", "a b\n")}, b.finish(outputs),
                                           {.tokenizer = bench.write("t.json", tokenizer.dump())});
            return samples.load(0).at("input_ids").toIntegers();
        };
        QCOMPARE(idsFor(kUnknownSize, true), (Shape{1, 2}));
        QCOMPARE(idsFor(kUnknownSize, false), (Shape{1, 2, 0, 0}));
        QCOMPARE(idsFor(3, true), (Shape{1, 2, 0}));
    }

    void aRecordingIsMixedAndResampled() {
        const Workbench bench;
        const std::vector<float> got = readAudio(bench.write("a.wav", wav(tone(440, 44100, 44100), 44100)), 16000);
        const std::vector<float> expected = tone(440, 16000, 16000);
        QCOMPARE(got.size(), expected.size());
        for (size_t i = 1000; i < 15000; ++i) COMPARE_NEAR(got[i], expected[i], 1e-4);
        QCOMPARE(errorOf([&] { readAudio(bench.write("b.wav", "no sound"), 16000); }).code, "bad-audio");
    }

    /// The values are those of Transformers' WhisperFeatureExtractor for the same tone.
    void logMelIsWhispers() {
        const Tensor features = logMelOf(tone(440, 16000, 16000), {.frames = 3000});
        for (const auto& [band, frame, expected] :
             {std::tuple(11, 50, 1.43820), {9, 50, 1.15939}, {60, 0, 0.09688}, {3, 100, 0.85730}, {40, 2000, -0.56180}})
            COMPARE_NEAR(features.floats()[band * 3000 + frame], expected, 1e-4);
    }

    /// The values are those of kaldi-native-fbank for the same sweep.
    void filterBanksAreKaldis() {
        std::vector<float> sweep(4000);
        for (size_t i = 0; i < sweep.size(); ++i) sweep[i] = float(0.25 * std::sin(double(i * i) * 1e-4));
        const Tensor banks = filterBanksOf(sweep, {AudioForm::FilterBanks});
        QCOMPARE(banks.shape(), (Shape{23, 80}));
        for (const auto& [frame, band, expected] :
             {std::tuple(0, 0, 18.6785), {5, 15, 23.3224}, {12, 30, 23.5746}, {22, 45, 14.0598}})
            COMPARE_NEAR(banks.floats()[frame * 80 + band], expected, 2e-3);
    }

    void aRecordingThatIsCutShortIsRefused() {
        const Workbench bench;
        const Path file = bench.write("a.wav", wav(tone(440, 16000, 16000), 16000).substr(0, 9000));
        QCOMPARE(errorOf([&] { readAudio(file, 16000); }).code, "truncated-file");
    }

    void noRowOfTextsIsDroppedInSilence() {
        QCOMPARE(parseTexts("text\tlabel\n\"a\t1\nb\t0\nc\"\t1\n", ".tsv").samples.size(), 3);
        QVERIFY(hasCode(parseTexts("text,label\na,1\n,0\n", ".csv").findings, "rows-without-text"));
        const Texts totalled = parseTexts("query,passage,label\na,b,1\na,c,0\nTotal,,1\n", ".csv");
        QCOMPARE(totalled.samples.size(), 2);
        QVERIFY(hasCode(totalled.findings, "rows-without-text"));
        QCOMPARE(errorOf([] { parseTexts("{\"text\": \"a\"}\n{\"x\": \"b\", \"y\": \"c\"}", ".jsonl"); }).code,
                 "text-column");
    }

    void aSpectrumTurnsBackIntoItsWave() {
        ModelBuilder b;
        const Tensor wave = b.random({640});
        const std::vector<float> back = inverseStftOf(stftOf(wave.floats(), 64));
        QCOMPARE(back.size(), 640);
        for (size_t i = 0; i < back.size(); ++i) COMPARE_NEAR(back[i], wave.floats()[i], 1e-5);
    }

    void eachModelGetsItsOwnState() {
        const Workbench bench;
        const Recipe recipe{.data = {bench.write("a.wav", wav(std::vector<float>(12, 0.25F), 16000))}};
        const Samples samples = opened(recipe.data, summing(1));
        QCOMPARE(samples.run(Session(summing(2)), samples.load(0), false, {}).begin()->second.toFloats(),
                 (std::vector{0.5F, 1.F, 1.5F}));
        const Samples steps = samples.steps(Session(summing(1)), {});
        QCOMPARE(steps.size(), 3);
        QCOMPARE(steps.load(2).at("sum").floats()[0], 0.5F);
        // With the float model's state at each step, the error would not add up to a tenth.
        COMPARE_NEAR(compareModels(bench.save(summing(1)), bench.save(summing(1.1F), "other.onnx"), recipe, false)
                         .accuracy.worstSnrDb(),
                     20, 1e-3);
        QCOMPARE(errorOf([&] { opened(recipe.data, summing(1), {.state = {"y=sum"}}); }).code, "bad-state");
    }

    void stepsThroughACacheGiveTheLogitsOfOneRun() {
        const Workbench bench;
        const Graph model = decoder();
        const Samples samples = opened({bench.write("texts.txt", "a b c a a b c c\n")}, model,
                                       {.tokenizer = bench.write("t.json", kLetters)});
        Feed whole = samples.load(0);
        QCOMPARE(whole.at("input_ids").toIntegers(), (Shape{1, 2, 3, 1, 1, 2, 3, 3}));
        const Tensor stepped = samples.run(Session(model), whole, true, {}).at("logits");
        whole["past_key_values.0.key"] = Tensor({1, 0, 32}, std::vector<float>());
        Deviation deviation;
        deviation.add(Session(model).run(whole).at("logits"), stepped);
        QVERIFY(deviation.snrDb() > 100);
    }

    void aFolderComesOutAsAFolder() {
        const Workbench bench;
        std::filesystem::create_directory(bench.path("in"));
        bench.write("in/tokenizer.json", kLetters);
        bench.write("in/config.json", "{}");
        bench.write("in/modules.json", R"([{"path": "1_Pooling"}])");
        bench.write("in/1_Pooling/config.json", "{}");
        Document document = openModel(bench.save(decoder(), "in/model.onnx").parent_path());
        document = runRecipe(
            document, {.data = {bench.write("texts.txt", "a b c a\nb b a c a b\nc a\na a a b\nb c\nc c b a b\n")}});
        const Evaluation evaluation = exportFolder(document, bench.path("out"), {}).evaluation.value();
        QCOMPARE(evaluation.accuracy.task.value().figures[0].metric, "perplexity");
        QVERIFY(std::abs(evaluation.accuracy.drop().value()) < 5);
        QVERIFY(evaluation.latency.value().quantizedTokenMs);
        QVERIFY(exists(bench.path("out/model.onnx")) && readFile(bench.path("out/tokenizer.json")) == kLetters);
        QVERIFY(exists(bench.path("out/1_Pooling/config.json")));

        bench.write("mine/config.json", "my own");
        QCOMPARE(errorOf([&] { exportFolder(document, bench.path("mine"), {}); }).code, "overwrites-file");
        QCOMPARE(readFile(bench.path("mine/config.json")), "my own");
    }
};

EQUANT_SUITE(SequencesTest)

}  // namespace equant::test

#include "sequences_test.moc"
