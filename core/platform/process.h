#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace equant::platform {

/// Empty if the variable is not set.
std::filesystem::path pathInVariable(const char* name);
void setVariable(const char* name, const char* value);

/// The program or the shared library that holds this code.
std::filesystem::path ownFile();

/// The name of its file, by the system's conventions.
std::string libraryName(const std::string& name);
/// It stays loaded, and shares no names with other libraries. Throws the system's reason as a std::runtime_error.
void* loadLibrary(const std::filesystem::path& file);
/// Null if there is none.
void* findSymbol(void* library, const char* name);

/// Runs a shell command with one more argument, which the shell does not interpret, for as long as `goesOn` says so.
/// Whatever the command has started ends with it. Gives its status, which is above 128 if a signal ended it.
std::optional<int> runInShell(const std::string& command, const std::string& argument,
                              const std::filesystem::path& output, const std::filesystem::path& errors,
                              const std::function<bool()>& goesOn);

/// The CPU time of the calling thread. Windows counts that too coarsely, so there it is the time on the wall.
double threadSeconds();

/// These two do nothing where the allocator has no such settings.
void keepFreedBlocks();
void releaseFreedBlocks();

// The rest is for the command line, which owns its process.

/// Prepares the terminal, and gives the arguments behind the program's name as UTF-8.
std::vector<std::string> startCommandLine(int count, char** words);
/// Of standard error; nothing if that is no terminal.
std::optional<int> terminalColumns();

enum class Interrupt { Keyboard, Termination, HangUp };
/// `receive` is called on another thread, for one after another. Call this before any thread starts.
void onInterrupts(std::function<void(Interrupt)> receive);

}  // namespace equant::platform
