#include "core/base/context.h"

#include <sched.h>

#include <atomic>
#include <mutex>
#include <thread>

namespace equant {

Context Context::part(double from, double to) const {
    Context result = *this;
    result.m_from = m_from + from * (m_to - m_from);
    result.m_to = m_from + to * (m_to - m_from);
    return result;
}

Context Context::part(double from, double to, const Message& activity) const {
    Context result = part(from, to);
    result.m_activity = activity.problem;
    result.report(0);
    return result;
}

Context Context::nth(size_t index, size_t count) const {
    return part(double(index) / double(count), double(index + 1) / double(count));
}

Context Context::at(std::string node) const {
    Context result = *this;
    result.m_node = std::move(node);
    result.report(0);
    return result;
}

Context Context::quiet() const {
    Context result = *this;
    result.onProgress = nullptr;
    return result;
}

void Context::check() const {
    if (stop.stop_requested()) throw Cancelled();
}

void Context::report(double fraction) const {
    check();
    if (onProgress) onProgress({m_from + fraction * (m_to - m_from), m_activity, m_node});
}

size_t Context::workers() const {
    if (threads > 0) return threads;
    // The affinity mask, unlike the core count, respects taskset and batch schedulers.
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

void Context::forEach(size_t count, const std::function<void(size_t, size_t)>& work) const {
    std::atomic<size_t> next = 0;
    std::mutex mutex;
    size_t done = 0;
    size_t failedAt = count;
    std::exception_ptr error;
    const auto drain = [&](size_t worker) {
        for (size_t index = next++; index < count; index = next++) {
            try {
                check();
                work(index, worker);
                const std::scoped_lock lock(mutex);
                report(double(++done) / double(count));
            } catch (...) {
                next = count;
                const std::scoped_lock lock(mutex);
                if (index < failedAt) {
                    failedAt = index;
                    error = std::current_exception();
                }
            }
        }
    };
    {
        std::vector<std::jthread> pool;
        for (size_t worker = 1; worker < std::min(workers(), count); ++worker) pool.emplace_back(drain, worker);
        drain(0);
    }
    if (error) std::rethrow_exception(error);
}

}  // namespace equant
