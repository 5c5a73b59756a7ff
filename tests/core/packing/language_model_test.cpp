#include "core/base/folder.h"
#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/engine/folders.h"
#include "core/engine/language_texts.h"
#include "core/engine/resumption.h"
#include "core/packing/parts.h"
#include "core/store/project.h"
#include "tests/support/suite.h"
#include "tests/support/tiny_checkpoint.h"

namespace equant::test {

class LanguageModelTest : public QObject {
    Q_OBJECT

    struct Scene : Workbench {
        Document opened;
        DecoderInputs inputs = decoderInputsOf(*opened.graph, {}, *opened.description);

        explicit Scene(const TinyCheckpoint& checkpoint = TinyCheckpoint(0.1F))
            : opened(openModel(checkpoint.save(*this))) {}

        [[nodiscard]] Document run(Recipe recipe, const Context& context = {}) const {
            Random random(1);
            std::string texts;
            for (int word = 1; word <= 48 * 20; ++word)
                texts += fmt::format("w{}{}", random.below(64), word % 20 == 0 ? '\n' : ' ');
            recipe.data.path = write("texts.txt", texts);
            return runRecipe(opened, recipe, context);
        }
        [[nodiscard]] Feed feed() const { return inputs.feedOf(rowOfTokens({5, 9, 2, 7, 40, 63, 0, 1})); }
    };

    static double divergenceOf(const Document& document) {
        return document.evaluation->accuracy.task->figures.at(1).quantized;
    }

private Q_SLOTS:
    void stagesGiveWhatTheWholeModelDoes() {
        const Scene scene;
        const Tensor whole = Session(*scene.opened.graph).run(scene.feed()).at("logits");
        Tensor staged;
        runInStages(*scene.opened.graph, {scene.feed()}, [&](size_t, const Tensor& logits) { staged = logits; }, {});
        QCOMPARE(staged.shape(), whole.shape());
        for (size_t i = 0; i < whole.size(); ++i) COMPARE_NEAR(staged.floats()[i], whole.floats()[i], 1e-3);
    }

    void partsGiveWhatTheWholeExportDoes() {
        const Scene scene;
        const Document document = scene.run({.weights = Precision::Int4});
        const Path file = saveModel(lowerPacked(*document.graph, document.plan->packed), scene.path("m.onnx")).back();
        const Tensor whole = Session(loadModel(file).graph).run(scene.feed()).at("logits");
        for (const uint64_t limit : {2, 3000, 1 << 30}) {
            Context context;
            context.largeModelBytes = limit;
            Tensor parted;
            runInParts(file, {scene.feed()}, [&](size_t, const Tensor& logits) { parted = logits; }, context);
            Deviation deviation;
            deviation.add(whole, parted);
            QVERIFY(deviation.snrDb() > 40);
        }
    }

    void aModelBeyondTheLimitIsMeasuredAlikeWithoutBeingLoaded() {
        const Scene scene;
        const Recipe recipe{.weights = Precision::Int4};
        Context small;
        small.largeModelBytes = 3000;
        const Document whole = exportFolder(scene.run(recipe), scene.path("whole"), {});
        const Document parted = exportFolder(scene.run(recipe, small), scene.path("parted"), small);
        QVERIFY(!hasCode(whole.findings(), "not-timed") && hasCode(parted.findings(), "not-timed"));
        COMPARE_NEAR(divergenceOf(parted) / divergenceOf(whole), 1, 0.05);
    }

    void aDeferredTensorIsReadAnewUnlessItIsKept() {
        int reads = 0;
        const Tensor tensor =
            Tensor::deferred(DataType::Float, {1}, [&] { return Tensor::scalar(float(++reads)).bytes(); });
        QCOMPARE(tensor.byteSize(), 4);
        QCOMPARE(tensor.loaded().floats()[0], 1);
        QCOMPARE(tensor.floats()[0], 2);
        QCOMPARE(tensor.loaded().floats()[0], 2);
    }

    void theFolderHoldsWhatGenerationNeedsAndTheTableOnce() {
        const Scene scene;
        const Document document = exportFolder(scene.run({.weights = Precision::Int8, .activations = Precision::Float}),
                                               scene.path("out"), {});
        for (const char* name : {"genai_config.json", "tokenizer.json", "config.json"})
            QVERIFY(isFile(scene.path("out") / name));
        QVERIFY(!isFile(scene.path("out/model.safetensors.index.json")));
        QVERIFY(divergenceOf(document) < 0.05);
        const Graph exported = loadModel(scene.path("out/model.onnx")).graph;
        QCOMPARE(std::ranges::count_if(exported.constants,
                                       [](const auto& entry) {
                                           const bool isTable = entry.first.find("embed_tokens") != std::string::npos ||
                                                                entry.first.find("lm_head") != std::string::npos;
                                           return isTable && entry.second.size() == 64 * 32;
                                       }),
                 1);
    }

    void everyFormOfATiedTableLooksUpItsRows() {
        const Scene scene;
        Document document = scene.run({.optimize = Aim::Size});
        const std::string rows = scene.opened.graph->node("/model/embed_tokens/Gather").output();
        const Graph exact = scene.opened.graph->extract({rows});
        for (const auto& [precision, least] :
             {std::pair(Precision::Int4, 16), {Precision::Int8, 40}, {Precision::Dynamic, 35}}) {
            document.plan->packed.at("/lm_head/MatMul").precision = precision;
            document.plan->packed.at("/model/embed_tokens/Gather").precision = Precision::Int8;
            const double db =
                snrBetween(exact, lowerPacked(*document.graph, document.plan->packed).extract({rows}), {scene.feed()});
            QVERIFY(db > least && db < least + 15);
        }
    }

    void aBlockOfTheExportHasFewSmallKernels() {
        const Scene scene;
        const Document document = scene.run({.weights = Precision::Int8, .activations = Precision::Float});
        const Graph lowered = lowerPacked(*document.graph, document.plan->packed);
        const GraphIndex index(lowered);
        const auto count = [](const Graph& graph, const char* op) {
            return std::ranges::count(graph.nodes, op, &Node::op);
        };
        // Only the first normalization has no sum before it.
        QCOMPARE(count(lowered, "Sqrt"), 1);
        QCOMPARE(count(lowered, "SkipSimplifiedLayerNormalization"), count(*document.graph, "Sqrt") - 1);
        const std::string down = "/model/layers/0/mlp/down_proj/MatMul";
        QVERIFY(!document.plan->packed.at(down).inUse()->factors.isNull());
        QCOMPARE(index.node(down).input(0), document.graph->node(down).input(0));
        // A dozen roundings to 8 bits, of about 43 dB each, leave 32 dB.
        for (const std::string& name : {index.node(down).output(), std::string("logits")})
            QVERIFY(snrBetween(document.graph->extract({name}), lowered.extract({name}), {scene.feed()}) > 28);
    }

    void aBoundOnSizeIsKeptAndUsed() {
        const Scene scene;
        const Document small = verify(scene.run({.weights = Precision::Int4}));
        const Document large = verify(scene.run({.weights = Precision::Int8, .activations = Precision::Float}));
        QVERIFY(divergenceOf(large) < divergenceOf(small));
        const double most = double(small.evaluation->bytes + large.evaluation->bytes) / 2;
        const Document between = verify(scene.run({.goal = {.maxSize = most}}));
        QVERIFY(double(between.evaluation->bytes) <= most);
        QVERIFY(divergenceOf(between) < divergenceOf(small));
    }

    /// With silent attention, its first product cannot matter.
    void probesFindTheLayersThatMatter() {
        TinyCheckpoint checkpoint(0.1F);
        checkpoint.tensors["model.layers.0.self_attn.o_proj.weight"] = Tensor({32, 32}, std::vector<float>(1024));
        const PackedLayers layers = Scene(checkpoint).run({.optimize = Aim::Size}).plan->packed;
        QCOMPARE(layers.at("/model/layers/0/self_attn/qkv_proj/MatMul").divergence, 0.0);
        QVERIFY(layers.at("/lm_head/MatMul").divergence > 0);
    }

    void withoutDataTheModelWritesItsOwn() {
        const Scene scene;
        const Document document = verify(runRecipe(scene.opened, {}));
        QVERIFY(hasCode(document.findings(), "own-texts"));
        QVERIFY(document.evaluation->accuracy.samples > 0);
        const Document quick = verify(runRecipe(scene.opened, {.preset = Preset::Fast, .weights = Precision::Int4}));
        QVERIFY(hasCode(quick.findings(), "accuracy-unmeasured"));
    }

    void aSurveyGoesOnWhereItWasKilled() {
        const Scene scene;
        const SurveyState start{{scene.feed()}, {scene.feed()}};
        const SurveyOptions options{{Precision::Int4, Precision::Int8}};
        Survey whole(*scene.opened.graph, options);
        SurveyState expected = start;
        Resumption before(scene.path("resume"), "key", 0);
        while (!whole.isDone(expected)) {
            if (expected.stagesDone <= 4) before.keep(expected);
            whole.step(expected, {});
        }
        Survey again(*scene.opened.graph, options);
        SurveyState state = start;
        QVERIFY(!Resumption(scene.path("resume"), "other key").restore(state, again));
        QVERIFY(Resumption(scene.path("resume"), "key").restore(state, again));
        QCOMPARE(state.stagesDone, 4);
        while (!again.isDone(state)) again.step(state, {});
        for (const auto& [name, layer] : expected.layers) {
            QVERIFY(state.layers.at(name).forms[0].codes == layer.forms[0].codes);
            QCOMPARE(state.layers.at(name).divergence, layer.divergence);
        }
    }

    void aProjectAndARecipeGiveTheSameModel() {
        const Scene scene;
        const Document document =
            applyEdit(scene.run({.optimize = Aim::Size}), edits::Dequantize{{"/model/layers/0/mlp/down_proj/MatMul"}});
        const auto logitsOf = [&](const Document& one) {
            return Session(lowerPacked(*one.graph, one.plan->packed)).run(scene.feed()).at("logits");
        };
        QCOMPARE(document.plan->precisionOf(document.graph->node("/model/layers/0/mlp/down_proj/MatMul")),
                 Precision::Float);
        saveProject(document, scene.path("a.equant"));
        QVERIFY(logitsOf(loadProject(scene.path("a.equant"))) == logitsOf(document));
        QVERIFY(logitsOf(runRecipe(scene.opened, document.recipe)) == logitsOf(document));
    }

    void theReportShowsBothReplies() {
        const Scene scene;
        QCOMPARE(showOutputs(verify(scene.run({}))).at(0).panes.back().title, "Quantized reply");
    }
};

EQUANT_SUITE(LanguageModelTest)

}  // namespace equant::test

#include "language_model_test.moc"
