#include "ui/panels/option_form.h"

#include "core/base/text.h"
#include "ui/base/text.h"
#include "ui/base/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>

namespace equant::ui {

OptionForm::OptionForm(Recipe& recipe) : m_recipe(recipe), m_layout(new QFormLayout(this)) {
    m_layout->setContentsMargins(0, 0, 0, 0);
    m_layout->setVerticalSpacing(4);
    m_layout->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
}

bool OptionForm::trySetting(const std::string& key, const Names& value) {
    try {
        Recipe changed = m_recipe;
        setOption(changed, key, value);
        optionOf(changed, key).check();
        m_recipe = changed;
        return true;
    } catch (const Error&) {
        return false;
    }
}

void OptionForm::add(const std::string& key, const Names& choices) {
    const Option option = optionOf(m_recipe, key);
    Names names = choices.empty() ? option.choices : choices;
    if (option.kind == Option::Kind::Switch) return addSwitch(option);
    if (option.kind == Option::Kind::File && !option.isList && !option.isOptional) return addFile(option);
    if (names.empty()) return addText(option);
    if (option.allowsOthers) return addText(option, names);
    std::vector<Names> values;
    if (option.isOptional) values.emplace_back();
    for (const std::string& name : names) values.push_back({name});
    if (option.isOptional) names.insert(names.begin(), tr("automatic").toStdString());
    const auto read = [this, key, values] {
        const auto found = std::ranges::find(values, valueOf(key));
        return found == values.end() ? -1 : int(found - values.begin());
    };
    addChoice(option, names, read, [this, key, values](int index) { trySetting(key, values.at(index)); });
}

void OptionForm::addGroup(const std::string& group) {
    for (const Option& option : optionsOf(m_recipe)) {
        if (option.group() == group) add(option.key);
    }
}

void OptionForm::addRow(const Option& option, QWidget* editor) {
    editor->setObjectName(qs(option.key.substr(option.key.find('.') + 1)));
    editor->setToolTip(plainTip(translated(option.label.help)));
    m_layout->addRow(translated(option.label.title), editor);
}

void OptionForm::addSwitch(const Option& option) {
    auto* box = new QCheckBox;
    connect(box, &QCheckBox::clicked, this, [this, key = option.key](bool on) {
        if (trySetting(key, {fmt::to_string(on)})) Q_EMIT edited();
    });
    m_reloaders.emplace_back([this, box, key = option.key] { box->setChecked(valueOf(key) == Names{"true"}); });
    addRow(option, box);
}

void OptionForm::addChoice(const Option& option, const Names& names, std::function<int()> read,
                           std::function<void(int)> write) {
    auto* box = new QComboBox;
    box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    box->setMinimumContentsLength(6);
    box->setPlaceholderText(tr("custom"));
    for (const std::string& name : names) box->addItem(qs(name));
    connect(box, &QComboBox::currentIndexChanged, this, [this, write = std::move(write)](int index) {
        write(index);
        Q_EMIT edited();
    });
    m_reloaders.emplace_back([box, read = std::move(read)] {
        const QSignalBlocker quiet(box);
        box->setCurrentIndex(read());
    });
    addRow(option, box);
}

void OptionForm::addFile(const Option& option) {
    auto* edit = new PathEdit(PathEdit::Kind::File, {});
    connect(edit, &PathEdit::edited, this, [this, edit, key = option.key] {
        if (trySetting(key, {edit->path().string()})) Q_EMIT edited();
    });
    m_reloaders.emplace_back([this, edit, key = option.key] { edit->setPath(valueOf(key).at(0)); });
    addRow(option, edit);
}

void OptionForm::addText(const Option& option, const Names& suggestions) {
    auto* box = suggestions.empty() ? nullptr : new QComboBox;
    auto* line = new QLineEdit;
    if (box != nullptr) {
        for (const std::string& name : suggestions) box->addItem(qs(name));
        box->setLineEdit(line);
        box->setInsertPolicy(QComboBox::NoInsert);
        connect(box, &QComboBox::textActivated, line, &QLineEdit::textEdited);
    }
    if (option.isOptional) line->setPlaceholderText(tr("automatic"));
    QAction* complaint = line->addAction(icon("warning", Hue::Red), QLineEdit::TrailingPosition);
    complaint->setToolTip(tr("This is not a valid value, so the last valid one still holds."));
    complaint->setVisible(false);
    connect(line, &QLineEdit::textEdited, this, [this, complaint, option](const QString& text) {
        Names value;
        for (const QString& part : option.isList ? text.split(',') : QStringList{text}) {
            if (!part.trimmed().isEmpty()) value.push_back(part.trimmed().toStdString());
        }
        const bool valid = trySetting(option.key, value);
        complaint->setVisible(!valid);
        if (valid) Q_EMIT edited();
    });
    const auto show = [this, line, complaint, key = option.key] {
        line->setText(qs(joined(valueOf(key))));
        line->setCursorPosition(0);
        complaint->setVisible(false);
    };
    connect(line, &QLineEdit::editingFinished, this, show);
    m_reloaders.emplace_back([line, show] {
        if (!line->isModified()) show();  // otherwise the user is typing
    });
    addRow(option, box != nullptr ? static_cast<QWidget*>(box) : line);
}

void OptionForm::reload() {
    for (const auto& reloader : m_reloaders) reloader();
}

}  // namespace equant::ui
