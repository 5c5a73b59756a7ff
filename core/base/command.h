#pragma once

#include "core/base/files.h"

#include <optional>
#include <stop_token>

namespace equant {

struct CommandResult {
    std::optional<int> status;  ///< absent if the time ran out; above 128 if a signal ended it
    std::string output;         ///< only the ends of these two
    std::string errors;
};

/// Runs a shell command with one more argument, which the shell does not interpret. Whatever the command has started
/// ends with it. Throws Cancelled on a stop.
CommandResult runCommand(const std::string& command, const std::string& argument, double seconds,
                         const std::stop_token& stop);

}  // namespace equant
