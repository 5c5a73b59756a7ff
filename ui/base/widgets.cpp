#include "ui/base/widgets.h"

#include <QFileDialog>
#include <QPainter>
#include <QRadioButton>
#include <QScrollArea>
#include <QSettings>

namespace equant::ui {
namespace {

class IconView : public QWidget {
public:
    explicit IconView(QIcon picture) : m_picture(std::move(picture)) {}

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        m_picture.paint(&painter, rect());
    }

private:
    QIcon m_picture;
};

QBoxLayout* filled(QBoxLayout* box, std::initializer_list<Item> items, int margin) {
    box->setContentsMargins(margin, margin, margin, margin);
    box->setSpacing(6);
    for (const Item& item : items) {
        if (item.widget != nullptr) {
            box->addWidget(item.widget, item.stretch);
        } else if (item.layout != nullptr) {
            box->addLayout(item.layout, item.stretch);
        } else {
            box->addStretch(item.stretch);
        }
    }
    return box;
}

QDir lastFolder() { return {QSettings().value("lastFolder").toString()}; }

Path rememberingFolder(const QString& chosen) {
    if (!chosen.isEmpty()) QSettings().setValue("lastFolder", QFileInfo(chosen).absolutePath());
    return toPath(chosen);
}

}  // namespace

QLabel* plainLabel(const QString& text) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    return label;
}

QLabel* paragraph(const QString& text) {
    QLabel* label = plainLabel(text);
    label->setWordWrap(true);
    label->setMinimumWidth(1);  // one long name must not widen the window
    return label;
}

QLabel* mutedLabel(const QString& text) {
    QLabel* label = paragraph(text);
    label->setForegroundRole(QPalette::PlaceholderText);
    return label;
}

QLabel* heading(const QString& text, double scale) {
    QLabel* label = plainLabel(text);
    QFont font = label->font();
    font.setBold(true);
    font.setPointSizeF(font.pointSizeF() * scale);
    label->setFont(font);
    return label;
}

QString legendEntry(const QString& mark, const QColor& shade, const QString& text) {
    return QString("<small><nobr><font color='%1'>%2</font> %3&nbsp;&nbsp;</nobr></small>")
        .arg(shade.name(), mark, text.toHtmlEscaped());
}

QPushButton* button(const QString& text, const QString& name, QObject* receiver, std::function<void()> onClick) {
    auto* result = new QPushButton(text);
    result->setObjectName(name);
    result->setAutoDefault(false);
    QObject::connect(result, &QPushButton::clicked, receiver, std::move(onClick));
    return result;
}

QToolButton* toolButton(QAction* action) {
    auto* result = new QToolButton;
    result->setDefaultAction(action);
    result->setAutoRaise(true);
    return result;
}

QWidget* iconView(const QIcon& picture, int size) {
    auto* view = new IconView(picture);
    view->setFixedSize(size, size);
    return view;
}

QWidget* scrolling(QWidget* content) {
    auto* area = new QScrollArea;
    area->setFrameShape(QFrame::NoFrame);
    area->setWidgetResizable(true);
    area->setWidget(content);
    return area;
}

void focusFirstControl(QWidget& content) {
    QList<QWidget*> controls = content.findChildren<QWidget*>();
    controls.removeIf([&](const QWidget* control) {
        const auto* choice = qobject_cast<const QRadioButton*>(control);
        return (control->focusPolicy() & Qt::TabFocus) == 0 || !control->isVisibleTo(&content) ||
               !control->isEnabled() || control->inherits("QScrollArea") || (choice != nullptr && !choice->isChecked());
    });
    const auto placeOf = [&](const QWidget* control) {
        const QPoint corner = control->mapTo(&content, QPoint());
        return std::pair(corner.y() / 16, corner.x());
    };
    if (!controls.isEmpty()) std::ranges::min(controls, {}, placeOf)->setFocus();
}

void clearLayout(QLayout* layout) {
    while (layout->count() > 0) {
        QLayoutItem* item = layout->takeAt(0);
        if (item->layout() != nullptr) clearLayout(item->layout());
        if (QWidget* widget = item->widget()) {
            widget->hide();
            widget->deleteLater();  // its own click may be what clears it
        }
        delete item;
    }
}

QBoxLayout* row(std::initializer_list<Item> items, int margin) { return filled(new QHBoxLayout, items, margin); }
QBoxLayout* column(std::initializer_list<Item> items, int margin) { return filled(new QVBoxLayout, items, margin); }

QWidget* widgetOf(QLayout* layout) {
    auto* widget = new QWidget;
    widget->setLayout(layout);
    return widget;
}

Path askOpenFile(QWidget* parent, const QString& title, const QString& filter) {
    return rememberingFolder(QFileDialog::getOpenFileName(parent, title, lastFolder().path(), filter));
}

Path askSaveFile(QWidget* parent, const QString& title, const QString& filter, const QString& suggestion) {
    QFileDialog dialog(parent, title, lastFolder().filePath(suggestion), filter);
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(QFileInfo(suggestion).suffix());
    QObject::connect(&dialog, &QFileDialog::filterSelected, &dialog, [&](const QString& chosen) {
        dialog.setDefaultSuffix(chosen.section("*.", 1).section(')', 0, 0));
    });
    return dialog.exec() == QDialog::Accepted ? rememberingFolder(dialog.selectedFiles().value(0)) : Path();
}

ElidedLabel::ElidedLabel() {
    setTextFormat(Qt::PlainText);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
}

void ElidedLabel::setFullText(const QString& text) {
    setText(text);
    setToolTip(plainTip(text));
}

void ElidedLabel::paintEvent(QPaintEvent* /*event*/) {
    QPainter(this).drawText(rect(), int(alignment()), fontMetrics().elidedText(text(), Qt::ElideMiddle, width()));
}

Link::Link(const QString& text, const QString& name, std::function<void()> onClick) {
    setObjectName(name);
    setText("<a href='#'>" + text.toHtmlEscaped() + "</a>");
    setWordWrap(true);
    setTextInteractionFlags(Qt::LinksAccessibleByMouse | Qt::LinksAccessibleByKeyboard);
    connect(this, &QLabel::linkActivated, this, std::move(onClick));
}

Banner::Banner() : m_text(paragraph()), m_below(column({m_text})), m_beside(row({{m_below, 1}})) {
    m_text->setTextInteractionFlags(Qt::TextSelectableByMouse);
    setLayout(m_beside);
    layout()->setContentsMargins(34, 7, 8, 7);
    hide();
}

void Banner::say(Severity severity, const QString& text) {
    m_severity = severity;
    m_text->setText(text);
    setVisible(!text.isEmpty());
    update();
}

void Banner::paintEvent(QPaintEvent* /*event*/) {
    const Hue hue = std::array{Hue::Blue, Hue::Orange, Hue::Red}.at(size_t(m_severity));
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(blend(palette().base().color(), colour(hue), 0.45));
    painter.setBrush(blend(palette().base().color(), colour(hue), 0.1));
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4);
    icon(qs(nameOf(m_severity)), hue).paint(&painter, QRect(9, std::min(height() / 2 - 9, 12), 18, 18));
}

PathEdit::PathEdit(Kind kind, const QString& name, QString filter) : m_text(new QLineEdit) {
    m_text->setObjectName(name);
    connect(m_text, &QLineEdit::textEdited, this, &PathEdit::edited);
    setLayout(row({{m_text, 1}}));
    const auto addBrowser = [this](const QString& iconName, const QString& tip, const std::function<Path()>& ask) {
        auto* action = new QAction(icon(iconName), tip, this);
        connect(action, &QAction::triggered, this, [this, ask] { choose(ask()); });
        QToolButton* browse = toolButton(action);
        browse->setAutoRaise(false);
        layout()->addWidget(browse);
    };
    if (kind == Kind::FolderOrFile) {
        addBrowser("open", tr("Choose a folder"), [this] {
            return rememberingFolder(
                QFileDialog::getExistingDirectory(this, tr("Choose a folder"), lastFolder().path()));
        });
    }
    addBrowser(kind == Kind::FolderOrFile ? "data" : "open", tr("Choose a file"),
               [this, kind, filter = std::move(filter)] {
                   return kind == Kind::NewFile ? askSaveFile(this, tr("Choose a file"), filter, m_text->text())
                                                : askOpenFile(this, tr("Choose a file"), filter);
               });
}

Path PathEdit::path() const {
    const QString text = m_text->text();
    if (text.isEmpty()) return {};
    return toPath(text.startsWith("~/") ? QDir::homePath() + text.mid(1) : QFileInfo(text).absoluteFilePath());
}

void PathEdit::setPath(const Path& path) {
    if (path != this->path()) m_text->setText(fromPath(path));
}

void PathEdit::choose(const Path& path) {
    if (path.empty()) return;
    setPath(path);
    Q_EMIT edited();
}

}  // namespace equant::ui
