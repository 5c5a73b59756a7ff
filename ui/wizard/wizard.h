#pragma once

#include "ui/workspace/workspace.h"

#include <QDialog>

class QLabel;
class QListWidget;
class QStackedWidget;

namespace equant::ui {

class Banner;
class ExportPage;
class WizardPage;

/// Leads from a model to an export. It works on the studio's own workspace, so all of it stays open afterwards.
class Wizard : public QDialog {
    Q_OBJECT
public:
    enum Page { Model, Data, Target, Effort, Run, Review, Export };
    Wizard(Workspace& workspace, QWidget* parent);

    [[nodiscard]] Page page() const;
    void reject() override;

protected:
    void keyPressEvent(QKeyEvent* event) override;

Q_SIGNALS:
    /// The window asks about unsaved work before it opens these.
    void openWanted(const equant::Path& file);
    void demoWanted();

private:
    void addPage(WizardPage* content, const QString& name, const QString& explanation);
    void turnTo(int index);
    void next();
    void follow();
    [[nodiscard]] WizardPage* current() const;

    Workspace& m_workspace;
    QListWidget* m_contents;
    QStackedWidget* m_pages;
    QLabel* m_title;
    QLabel* m_explanation;
    QLabel* m_refusal;
    Banner* m_problem;
    QPushButton* m_back;
    QPushButton* m_next;
    ExportPage* m_export;
};

}  // namespace equant::ui
