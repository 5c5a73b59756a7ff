#pragma once

#include "ui/wizard/page.h"

class QBoxLayout;
class QPushButton;

namespace equant::ui {

class PathEdit;

class ExportPage : public WizardPage {
    Q_OBJECT
public:
    explicit ExportPage(Workspace& workspace);
    void enter() override;
    [[nodiscard]] QString refusal() const override;

    /// Whether the model as it stands has been written to the chosen file.
    [[nodiscard]] bool isExported() const;
    void exportNow();

private:
    void follow();
    /// Whether the output is to be a folder like the model's own.
    [[nodiscard]] bool writesFolder() const;
    void addCode(const QString& title, const QString& name, const QString& code);
    [[nodiscard]] Path recipeFile() const;

    PathEdit* m_output;
    QBoxLayout* m_details;
    QPushButton* m_report;
    Path m_suggestedFor;
    QStringList m_written;  ///< beside the export: the recipe and the report
};

}  // namespace equant::ui
