#pragma once

#include "tests/ui/driver.h"

#include <QApplication>

namespace equant::test {

/// The model and recipe that `MODEL DATA [PREPROCESSING [LABELS]]` name; the demo's if there are no words.
inline Demo subjectOf(const QStringList& words) {
    if (words.isEmpty()) return unpackDemo();
    Demo subject{ui::toPath(words[0]),
                 {.data = {.path = ui::toPath(words.value(1)), .labels = ui::toPath(words.value(3))}}};
    if (words.size() > 2) subject.recipe.preprocessing = preprocessingPreset(words[2].toStdString());
    return subject;
}

/// Opens a studio of its own, and hands it to `work` with the program's arguments.
inline void runTool(int argc, char** argv, void (*work)(Driver&, const QStringList&)) {
    const PrivateHome home;
    const QApplication application(argc, argv);
    Driver driver;
    work(driver, QApplication::arguments().mid(1));
}

}  // namespace equant::test
