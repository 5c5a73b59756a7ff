#include "core/base/json.h"
#include "core/checkpoint/architecture.h"
#include "core/checkpoint/conversion.h"
#include "core/checkpoint/safetensors.h"
#include "core/graph/model_file.h"
#include "tests/support/suite.h"
#include "tests/support/tiny_checkpoint.h"

#include <cmath>

namespace equant::test {

class CheckpointTest : public QObject {
    Q_OBJECT

    static Settings settingsIn(const char* text) { return {nlohmann::json::parse(text), "config.json"}; }

    static Graph built(const TinyCheckpoint& checkpoint) {
        const Workbench bench;
        Delivery delivery;
        const Path model = convertCheckpoint(checkpoint.save(bench), bench.path("built"), delivery).at(0);
        delivery.commit();
        return loadModel(model).graph;
    }

    static Feed feedOf(const Shape& tokens, const Feed& earlier = {}) {
        Feed feed{{"input_ids", Tensor({1, std::ssize(tokens)}, tokens)}};
        for (const std::string kind : {".0.key", ".0.value"})
            feed["past_key_values" + kind] =
                earlier.empty() ? Tensor({1, 1, 0, 16}, std::vector<float>()) : earlier.at("present" + kind);
        const int64_t total = std::ssize(tokens) + feed.at("past_key_values.0.key").shape()[2];
        feed["attention_mask"] = Tensor({1, total}, Shape(total, 1));
        return feed;
    }

private Q_SLOTS:
    void withSilentLayersTheLogitsAreTheTablesProducts() {
        for (const bool isGemma : {false, true}) {
            TinyCheckpoint checkpoint(0);
            checkpoint.config["model_type"] = isGemma ? "gemma" : "llama";
            std::vector<float> table(size_t(64) * 32);
            std::fill_n(table.begin(), 32, 3.F);
            table[32] = 2;
            checkpoint.tensors["model.embed_tokens.weight"] = Tensor({64, 32}, table).cast(DataType::BFloat16);
            const std::vector<float> logits = Session(built(checkpoint)).run(feedOf({0})).at("logits").toFloats();
            // The first row is normalized to ones. Gemma's gains of 1 count as 2.
            COMPARE_NEAR(logits[0], isGemma ? 192 : 96, 1e-3);
            COMPARE_NEAR(logits[1], isGemma ? 4 : 2, 1e-3);
        }
    }

    void aStepWithTheCacheEqualsTheWholeText() {
        const Session model(built(TinyCheckpoint()));
        const Tensor whole = model.run(feedOf({5, 9, 2, 7})).at("logits").row(0).row(3);
        const Tensor step = model.run(feedOf({7}, model.run(feedOf({5, 9, 2})))).at("logits");
        for (size_t i = 0; i < whole.size(); ++i) COMPARE_NEAR(step.floats()[i], whole.floats()[i], 1e-4);
    }

    void aWindowHidesEarlierTokens() {
        TinyCheckpoint checkpoint;
        checkpoint.config.update({{"model_type", "mistral"}, {"sliding_window", 2}});
        const Session model(built(checkpoint));
        const auto lastOf = [&](const Shape& tokens) { return model.run(feedOf(tokens)).at("logits").row(0).row(2); };
        QVERIFY(lastOf({1, 9, 2}) == lastOf({30, 9, 2}));
        QVERIFY(lastOf({1, 9, 2}) != lastOf({1, 30, 2}));
    }

    void rotationsFollowTheirDefinitions() {
        // With a base of 256, each of the eight pairs is half as fast as the one before.
        const auto speedsOf = [](const char* text) {
            return rotationOf(settingsIn(text).over(settingsIn(R"({"rope_theta": 256})")), 16, 400).speeds;
        };
        COMPARE_NEAR(speedsOf("{}")[3], 0.125, 1e-7);
        COMPARE_NEAR(speedsOf(R"({"type": "linear", "factor": 4})")[1], 0.125, 1e-7);
        // Within 100 positions, the pairs 1, 3 and 5 make 7.96, 1.99 and 0.5 turns.
        const auto llama3 =
            speedsOf(R"({"rope_type": "llama3", "factor": 4, "original_max_position_embeddings": 100})");
        COMPARE_NEAR(llama3[1], 0.5, 1e-7);
        COMPARE_NEAR(llama3[3], 0.125 * (0.3298 + 0.6702 / 4), 1e-5);
        COMPARE_NEAR(llama3[5], 0.03125 / 4, 1e-7);
        COMPARE_NEAR(rotationOf(settingsIn(R"({"rope_type": "yarn", "factor": 4})"), 16, 400).gain, 1.13863, 1e-5);
    }

    void whatCannotBeBuiltIsRefusedByName() {
        const auto refusal = [](const std::function<void(TinyCheckpoint&)>& change) {
            TinyCheckpoint checkpoint;
            change(checkpoint);
            return QString::fromStdString(errorOf([&] { built(checkpoint); }).text());
        };
        QVERIFY(refusal([](auto& one) { one.config["model_type"] = "mamba"; }).contains("'mamba'"));
        QVERIFY(refusal([](auto& one) { one.config["rope_scaling"] = {{"rope_type", "new"}}; }).contains("rope_type"));
        QVERIFY(refusal([](auto& one) { one.config["num_hidden_layers"] = 1e9; }).contains("num_hidden_layers"));
        QVERIFY(refusal([](auto& one) { one.config["intermediate_size"] = 50; }).contains("gate_proj.weight"));
        QVERIFY(refusal([](auto& one) { one.tensors.erase("model.norm.weight"); }).contains("model.norm.weight"));
        QVERIFY(refusal([](auto& one) { one.tensors["score.weight"] = Tensor::scalar(1.F); }).contains("score.weight"));
    }

    void aHeaderIsNeverTrusted() {
        const std::string whole = safetensorsOf({{"a", Tensor::list(std::vector{1.F, 2.F})}});
        QCOMPARE(parseSafetensors(Bytes::of(whole)).at("a").toFloats(), (std::vector{1.F, 2.F}));
        for (size_t length = 0; length < whole.size(); ++length)
            QCOMPARE(errorOf([&] { parseSafetensors(Bytes::of(whole.substr(0, length))); }).code, "bad-safetensors");
        for (const char* shape : {"[9]", "[-]", "2  "}) {
            const std::string damaged = std::string(whole).replace(whole.find("[2]"), 3, shape);
            QCOMPARE(errorOf([&] { parseSafetensors(Bytes::of(damaged)); }).code, "bad-safetensors");
        }
    }

    void theBuiltModelTakesEveryStep() {
        const Graph model = built(TinyCheckpoint());
        std::vector<Feed> feeds;
        for (int64_t i = 0; i < 24; ++i) feeds.push_back(feedOf({i, i * 7 % 64, i * 11 % 64, 63 - i, 5, i * 3 % 64}));
        const Workbench bench;
        const Document document = bench.quantize(model, feeds, {});
        QVERIFY(!hasCode(document.findings(), "step-failed"));
        QCOMPARE(document.plan->integerLayers(*document.graph), 6);
        QVERIFY(snrBetween(model, bench.exported(document), feeds) > 25);
    }
};

EQUANT_SUITE(CheckpointTest)

}  // namespace equant::test

#include "checkpoint_test.moc"
