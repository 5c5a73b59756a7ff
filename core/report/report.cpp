#include "core/report/report.h"

#include "core/base/json.h"
#include "core/base/resources.h"
#include "core/base/text.h"
#include "core/document/run_files.h"
#include "core/report/exhibit_html.h"
#include "core/report/graph_html.h"
#include "core/report/html.h"
#include "core/report/usage.h"
#include "core/report/verdict.h"
#include "core/runtime/onnx_runtime.h"
#include "core/steps/step.h"
#include "core/store/recipe_file.h"

namespace equant {
namespace {

// Lists of headings are parted by "|".
constexpr Message kReportTitle{"report-title", "Quantization report: %1"};
constexpr Message kReportMeasured{"report-measured", "Target '%1'. Measured on %2."};
constexpr Message kReportSections{"report-sections",
                                  "Summary|Findings|Steps|Activation ranges|Pair losses|Layers|Recipe|Versions"};
constexpr Message kReportSummary{
    "report-summary",
    "Measure|Float|Quantized|Top-1|Same class|Size|Latency|Quantized layers|Weights left in float|Same "
    "largest value"};
constexpr Message kReportOutputs{"report-outputs", "Output|SNR (dB)|Cosine|Same value"};
constexpr Message kReportUnmeasured{"report-unmeasured", "unmeasured"};
constexpr Message kReportSteps{"report-steps", "Step|Verdict|Gain (dB)|Score (dB)|Held-out samples|Time (s)"};
constexpr Message kReportVerdicts{"report-verdicts", "applied|kept|rolled back|no change"};
constexpr Message kReportRanges{"report-ranges",
                                "Tensor, in graph order|Value|Upper end of the range|Lower end of the range"};
constexpr Message kReportPairs{"report-pairs",
                               "Pair|Round|Standing loss|Best candidate|Its loss|Applied|Pair and round, in search "
                               "order|Share of the standing loss|Threshold"};
constexpr Message kReportLayers{"report-layers",
                                "Layer|Operator|Precision|Alone (dB)|Accumulated (dB)|Layer, in graph order|SNR (dB)"};

constexpr Message kReportSearch{
    "report-search",
    "The frontier|Time or cost|Size|SNR (dB)|Drop (points)|Layers in float|Measured|Accurate enough|Chosen"};
constexpr Message kReportIntegers{"report-integers", "Layers that compute in integers"};
constexpr Message kReportSensitivity{"report-sensitivity",
                                     "Most sensitive quantizers|Node|Tensor|Output SNR with it alone (dB)|weights"};

constexpr Message kReportTask{"report-task",
                              "Metric|Float|Quantized|Change (95% interval)|to|Class|The samples that changed most"};
constexpr Message kReportMarks{
    "report-marks", "Red marks what only the float model gives, and amber what only the quantized one does."};
constexpr Message kReportToken{"report-token", "Latency of one token"};
constexpr Message kReportMore{"report-more",
                              "Graph|Fixes|Cause|Fix|Added time (%)|Added bytes|Clipped (%)|Compared with: %1"};
constexpr size_t kClassesShown = 20;
constexpr size_t kSensitivitiesShown = 20;
constexpr int kReportVersion = 1;
/// Above this, a layer is exact for all purposes, and plotting it would only flatten the others.
constexpr double kAsGoodAsExactDb = 120;

class ReportPage {
public:
    ReportPage(const Document& document, const Translate& translate)
        : m_document(document), m_translate(translate), m_sections(words(kReportSections)) {}

    std::string build(const std::vector<Exhibit>& exhibits) {
        if (m_document.evaluation) summary(*m_document.evaluation);
        findings();
        remedies();
        outputs(exhibits);
        if (const std::string picture =
                html::graph(m_document, [this](std::string_view title) { return translated(title); });
            !picture.empty())
            m_body += html::element("h2", words(kReportMore)[0]) + picture;
        steps();
        if (m_document.search) search(*m_document.search);
        sensitivities();
        if (m_document.plan) ranges(*m_document.plan);
        pairs();
        layers();
        heading(6);
        m_body += html::element("pre", recipeText(m_document.recipe));
        heading(7);
        m_body += html::element("p", fmt::format("Equant {}, ONNX Runtime {}, {} {}", version(), runtimeVersion(),
                                                 m_document.source.file.filename().string(), m_document.source.hash));
        return html::page(text(note(kReportTitle, m_document.source.file.filename().string())), m_body);
    }

private:
    [[nodiscard]] std::string translated(std::string_view english) const {
        return m_translate && !english.empty() ? m_translate(english) : std::string(english);
    }

    [[nodiscard]] std::string text(const Diagnostic& message) const {
        const std::string remedy =
            message.remedy.empty() ? "" : " " + substitute(translated(message.remedy), message.arguments);
        return (message.node.empty() ? "" : message.node + ": ") +
               substitute(translated(message.problem), message.arguments) + remedy;
    }

    [[nodiscard]] html::Cells words(const Message& list) const {
        html::Cells cells{""};
        for (const char c : translated(list.problem)) {
            if (c == '|') {
                cells.emplace_back();
            } else {
                cells.back() += c;
            }
        }
        cells.resize(std::ranges::count(list.problem, '|') + 1);
        return cells;
    }

    [[nodiscard]] std::string figure(double value, int decimals = 1) const {
        return std::isnan(value) ? translated(kReportUnmeasured.problem) : formatDecimal(value, decimals);
    }

    void heading(size_t section) { m_body += html::element("h2", m_sections[section]); }

    void summary(const Evaluation& evaluation) {
        const Accuracy& accuracy = evaluation.accuracy;
        const html::Cells w = words(kReportSummary);
        const auto percent = [](double value) { return formatDecimal(value, 2) + "%"; };
        std::vector<html::Cells> rows;
        if (accuracy.top1) rows.push_back({w[3], percent(*accuracy.floatTop1), percent(*accuracy.top1)});
        if (accuracy.agreement) rows.push_back({w[accuracy.hasClasses ? 4 : 9], "", percent(*accuracy.agreement)});
        rows.push_back({w[5], formatBytes(evaluation.floatBytes), formatBytes(evaluation.bytes)});
        if (evaluation.latency)
            rows.push_back({w[6], formatMilliseconds(evaluation.latency->floatMs),
                            formatMilliseconds(evaluation.latency->quantizedMs)});
        if (evaluation.latency && evaluation.latency->floatTokenMs)
            rows.push_back({translated(kReportToken.problem), formatMilliseconds(*evaluation.latency->floatTokenMs),
                            formatMilliseconds(evaluation.latency->quantizedTokenMs.value_or(NAN))});
        rows.push_back({w[7], "", fmt::format("{} / {}", evaluation.quantizedLayers, evaluation.weightedLayers)});
        if (evaluation.integerLayers)
            rows.push_back({translated(kReportIntegers.problem), "",
                            fmt::format("{} / {}", *evaluation.integerLayers, evaluation.weightedLayers)});
        if (evaluation.floatWeights) rows.push_back({w[8], "", percent(*evaluation.floatWeights)});
        std::vector<html::Cells> outputs;
        for (const OutputError& output : accuracy.outputs) {
            outputs.push_back(output.agreement
                                  ? html::Cells{output.name, "", "", percent(*output.agreement)}
                                  : html::Cells{output.name, figure(output.snrDb), figure(output.cosine, 5), ""});
        }
        if (m_document.foreign.empty()) m_body += html::element("h2", verdictOf(m_document, m_translate));
        heading(0);
        const std::string samples = text(note(describe(evaluation.origin), accuracy.samples));
        if (m_document.foreign.empty()) {
            m_body += html::element("p", text(note(kReportMeasured, m_document.target.name, samples)));
            m_body += html::element("p", translated(m_document.target.evidence), "soft");
        } else {
            m_body += html::element(
                "p", substitute(words(kReportMore)[7], {m_document.foreign.filename().string()}) + " · " + samples);
        }
        if (evaluation.latency && !evaluation.latency->cpu.empty())
            m_body += html::element("p", text(evaluation.latency->conditions()), "soft");
        m_body += html::table({w[0], w[1], w[2]}, rows) + "<br>";
        task(accuracy);
        m_body += html::table(words(kReportOutputs), outputs);
    }

    void task(const Accuracy& accuracy) {
        const html::Cells w = words(kReportTask);
        std::vector<html::Cells> rows;
        for (const Figure& one : accuracy.figures())
            rows.push_back({translated(one.metric), one.text(one.ofFloat),
                            std::isnan(one.quantized) ? figure(NAN) : one.text(one.quantized), one.changeText(w[4])});
        if (!rows.empty()) m_body += html::table({w[0], w[1], w[2], w[3]}, rows) + "<br>";
        rows.clear();
        for (const ClassFigure& one : accuracy.task ? accuracy.task->classes : std::vector<ClassFigure>()) {
            if (rows.size() < kClassesShown) rows.push_back({one.name, figure(one.ofFloat), figure(one.quantized)});
        }
        if (!rows.empty()) m_body += html::table({w[5], w[1], w[2]}, rows) + "<br>";
    }

    void outputs(const std::vector<Exhibit>& exhibits) {
        if (exhibits.empty()) return;
        m_body +=
            html::element("h2", words(kReportTask)[6]) + html::element("p", translated(kReportMarks.problem), "soft");
        for (const Exhibit& one : exhibits)
            m_body += html::exhibit(one, [this](std::string_view title) { return translated(title); });
    }

    void findings() {
        const std::vector<Diagnostic> all = m_document.findings();
        if (!all.empty()) heading(1);
        for (const auto& [finding, nodes] : groupedFindings(all))
            m_body += html::element("p", text(finding), nameOf(finding.severity));
    }

    void remedies() {
        const html::Cells w = words(kReportMore);
        std::vector<html::Cells> rows;
        for (const Remedy& remedy : m_document.remedies.value_or(std::vector<Remedy>()))
            rows.push_back({remedy.node, text(remedy.cause), text(remedy.action), figure(remedy.gainDb),
                            figure(remedy.addedTimePercent.value_or(NAN), 0), std::to_string(remedy.addedBytes)});
        if (!rows.empty())
            m_body += html::element("h2", w[1]) +
                      html::table({words(kReportLayers)[0], w[2], w[3], words(kReportSteps)[2], w[4], w[5]}, rows);
    }

    void steps() {
        const auto number = [](std::optional<double> value) { return value ? formatDecimal(*value, 2) : ""; };
        std::vector<html::Cells> rows;
        std::string notes;
        html::Chart chart{words(kReportSteps)[0], words(kReportSteps)[3], {}, {{words(kReportSteps)[3]}}};
        for (const StepReport& step : m_document.steps) {
            const std::string title = translated(equant::steps().at(step.step).about.problem);
            rows.push_back({title, words(kReportVerdicts)[size_t(step.verdict)], number(step.gainDb),
                            number(step.scoreDb), std::to_string(step.heldOut), number(step.seconds)});
            chart.items.push_back(title);
            const bool stands = step.scoreDb && step.verdict != Verdict::RolledBack && *step.scoreDb < kAsGoodAsExactDb;
            chart.series[0].values.push_back(stands ? *step.scoreDb : NAN);
            for (const Diagnostic& remark : step.notes)
                notes += html::element("p", title + " · " + text(remark), "soft");
        }
        if (rows.empty()) return;
        heading(2);
        m_body += (rows.size() > 1 ? html::chart(chart) : "") + html::table(words(kReportSteps), rows) + notes;
    }

    void search(const Frontier& found) {
        html::Cells w = words(kReportSearch);
        if (!found.points.empty() && found.points[0].divergence) w[3] = "KL";
        const auto withError = [&](double value, double error) {
            return std::isnan(value) ? figure(value) : formatDecimal(value) + " ± " + formatDecimal(error);
        };
        std::vector<html::Cells> rows;
        for (const TradeOff* point : unbeatenPoints(found)) {
            const std::string snr =
                point->isMeasured ? withError(point->snrDb, point->snrError) : "≈ " + figure(point->snrDb, 0);
            rows.push_back({point->cost > 0 ? formatDecimal(100 * point->cost, 0) + "%" : "",
                            point->bytes > 0 ? formatBytes(point->bytes) : "",
                            point->divergence ? formatDecimal(*point->divergence, 4) : snr,
                            point->drop ? withError(*point->drop, point->dropError) : "",
                            std::to_string(point->floatLayers), point->isMeasured ? "✓" : "",
                            point->isMeasured && point->meetsGoal ? "✓" : "",
                            point == found.adoptedPoint() ? "✓" : ""});
        }
        if (!rows.empty()) m_body += html::element("h2", w[0]) + html::table({w.begin() + 1, w.end()}, rows);
    }

    void sensitivities() {
        const html::Cells w = words(kReportSensitivity);
        std::vector<html::Cells> rows;
        for (const Sensitivity& entry : m_document.sensitivities) {
            if (rows.size() < kSensitivitiesShown)
                rows.push_back({entry.node, entry.tensor.empty() ? w[4] : entry.tensor, figure(entry.snrDb)});
        }
        if (!rows.empty()) m_body += html::element("h2", w[0]) + html::table({w[1], w[2], w[3]}, rows);
    }

    void ranges(const Plan& plan) {
        const html::Cells w = words(kReportRanges);
        html::Chart chart{w[0], w[1], {}, {{w[2]}, {w[3]}}};
        for (const Node& node : m_document.graph->nodes) {
            const auto quantizer = plan.groups.contains(node.output()) ? plan.quantizer(node.output()) : std::nullopt;
            if (!quantizer) continue;
            chart.items.push_back(node.output());
            chart.series[0].values.push_back(quantizer->range().max);
            chart.series[1].values.push_back(quantizer->range().min);
        }
        if (chart.items.empty()) return;
        heading(3);
        m_body += html::chart(chart);
    }

    void pairs() {
        const html::Cells w = words(kReportPairs);
        html::Chart chart{w[6], w[7], {}, {{w[3]}, {w[8]}}};
        std::vector<html::Cells> rows;
        const auto isStanding = [](const PairTrial& trial) { return trial.candidate == "standing"; };
        for (auto standing = m_document.trials.begin(); standing != m_document.trials.end();) {
            const auto end = std::find_if(standing + 1, m_document.trials.end(), isStanding);
            const auto best = std::ranges::min_element(
                standing + 1, end, {}, [](const PairTrial& trial) { return std::pair(!trial.accepted, trial.loss); });
            if (best != end && standing->loss > 0) {
                rows.push_back({best->pair, std::to_string(best->round + 1), fmt::format("{:.3g}", standing->loss),
                                best->candidate, fmt::format("{:.3g}", best->loss), best->accepted ? "✓" : ""});
                chart.items.push_back(best->pair);
                chart.series[0].values.push_back(std::min(best->loss / standing->loss, 1.5));
                chart.series[1].values.push_back(best->threshold / standing->loss);
            }
            standing = end;
        }
        if (rows.empty()) return;
        heading(4);
        m_body += html::chart(chart) + html::table({w.begin(), w.begin() + 6}, rows);
    }

    void layers() {
        const html::Cells w = words(kReportLayers);
        html::Chart chart{w[5], w[6], {}, {{w[3]}, {w[4]}}};
        std::vector<html::Cells> rows;
        const auto shown = [&](double db) { return db >= kAsGoodAsExactDb ? "∞" : figure(db); };
        for (const LayerError& layer : m_document.layerErrors) {
            const Precision precision = m_document.plan->precisionOf(m_document.graph->node(layer.node));
            rows.push_back({layer.node, layer.op, nameOf(precision), shown(layer.aloneSnrDb),
                            shown(layer.accumulatedSnrDb), layer.clipped ? formatDecimal(*layer.clipped, 3) : ""});
            chart.items.push_back(layer.node);
            chart.series[0].values.push_back(layer.aloneSnrDb < kAsGoodAsExactDb ? layer.aloneSnrDb : NAN);
            chart.series[1].values.push_back(layer.accumulatedSnrDb < kAsGoodAsExactDb ? layer.accumulatedSnrDb : NAN);
        }
        if (rows.empty()) return;
        heading(5);
        m_body += html::chart(chart) + html::table({w[0], w[1], w[2], w[3], w[4], words(kReportMore)[6]}, rows);
    }

    const Document& m_document;
    const Translate& m_translate;
    html::Cells m_sections;
    std::string m_body;
};

Json remediesAsJson(const Document& document) {
    Json list = toJson(document.remedies);
    for (size_t i = 0; i < list.size(); ++i) {
        list[i]["cause"] = document.remedies->at(i).cause.text();
        list[i]["action"] = document.remedies->at(i).action.text();
    }
    return list;
}

}  // namespace

std::string htmlReport(const Document& document, const Translate& translate, const std::vector<Exhibit>& exhibits) {
    return ReportPage(document, translate).build(exhibits);
}

Json taskAsJson(const Accuracy& accuracy) {
    if (!accuracy.task && !accuracy.evaluator) return {};
    const Figure figure = accuracy.figures().at(0);
    return {{"name", accuracy.task ? Json(accuracy.task->name) : Json()},
            {"metric", figure.metric},
            {"float", toJson(figure.ofFloat)},
            {"quantized", toJson(figure.quantized)},
            {"interval", figure.interval.empty() ? Json() : toJson(figure.interval)},
            {"labelled", accuracy.evaluator || accuracy.task->isLabelled}};
}

std::string jsonReport(const Document& document) {
    Json evaluation = toJson(document.evaluation);
    if (evaluation.is_object()) evaluation.erase("findings");
    Json search;
    Json frontier = Json::array();
    if (document.search) {
        for (const TradeOff* point : unbeatenPoints(*document.search)) {
            frontier.push_back({{"timeRatio", toJson(point->timeRatio)},
                                {"bytes", point->bytes},
                                {"snrDb", toJson(point->snrDb)},
                                {"measured", point->isMeasured},
                                {"chosen", point == document.search->adoptedPoint()}});
            if (point->divergence) frontier.back()["kl"] = *point->divergence;
        }
        search = {{"samples", document.search->samples},
                  {"cutShort", document.search->cutShort},
                  {"adopted", toJson(document.search->adopted)},
                  {"points", toJson(document.search->points)}};
    }
    return printJson({{"version", kReportVersion},
                      {"equant", version()},
                      {"onnxRuntime", runtimeVersion()},
                      {"source", toJson(document.source)},
                      {"files", toJson(document.exportedFiles)},
                      {"usage", document.exportedFiles.empty() ? Json() : Json(usageOf(document))},
                      {"evaluation", evaluation},
                      {"task", document.evaluation ? taskAsJson(document.evaluation->accuracy) : Json()},
                      {"findings", findingsAsJson(document.findings())},
                      {"steps", toJson(document.steps)},
                      {"goalMet", toJson(document.goalMet())},
                      {"verdict", document.evaluation && document.foreign.empty() ? Json(verdictOf(document)) : Json()},
                      {"samplesRead", document.evaluation ? document.evaluation->samplesRead : 0},
                      {"frontier", frontier},
                      {"search", search},
                      {"sensitivities", toJson(document.sensitivities)},
                      {"layers", toJson(document.layerErrors)},
                      {"layerTimes", toJson(document.layerTimes)},
                      {"fixes", remediesAsJson(document)},
                      {"trials", toJson(document.trials)},
                      {"splitSuggestions", toJson(document.splitSuggestions)},
                      {"recipe", toJson(document.recipe)}});
}

std::string reportFor(const Document& document, const Path& file, const Translate& translate,
                      const std::vector<Exhibit>& exhibits) {
    return extensionOf(file) == ".json" ? jsonReport(document) : htmlReport(document, translate, exhibits);
}

void saveReport(const Document& document, const Path& file, const Translate& translate,
                const std::vector<Exhibit>& exhibits) {
    requireNoInput(document, file);
    writeFile(file, reportFor(document, file, translate, exhibits));
}

}  // namespace equant
