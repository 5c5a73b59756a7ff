#include "ui/panels/inspector.h"

#include "ui/base/widgets.h"
#include "ui/panels/property_sheet.h"

#include <QScrollBar>
#include <QShortcut>
#include <QTextBrowser>

namespace equant::ui {

Inspector::Inspector(Workspace& workspace) : Panel("inspector"), m_workspace(workspace), m_text(new QTextBrowser) {
    m_text->setObjectName("properties");
    m_text->setOpenLinks(false);
    m_text->setFrameShape(QFrame::NoFrame);
    m_text->document()->setDocumentMargin(8);
    setContent(column({m_text}));
    connect(m_text, &QTextBrowser::anchorClicked, this,
            [this](const QUrl& link) { m_workspace.select(m_links.at(link.path().toUInt())); });
    auto* back = new QShortcut(Qt::Key_Backspace, this, &workspace, &Workspace::selectPrevious);
    back->setContext(Qt::WidgetWithChildrenShortcut);
    connect(&workspace, &Workspace::documentChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::shownChanged, this, &Panel::invalidate);
    connect(&workspace, &Workspace::selectionChanged, this, &Panel::invalidate);
    connect(&m_jobs, &JobRunner::failed, &workspace, &Workspace::failed);
}

QString Inspector::refresh() {
    if (!m_workspace.document()) return tr("Open a model to inspect it.");
    // The statistics of a large weight take a while.
    m_jobs.start({}, [this, document = m_workspace.shown(), selection = m_workspace.selection(),
                      muted = palette().placeholderText().color()](const Context&, const Post&) {
        return [this, selection, sheet = propertiesOf(*document, selection, muted)] {
            const int scrolled = selection == m_shown ? m_text->verticalScrollBar()->value() : 0;
            m_shown = selection;
            m_links = sheet.links;
            m_text->setHtml(sheet.html);
            m_text->verticalScrollBar()->setValue(scrolled);
        };
    });
    return {};
}

}  // namespace equant::ui
