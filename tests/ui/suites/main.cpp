#include "tests/support/suite.h"
#include "tests/ui/driver.h"

#include <QApplication>

int main(int argc, char** argv) {
    const equant::test::PrivateHome home;
    const QApplication application(argc, argv);
    return equant::test::runSuites(argc, argv);
}
