#include "app/printing.h"

#include "app/terminal.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "core/graph/layer.h"
#include "core/report/verdict.h"
#include "core/steps/step.h"

namespace equant::cli {
namespace {

using Rows = std::vector<Names>;

constexpr size_t kFindingsOfOneKind = 3;
constexpr size_t kSensitivitiesListed = 15;

std::string countText(uint64_t count) {
    const auto value = double(count);
    if (value >= 1e9) return formatDecimal(value / 1e9, 2) + " G";
    return value >= 1e6 ? formatDecimal(value / 1e6, 2) + " M" : std::to_string(count);
}

std::string decibelText(double db) { return std::isnan(db) ? "unmeasured" : formatDecimal(db) + " dB"; }

Json valuesAsJson(const std::vector<ValueInfo>& values) {
    Json list = Json::array();
    for (const ValueInfo& value : values) {
        Json shape = value.shape ? Json::array() : Json();
        for (size_t axis = 0; value.shape && axis < value.shape->size(); ++axis) {
            const Json dynamic =
                axis < value.axisNames.size() && !value.axisNames[axis].empty() ? Json(value.axisNames[axis]) : Json();
            shape.push_back((*value.shape)[axis] >= 0 ? Json((*value.shape)[axis]) : dynamic);
        }
        list.push_back({{"name", value.name}, {"type", typeName(value.type)}, {"shape", shape}});
    }
    return list;
}

void printWorstClasses(const Accuracy& accuracy) {
    constexpr size_t kListed = 3;
    if (!accuracy.task || accuracy.task->classes.size() <= kListed) return;
    Names parts;
    for (const ClassFigure& one : std::span(accuracy.task->classes).first(kListed)) {
        if (one.quantized < one.ofFloat)
            parts.push_back(fmt::format("{} {:.1f} to {:.1f}", one.name, one.ofFloat, one.quantized));
    }
    if (!parts.empty()) fmt::print("The classes that lose most: {}.\n", printable(joined(parts, "; ")));
}

void printFrontier(const Frontier& frontier) {
    std::vector<const TradeOff*> points = unbeatenPoints(frontier);
    if (points.size() < 2) return;
    // Among a language model's points, the smaller ones are often the slower.
    if (points[0]->divergence) std::ranges::stable_sort(points, {}, &TradeOff::accuracyDb);
    fmt::print("The frontier, on {} calibration samples (± one standard error):\n", frontier.samples);
    const bool hasDrop = std::ranges::any_of(points, [](const TradeOff* point) { return point->drop.has_value(); });
    Rows rows{{points[0]->timeRatio ? "Time" : "Cost", "Size", points[0]->divergence ? "KL" : "SNR",
               hasDrop ? "Drop" : "", "Layers in float"}};
    double shownDb = -kExactDb;
    for (const TradeOff* point : points) {
        // The report lists all predictions.
        if (!point->isMeasured && point != frontier.adoptedPoint() &&
            !(point->accuracyDb() > shownDb + (point->divergence ? 1.5 : 6)))
            continue;
        shownDb = std::fmax(shownDb, point->accuracyDb());
        const bool hasError = point->isMeasured && !std::isnan(point->snrDb);
        const std::string snr =
            hasError ? fmt::format("{:.1f} ± {:.1f} dB", point->snrDb, point->snrError) : decibelText(point->snrDb);
        Names states(point == frontier.adoptedPoint() ? 1 : 0, "chosen");
        if (!point->isMeasured) states.emplace_back("predicted");
        rows.push_back({formatDecimal(point->cost, 2) + "×", formatBytes(point->bytes),
                        point->divergence ? formatDecimal(*point->divergence, 4) : snr,
                        point->drop ? formatDecimal(*point->drop, 2) + " ± " + formatDecimal(point->dropError, 2) : "",
                        std::to_string(point->floatLayers), joined(states)});
    }
    printTable(rows);
    fmt::print("\n");
}

}  // namespace

void printSensitivities(const std::vector<Sensitivity>& sensitivities) {
    fmt::print("\nThe output's SNR with only one quantizer at work, the worst first:\n");
    Rows rows;
    for (const Sensitivity& entry :
         std::span(sensitivities).first(std::min(sensitivities.size(), kSensitivitiesListed))) {
        rows.push_back({decibelText(entry.snrDb), entry.tensor.empty() ? "weights" : "tensor",
                        entry.tensor.empty() ? entry.node : entry.tensor});
    }
    printTable(rows);
}

void printLayerErrors(std::vector<LayerError> layers) {
    fmt::print("\nThe layers with the lowest SNR; --json and --report list all:\n");
    std::ranges::stable_sort(layers, {}, [](const LayerError& layer) { return std::fmin(layer.aloneSnrDb, kExactDb); });
    Rows rows{{"Alone", "Accumulated", "Clipped", "Layer"}};
    for (const LayerError& layer : std::span(layers).first(std::min(layers.size(), kSensitivitiesListed)))
        rows.push_back({decibelText(layer.aloneSnrDb), decibelText(layer.accumulatedSnrDb),
                        layer.clipped ? formatDecimal(*layer.clipped, 2) + "%" : "", layer.node});
    printTable(rows);
}

void printRemedies(const std::vector<Remedy>& remedies) {
    fmt::print("\n{}\n", remedies.empty() ? "No fix for a single layer was found to help."
                                          : "Fixes, each measured alone on the held-out samples:");
    for (const Remedy& remedy : remedies) {
        Json edit = remedy.edit.asJson();
        for (auto entry = edit.begin(); entry != edit.end();)
            entry = entry->empty() ? edit.erase(entry) : std::next(entry);
        fmt::print("  {}: {}\n    {}: {:+.1f} dB, time {}, {:+} bytes\n    As a recipe's edit: {}\n",
                   printable(remedy.node), remedy.cause.text(), remedy.action.text(), remedy.gainDb,
                   remedy.addedTimePercent ? fmt::format("{:+.0f}%", *remedy.addedTimePercent) : "unmeasured",
                   remedy.addedBytes, printable(edit.dump(-1, ' ', false, Json::error_handler_t::replace)));
    }
}

void printModel(const Graph& graph, uint64_t bytes) {
    const ModelSummary summary = summarize(graph);
    fmt::print("{}: {}, opset {}, {} nodes, {} parameters", printable(graph.file.string()), formatBytes(bytes),
               summary.opset, summary.nodes, countText(summary.parameters));
    fmt::print("{}\n\n", summary.macs > 0 ? ", " + countText(summary.macs) + " MACs" : "");
    Rows values;
    for (const auto& [kind, list] : {std::pair("input", &summary.inputs), std::pair("output", &summary.outputs)}) {
        for (const ValueInfo& value : *list)
            values.push_back({kind, value.name, typeName(value.type), value.shapeText()});
    }
    printTable(values);
    const auto listed = [](const std::map<std::string, size_t>& counts) {
        Names entries;
        for (const auto& [name, count] : counts) entries.push_back(fmt::format("{} {}", count, name));
        return printable(joined(entries));
    };
    fmt::print("\nOperators: {}\n", listed(summary.operators));
    if (!summary.blocks.empty()) fmt::print("Transformer blocks: {}\n", listed(summary.blocks));
    Rows layers;
    for (const Node& node : graph.nodes) {
        if (isWeightedOp(node))
            layers.push_back(
                {node.name, node.op, graph.info(node.input(1)).shapeText(), graph.info(node.output()).shapeText()});
    }
    if (!layers.empty()) {
        layers.insert(layers.begin(), {"Layer", "Operator", "Weights", "Output"});
        fmt::print("\n");
        printTable(layers);
    }
    printFindings(summary.findings);
}

std::string modelAsJson(const Graph& graph, uint64_t bytes) {
    const ModelSummary summary = summarize(graph);
    Json layers = Json::array();
    for (const Node& node : graph.nodes) {
        if (isWeightedOp(node))
            layers.push_back({{"name", node.name}, {"op", node.op}, {"macs", countMacs(graph, node)}});
    }
    return printJson({{"file", graph.file.string()},
                      {"bytes", bytes},
                      {"opset", summary.opset},
                      {"nodes", summary.nodes},
                      {"parameters", summary.parameters},
                      {"macs", summary.macs},
                      {"inputs", valuesAsJson(summary.inputs)},
                      {"outputs", valuesAsJson(summary.outputs)},
                      {"operators", summary.operators},
                      {"blocks", summary.blocks},
                      {"metadata", graph.metadata},
                      {"layers", layers},
                      {"findings", findingsAsJson(summary.findings)}});
}

void printEvaluation(const Evaluation& evaluation) {
    const Accuracy& accuracy = evaluation.accuracy;
    const auto percent = [](double value) { return formatDecimal(value, 2) + "%"; };
    Rows rows{{"", "Float", "Quantized"}};
    bool hasInterval = false;
    for (const Figure& figure : accuracy.figures()) {
        const bool ofClasses = figure.metric.starts_with("top-");
        if (ofClasses && !accuracy.top1) continue;
        const bool hasNoFloatFigure = !accuracy.evaluator && !accuracy.task->isLabelled;
        const std::string name = ofClasses ? "T" + figure.metric.substr(1) : figure.metric;
        rows.push_back({hasNoFloatFigure ? name + " against float" : name, figure.text(figure.ofFloat),
                        std::isnan(figure.quantized) ? "unmeasured" : figure.text(figure.quantized),
                        figure.changeText()});
        hasInterval |= !figure.interval.empty();
    }
    if (accuracy.agreement)
        rows.push_back({accuracy.hasClasses ? "Same class" : "Same largest value", "", percent(*accuracy.agreement)});
    if (accuracy.samples == 0) rows.push_back({"Accuracy", "", "unmeasured"});
    for (const OutputError& output :
         std::span(accuracy.outputs).first(accuracy.samples > 0 ? accuracy.outputs.size() : 0)) {
        if (output.agreement) {
            rows.push_back({"Same " + output.name, "", percent(*output.agreement)});
        } else {
            rows.push_back({"SNR of " + output.name, "", decibelText(output.snrDb),
                            output.obstacle ? "" : "cosine " + formatDecimal(output.cosine, 5)});
        }
    }
    rows.push_back({"Size", formatBytes(evaluation.floatBytes), formatBytes(evaluation.bytes),
                    fmt::format("{:.2f}×", double(evaluation.bytes) / double(evaluation.floatBytes))});
    if (const auto& latency = evaluation.latency) {
        const auto addTimes = [&](const char* title, double floatMs, double ms) {
            rows.push_back(
                {title, formatMilliseconds(floatMs), formatMilliseconds(ms), fmt::format("{:.2f}×", ms / floatMs)});
        };
        addTimes(latency->floatTokenMs ? "Prompt" : "Latency", latency->floatMs, latency->quantizedMs);
        if (latency->floatTokenMs) addTimes("One token", *latency->floatTokenMs, latency->quantizedTokenMs.value());
    }
    printTable(rows);
    if (hasInterval) fmt::print("In brackets is the 95% interval of the change.\n");
    printWorstClasses(accuracy);
    if (evaluation.latency) fmt::print("{}\n", printable(evaluation.latency->conditions().text()));
}

void printProfile(const ModelProfile& profile) {
    double sum = 0;
    double converting = 0;
    for (const LayerTime& layer : profile.layers) {
        sum += layer.ms;
        converting += layer.isConversion ? layer.ms : 0;
    }
    const auto share = [&](double ms) { return formatDecimal(sum > 0 ? 100 * ms / sum : 0) + "%"; };
    Rows rows{{"Time", "Share", "Kernel", "Node"}};
    for (const LayerTime& layer : profile.layers)
        rows.push_back({formatDecimal(layer.ms, 3) + " ms", share(layer.ms), layer.op,
                        layer.node + (layer.isConversion ? " (conversion)" : "")});
    printTable(rows);
    fmt::print(
        "\nThe kernels add up to {}, and conversions take {} of that. Without the profiler, a run takes {}.\n{}\n",
        formatMilliseconds(sum), share(converting), formatMilliseconds(profile.totalMs),
        printable(
            Latency{.cpu = profile.cpu, .threads = profile.threads, .shapes = profile.shapes}.conditions().text()));
    printFindings(profile.findings);
}

void printSteps(const std::vector<StepReport>& steps) {
    Rows rows;
    std::vector<Diagnostic> notes;
    for (const StepReport& step : steps) {
        std::string verdict = nameOf(step.verdict);
        std::ranges::replace(verdict, '-', ' ');
        const std::string score =
            step.scoreDb ? formatDecimal(*step.scoreDb, 2) + " dB" : fmt::format("{} nodes", step.changed.size());
        const std::string effect = step.gainDb ? fmt::format("{:+.2f} dB", *step.gainDb) : score;
        rows.push_back({std::string(equant::steps().at(step.step).about.problem), verdict,
                        step.verdict == Verdict::NoChange ? "" : effect, formatDecimal(step.seconds) + " s"});
        std::ranges::copy_if(step.notes, std::back_inserter(notes), [&](const Diagnostic& remark) {
            return step.verdict != Verdict::RolledBack || remark.severity != Severity::Note;
        });
    }
    printTable(rows);
    printFindings(notes);
}

void printFindings(const std::vector<Diagnostic>& findings) {
    if (!findings.empty()) fmt::print("\n");
    std::map<std::string, size_t> seen;
    for (const Diagnostic& finding : findings) {
        const size_t nth = ++seen[finding.code];
        const size_t all = std::ranges::count(findings, finding.code, &Diagnostic::code);
        if (nth <= kFindingsOfOneKind) fmt::print("{}: {}\n", nameOf(finding.severity), printable(finding.text()));
        if (nth == kFindingsOfOneKind && all > nth)
            fmt::print("{}: and {} more of that kind\n", nameOf(finding.severity), all - nth);
    }
}

void printResult(const Document& document, double seconds) {
    const Evaluation& evaluation = *document.evaluation;
    fmt::print("{}\n\n", printable(verdictOf(document)));
    if (document.steps.size() > 1) {
        fmt::print("Steps, judged on {} samples:\n", document.steps[0].heldOut > 0
                                                         ? fmt::format("{} held-out", document.steps[0].heldOut)
                                                         : "the calibration");
        printSteps(document.steps);
        fmt::print("\n");
    }
    if (document.search) printFrontier(*document.search);
    fmt::print("{} on {}:\n", evaluation.simulated ? "Simulated" : "Measured from the exported file",
               note(describe(evaluation.origin), evaluation.accuracy.samples).text());
    printEvaluation(evaluation);
    printFindings(document.findings());
    for (const SplitSuggestion& split : document.splitSuggestions) {
        fmt::print("suggestion: --split {} --split-threshold {:.4g} gains {:.1f} dB for {} more MACs\n",
                   printable(shellWord(split.node)), split.threshold, split.gainDb, countText(split.addedMacs));
    }
    fmt::print(
        "\nQuantized {} of {} weighted layers for '{}' in {:.1f} s; {:.1f}% of the weights stayed in float.\n"
        "Layers that compute in integers: {}.\n",
        evaluation.quantizedLayers, evaluation.weightedLayers, printable(document.target.name), seconds,
        evaluation.floatWeights.value_or(0), evaluation.integerLayers.value_or(0));
    if (const auto met = document.goalMet())
        fmt::print("The {} was {}.\n", document.recipe.goal.isSet() ? "goal" : "floor", *met ? "met" : "missed");
    for (const Path& file : document.exportedFiles) fmt::print("Wrote {}\n", printable(file.string()));
}

}  // namespace equant::cli
