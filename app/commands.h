#pragma once

#include "app/request/request.h"

namespace equant::cli {

enum ExitStatus { Done = 0, Failed = 1, WrongUsage = 2, GoalMissed = 3 };

/// Does what the request asks for, and prints its progress and its results.
ExitStatus runCommand(const Request& given);

}  // namespace equant::cli
