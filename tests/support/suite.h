#pragma once

#include "core/base/diagnostic.h"

#include <QTest>
#include <functional>
#include <memory>

namespace equant::test {

/// Makes a test class known to `runSuites`, under the stem of its file's name.
bool registerSuite(const char* file, std::function<std::unique_ptr<QObject>()> create);

/// Runs the suite that the first argument names, passing the rest on to Qt Test; with no argument, runs them all.
int runSuites(int argc, char** argv);

/// The diagnostic of the error that `work` throws; one with an empty code if it throws none.
Diagnostic errorOf(const std::function<void()>& work);

}  // namespace equant::test

#define EQUANT_SUITE(Class)                          \
    [[maybe_unused]] const bool kRegistered##Class = \
        equant::test::registerSuite(__FILE__, [] { return std::make_unique<Class>(); });

#ifdef _WIN32
#define SKIP_WITHOUT_LINKS() QSKIP("On Windows, only administrators make symbolic links.")
#else
#define SKIP_WITHOUT_LINKS() (void)0
#endif

#define COMPARE_NEAR(actual, expected, tolerance)                                  \
    do {                                                                           \
        const double got_ = (actual);                                              \
        const double wanted_ = (expected);                                         \
        QVERIFY2(std::abs(got_ - wanted_) <= (tolerance),                          \
                 fmt::format("{} is {}, not {}", #actual, got_, wanted_).c_str()); \
    } while (false)
