#include "core/platform/process.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <thread>

#ifdef __GLIBC__
#include <link.h>
#include <malloc.h>
#endif

namespace equant::platform {
namespace {

pid_t startShell(std::vector<std::string> words, const std::filesystem::path& output,
                 const std::filesystem::path& errors) {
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

// NOLINTBEGIN(concurrency-mt-unsafe): variables and the allocator are set once, before the work starts
std::filesystem::path pathInVariable(const char* name) {
    const char* value = std::getenv(name);
    return value != nullptr ? value : "";
}

void setVariable(const char* name, const char* value) { ::setenv(name, value, 1); }

std::filesystem::path ownFile() {
    static constexpr char kMark = 0;
    Dl_info own{};
#ifdef __GLIBC__
    // For a program, dladdr gives only the name that it was started by.
    link_map* map = nullptr;
    dladdr1(&kMark, &own, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP);
    own.dli_fname = map != nullptr && *map->l_name != '\0' ? map->l_name : "/proc/self/exe";
#else
    dladdr(&kMark, &own);
#endif
    std::error_code missing;
    return std::filesystem::canonical(own.dli_fname, missing);
}

std::string libraryName(const std::string& name) { return "lib" + name + ".so"; }

void* loadLibrary(const std::filesystem::path& file) {
    void* library = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr) throw std::runtime_error(dlerror());
    return library;
}

void* findSymbol(void* library, const char* name) { return dlsym(library, name); }

void keepFreedBlocks() {
#ifdef __GLIBC__
    constexpr int kMegabyte = 1 << 20;
    mallopt(M_MMAP_THRESHOLD, 32 * kMegabyte);
    mallopt(M_TRIM_THRESHOLD, 128 * kMegabyte);
    mallopt(M_TOP_PAD, 64 * kMegabyte);
#endif
}
// NOLINTEND(concurrency-mt-unsafe)

void releaseFreedBlocks() {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

std::optional<int> runInShell(const std::string& command, const std::string& argument,
                              const std::filesystem::path& output, const std::filesystem::path& errors,
                              const std::function<bool()>& goesOn) {
    const pid_t child = startShell({"sh", "-c", command + R"( "$1")", "sh", argument}, output, errors);
    // The child is collected only after its group is ended, so that the group's number cannot pass to another.
    siginfo_t ended{};
    while (goesOn() && waitid(P_PID, child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0)
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    kill(-child, SIGKILL);
    waitpid(child, nullptr, 0);
    if (ended.si_pid == 0) return {};
    return ended.si_status + (ended.si_code == CLD_EXITED ? 0 : 128);
}

double threadSeconds() {
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) + 1e-9 * double(now.tv_nsec);
}

std::vector<std::string> startCommandLine(int count, char** words) { return {words + 1, words + count}; }

std::optional<int> terminalColumns() {
    if (isatty(STDERR_FILENO) == 0) return {};
    winsize size{};
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void onInterrupts(std::function<void(Interrupt)> receive) {
    // A handler may call next to nothing, so the signals are blocked and a thread waits for them.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    // Under nohup it is ignored, and stays so.
    if (struct sigaction hangUp{}; sigaction(SIGHUP, nullptr, &hangUp) == 0 && hangUp.sa_handler != SIG_IGN)
        sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    // Past a file size limit, or into a closed pipe, let the write fail, so that the draft is removed.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);

    std::thread([signals, receive = std::move(receive)] {
        for (int received = 0; sigwait(&signals, &received) == 0;) {
            const Interrupt other = received == SIGHUP ? Interrupt::HangUp : Interrupt::Termination;
            receive(received == SIGINT ? Interrupt::Keyboard : other);
        }
    }).detach();
}

}  // namespace equant::platform
