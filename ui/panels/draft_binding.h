#pragma once

#include "ui/panels/option_form.h"
#include "ui/workspace/workspace.h"

namespace equant::ui {

/// A copy of the workspace's draft for forms to edit in place, kept in step with it both ways.
class DraftBinding : public QObject {
public:
    explicit DraftBinding(Workspace& workspace) : m_workspace(workspace), m_recipe(workspace.draft()) {
        connect(&workspace, &Workspace::draftChanged, this, [this] { m_recipe = m_workspace.draft(); });
    }

    /// A form with the editors that `fill` adds for members of the recipe.
    OptionForm* form(const std::function<void(OptionForm&, Recipe&)>& fill) {
        auto* result = new OptionForm(m_recipe);
        fill(*result, m_recipe);
        result->reload();
        connect(result, &OptionForm::edited, this, [this] { m_workspace.setDraft(m_recipe); });
        connect(&m_workspace, &Workspace::draftChanged, result, &OptionForm::reload);
        return result;
    }

private:
    Workspace& m_workspace;
    Recipe m_recipe;
};

}  // namespace equant::ui
