#include "core/train/checkpoint.h"

#include "core/base/json.h"
#include "core/base/zip.h"

#include <cstring>

namespace equant {
namespace {

constexpr Message kBadCheckpoint{"bad-checkpoint", "This file is no training checkpoint, or it is damaged.",
                                 "Delete it, or choose another path for the checkpoint."};
constexpr int kCheckpointVersion = 1;
constexpr const char* kProgressEntry = "progress.json";

/// Calls `visit(entry name, array)` for everything that a checkpoint stores beside its JSON text.
void forEachArray(auto& progress, std::span<Variable* const> variables, const auto& visit) {
    for (size_t i = 0; i < variables.size(); ++i) {
        visit(fmt::format("{}/values", i), variables[i]->values);
        visit(fmt::format("{}/momentum", i), variables[i]->momentum);
        visit(fmt::format("{}/variance", i), variables[i]->variance);
        visit(fmt::format("{}/best", i), progress.best[i]);
    }
}

}  // namespace

void saveCheckpoint(const Path& file, const TrainingProgress& progress, std::span<Variable* const> variables) {
    Json text = toJson(progress);
    text["version"] = kCheckpointVersion;
    std::map<std::string, Bytes> entries{{kProgressEntry, Bytes::of(printJson(text))}};
    forEachArray(progress, variables, [&](const std::string& name, const std::vector<float>& array) {
        if (!array.empty())
            entries[name].view = {reinterpret_cast<const char*>(array.data()), array.size() * sizeof(float)};
    });
    writeZip(file, entries);
}

bool loadCheckpoint(const Path& file, TrainingProgress& progress, std::span<Variable* const> variables) {
    auto read = [&, archive = std::optional<ZipReader>()](const std::string& name) mutable {
        try {
            if (!archive) archive.emplace(file);
            return archive->read(name);
        } catch (const Error&) {
            throw Error(failure(kBadCheckpoint).in(file));
        }
    };
    TrainingProgress stored;
    blaming(file, [&] {
        Json text = parseJson(read(kProgressEntry));
        takeVersion(text, kCheckpointVersion);
        fromJson(text, stored);
    });
    if (stored.run != progress.run) return false;
    for (const Variable* variable : variables) stored.best.push_back(variable->values);
    forEachArray(stored, variables, [&](const std::string& name, std::vector<float>& array) {
        if (array.empty()) return;
        const std::string bytes = read(name);
        if (bytes.size() != array.size() * sizeof(float)) throw Error(failure(kBadCheckpoint).in(file));
        std::memcpy(array.data(), bytes.data(), bytes.size());
    });
    progress = std::move(stored);
    return true;
}

}  // namespace equant
