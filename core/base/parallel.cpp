#include "core/base/context.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <mutex>

namespace equant {

size_t Context::workers() const {
    const int cores = tbb::info::default_concurrency();
    return threads > 0 ? std::min(threads, cores) : cores;
}

void Context::forEach(size_t count, const std::function<void(size_t, size_t)>& work) const {
    std::mutex mutex;
    size_t done = 0;
    std::atomic<size_t> failedAt = count;
    std::exception_ptr error;
    // Lower indices still run after a failure, so that the error is the same in every run.
    const auto attempt = [&](size_t index) {
        if (index > failedAt) return;
        try {
            check();
            work(index, tbb::this_task_arena::current_thread_index());
            const std::scoped_lock lock(mutex);
            report(double(++done) / double(count));
        } catch (...) {
            const std::scoped_lock lock(mutex);
            if (index > failedAt) return;
            failedAt = index;
            error = std::current_exception();
        }
    };
    tbb::task_arena(int(workers())).execute([&] {
        tbb::parallel_for(size_t(0), count, attempt, tbb::simple_partitioner());
    });
    if (error) std::rethrow_exception(error);
}

}  // namespace equant
