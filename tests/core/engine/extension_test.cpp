#include "core/analysis/estimates.h"
#include "core/graph/model_file.h"
#include "core/runtime/runtime.h"
#include "core/spelling/spellings.h"
#include "core/steps/option_group.h"
#include "core/store/recipe_file.h"
#include "tests/support/suite.h"
#include "tests/support/workbench.h"

#include <atomic>

namespace equant::test {

struct StretchOptions {
    static constexpr const char* kKey = "stretch";
    double rangeFactor = 1;

    bool operator==(const StretchOptions&) const = default;
    void fields(auto& field) {
        field("rangeFactor", rangeFactor, Label{"Factor", "For the input's range."}, Limits::above(0));
    }
};

/// Each kind of addition, made here alone, without a change to the core.
class ExtensionTest : public QObject {
    Q_OBJECT

    static Step stretchStep() {
        return {.name = "stretch",
                .about = {"step-stretch", "Stretch"},
                .stage = Step::Stage::Learning,
                .options = optionGroupOf<StretchOptions>(),
                .refine = [](const StepWork& work, const Context&) {
                    Range& range = work.draft.plan->group("x")->range;
                    range = range.scaled(float(work.draft.recipe.options.get<StretchOptions>().rangeFactor));
                    return PassReport{.changedNodes = {"first"}};
                }};
    }

    static Calibrator wideCalibrator() {
        return {.name = "wide", .propose = [](const RangeQuestion&) { return Proposal{{-40, 40}}; }};
    }

    Workbench m_bench;
    ModelBuilder m_builder;
    Graph m_model = m_builder.finish({m_builder.conv("first", m_builder.input("x", {1, 3, 8, 8}), 3, 8)});
    std::vector<Feed> m_feeds = m_builder.feeds(32);

private Q_SLOTS:
    void aStepIsStoredCheckedRunAndJudged() {
        const Registry<Step>::Addition step(steps(), stretchStep(), kReachGoalStep);
        const Registry<Calibrator>::Addition calibrator(calibrators(), wideCalibrator());
        const auto recipeWith = [&](double factor) {
            return loadRecipe(m_bench.write(
                "r.json",
                fmt::format(
                    R"({{"preset": "fast", "calibrator": "wide", "steps": {{"stretch": true}}, "stretch": {{"rangeFactor": {}}}}})",
                    factor)));
        };
        const Document narrowed = m_bench.quantize(m_model, m_feeds, recipeWith(0.125));
        QCOMPARE(narrowed.steps.back().verdict, Verdict::Kept);
        QCOMPARE(narrowed.plan->group("x")->range, (Range{-5, 5}));
        const Document widened = m_bench.quantize(m_model, m_feeds, recipeWith(2));
        QCOMPARE(widened.steps.back().verdict, Verdict::RolledBack);
        // Twice the step is four times the noise.
        COMPARE_NEAR(*widened.steps.back().gainDb, -6, 0.5);
        QCOMPARE(widened.plan->group("x")->range, (Range{-40, 40}));

        QCOMPARE(parseRecipe(recipeText(recipeWith(2))).options.get<StretchOptions>().rangeFactor, 2);
        QCOMPARE(errorOf([&] { recipeWith(-1); }).arguments, (Names{"stretch.rangeFactor", "> 0"}));
        QCOMPARE(optionOf(recipeWith(2), "stretch.rangeFactor").value, Names{"2"});
        QCOMPARE(cli::flagOf("stretch.rangeFactor"), "--stretch-range-factor");
    }

    void aFormatIsWritten() {
        const Registry<Format>::Addition format(
            formats(), {.name = "scales",
                        .model = [](const ExportSource& source) { return source.graph; },
                        .sideExtension = ".txt",
                        .sideText = [](const Graph&,
                                       const Plan& plan) { return fmt::to_string(plan.quantizer("x")->scales[0]); }});
        const Recipe recipe{.preset = Preset::Fast,
                            .target = m_bench.write("t.json", R"({"extends": "ort", "formats": ["scales"]})").string(),
                            .edits = {edits::SetRange{.tensors = {"x"}, .range = Range{0, 510}}}};
        QCOMPARE(m_bench.exported(m_bench.quantize(m_model, m_feeds, recipe)).nodes.size(), 1);
        QCOMPARE(readFile(m_bench.path("out.txt")), "2");
    }

    void aStepThatFailsIsLeftOut() {
        const auto broken = [](Graph& graph, const StepWork&, const Context&) {
            graph.nodes[0].op = "NoSuchOperator";
            return PassReport{.changedNodes = {"first"}};
        };
        const Registry<Step>::Addition step(
            steps(), {.name = "broken", .about = {"step-broken", "Broken"}, .rewrite = broken}, kReachGoalStep);
        const Document document = m_bench.quantize(m_model, m_feeds, {});
        QVERIFY(hasCode(document.findings(), "step-failed"));
        QVERIFY(snrBetween(m_model, m_bench.exported(document), m_feeds) > 30);
    }

    void aMetricIsAGoal() {
        const auto angle = [](const Accuracy& accuracy) {
            return std::acos(std::min(accuracy.outputs[0].cosine, 1.0));
        };
        const Registry<Metric>::Addition metric(
            metrics(), {.name = "maxAngle",
                        .label = {"Angle"},
                        .isLowerBound = false,
                        .figure = angle,
                        .standing = [&](const Accuracy& accuracy, double bound, const Prospect&) {
                            return Standing{angle(accuracy) <= bound, 20 * std::log10(angle(accuracy) / bound)};
                        }});
        const Document document =
            verify(m_bench.quantize(m_model, m_feeds, parseRecipe(R"({"goal": {"maxAngle": 0.001}})")));
        QCOMPARE(document.goalMet(), true);
        // An angle of 0.001 is an error of a thousandth.
        QVERIFY(document.evaluation->accuracy.worstSnrDb() > 59);
    }

    void aRuntimeServesOnlyTheJobsThatNameIt() {
        std::atomic<int> loads = 0;
        const Runtime real = *runtimes().begin();
        const auto counted = [&](const auto& load) {
            return [&loads, load](const auto& model, Execution execution, const Backend&) {
                ++loads;
                return load(model, execution, {});
            };
        };
        const Registry<Runtime>::Addition runtime(
            runtimes(), {.name = "counting", .loadGraph = counted(real.loadGraph), .loadFile = counted(real.loadFile)});
        const Document document = verify(m_bench.quantize(m_model, m_feeds));
        QCOMPARE(loads.load(), 0);
        Context context;
        context.backend.runtime = "counting";
        measureAccuracy(document, context);
        QCOMPARE(loads.load(), 2);  // the float model and the quantized one
    }
};

EQUANT_SUITE(ExtensionTest)

}  // namespace equant::test

#include "extension_test.moc"
