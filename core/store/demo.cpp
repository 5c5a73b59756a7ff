#include "core/store/demo.h"

#include "core/base/resources.h"
#include "core/base/zip.h"
#include "core/platform/file_calls.h"

#include <fstream>

namespace equant {
namespace {

constexpr Message kNoDemoFolder{"no-demo-folder", "The demo cannot be unpacked here: %1.",
                                "Set XDG_CACHE_HOME to a writable folder."};

constexpr size_t kDemoCalibrationSamples = 200;

Path cacheFolder() {
    const Path cache = platform::cacheHome();
    return (cache.empty() ? temporaryFolder() : cache) / "equant";
}

void unpack(const Path& file, std::string_view bytes) {
    std::error_code error;
    if (std::filesystem::file_size(file, error) == bytes.size()) return;
    if (std::filesystem::create_directories(file.parent_path(), error); error)
        throw Error(failure(kNoDemoFolder, error.message()).in(file));
    // Hundreds of synced writes would take seconds, and a file that was cut short is unpacked again next time.
    if (!(std::ofstream(file, std::ios::binary) << bytes << std::flush)) writeFile(file, bytes);
}

}  // namespace

Demo unpackDemo(const Path& folder) {
    const Path root = folder.empty() ? cacheFolder() / "demo" : folder;
    Demo demo{root / "fashion-mobile.onnx",
              {.data = {root / "images"},
               .preprocessing = preprocessingPreset("fashion-mnist"),
               .samples = kDemoCalibrationSamples}};
    unpack(demo.model, resources().at("demo/fashion-mobile.onnx"));
    unpack(root / "NOTICE.txt", resources().at("demo/NOTICE.txt"));
    const ZipReader images({nullptr, resources().at("demo/images.zip")}, "images.zip");
    for (const std::string& name : images.names()) unpack(demo.recipe.data.path / name, images.read(name));
    return demo;
}

}  // namespace equant
