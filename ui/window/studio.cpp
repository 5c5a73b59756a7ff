#include "ui/window/studio.h"

#include "ui/base/preferences.h"

namespace equant::ui {

Studio::Studio() {
    applyTheme(savedTheme());
    openWindow();
}

void Studio::openWindow() {
    if (m_window) m_window->saveLayout();
    applyLanguage(savedLanguage());
    auto next = std::make_unique<MainWindow>(m_workspace);
    // Queued, since the old window's menu is still at work.
    connect(next.get(), &MainWindow::languageChanged, this, &Studio::openWindow, Qt::QueuedConnection);
    next->show();
    m_window = std::move(next);
}

}  // namespace equant::ui
