#pragma once

#include "ui/window/main_window.h"

namespace equant::ui {

/// The workspace and its window, in the saved theme and language. The work outlives a change of language.
class Studio : public QObject {
public:
    Studio();

    [[nodiscard]] Workspace& workspace() { return m_workspace; }
    [[nodiscard]] MainWindow& window() { return *m_window; }

private:
    void openWindow();

    Workspace m_workspace;
    std::unique_ptr<MainWindow> m_window;
};

}  // namespace equant::ui
