#pragma once

#include "core/base/context.h"

namespace equant::cli {

/// Replaces control characters, so that a node's name cannot steer the terminal.
std::string printable(std::string_view text);

/// Prints rows in aligned columns to standard output.
void printTable(const std::vector<std::vector<std::string>>& rows);

/// Shows progress on standard error: a bar on a terminal, and a line for each activity elsewhere.
class ProgressDisplay {
public:
    ProgressDisplay();
    ProgressDisplay(const ProgressDisplay&) = delete;
    ProgressDisplay& operator=(const ProgressDisplay&) = delete;
    ~ProgressDisplay() { clear(); }

    void show(const Context::Progress& progress);
    void clear();

private:
    bool m_isTerminal;
    bool m_visible = false;
    std::string m_activity;
    Stopwatch m_clock;
    double m_drawnAt = -1;
};

/// A token that Ctrl+C or a termination request stops. A second signal ends the program at once.
std::stop_token stopOnInterrupt();

}  // namespace equant::cli
