#include "core/base/command.h"

#include "core/base/context.h"
#include "core/base/text.h"
#include "core/platform/process.h"

namespace equant {
namespace {

std::string endOfFile(const Path& path) {
    constexpr uint64_t kKeptBytes = 2000;
    const File file = File::open(path);
    const uint64_t length = std::min(file.size(), kKeptBytes);
    return file.read(file.size() - length, length);
}

}  // namespace

CommandResult runCommand(const std::string& command, const std::string& argument, double seconds,
                         const std::stop_token& stop) {
    const ScratchFolder scratch;
    const Path output = scratch.path() / "output";
    const Path errors = scratch.path() / "errors";
    const Stopwatch clock;
    const std::optional<int> status =
        platform::runInShell(std::string(trimmed(command)), argument, output, errors,
                             [&] { return clock.seconds() < seconds && !stop.stop_requested(); });
    if (stop.stop_requested()) throw Cancelled();
    return {status, endOfFile(output), endOfFile(errors)};
}

}  // namespace equant
