#pragma once

// NOLINTBEGIN(readability-identifier-naming): OpenMP's names, whose header only the compiler that brings it can find
extern "C" int omp_get_max_threads() noexcept;
extern "C" void omp_set_num_threads(int) noexcept;
// NOLINTEND(readability-identifier-naming)

namespace equant::autodiff {

/// Keeps oneDNN on the calling thread while it lives. Samples run side by side instead, which also keeps results the
/// same on any number of cores.
class OneThread {
public:
    OneThread() { omp_set_num_threads(1); }
    OneThread(const OneThread&) = delete;
    OneThread& operator=(const OneThread&) = delete;
    ~OneThread() { omp_set_num_threads(m_before); }

private:
    int m_before = omp_get_max_threads();
};

}  // namespace equant::autodiff
