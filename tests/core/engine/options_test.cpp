#include "core/base/json.h"
#include "core/steps/recipe_changes.h"
#include "core/steps/recipe_checks.h"
#include "core/store/project.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

namespace equant::test {

class OptionsTest : public QObject {
    Q_OBJECT

    QString idleIn(const Recipe& recipe, Purpose purpose = Purpose::Quantize) const {
        QStringList keys;
        for (const Diagnostic& finding : idleSettings(recipe, purpose, m_model, Samples(m_feeds)))
            keys << QString::fromStdString(finding.arguments[0]);
        return keys.join(' ');
    }

    ModelBuilder m_builder;
    Graph m_model = smallCnn(m_builder);
    std::vector<Feed> m_feeds = m_builder.feeds(1);

private Q_SLOTS:
    void aSettingWithoutEffectIsNamed_data() {
        QTest::addColumn<QString>("text");
        QTest::addColumn<QString>("keys");
        const auto row = [](const char* text, const char* keys) { QTest::newRow(text) << text << keys; };
        row(R"("evaluationData": {"labels": "l.csv"})", "evaluationData.labels");
        row(R"("preprocessing": {"mean": [5], "fit": "crop"})", "preprocessing");
        row(R"("calibrator": "kl", "percentile": 99)", "percentile");
        row(R"("calibrator": "percentile", "percentile": 99)", "");
        row(R"("calibrator": "kl", "activations": "float")", "calibrator");
        row(R"("blockSize": 64)", "blockSize");
        row(R"("blockSize": 64, "weights": "int4", "activations": "float")", "");
        row(R"("preset": "fast", "equalize": {"rounds": 2})", "equalize.rounds");
        row(R"("equalize": {"method": "off"})", "");
        row(R"("equalize": {"method": "dfq", "rounds": 2, "lossThreshold": 0.5})", "equalize.lossThreshold");
        row(R"("split": {"threshold": 2})", "split.threshold");
        row(R"("training": {"epochs": 9})", "training.epochs");
        row(R"("training": {"epochs": 9}, "edits": [{"kind": "run-step", "step": "train"}])", "");
        row(R"("preset": "fast", "activations": "int8", "seed": 4, "goal": {"timeLimit": 9})", "seed goal.timeLimit");
        row(R"("steps": {"calibrate": false})", "steps.calibrate");
        row(R"("edits": [{"kind": "restore", "threshold": 1, "inputs": []}])", "threshold");
    }
    void aSettingWithoutEffectIsNamed() {
        QFETCH(QString, text);
        QTEST(idleIn(parseRecipe("{" + text.toStdString() + "}")), "keys");
    }

    void defaultsAreNeverRemarkedOn() {
        for (const Purpose purpose : {Purpose::Quantize, Purpose::Transform, Purpose::Collect, Purpose::Compare})
            QCOMPARE(idleIn(parseRecipe(recipeText({})), purpose), "");
        QCOMPARE(idleIn({.keepFloat = {"head"}}, Purpose::Collect), "keepFloat");
    }

    void everyOptionTakesWhatItShows() {
        for (const Option& option : optionsOf({})) {
            Names other = option.choices.empty() ? Names{"7"} : Names{option.choices.back()};
            if (option.kind == Option::Kind::Switch) other = {option.value[0] == "true" ? "false" : "true"};
            Recipe recipe;
            setOption(recipe, option.key, other);
            QCOMPARE(optionOf(parseRecipe(recipeText(recipe)), option.key).value, other);
            setOption(recipe, option.key, option.value);
            QVERIFY2(recipe == Recipe() && !option.label.help.empty(), option.key.c_str());
        }
    }

    void aValueThatIsNoNumberIsRefused() {
        Recipe recipe;
        QCOMPARE(errorOf([&] { setOption(recipe, "samples", {"-1"}); }).code, "wrong-json-type");
        setOption(recipe, "preprocessing.mean", {"1", "nan"});
        QCOMPARE(errorOf([&] { validate(recipe); }).arguments.at(0), "preprocessing.mean");
    }

    void anEditKeepsTheKeysOfVersion1() {
        QCOMPARE(
            toJson(Edit(edits::RunStep{"smooth"})).dump(),
            R"({"kind":"run-step","nodes":[],"tensors":[],"inputs":[],"outputs":[],"widenings":[],"step":"smooth"})");
    }

    void laterWorkDoesNotReadTheReports() {
        const Workbench bench;
        ModelBuilder b;
        const Graph model = smallCnn(b, 100);
        Document document =
            bench.quantize(model, b.feeds(32), {.weights = Precision::Int4, .steps = {{"balance-rounding", false}}});
        QVERIFY(document.refinements.correctsBias);
        document.steps.clear();
        document = applyEdit(document, edits::SplitLayer{{"third"}});
        QVERIFY(!document.plan->node("third")->biasShift.empty());
        Recipe other = document.recipe;
        other.options.edit<EqualizeOptions>().rounds = 1;
        QVERIFY(!loneStep(document, other, steps().at(kEqualizeStep)).edit);
        QVERIFY(loneStep(document, document.recipe, steps().at(kEqualizeStep)).edit);
    }
};

EQUANT_SUITE(OptionsTest)

}  // namespace equant::test

#include "options_test.moc"
