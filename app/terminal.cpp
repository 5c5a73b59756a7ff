#include "app/terminal.h"

#include "core/base/encoding.h"
#include "core/platform/process.h"

#include <algorithm>

namespace equant::cli {
namespace {

constexpr int kBarWidth = 24;
constexpr double kRedrawSeconds = 0.08;

size_t columnsOf(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return (uint8_t(c) & 0xC0) != 0x80; });
}

}  // namespace

std::string printable(std::string_view text) {
    return withoutControls(text, [](int32_t) { return " "; });
}

void printJsonText(std::string_view json) {
    fmt::print("{}", withoutControls(
                         json, [](int32_t point) { return point == '\n' ? "\n" : fmt::format("\\u{:04x}", point); }));
}

void say(const std::string& text) { std::fputs(text.c_str(), stderr); }

void printTable(const std::vector<std::vector<std::string>>& rows) {
    std::vector<size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], columnsOf(row[i]));
    }
    for (const auto& row : rows) {
        std::string line;
        for (size_t i = 0; i < row.size(); ++i)
            line.append("  ")
                .append(printable(row[i]))
                .append(i + 1 < row.size() ? widths[i] - columnsOf(row[i]) : 0, ' ');
        fmt::print("{}\n", line.substr(0, line.find_last_not_of(' ') + 1));
    }
}

ProgressDisplay::ProgressDisplay() : m_isTerminal(platform::terminalColumns().has_value()) {}

void ProgressDisplay::show(const Context::Progress& progress) {
    const bool isNew = progress.activity != m_activity;
    m_activity = progress.activity;
    const double now = m_clock.seconds();
    std::string text = fmt::format("{:3.0f}% {}", 100 * progress.fraction, m_activity);
    if (now > 2 && progress.fraction > 0.03)
        text += fmt::format(", about {:.0f} s left", now * (1 - progress.fraction) / progress.fraction);
    if (!m_isTerminal) {
        if (isNew && !m_activity.empty()) say(text + "\n");
        return;
    }
    if (!isNew && now - m_drawnAt < kRedrawSeconds) return;
    m_drawnAt = now;
    std::string bar;
    for (int cell = 0; cell < kBarWidth; ++cell) bar += cell < progress.fraction * kBarWidth ? "█" : "░";
    const int columns = platform::terminalColumns().value_or(0);
    say(fmt::format("\r{} {}\x1B[K", bar, text.substr(0, std::max(columns - kBarWidth - 2, 0))));
    m_visible = true;
}

void ProgressDisplay::clear() {
    if (m_visible) std::fputs("\r\x1B[K", stderr);
    m_visible = false;
}

Interrupts watchInterrupts(bool finishesFirst) {
    using platform::Interrupt;
    std::stop_source stop;
    std::stop_source finish;
    platform::onInterrupts([=](Interrupt received) mutable {
        // A terminal that closes often sends its hang-up twice.
        if (stop.stop_requested() && received != Interrupt::HangUp) std::_Exit(1);
        if (finishesFirst && received == Interrupt::Keyboard && !finish.stop_requested()) {
            std::fputs("\nWriting the best model so far. Press Ctrl+C again to cancel.\n", stderr);
            finish.request_stop();
        } else {
            stop.request_stop();
        }
    });
    return {stop.get_token(), finish.get_token()};
}

}  // namespace equant::cli
