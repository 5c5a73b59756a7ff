#pragma once

#include "core/document/recipe.h"

#include <QWidget>

class QFormLayout;

namespace equant::ui {

/// Editors for the options of a recipe, which must outlive the form.
class OptionForm : public QWidget {
    Q_OBJECT
public:
    explicit OptionForm(Recipe& recipe);

    /// The editor that suits the option's declaration. With `choices`, it offers only those.
    void add(const std::string& key, const Names& choices = {});
    /// All options whose keys start with `group` and a dot.
    void addGroup(const std::string& group);
    void addChoice(const Option& option, const Names& names, std::function<int()> read, std::function<void(int)> write);
    void addRow(const Option& option, QWidget* editor);
    /// Shows the values again, after something else has changed them.
    void reload();

Q_SIGNALS:
    void edited();

private:
    void addSwitch(const Option& option);
    void addText(const Option& option, const Names& suggestions = {});
    void addFile(const Option& option);
    [[nodiscard]] Names valueOf(const std::string& key) const { return optionOf(m_recipe, key).value; }
    /// Leaves the recipe alone, and returns false, unless the option can have that value.
    bool trySetting(const std::string& key, const Names& value);

    Recipe& m_recipe;
    QFormLayout* m_layout;
    std::vector<std::function<void()>> m_reloaders;
};

}  // namespace equant::ui
