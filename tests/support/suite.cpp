#include "tests/support/suite.h"

#include <map>

namespace equant::test {
namespace {

std::map<std::string, std::function<std::unique_ptr<QObject>()>>& suites() {
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> all;
    return all;
}

}  // namespace

bool registerSuite(const char* file, std::function<std::unique_ptr<QObject>()> create) {
    return suites().emplace(std::filesystem::path(file).stem().string(), std::move(create)).second;
}

int runSuites(int argc, char** argv) {
    // On a crash Qt Test would attach a debugger, which can hang.
    qputenv("QTEST_DISABLE_STACK_DUMP", "1");
    qputenv("QT_FORCE_STDERR_LOGGING", "1");  // on Windows, the results would go to a debugger
    if (argc > 1) {
        if (suites().contains(argv[1])) return QTest::qExec(suites().at(argv[1])().get(), argc - 1, argv + 1);
        fmt::print(stderr, "There is no suite named {}.\n", argv[1]);
        return 2;
    }
    int failures = 0;
    for (const auto& [name, create] : suites()) failures += QTest::qExec(create().get(), argc, argv);
    return failures == 0 ? 0 : 1;
}

Diagnostic errorOf(const std::function<void()>& work) {
    try {
        work();
    } catch (const Error& error) {
        return error.diagnostic();
    }
    return {};
}

}  // namespace equant::test
