#include "core/engine/resumption.h"

#include "core/base/folder.h"
#include "core/base/resources.h"
#include "core/store/archive.h"

namespace equant {
namespace {

constexpr archive::Format kResumptionFormat{"resumption.json", 1, archive::kDamagedArchive};

/// The latest state has no layers, and each earlier part nothing else.
struct KeptSurvey {
    std::string key;
    size_t parts = 0;
    SurveyState state;

    void fields(auto& field) { field("key", key)("parts", parts)("state", state); }
};

}  // namespace

Resumption::Resumption(Path folder, std::string key, double everySeconds)
    : m_folder(std::move(folder)), m_key(std::move(key) + std::string(version())), m_everySeconds(everySeconds) {}

bool Resumption::restore(SurveyState& state, Survey& survey) try {
    if (m_folder.empty() || !isFolder(m_folder)) return false;
    auto latest = archive::load<KeptSurvey>(kResumptionFormat, m_folder / "state");
    if (latest.key != m_key) return false;
    for (size_t part = 0; part < latest.parts; ++part) {
        auto earlier = archive::load<KeptSurvey>(kResumptionFormat, partFile(part));
        if (earlier.key != m_key) return false;
        for (auto& [name, layer] : earlier.state.layers) survey.shelve(latest.state.layers[name] = std::move(layer));
    }
    state = std::move(latest.state);
    m_parts = latest.parts;
    for (const auto& [name, layer] : state.layers) m_kept.insert(name);
    return true;
} catch (const Error&) {
    return false;  // the work is only done again
}

void Resumption::keep(const SurveyState& state) {
    constexpr uint64_t kBytesInPart = 256'000'000;
    if (m_folder.empty() || m_clock.seconds() < m_everySeconds) return;
    std::error_code shownByWriting;
    std::filesystem::create_directory(m_folder, shownByWriting);
    KeptSurvey part{m_key};
    uint64_t bytes = 0;
    const auto flush = [&] {
        archive::save(std::exchange(part, {m_key}), kResumptionFormat, partFile(m_parts++));
        bytes = 0;
    };
    for (const auto& [name, layer] : state.layers) {
        if (!m_kept.insert(name).second) continue;
        part.state.layers[name] = layer;
        for (const PackedForm& form : layer.forms) bytes += form.bytes();
        if (bytes > kBytesInPart) flush();
    }
    flush();
    KeptSurvey latest{m_key, m_parts, state};
    latest.state.layers.clear();
    archive::save(latest, kResumptionFormat, m_folder / "state");
    m_clock = {};
}

void Resumption::discard() const {
    std::error_code ignored;
    if (!m_folder.empty()) std::filesystem::remove_all(m_folder, ignored);
}

}  // namespace equant
