#include "core/checkpoint/architecture.h"

#include <cmath>
#include <numbers>

namespace equant {
namespace {

constexpr double kTurn = 2 * std::numbers::pi;

/// Slows each pair by the factor, as far as `shareSlowed` says.
void slow(Rotation& rotation, double factor, const auto& shareSlowed) {
    for (size_t pair = 0; pair < rotation.speeds.size(); ++pair) {
        const double share = std::clamp<double>(shareSlowed(pair), 0, 1);
        rotation.speeds[pair] *= float(1 - share + share / factor);
    }
}

void applyYarn(Rotation& rotation, const Settings& settings, double factor, double base, double trained) {
    const auto pairs = double(rotation.speeds.size());
    // The pair that makes so many turns within the length of training.
    const auto pairWith = [&](double turns) { return pairs * std::log(trained / (turns * kTurn)) / std::log(base); };
    double first = pairWith(settings.get("beta_fast", 32.0));
    double last = pairWith(settings.get("beta_slow", 1.0));
    if (settings.get("truncate", true)) {
        first = std::floor(first);
        last = std::ceil(last);
    }
    first = std::max(first, 0.0);
    last = std::min(last, 2 * pairs - 1);
    slow(rotation, factor, [&](size_t pair) { return (double(pair) - first) / std::max(last - first, 1e-3); });
    const auto gainOf = [&](double weight) { return 1 + 0.1 * weight * std::log(std::max(factor, 1.0)); };
    const auto own = settings.get<double>("mscale");
    const auto ofAll = settings.get<double>("mscale_all_dim");
    rotation.gain =
        float(settings.get("attention_factor", own != 0 && ofAll != 0 ? gainOf(own) / gainOf(ofAll) : gainOf(1)));
}

void applyLongRope(Rotation& rotation, const Settings& settings, double factor, double trained) {
    const auto slowedBy = [&](const char* key) {
        auto speeds = settings.list<float>(key);
        if (speeds.size() != rotation.speeds.size()) settings.refuse(key);
        std::ranges::transform(rotation.speeds, speeds, speeds.begin(), std::divides());
        return speeds;
    };
    rotation.longSpeeds = slowedBy("long_factor");
    rotation.speeds = slowedBy("short_factor");
    rotation.shortLength = int64_t(trained);
    rotation.gain =
        float(settings.get("attention_factor", std::sqrt(1 + std::log(std::max(factor, 1.0)) / std::log(trained))));
}

}  // namespace

Rotation rotationOf(const Settings& settings, int64_t headSize, int64_t positions) {
    const auto turned = int64_t(double(headSize) * std::clamp(settings.get("partial_rotary_factor", 1.0), 0.0, 1.0));
    if (turned == 0 || turned % 16 != 0) settings.refuse("partial_rotary_factor");
    const double base = settings.get("rope_theta", 1e4);
    if (base <= 1) settings.refuse("rope_theta");
    Rotation rotation;
    for (int64_t i = 0; i < turned; i += 2)
        rotation.speeds.push_back(float(std::pow(base, -double(i) / double(turned))));

    const auto trained = double(settings.count("original_max_position_embeddings", positions, 2, INT32_MAX));
    const double factor = settings.get("factor", double(positions) / trained);
    if (factor <= 0) settings.refuse("factor");
    const char* key = settings.has("rope_type") ? "rope_type" : "type";
    const auto kind = settings.get<std::string>(key, "default");
    if (kind == "linear") {
        slow(rotation, factor, [](size_t) { return 1; });
    } else if (kind == "llama3") {
        const double fewest = settings.get("low_freq_factor", 1.0);
        const double most = settings.get("high_freq_factor", 4.0);
        slow(rotation, factor,
             [&](size_t pair) { return (most - trained * rotation.speeds[pair] / kTurn) / (most - fewest); });
    } else if (kind == "yarn" && !settings.has("long_factor")) {
        applyYarn(rotation, settings, factor, base, trained);
    } else if (kind == "longrope" || kind == "su" || kind == "yarn") {
        applyLongRope(rotation, settings, factor, trained);
    } else if (kind != "default" && kind != "dynamic") {
        // The dynamic kind changes nothing within the model's own length, where the tables end.
        settings.refuse(key);
    }
    return rotation;
}

}  // namespace equant
