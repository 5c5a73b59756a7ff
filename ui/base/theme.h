#pragma once

#include <QColor>
#include <QIcon>

namespace equant::ui {

enum class Theme { System, Light, Dark };

/// Sets the application's style and palette. Widgets that paint for themselves follow on QEvent::PaletteChange.
void applyTheme(Theme theme);
bool isDark();

/// Colours by name, so that each has a shade that reads well in either theme.
enum class Hue { Blue, Orange, Green, Purple, Red, Teal, Yellow, Grey, Ink };
QColor colour(Hue hue);
QColor blend(const QColor& from, const QColor& to, double share);

/// A file of resources/icons, drawn at any scale in the theme's colours.
QIcon icon(const QString& name, Hue hue = Hue::Ink);

}  // namespace equant::ui
