#pragma once

#include <QStringList>

class QWidget;

namespace equant::ui {

/// The names without the parts of their paths that nearly all share, so that what tells them apart has room.
QStringList withoutCommonParts(const QStringList& names);

/// Gives each control inside `view` that lacks a name for screen readers its hint, its tooltip or else `title`.
void nameForScreenReaders(QWidget& view, const QString& title);

}  // namespace equant::ui
