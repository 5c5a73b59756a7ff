#pragma once

#include "core/base/diagnostic.h"
#include "core/base/files.h"

#include <QCoreApplication>
#include <QStringList>

namespace equant::ui {

/// The translation context of code outside any class.
struct Text {
    Q_DECLARE_TR_FUNCTIONS(Text)
};

inline QString qs(std::string_view text) { return QString::fromUtf8(text.data(), qsizetype(text.size())); }
QString joinedNames(const std::vector<std::string>& names);
QString fromPath(const Path& path);
Path toPath(const QString& text);

/// One of the core's English texts in the user's language, with its arguments filled in.
QString translated(std::string_view english, const std::vector<std::string>& arguments = {});
/// The problem, led by the file and node that it concerns.
QString problemOf(const Diagnostic& diagnostic);
QString remedyOf(const Diagnostic& diagnostic);
QString sentenceOf(const Diagnostic& diagnostic);

/// Qt takes a tooltip for rich text if it looks like it; this keeps it as written, and lets it wrap.
QString plainTip(const QString& text);

QString decimal(double value, int decimals = 1);
QString signedDecimal(double value, int decimals = 1);
QString significant(double value, int digits = 4);
/// "exact" for an exact match, and "unmeasured" for NaN.
QString decibels(double value);
QString millisecondsText(double value);
QString percent(double value, int decimals = 1);
QString countText(uint64_t count);
QString bytesText(uint64_t bytes);
QString durationText(double seconds);

}  // namespace equant::ui
