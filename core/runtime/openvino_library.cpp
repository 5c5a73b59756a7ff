#include "core/runtime/openvino_library.h"

#include "core/base/files.h"
#include "core/base/text.h"

#include "core/graph/graph.h"
#include "core/platform/file_calls.h"

namespace equant {
namespace {

constexpr Message kOpenVinoBroken{"openvino-broken", "OpenVINO is installed, but cannot start: %1",
                                  "Install it again, or set EQUANT_OPENVINO=none to simulate it."};

constexpr std::string_view kLibraryStem = "libopenvino_c.so.";
/// The library's name ends in its release. Those before 2026 number the element types in another way.
constexpr int64_t kOldestOpenVino = 2600;

std::vector<Path> openVinoFolders() {
    if (const Path chosen = platform::pathInVariable("EQUANT_OPENVINO"); !chosen.empty()) return {chosen};
    // In a wheel, Equant lies beside the other packages of its environment.
    std::vector<Path> folders{platform::ownFile().parent_path() / "../../openvino/libs"};
    if (const Path data = platform::dataHome(); !data.empty()) folders.push_back(data / "equant/openvino/libs");
    return folders;
}

Path openVinoFile() {
    for (const Path& folder : openVinoFolders()) {
        std::error_code missing;
        for (const auto& entry : std::filesystem::directory_iterator(folder, missing)) {
            const std::string name = entry.path().filename().string();
            if (name.starts_with(kLibraryStem) && parseInteger(name.substr(kLibraryStem.size())) >= kOldestOpenVino)
                return entry.path();
        }
    }
    return {};
}

}  // namespace

const OpenVinoLibrary* OpenVinoLibrary::load() {
    const Path file = openVinoFile();
    if (file.empty()) return nullptr;
    OpenVinoLibrary loaded(nullptr);
    try {
        loaded.m_library = platform::loadLibrary(file);
    } catch (const std::runtime_error& error) {
        throw Error(failure(kOpenVinoBroken, error.what()).in(file));
    }
    loaded.call(kOpenVinoBroken, "ov_core_create", &loaded.m_core);
    // Never destroyed: a model on another thread may outlive the end of main.
    return new OpenVinoLibrary(loaded);
}

const OpenVinoLibrary* OpenVinoLibrary::find() {
    static const OpenVinoLibrary* const kLoaded = load();
    return kLoaded;
}

void OpenVinoLibrary::refuse(const Message& problem) const {
    const char* text = function<const char*()>("ov_get_last_err_msg")();
    Names lines = splitLines(text != nullptr ? text : "");
    // These only say where in OpenVINO's source it happened.
    std::erase_if(lines, [](const std::string& line) { return line.empty() || line.starts_with("Exception from"); });
    throw Error(failure(problem, joined(lines, " ")));
}

}  // namespace equant
