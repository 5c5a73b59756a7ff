#include "ui/base/names.h"

#include <QAbstractButton>
#include <QLineEdit>
#include <QTextDocumentFragment>

namespace equant::ui {

QStringList withoutCommonParts(const QStringList& names) {
    constexpr double kCommonShare = 0.8;
    constexpr qsizetype kShortEnough = 24;
    QHash<QString, qsizetype> counts;
    for (const QString& name : names) {
        const QStringList parts = name.split('/');
        for (const QString& part : QSet<QString>(parts.begin(), parts.end())) ++counts[part];
    }
    QStringList result;
    QHash<QString, QString> owners;
    for (const QString& name : names) {
        const QStringList parts = name.split('/', Qt::SkipEmptyParts);
        QStringList kept;
        for (qsizetype i = 0; i < parts.size() && name.size() > kShortEnough; ++i) {
            const bool isCommon = names.size() > 2 && double(counts[parts[i]]) >= kCommonShare * double(names.size());
            // PyTorch writes "blocks/blocks.5/blocks.5.3".
            if (i + 1 == parts.size() || (!isCommon && !parts[i + 1].startsWith(parts[i] + '.'))) kept << parts[i];
        }
        const QString brief = "…" + kept.join('/');
        const bool serves = !kept.isEmpty() && kept.size() < parts.size() && owners.value(brief, name) == name;
        if (serves) owners[brief] = name;
        result << (serves ? brief : name);
    }
    return result;
}

void nameForScreenReaders(QWidget& view, const QString& title) {
    for (QWidget* control : view.findChildren<QWidget*>()) {
        const auto* pressed = qobject_cast<QAbstractButton*>(control);
        if (control->focusPolicy() == Qt::NoFocus || !control->accessibleName().isEmpty() ||
            (pressed != nullptr && !pressed->text().isEmpty()))
            continue;
        const auto* field = qobject_cast<QLineEdit*>(control);
        QString name = field != nullptr ? field->placeholderText() : QString();
        if (name.isEmpty()) name = QTextDocumentFragment::fromHtml(control->toolTip()).toPlainText();
        control->setAccessibleName(name.isEmpty() ? title : name);
    }
}

}  // namespace equant::ui
