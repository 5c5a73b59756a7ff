#include "ui/window/start_page.h"

#include "ui/base/preferences.h"
#include "ui/base/widgets.h"

#include <QAction>
#include <QDateTime>
#include <QFileInfo>

namespace equant::ui {

StartPage::StartPage(Workspace& workspace, const QList<QAction*>& beginnings)
    : m_workspace(workspace), m_orphans(column({})), m_recent(column({})) {
    QBoxLayout* cards = row({});
    cards->setSpacing(12);
    for (QAction* action : beginnings) {
        QPushButton* card = button({}, "start-" + action->objectName(), action, [action] { action->trigger(); });
        card->setAccessibleName(action->iconText());
        card->setLayout(column({iconView(action->icon(), 30), heading(action->iconText(), 1.15),
                                mutedLabel(action->statusTip()), Item::space()},
                               14));
        card->setFixedHeight(fontMetrics().height() * 5 + 78);
        cards->addWidget(card, 1);
    }
    QBoxLayout* names =
        column({heading("Equant", 2.2),
                mutedLabel(tr("Open an ONNX model, see where it loses accuracy, repair that, and export it."))});
    names->setSpacing(0);
    QBoxLayout* title = row({iconView(icon("equant"), 60), {names, 1}});
    title->setSpacing(16);
    QWidget* content =
        widgetOf(column({Item::space(), title, m_orphans, cards, m_recent, Item::space(), Item::space()}, 16));
    content->layout()->setSpacing(22);
    content->setMaximumWidth(820);
    m_recent->setSpacing(6);
    m_orphans->setSpacing(6);
    setLayout(column({scrolling(widgetOf(row({Item::space(), {content, 100}, Item::space()})))}));
}

void StartPage::showEvent(QShowEvent* /*event*/) { list(); }

void StartPage::list() {
    clearLayout(m_orphans);
    for (const Path& orphan : Recovery::orphans()) {
        auto* offer = new Banner;
        offer->addBeside(button(tr("Recover"), "recover", this, [this, orphan] { m_workspace.recover(orphan); }));
        offer->addBeside(button(tr("Discard"), "discard", this, [this, orphan] {
            Recovery::discard(orphan);
            list();
        }));
        m_orphans->addWidget(offer);
        const QString time =
            QLocale().toString(QFileInfo(fromPath(orphan.parent_path())).lastModified(), QLocale::ShortFormat);
        offer->say(Severity::Warning,
                   tr("Equant ended without saving your work on %1 (%2).").arg(fromPath(orphan.stem()), time));
    }

    clearLayout(m_recent);
    m_recent->addWidget(heading(tr("Recent files")));
    for (const QString& file : recentFiles()) {
        auto* link = new Link(QFileInfo(file).fileName(), "recent", [this, file] { m_workspace.open(toPath(file)); });
        link->setWordWrap(false);
        auto* folder = new ElidedLabel;
        folder->setFullText(QFileInfo(file).path());
        folder->setForegroundRole(QPalette::PlaceholderText);
        m_recent->addLayout(row({link, {folder, 1}}));
    }
    if (m_recent->count() == 1)
        m_recent->addWidget(mutedLabel(tr("None yet. You can also drop a model or a project on this window.")));
}

}  // namespace equant::ui
