#include "app/python/job.h"

#include "app/python/keywords.h"
#include "app/request/arguments.h"
#include "app/request/work.h"
#include "core/base/text.h"
#include "core/checkpoint/conversion.h"
#include "core/data/description/model_folder.h"
#include "core/report/report.h"
#include "core/report/usage.h"
#include "core/store/recipe_file.h"

namespace equant::cli {
namespace {

Json warningTexts(const Diagnostics& findings) {
    Json texts = Json::array();
    for (const Diagnostic& finding : findings) {
        if (finding.severity != Severity::Note) texts.push_back(finding.text());
    }
    return texts;
}

/// What a quantization and a comparison have in common, under the names that Python gives it.
Json figuresOf(const Evaluation& evaluation) {
    const Accuracy& accuracy = evaluation.accuracy;
    const auto& latency = evaluation.latency;
    return {{"samples", accuracy.samples},
            {"snr_db", accuracy.worstSnrDb()},
            {"float_top1_percent", toJson(accuracy.floatTop1)},
            {"top1_percent", toJson(accuracy.top1)},
            {"agreement_percent", toJson(accuracy.agreement)},
            {"task", taskAsJson(accuracy)},
            {"float_bytes", evaluation.floatBytes},
            {"bytes", evaluation.bytes},
            {"float_ms", latency ? Json(latency->floatMs) : Json()},
            {"ms", latency ? Json(latency->quantizedMs) : Json()},
            {"simulated", evaluation.simulated}};
}

Json quantizedForPython(const Request& request) {
    const std::vector<Quantized> results = quantizeAll(request, request.context);
    const Document& main = results.back().document;
    Json result = figuresOf(*main.evaluation);
    std::vector<Path> files;
    std::optional<bool> goalMet = main.goalMet();
    for (const auto& [document, seconds] : results) {
        files.insert(files.begin(), document.exportedFiles.begin(), document.exportedFiles.end());
        if (document.goalMet() == false) goalMet = false;
    }
    result.update({{"goal_met", toJson(goalMet)},
                   {"files", toJson(files)},
                   {"usage", usageOf(main)},
                   {"warnings", warningTexts(main.findings())},
                   {"report", Json::parse(jsonReport(main))},
                   {"html", htmlReport(main)}});
    return result;
}

Json comparedForPython(const Request& request) {
    const Comparison comparison = comparisonFor(request, request.context);
    Json result = figuresOf(comparison.evaluation);
    result.update({{"goal_met", toJson(comparison.evaluation.goalMet)},
                   {"warnings", warningTexts(comparison.evaluation.findings)},
                   {"report", jsonOf(comparison)},
                   {"html", comparison.detail ? Json(htmlReport(*comparison.detail)) : Json()}});
    return result;
}

}  // namespace

Json failureEvent() {
    const auto event = [](const std::string& code, const std::string& text) {
        return Json{{"event", "failure"}, {"code", code}, {"text", text}};
    };
    try {
        throw;
    } catch (const CLI::ParseError& error) {
        return event("wrong-usage", error.what());
    } catch (const Cancelled& cancelled) {
        return event("cancelled", cancelled.what());
    } catch (const std::exception& error) {
        return event(diagnose(error).code, diagnose(error).text());
    }
}

void PythonJob::start(const Json& call) {
    Arguments arguments;
    const auto command = call.at("command").get<std::string>();
    Names words = flagsOfKeywords(*arguments.app().get_subcommand(command), call.at("keywords"));
    words.insert(words.begin(), command);
    for (const Json& file : call.at("files")) words.push_back(file);
    m_request = arguments.parse(words);
    startProvider(m_request);
    m_recipeFile = call.at("recipeFile").get<std::string>();
    for (const Json& folder : call.at("spools"))
        m_spools.try_emplace(folder.get<std::string>(), loadAnyModel(mainModelOf(m_request.model)).graph.inputs,
                             folder.get<std::string>());
    m_request.warnEarly = [this](const Diagnostic& finding) { post({{"event", "warning"}, {"text", finding.text()}}); };
    std::ranges::for_each(m_request.warnings, m_request.warnEarly);
    m_request.context.onProgress = [this](const Context::Progress& progress) {
        const std::scoped_lock lock(m_mutex);
        m_progress.update({{"done", progress.fraction}, {"activity", progress.activity}});
    };
    if (call.at("evaluates") == true) m_request.context.evaluator = std::bind_front(&PythonJob::evaluate, this);
}

void PythonJob::feed(const Path& folder, const std::string& name, const Tensor& array) {
    if (array.isNull()) {
        m_spools.at(folder).add(std::exchange(m_batch, {}));
    } else {
        m_batch.emplace_back(name, array);
    }
}

void PythonJob::run() {
    for (auto& [folder, spool] : m_spools) spool.finish();
    m_worker = std::jthread([this](const std::stop_token& stop) {
        m_request.context.stop = stop;
        try {
            post({{"event", "done"}, {"result", work()}});
        } catch (const std::exception&) {
            post(failureEvent());
        }
    });
}

Json PythonJob::work() const {
    // For the studio. Saving it spells its paths from its own folder.
    saveRecipe(withAbsolutePaths(m_request.recipe), m_recipeFile);
    const Request& request = m_request;
    if (request.command == "compare") return comparedForPython(request);
    if (request.command == "profile") return jsonOf(profileFor(request, request.context));
    if (request.command != "collect") return quantizedForPython(request);
    const Collected collected = collectFor(request, request.context);
    return {
        {"tensors", collected.tensors}, {"samples", collected.samples}, {"warnings", warningTexts(collected.findings)}};
}

void PythonJob::post(Json event) {
    const std::scoped_lock lock(m_mutex);
    m_events.push_back(std::move(event));
    m_changed.notify_all();
}

Json PythonJob::wait(double seconds) {
    std::unique_lock lock(m_mutex);
    if (!m_changed.wait_for(lock, std::chrono::duration<double>(seconds), [this] { return !m_events.empty(); }))
        return m_progress;
    Json event = std::move(m_events.front());
    m_events.pop_front();
    return event;
}

double PythonJob::evaluate(const Path& model, const std::stop_token& stop) {
    post({{"event", "evaluate"}, {"model", model.string()}});
    std::unique_lock lock(m_mutex);
    if (!m_changed.wait(lock, stop, [this] { return m_answer.has_value(); })) throw Cancelled();
    return std::exchange(m_answer, {}).value();
}

void PythonJob::answer(double figure) {
    const std::scoped_lock lock(m_mutex);
    m_answer = figure;
    m_changed.notify_all();
}

}  // namespace equant::cli
