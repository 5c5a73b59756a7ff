#include "core/base/command.h"

#include "core/base/context.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <thread>

namespace equant {
namespace {

std::string endOfFile(const Path& path) {
    constexpr uint64_t kKeptBytes = 2000;
    const File file = File::open(path);
    const uint64_t length = std::min(file.size(), kKeptBytes);
    return file.read(file.size() - length, length);
}

pid_t startShell(std::vector<std::string> words, const Path& output, const Path& errors) {
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT | O_APPEND, 0600);

    // The command line blocks and ignores signals that the child needs.
    sigset_t signals;
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    pid_t child = 0;
    const int error = posix_spawn(&child, "/bin/sh", &files, &attributes, arguments.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) throw std::system_error(error, std::generic_category(), "/bin/sh");
    return child;
}

}  // namespace

CommandResult runCommand(const std::string& command, const std::string& argument, double seconds,
                         const std::stop_token& stop) {
    const ScratchFolder scratch;
    const Path output = scratch.path() / "output";
    const Path errors = scratch.path() / "errors";
    const pid_t child =
        startShell({"sh", "-c", std::string(trimmed(command)) + R"( "$1")", "sh", argument}, output, errors);

    // The child is collected only after its group is ended, so that the group's number cannot pass to another.
    siginfo_t ended{};
    for (const Stopwatch clock; clock.seconds() < seconds && !stop.stop_requested();) {
        if (waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || ended.si_pid != 0) break;
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
    if (stop.stop_requested()) throw Cancelled();
    const int status = ended.si_status + (ended.si_code == CLD_EXITED ? 0 : 128);
    return {ended.si_pid != 0 ? std::optional(status) : std::nullopt, endOfFile(output), endOfFile(errors)};
}

}  // namespace equant
