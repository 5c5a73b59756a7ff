#pragma once

#include "ui/base/text.h"
#include "ui/base/theme.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QToolButton>
#include <functional>

namespace equant::ui {

/// These labels never read their text as markup, since it may come from the user's files.
QLabel* plainLabel(const QString& text = {});
QLabel* paragraph(const QString& text = {});
QLabel* mutedLabel(const QString& text = {});
QLabel* heading(const QString& text = {}, double scale = 1);

/// Rich text for a coloured mark and its meaning, which a wrapping label keeps together.
QString legendEntry(const QString& mark, const QColor& shade, const QString& text);

QPushButton* button(const QString& text, const QString& name, QObject* receiver, std::function<void()> onClick);
QToolButton* toolButton(QAction* action);
QWidget* iconView(const QIcon& picture, int size);
QWidget* scrolling(QWidget* content);
/// The one nearest to the top left.
void focusFirstControl(QWidget& content);
void clearLayout(QLayout* layout);

/// One thing in a row or column. A null widget is a stretch.
struct Item {
    Item(QWidget* content, int share = 0) : widget(content), stretch(share) {}
    Item(QLayout* content, int share = 0) : layout(content), stretch(share) {}
    static Item space() { return {static_cast<QWidget*>(nullptr), 1}; }

    QWidget* widget = nullptr;
    QLayout* layout = nullptr;
    int stretch = 0;
};
QBoxLayout* row(std::initializer_list<Item> items, int margin = 0);
QBoxLayout* column(std::initializer_list<Item> items, int margin = 0);
QWidget* widgetOf(QLayout* layout);

/// File dialogs that start where the last one ended. They return an empty path if the user declines.
Path askOpenFile(QWidget* parent, const QString& title, const QString& filter);
Path askSaveFile(QWidget* parent, const QString& title, const QString& filter, const QString& suggestion);

/// A label that shortens its text to fit, and shows all of it in a tooltip.
class ElidedLabel : public QLabel {
public:
    ElidedLabel();
    void setFullText(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
};

/// An action whose text is too long for a button, and so wraps.
class Link : public QLabel {
public:
    Link(const QString& text, const QString& name, std::function<void()> onClick);
};

/// A message in place, tinted by its severity, with room for buttons.
class Banner : public QWidget {
    Q_OBJECT
public:
    /// It stays hidden until it has something to say.
    Banner();
    void say(Severity severity, const QString& text);
    void addBeside(QWidget* action) { m_beside->addWidget(action); }
    void addBelow(QWidget* action) { m_below->addWidget(action); }
    [[nodiscard]] QString text() const { return m_text->text(); }

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Severity m_severity = Severity::Note;
    QLabel* m_text;
    QBoxLayout* m_below;
    QBoxLayout* m_beside;
};

/// A path to type or to browse for.
class PathEdit : public QWidget {
    Q_OBJECT
public:
    enum class Kind { File, FolderOrFile, NewFile };
    explicit PathEdit(Kind kind, const QString& name, QString filter = {});

    [[nodiscard]] Path path() const;
    void setPath(const Path& path);
    void setHint(const QString& hint) { m_text->setPlaceholderText(hint); }

Q_SIGNALS:
    void edited();

private:
    void choose(const Path& path);
    QLineEdit* m_text;
};

}  // namespace equant::ui
