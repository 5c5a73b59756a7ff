#include "core/runtime/ort_profile.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <numeric>

namespace equant {
namespace {

double elementsOf(const nlohmann::json& details) {
    const auto outputs = details.value("output_type_shape", nlohmann::json::array());
    if (outputs.empty() || outputs[0].empty()) return 0;
    return double(elementCount(outputs[0].front().get<Shape>()));
}

/// The trace has whole microseconds, so one value would be too coarse, and the slower half holds the disturbances.
double meanOfFasterHalf(std::vector<double> times) {
    std::ranges::sort(times);
    const auto count = (std::ssize(times) + 1) / 2;
    return std::accumulate(times.begin(), times.begin() + count, 0.0) / double(count);
}

}  // namespace

std::vector<KernelTime> readOrtProfile(const Path& trace, const std::vector<Node>& kernels) {
    constexpr std::string_view kSuffix = "_kernel_time";
    std::map<std::string, Node> byName;
    for (const Node& kernel : kernels) byName[kernel.name] = kernel;
    std::vector<KernelTime> result;
    std::map<std::string, std::vector<double>> microseconds;  // by kernel, for each run
    size_t run = 0;
    // The profiler does not escape names, so the caller has made them plain.
    for (const auto& event : nlohmann::json::parse(readFile(trace))) {
        std::string name = event.at("name");
        run += name == "model_run" ? 1 : 0;
        if (!name.ends_with(kSuffix)) continue;
        name.resize(name.size() - kSuffix.size());
        const auto& details = event.at("args");
        const Node kernel = byName.contains(name) ? byName.at(name) : Node{name, details.value("op_name", "")};
        // The kernels inside a body have times of their own.
        if (isOneOf(kernel.op, {"If", "Loop", "Scan"})) continue;
        std::vector<double>& times = microseconds[name];
        if (times.empty()) result.push_back({kernel, 0, elementsOf(details)});
        times.resize(run + 1);
        times.back() += event.at("dur").get<double>();
    }
    for (KernelTime& entry : result) entry.ms = meanOfFasterHalf(microseconds.at(entry.kernel.name)) / 1000;
    return result;
}

}  // namespace equant
