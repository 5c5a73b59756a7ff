#pragma once

#include "ui/base/theme.h"

#include <QStringList>

// What the studio remembers between starts. It is kept in QSettings.
namespace equant::ui {

Theme savedTheme();
void saveTheme(Theme theme);

/// A locale name such as "zh_CN"; empty follows the system.
QString savedLanguage();
void saveLanguage(const QString& language);
/// English, and every language that has a catalogue.
QStringList availableLanguages();
/// Takes effect for the widgets that are created from now on.
void applyLanguage(const QString& language);

/// The newest first, without those that have vanished.
QStringList recentFiles();
void addRecentFile(const QString& file);

}  // namespace equant::ui
