#pragma once

#include "core/base/context.h"

namespace equant::cli {

/// Replaces control and direction characters, and bytes that are no UTF-8, so that a name cannot steer the terminal.
std::string printable(std::string_view text);
/// Prints JSON with such characters as escapes, which keeps its meaning.
void printJsonText(std::string_view json);
/// To standard error. If nobody reads that any more, the work goes on.
void say(const std::string& text);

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

struct Interrupts {
    std::stop_token stop;
    std::stop_token finish;
};

/// Ctrl+C, a hang-up or a termination request stops the work, and a further request ends the program at once. With
/// `finishesFirst`, the first Ctrl+C only asks for the best result so far.
Interrupts watchInterrupts(bool finishesFirst);

}  // namespace equant::cli
