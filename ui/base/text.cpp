#include "ui/base/text.h"

#include "core/base/text.h"

#include <QFile>
#include <QLocale>
#include <cmath>

namespace equant::ui {

QString joinedNames(const std::vector<std::string>& names) { return qs(joined(names)); }
QString fromPath(const Path& path) { return QFile::decodeName(path.string().c_str()); }
Path toPath(const QString& text) { return QFile::encodeName(text).toStdString(); }

QString translated(std::string_view english, const std::vector<std::string>& arguments) {
    if (english.empty()) return {};
    const QString pattern = QCoreApplication::translate("Core", std::string(english).c_str());
    return arguments.empty() ? pattern : qs(substitute(pattern.toStdString(), arguments));
}

QString problemOf(const Diagnostic& diagnostic) {
    QStringList parts;
    if (!diagnostic.file.empty()) parts << fromPath(diagnostic.file.filename());
    if (!diagnostic.node.empty()) parts << qs(diagnostic.node);
    parts << translated(diagnostic.problem, diagnostic.arguments);
    return parts.join(": ");
}

QString remedyOf(const Diagnostic& diagnostic) { return translated(diagnostic.remedy, diagnostic.arguments); }
QString sentenceOf(const Diagnostic& diagnostic) {
    return (problemOf(diagnostic) + ' ' + remedyOf(diagnostic)).trimmed();
}

QString plainTip(const QString& text) {
    return text.isEmpty() ? text : "<qt>" + text.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString decimal(double value, int decimals) { return QLocale().toString(value, 'f', decimals); }
QString signedDecimal(double value, int decimals) {
    const bool showsAsLoss = value <= -0.5 * std::pow(10, -decimals);
    return showsAsLoss ? decimal(value, decimals) : '+' + decimal(std::abs(value), decimals);
}
QString significant(double value, int digits) { return QLocale().toString(value, 'g', digits); }
QString decibels(double value) {
    if (std::isnan(value)) return Text::tr("unmeasured");
    return value >= 200 ? Text::tr("exact") : decimal(value) + " dB";
}

QString millisecondsText(double value) { return (value >= 100 ? decimal(value, 0) : significant(value, 3)) + " ms"; }
QString percent(double value, int decimals) { return decimal(value, decimals) + '%'; }
QString countText(uint64_t count) { return QLocale().toString(qulonglong(count)); }
QString bytesText(uint64_t bytes) { return qs(formatBytes(bytes)); }

QString durationText(double seconds) {
    if (seconds < 90)
        return Text::tr("%1 s").arg(decimal(seconds, seconds < 10 && seconds != std::round(seconds) ? 1 : 0));
    if (seconds < 90 * 60) return Text::tr("%1 min").arg(std::lround(seconds / 60));
    return Text::tr("%1 h").arg(decimal(seconds / 3600));
}

}  // namespace equant::ui
