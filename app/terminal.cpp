#include "app/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <utf8proc.h>
#include <algorithm>
#include <csignal>
#include <thread>

namespace equant::cli {
namespace {

constexpr int kBarWidth = 24;
constexpr double kRedrawSeconds = 0.08;

size_t columnsOf(std::string_view text) {
    return std::ranges::count_if(text, [](char c) { return (uint8_t(c) & 0xC0) != 0x80; });
}

/// Copies the text, with `replacement` of each character that could steer a terminal. A stray byte counts as U+FFFD.
std::string withoutControls(std::string_view text, const std::function<std::string(int32_t)>& replacement) {
    std::string safe;
    while (!text.empty()) {
        int32_t point = 0;
        const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()), std::ssize(text), &point);
        const utf8proc_category_t kind = utf8proc_category(point);
        const bool steers = kind == UTF8PROC_CATEGORY_CC || kind == UTF8PROC_CATEGORY_ZL ||
                            kind == UTF8PROC_CATEGORY_ZP || (kind == UTF8PROC_CATEGORY_CF && point <= 0xFFFF);
        if (length < 0) {
            safe += "\uFFFD";
        } else {
            safe += steers ? replacement(point) : std::string(text.substr(0, length));
        }
        text.remove_prefix(std::max<ptrdiff_t>(length, 1));
    }
    return safe;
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

ProgressDisplay::ProgressDisplay() : m_isTerminal(isatty(STDERR_FILENO) != 0) {}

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
    winsize size{};
    const int columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
    say(fmt::format("\r{} {}\x1B[K", bar, text.substr(0, std::max(columns - kBarWidth - 2, 0))));
    m_visible = true;
}

void ProgressDisplay::clear() {
    if (m_visible) std::fputs("\r\x1B[K", stderr);
    m_visible = false;
}

Interrupts watchInterrupts(bool finishesFirst) {
    // A handler may not call request_stop, so the signals are blocked and a thread waits for them.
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
    std::stop_source stop;
    std::stop_source finish;
    std::thread([=]() mutable {
        int received = 0;
        sigwait(&signals, &received);
        if (finishesFirst && received == SIGINT) {
            std::fputs("\nWriting the best model so far. Press Ctrl+C again to cancel.\n", stderr);
            finish.request_stop();
            sigwait(&signals, &received);
        }
        stop.request_stop();
        // A terminal that closes often sends its hang-up twice.
        sigdelset(&signals, SIGHUP);
        sigwait(&signals, &received);
        std::_Exit(1);
    }).detach();
    return {stop.get_token(), finish.get_token()};
}

}  // namespace equant::cli
