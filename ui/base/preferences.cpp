#include "ui/base/preferences.h"

#include <QCoreApplication>
#include <QDir>
#include <QLibraryInfo>
#include <QLocale>
#include <QSettings>
#include <QTranslator>

namespace equant::ui {

Theme savedTheme() { return Theme(std::clamp(QSettings().value("theme").toInt(), 0, int(Theme::Dark))); }
void saveTheme(Theme theme) { QSettings().setValue("theme", int(theme)); }

QString savedLanguage() { return QSettings().value("language").toString(); }
void saveLanguage(const QString& language) { QSettings().setValue("language", language); }

QStringList availableLanguages() {
    QStringList languages{"en"};
    for (const QFileInfo& file : QDir(":/translations").entryInfoList()) languages << file.baseName().section('_', 1);
    return languages;
}

void applyLanguage(const QString& language) {
    const QLocale locale = language.isEmpty() ? QLocale::system() : QLocale(language);
    QLocale::setDefault(locale);
    qDeleteAll(qApp->findChildren<QTranslator*>(Qt::FindDirectChildrenOnly));
    const auto install = [&](const QString& name, const QString& folder) {
        auto* translator = new QTranslator(qApp);
        if (translator->load(locale, name, "_", folder)) QCoreApplication::installTranslator(translator);
    };
    install("qtbase", QLibraryInfo::path(QLibraryInfo::TranslationsPath));
    install("equant", ":/translations");
}

QStringList recentFiles() {
    QStringList files = QSettings().value("recentFiles").toStringList();
    files.removeIf([](const QString& file) { return !QFileInfo::exists(file); });
    return files;
}

void addRecentFile(const QString& file) {
    constexpr int kDigitKeys = 9;
    QStringList files = recentFiles();
    files.prepend(QFileInfo(file).absoluteFilePath());
    files.removeDuplicates();
    QSettings().setValue("recentFiles", QStringList(files.mid(0, kDigitKeys)));
}

}  // namespace equant::ui
