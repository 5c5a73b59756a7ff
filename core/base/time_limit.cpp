#include "core/base/time_limit.h"

#include <condition_variable>
#include <mutex>
#include <thread>

namespace equant {

bool runWithin(std::optional<double> seconds, const Context& context, const std::function<void(const Context&)>& work) {
    // Beyond this, a count of nanoseconds would overflow.
    constexpr double kLongestWait = 1e8;
    context.check();
    if (context.finish.stop_requested() || seconds.value_or(1) <= 0) return false;
    std::stop_source source;
    const auto end = [&source] { source.request_stop(); };
    const std::stop_callback onStop(context.stop, end);
    const std::stop_callback onFinish(context.finish, end);
    std::jthread timer;
    if (seconds) {
        timer = std::jthread([&](const std::stop_token& done) {
            std::mutex mutex;
            std::unique_lock lock(mutex);
            const std::chrono::duration<double> wait(std::min(*seconds, kLongestWait));
            std::condition_variable_any().wait_for(lock, done, wait, [] { return false; });
            if (!done.stop_requested()) end();
        });
    }
    Context limited = context;
    limited.stop = source.get_token();
    try {
        work(limited);
    } catch (const Cancelled&) {
        context.check();
        return false;
    }
    return true;
}

}  // namespace equant
