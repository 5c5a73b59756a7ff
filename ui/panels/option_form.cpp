#include "ui/panels/option_form.h"

#include "ui/base/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>

namespace equant::ui {

QString optionLabel(const char* key) {
    static const std::map<std::string_view, const char*> kLabels{
        {"data", QT_TRANSLATE_NOOP("Text", "Data")},
        {"preprocessing", QT_TRANSLATE_NOOP("Text", "Preprocessing")},
        {"preset", QT_TRANSLATE_NOOP("Text", "Effort")},
        {"target", QT_TRANSLATE_NOOP("Text", "Target")},
        {"format", QT_TRANSLATE_NOOP("Text", "Format")},
        {"weights", QT_TRANSLATE_NOOP("Text", "Weights")},
        {"activations", QT_TRANSLATE_NOOP("Text", "Activations")},
        {"granularity", QT_TRANSLATE_NOOP("Text", "Weight scales")},
        {"blockSize", QT_TRANSLATE_NOOP("Text", "Group size")},
        {"calibrator", QT_TRANSLATE_NOOP("Text", "Calibrator")},
        {"percentile", QT_TRANSLATE_NOOP("Text", "Percentile")},
        {"keepFloat", QT_TRANSLATE_NOOP("Text", "Keep in float")},
        {"samples", QT_TRANSLATE_NOOP("Text", "Samples")},
        {"seed", QT_TRANSLATE_NOOP("Text", "Seed")},
        {"strength", QT_TRANSLATE_NOOP("Text", "Strength")},
        {"method", QT_TRANSLATE_NOOP("Text", "Method")},
        {"rounds", QT_TRANSLATE_NOOP("Text", "Rounds")},
        {"lossThreshold", QT_TRANSLATE_NOOP("Text", "Loss threshold")},
        {"channelRatio", QT_TRANSLATE_NOOP("Text", "Channel ratio")},
        {"layerNorm", QT_TRANSLATE_NOOP("Text", "Layer norm")},
        {"bounds", QT_TRANSLATE_NOOP("Text", "Cross ReLU6")},
        {"addScales", QT_TRANSLATE_NOOP("Text", "May add Mul")},
        {"nodes", QT_TRANSLATE_NOOP("Text", "Nodes")},
        {"threshold", QT_TRANSLATE_NOOP("Text", "Threshold")},
        {"iterations", QT_TRANSLATE_NOOP("Text", "Iterations")},
        {"blockLayers", QT_TRANSLATE_NOOP("Text", "Block layers")},
        {"dropRate", QT_TRANSLATE_NOOP("Text", "Drop rate")},
        {"epochs", QT_TRANSLATE_NOOP("Text", "Epochs")},
        {"batchSize", QT_TRANSLATE_NOOP("Text", "Batch size")},
        {"optimizer", QT_TRANSLATE_NOOP("Text", "Optimizer")},
        {"learningRate", QT_TRANSLATE_NOOP("Text", "Learning rate")},
        {"momentum", QT_TRANSLATE_NOOP("Text", "Momentum")},
        {"schedule", QT_TRANSLATE_NOOP("Text", "Schedule")},
        {"useLabels", QT_TRANSLATE_NOOP("Text", "Use labels")},
        {"placement", QT_TRANSLATE_NOOP("Text", "Placement")},
        {"quantizers", QT_TRANSLATE_NOOP("Text", "Quantizers")},
        {"movingRate", QT_TRANSLATE_NOOP("Text", "Moving rate")},
        {"checkpoint", QT_TRANSLATE_NOOP("Text", "Checkpoint")},
        {"width", QT_TRANSLATE_NOOP("Text", "Width")},
        {"height", QT_TRANSLATE_NOOP("Text", "Height")},
        {"fit", QT_TRANSLATE_NOOP("Text", "Resize")},
        {"crop", QT_TRANSLATE_NOOP("Text", "Crop share")},
        {"interpolation", QT_TRANSLATE_NOOP("Text", "Interpolation")},
        {"layout", QT_TRANSLATE_NOOP("Text", "Layout")},
        {"channelOrder", QT_TRANSLATE_NOOP("Text", "Channel order")},
        {"mean", QT_TRANSLATE_NOOP("Text", "Mean")},
        {"deviation", QT_TRANSLATE_NOOP("Text", "Deviation")},
        {"usualSize", QT_TRANSLATE_NOOP("Text", "Usual size")},
    };
    const auto found = kLabels.find(key);
    return found == kLabels.end() ? QString(key) : Text::tr(found->second);
}

OptionForm::OptionForm() : m_layout(new QFormLayout(this)) {
    m_layout->setContentsMargins(0, 0, 0, 0);
    m_layout->setVerticalSpacing(4);
    m_layout->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
}

void OptionForm::addRow(const char* key, QWidget* editor) {
    editor->setObjectName(key);
    m_layout->addRow(optionLabel(key), editor);
}

void OptionForm::addHeading(const char* key) {
    m_layout->addRow(key != nullptr ? heading(optionLabel(key)) : new QWidget);
}

void OptionForm::addSwitch(const char* key, bool& value) {
    auto* box = new QCheckBox;
    connect(box, &QCheckBox::clicked, this, [this, &value](bool on) {
        value = on;
        Q_EMIT edited();
    });
    m_reloaders.emplace_back([box, &value] { box->setChecked(value); });
    addRow(key, box);
}

void OptionForm::addChoice(const char* key, const std::vector<std::string>& names, std::function<int()> read,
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
    addRow(key, box);
}

void OptionForm::addText(const char* key, std::function<QString()> read, std::function<bool(const QString&)> write,
                         const QString& whenEmpty) {
    auto* line = new QLineEdit;
    line->setPlaceholderText(whenEmpty);
    QAction* complaint = line->addAction(icon("warning", Hue::Red), QLineEdit::TrailingPosition);
    complaint->setToolTip(tr("This is not a valid value, so the last valid one still holds."));
    complaint->setVisible(false);
    connect(line, &QLineEdit::textEdited, this, [this, complaint, write = std::move(write)](const QString& text) {
        const bool valid = write(text);
        complaint->setVisible(!valid);
        if (valid) Q_EMIT edited();
    });
    const auto show = [line, complaint, read = std::move(read)] {
        line->setText(read());
        line->setCursorPosition(0);
        complaint->setVisible(false);
    };
    connect(line, &QLineEdit::editingFinished, this, show);
    m_reloaders.emplace_back([line, show] {
        if (!line->isModified()) show();  // otherwise the user is typing
    });
    addRow(key, line);
}

void OptionForm::reload() {
    for (const auto& reloader : m_reloaders) reloader();
}

bool OptionForm::parse(const QString& text, std::string& value) {
    value = text.toStdString();
    return true;
}

bool OptionForm::parse(const QString& text, std::optional<double>& value) {
    double number = 0;
    const bool isEmpty = text.trimmed().isEmpty();
    if (!isEmpty && !parse(text, number)) return false;
    value = isEmpty ? std::nullopt : std::optional(number);
    return true;
}

bool OptionForm::parse(const QString& text, Path& value) {
    value = toPath(text);
    return true;
}

}  // namespace equant::ui
