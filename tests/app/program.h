#pragma once

#include "tests/support/workbench.h"

#include <QCoreApplication>
#include <QProcess>

namespace equant::test {

/// One of the built programs, running in a workbench's folder.
class Program : public QProcess {
public:
    struct Outcome {
        int status;  ///< -1 after a crash or a kill
        QString out;
        QString errors;
    };

    Program(const Workbench& bench, const QString& line, const QString& name = "equant") {
        setWorkingDirectory(bench.path("").c_str());
        start(QCoreApplication::applicationDirPath() + "/" + name, splitCommand(line));
    }

    Outcome finish() {
        waitForFinished(-1);
        return {error() == UnknownError ? exitCode() : -1, readAllStandardOutput(), readAllStandardError()};
    }
};

}  // namespace equant::test
