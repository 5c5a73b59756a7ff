#include "core/platform/process.h"

#include "core/platform/windows/api.h"

#include <shellapi.h>

#include <chrono>
#include <mutex>

namespace equant::platform {
namespace {

constexpr DWORD kLongestPath = 32768;

/// A path takes narrow text as UTF-8.
std::wstring widened(const std::string& text) { return std::filesystem::path(text).native(); }

OwnedHandle inheritedFile(const std::filesystem::path& path, DWORD access) {
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    return {CreateFileW(path.c_str(), access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, &inherited,
                        OPEN_ALWAYS, 0, nullptr),
            CloseHandle};
}

std::wstring environmentWith(std::wstring variables) {
    const std::unique_ptr<wchar_t, decltype(&FreeEnvironmentStringsW)> own(GetEnvironmentStringsW(),
                                                                           FreeEnvironmentStringsW);
    variables += L'\0';
    for (const wchar_t* entry = own.get(); *entry != 0; entry += wcslen(entry) + 1)
        variables.append(entry, wcslen(entry) + 1);
    return variables;
}

}  // namespace

std::filesystem::path pathInVariable(const char* name) {
    std::wstring value(kLongestPath, 0);
    value.resize(GetEnvironmentVariableW(widened(name).c_str(), value.data(), kLongestPath));
    return value;
}

void setVariable(const char* name, const char* value) { _putenv_s(name, value); }

std::filesystem::path ownFile() {
    static constexpr wchar_t kMark = 0;
    HMODULE module = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, &kMark,
                       &module);
    std::wstring name(kLongestPath, 0);
    name.resize(GetModuleFileNameW(module, name.data(), kLongestPath));
    return name;
}

std::string libraryName(const std::string& name) { return name + ".dll"; }

void* loadLibrary(const std::filesystem::path& file) {
    // Never from the current folder, and with what it needs from beside it.
    const bool isPlaced = file.has_parent_path();
    HMODULE library =
        LoadLibraryExW((isPlaced ? std::filesystem::absolute(file) : file).c_str(), nullptr,
                       LOAD_LIBRARY_SEARCH_DEFAULT_DIRS | (isPlaced ? LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR : 0));
    if (library == nullptr) throw std::runtime_error(lastError().message());
    return library;
}

void* findSymbol(void* library, const char* name) {
    return reinterpret_cast<void*>(GetProcAddress(HMODULE(library), name));
}

void keepFreedBlocks() {}
void releaseFreedBlocks() {}

std::optional<int> runInShell(const std::string& command, const std::string& argument,
                              const std::filesystem::path& output, const std::filesystem::path& errors,
                              const std::function<bool()>& goesOn) {
    // cmd.exe does not look again at what a variable holds.
    std::wstring variables = environmentWith(L"EQUANT_ARGUMENT=" + widened(argument));
    std::wstring line = L"cmd.exe /d /v:off /s /c \"" + widened(command) + LR"( "%EQUANT_ARGUMENT%"")";
    const OwnedHandle input = inheritedFile("NUL", GENERIC_READ);
    const OwnedHandle printed = inheritedFile(output, FILE_APPEND_DATA);
    const OwnedHandle complaints = inheritedFile(errors, FILE_APPEND_DATA);
    STARTUPINFOW start{.cb = sizeof start,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = input.get(),
                       .hStdOutput = printed.get(),
                       .hStdError = complaints.get()};
    PROCESS_INFORMATION child{};
    if (CreateProcessW(pathInVariable("ComSpec").c_str(), line.data(), nullptr, nullptr, TRUE,
                       CREATE_SUSPENDED | CREATE_NO_WINDOW | CREATE_UNICODE_ENVIRONMENT, variables.data(), nullptr,
                       &start, &child) == 0)
        throw std::system_error(lastError(), "cmd.exe");
    const OwnedHandle process(child.hProcess, CloseHandle);
    const OwnedHandle thread(child.hThread, CloseHandle);
    const OwnedHandle group(CreateJobObjectW(nullptr, nullptr), CloseHandle);
    AssignProcessToJobObject(group.get(), process.get());
    ResumeThread(thread.get());
    bool hasEnded = false;
    while (!hasEnded && goesOn()) hasEnded = WaitForSingleObject(process.get(), 10) != WAIT_TIMEOUT;
    DWORD status = 0;
    GetExitCodeProcess(process.get(), &status);
    TerminateJobObject(group.get(), 1);
    return hasEnded ? std::optional(int(status)) : std::nullopt;
}

double threadSeconds() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

std::vector<std::string> startCommandLine(int count, char** /*words*/) {
    SetConsoleOutputCP(CP_UTF8);
    if (DWORD mode = 0; GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != 0)
        SetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
    // The narrow arguments have lost whatever the system's code page lacks.
    LPWSTR* wide = CommandLineToArgvW(GetCommandLineW(), &count);
    std::vector<std::string> words;
    for (int i = 1; i < count; ++i) words.push_back(std::filesystem::path(wide[i]).string());
    LocalFree(static_cast<void*>(wide));
    return words;
}

std::optional<int> terminalColumns() {
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen) == 0) return {};
    return screen.srWindow.Right - screen.srWindow.Left + 1;
}

void onInterrupts(std::function<void(Interrupt)> receive) {
    static const std::function<void(Interrupt)> kReceiver = std::move(receive);
    const auto handle = [](DWORD event) -> BOOL {
        static std::mutex oneAtATime;
        const std::scoped_lock lock(oneAtATime);
        kReceiver(event == CTRL_C_EVENT ? Interrupt::Keyboard : Interrupt::Termination);
        return TRUE;
    };
    SetConsoleCtrlHandler(handle, TRUE);
}

}  // namespace equant::platform
