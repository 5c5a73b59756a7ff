#include "core/runtime/ort_library.h"

#include "core/base/diagnostic.h"
#include "core/base/folder.h"
#include "core/platform/process.h"

#include <cstring>

namespace equant {
namespace {

constexpr Message kNoOrt{"runtime-missing", "ONNX Runtime cannot be loaded: %1",
                         "Install Equant again, or let EQUANT_ONNXRUNTIME name the library or its folder."};
constexpr Message kNotOrt{"runtime-missing", "This is not the library of ONNX Runtime, and does not hold it.",
                          "Let EQUANT_ONNXRUNTIME name that library or its folder, or unset the variable."};
constexpr Message kOldOrt{"runtime-too-old", "This is ONNX Runtime %1, but Equant needs 1.%2 or later.",
                          "Let EQUANT_ONNXRUNTIME name a newer one, or unset the variable."};

/// As a release's archive or a Python package holds it, perhaps with the version in its name.
Path ortFileIn(const Path& folder) {
    for (const char* part : {"", "lib", "capi"}) {
        std::error_code missing;
        for (const auto& entry : std::filesystem::directory_iterator(folder / part, missing)) {
            const std::string name = entry.path().filename().string();
            if (name == "onnxruntime.dll" || name.starts_with("libonnxruntime.so") ||
                (name.starts_with("libonnxruntime.") && name.ends_with(".dylib")))
                return entry.path();
        }
    }
    return {};
}

Path ortFile() {
    if (const Path chosen = platform::pathInVariable("EQUANT_ONNXRUNTIME"); !chosen.empty()) {
        const Path file = isFile(chosen) ? chosen : ortFileIn(chosen);
        if (file.empty()) throw Error(failure(kNotOrt).in(chosen));
        return std::filesystem::absolute(file);
    }
    for (const char* own : {"../lib/equant", "../../lib/equant"}) {
        if (Path file = ortFileIn(platform::ownFile().parent_path() / own); !file.empty()) return file;
    }
    // The system's, or the one that a program in a build folder is pointed at.
    return platform::libraryName("onnxruntime");
}

/// Only the functions that the oldest runtime has, so that a call to a newer one fails in every test.
const OrtApi* oldestPartOf(const OrtApi& whole) {
    static OrtApi part{};
    std::memcpy(&part, &whole, offsetof(OrtApi, SetEpDynamicOptions) + sizeof whole.SetEpDynamicOptions);
    // The C++ header reads every tensor with this newer one.
    part.GetTensorData = [](const OrtValue* value, const void** data) noexcept {
        return part.GetTensorMutableData(const_cast<OrtValue*>(value), const_cast<void**>(data));
    };
    return &part;
}

const OrtApiBase* startOrt() {
    const Path file = ortFile();
    // Some builds report to their makers as soon as they are loaded.
    platform::setVariable("ORT_DISABLE_TELEMETRY", "1");
    void* entry = nullptr;
    try {
        entry = platform::findSymbol(platform::loadLibrary(file), "OrtGetApiBase");
    } catch (const std::runtime_error& error) {
        throw Error(failure(kNoOrt, error.what()).in(file));
    }
    if (entry == nullptr) throw Error(failure(kNotOrt).in(file));
    const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
    const OrtApi* api = base->GetApi(kOrtInterface);
    if (api == nullptr) throw Error(failure(kOldOrt, base->GetVersionString(), kOrtInterface).in(file));
    Ort::InitApi(oldestPartOf(*api));
    return base;
}

}  // namespace

const OrtApiBase& loadOnnxRuntime() {
    static const OrtApiBase* const kLoaded = startOrt();
    return *kLoaded;
}

}  // namespace equant
