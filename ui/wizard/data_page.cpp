#include "ui/wizard/data_page.h"

#include "core/analysis/sample_check.h"
#include "core/base/text.h"
#include "core/steps/recipe_changes.h"
#include "ui/base/widgets.h"
#include "ui/panels/figures.h"
#include "ui/plots/exhibit_view.h"

#include <QCheckBox>
#include <QListWidget>

namespace equant::ui {
namespace {

constexpr int kPreviewSide = 84;

QListWidgetItem* previewItem(const SamplePreview& sample, int iconSide, int lineHeight) {
    const auto bound = [](float value) { return significant(std::round(value * 100) / 100, 3); };
    QStringList lines;
    QPixmap answer = sample.answer ? paneAsPixmap(*sample.answer, QSize(iconSide, iconSide)) : QPixmap();
    if (!sample.wave.empty()) answer = paneAsPixmap({.wave = sample.wave}, QSize(iconSide, iconSide / 2));
    if (!sample.picture) lines << qs(sample.tokens.empty() ? sample.name : joined(sample.tokens, " · "));
    if (sample.predicted)
        lines << DataPage::tr("class %1, %2").arg(qs(sample.predictedName), percent(100 * sample.confidence, 0));
    if (sample.label && sample.predicted)
        lines << DataPage::tr("label %1").arg(qs(sample.labelName)) + (sample.label == sample.predicted ? " ✓" : " ✗");
    if (sample.answer && !sample.answer->text.empty()) lines << plainTextOf(*sample.answer);
    if (!sample.tokens.empty()) {
        auto* item = new QListWidgetItem(lines.mid(0, sample.answer ? 1 : 3).join("    "));
        item->setToolTip(plainTip(lines.join('\n')));
        return item;
    }
    lines << bound(sample.values.min) + " … " + bound(sample.values.max);
    auto* item = new QListWidgetItem(icon("data", Hue::Grey), lines.join('\n'));
    // Qt's own measure leaves no room for the taller lines of a fallback font, as in Chinese.
    item->setSizeHint({std::max(lineHeight * 7, iconSide + 8), iconSide + int(lines.size()) * (lineHeight + 4) + 8});
    item->setToolTip(plainTip(qs(sample.name) + '\n' + lines.join('\n')));
    if (!answer.isNull()) {
        item->setIcon(answer);
    } else if (const std::optional<Image>& picture = sample.picture) {
        const QImage image(picture->pixels.data(), picture->width, picture->height, picture->width * 3,
                           QImage::Format_RGB888);
        // A small input shows its pixels, as the model gets them.
        const auto mode = picture->width < kPreviewSide ? Qt::FastTransformation : Qt::SmoothTransformation;
        item->setIcon(
            QPixmap::fromImage(image.scaled(2 * kPreviewSide, 2 * kPreviewSide, Qt::KeepAspectRatio, mode).copy()));
    }
    return item;
}

}  // namespace

DataPage::DataPage(Workspace& workspace)
    : WizardPage(workspace),
      m_draft(workspace),
      m_sources(column({})),
      m_preprocessing(makePreprocessing()),
      m_sequence(makeSequence()),
      m_summary(paragraph()),
      m_previews(new QListWidget),
      m_notices(column({})),
      m_anyway(new QCheckBox(tr("The data is right; go on anyway"))) {
    m_previews->setObjectName("previews");
    m_previews->setViewMode(QListView::IconMode);
    m_previews->setMovement(QListView::Static);
    m_previews->setResizeMode(QListView::Adjust);
    m_previews->setSelectionMode(QAbstractItemView::NoSelection);
    m_previews->setSpacing(4);
    m_anyway->setObjectName("anyway");
    m_anyway->hide();
    QWidget* form = scrolling(widgetOf(column({m_sources, m_preprocessing, m_sequence, makeTask(), Item::space()}, 2)));
    setLayout(row({{form, 2}, {column({m_notices, m_anyway, m_summary, {m_previews, 1}}), 3}}));
    layout()->setSpacing(12);

    m_typing.setSingleShot(true);
    m_typing.setInterval(300);
    connect(&m_typing, &QTimer::timeout, this, &DataPage::startCheck);
    connect(m_anyway, &QCheckBox::toggled, this, &WizardPage::changed);
    connect(&workspace, &Workspace::opened, this, [this] { m_checked = {}; });
    connect(&workspace, &Workspace::draftChanged, this, [this] {
        if (isVisible()) followDraft();
    });
    connect(&m_jobs, &JobRunner::failed, this, [this](const Diagnostic& error) {
        m_failed = true;
        m_summary->clear();
        m_previews->clear();
        addNotice(error);
        if (error.code == kPixelsUnsaidCode) {
            for (const std::string& name : splitList(error.arguments.at(0))) offerPreset(name, "usePreset-" + qs(name));
        }
        Q_EMIT changed();
    });
}

void DataPage::enter() {
    makeSources();
    const Graph& model = *workspace().document()->original;
    const bool isOfImages = std::ranges::any_of(model.inputs, takesImages) && stateLinksOf(model, {}).empty();
    m_preprocessing->setVisible(isOfImages);
    m_sequence->setVisible(!isOfImages);
    followDraft();
}

void DataPage::makeSources() {
    clearLayout(m_sources);
    Names inputs = workspace().document()->original->inputNames();
    if (inputs.size() > 1)
        std::erase_if(inputs, [&](const std::string& name) {
            return describesPhoto(workspace().document()->original->info(name));
        });
    addSource(tr("Samples"), "samples", tr("A folder of images, audio or arrays, or a file of texts"), true,
              [](Recipe& recipe) -> Path& { return recipe.data.path; });
    const size_t more = workspace().draft().data.morePaths.size();
    for (size_t i = 0; i < more; ++i) {
        addSource(tr("More samples"), QString("moreSamples%1").arg(i), {}, true, [i](Recipe& recipe) -> Path& {
            recipe.data.morePaths.resize(std::max(recipe.data.morePaths.size(), i + 1));
            return recipe.data.morePaths[i];
        });
    }
    m_sources->addWidget(new Link(tr("Add more samples"), "addSamples", [this] {
        workspace().changeDraft([](Recipe& recipe) { recipe.data.morePaths.emplace_back(); });
        QTimer::singleShot(0, this, &DataPage::makeSources);
    }));
    // Texts and recordings feed such models whole.
    if (const Graph& model = *workspace().document()->original;
        model.isInput(kTokenIds) || !stateLinksOf(model, {}).empty())
        std::erase_if(inputs, [&](const std::string& name) { return !workspace().draft().data.inputs.contains(name); });
    for (size_t i = 0; inputs.size() > 1 && i < inputs.size(); ++i) {
        addSource(tr("Or, for the input %1").arg(qs(inputs[i])), "input-" + qs(inputs[i]), tr("A folder, or one .npy"),
                  true, [name = inputs[i]](Recipe& recipe) -> Path& { return recipe.data.inputs[name]; });
    }
    addSource(tr("Labels"), "labels", tr("Optional: a table, COCO JSON, or a folder"), false,
              [](Recipe& recipe) -> Path& { return recipe.data.labels; });
    addSource(tr("Evaluation samples"), "evaluationSamples", tr("Optional: only to measure accuracy"), true,
              [](Recipe& recipe) -> Path& { return recipe.evaluationData.path; });
    addSource(tr("Evaluation labels"), "evaluationLabels", tr("Optional: a table, COCO JSON, or a folder"), false,
              [](Recipe& recipe) -> Path& { return recipe.evaluationData.labels; });
}

void DataPage::addSource(const QString& label, const QString& name, const QString& hint, bool takesFolders,
                         const std::function<Path&(Recipe&)>& member) {
    auto* edit = takesFolders ? new PathEdit(PathEdit::Kind::FolderOrFile, name,
                                             tr("Samples (*.npy *.npz *.raw *.txt *.csv *.tsv *.jsonl *.json *.conll "
                                                "*.wav *.flac *.ogg *.yaml *.yml)"))
                              : new PathEdit(PathEdit::Kind::FolderOrFile, name,
                                             tr("Labels (*.csv *.tsv *.txt *.npy *.npz *.json *.yaml *.yml)"));
    edit->setHint(hint);
    Recipe draft = workspace().draft();
    edit->setPath(member(draft));
    connect(edit, &PathEdit::edited, this, [this, edit, member] {
        workspace().changeDraft([&](Recipe& recipe) {
            member(recipe) = edit->path();
            std::erase_if(recipe.data.inputs, [](const auto& input) { return input.second.empty(); });
        });
    });
    QBoxLayout* pair = column({paragraph(label), edit});
    pair->setSpacing(2);
    m_sources->addLayout(pair);
}

QWidget* DataPage::makePreprocessing() {
    OptionForm* presets = m_draft.form([this](OptionForm& form, Recipe& recipe) {
        Names names{tr("as the model's files or the labels say").toStdString()};
        for (const auto& [name, preset] : preprocessingPresets()) names.push_back(name);
        const auto choiceAt = [this, names](int index) {
            if (index > 0) return preprocessingPreset(names.at(index));
            return workspace().document() ? usualRecipeFor(*workspace().document()->description).preprocessing
                                          : Preprocessing();
        };
        const auto read = [choiceAt, &recipe, count = int(names.size())] {
            for (int index = 0; index < count; ++index) {
                if (choiceAt(index) == recipe.preprocessing) return index;
            }
            return -1;
        };
        form.addChoice({.key = "preprocessing", .label = kPreprocessingPreset}, names, read,
                       [choiceAt, &recipe](int index) { recipe.preprocessing = choiceAt(index); });
    });
    OptionForm* details = m_draft.form([](OptionForm& form, const Recipe&) { form.addGroup("preprocessing"); });
    QWidget* more = widgetOf(column(
        {details,
         mutedLabel(tr(
             "A size of 0 is read off the model. Each pixel, from 0 to 255, becomes (pixel − mean) ÷ deviation."))}));
    more->hide();
    auto* expand = new QCheckBox(tr("Show its details"));
    connect(expand, &QCheckBox::toggled, more, &QWidget::setVisible);
    QWidget* whole = widgetOf(column({presets, expand, more}));
    whole->layout()->setContentsMargins(0, 10, 0, 0);
    return whole;
}

QWidget* DataPage::makeSequence() {
    OptionForm* details = m_draft.form([](OptionForm& form, const Recipe&) {
        for (const char* key : SequenceOptions::kKeys) form.add(key);
    });
    details->hide();
    auto* expand = new QCheckBox(tr("Show the settings for text, audio and state"));
    connect(expand, &QCheckBox::toggled, details, &QWidget::setVisible);
    return widgetOf(column({expand, details}));
}

QWidget* DataPage::makeTask() {
    return m_draft.form([](OptionForm& form, Recipe& recipe) {
        Names titles{tr("automatic").toStdString()};
        for (const Task& task : tasks()) titles.push_back(translated(task.title.problem).toStdString());
        form.addChoice(
            optionOf(recipe, "task"), titles,
            [&recipe, names = taskNames()] { return int(std::ranges::find(names, recipe.task.name) - names.begin()); },
            [&recipe](int index) { recipe.task.name = taskNames().at(index); });
        form.add("decode");
        form.add("classNames");
    });
}

void DataPage::followDraft() {
    const Recipe wanted = dataPartOf(workspace().draft());
    if (wanted == m_checked && !m_failed && !wanted.data.empty()) return;
    m_checked = wanted;
    m_jobs.cancel();
    m_check.reset();
    m_failed = false;
    m_anyway->setChecked(false);
    m_anyway->hide();
    clearLayout(m_notices);
    if (wanted.data.empty()) {
        m_typing.stop();
        if (workspace().draft().hasRanges() && !workspace().needsData()) {
            addNotice({.problem = tr("Without data, the model writes its own samples.").toStdString()});
        } else if (workspace().draft().hasRanges()) {
            m_notices->addWidget(button(tr("Go on without data, with dynamic ranges"), "withoutData", this, [this] {
                workspace().changeDraft([](Recipe& recipe) { recipe.activations = Precision::Dynamic; });
            }));
        } else {
            addNotice({.problem = tr("Without data, the accuracy stays unmeasured.").toStdString()});
        }
        m_previews->clear();
        m_summary->setText(
            tr("Choose a hundred or more samples like those that the model will see. They appear here as the model "
               "gets them."));
    } else {
        m_summary->setText(tr("Running the float model on some samples…"));
        m_typing.start();
    }
    Q_EMIT changed();
}

void DataPage::startCheck() {
    m_jobs.start({}, [this, open = workspace().document(), recipe = m_checked](const Context& context, const Post&) {
        // This also refuses unusable evaluation data now, and not in the run.
        const Feeding feeding = openData(recipe, *open->original, *open->description, context.part(0, 0.5)).feeding;
        DataCheck check = checkData(*open->original, recipe.data, feeding, context.part(0.5, 1), recipe.task);
        return [this, check = std::move(check)] { showCheck(check); };
    });
}

void DataPage::addNotice(const Diagnostic& finding) {
    auto* banner = new Banner;
    banner->setObjectName("notice");
    m_notices->addWidget(banner);
    banner->say(finding.severity, sentenceOf(finding));
}

void DataPage::offerPreset(const std::string& preset, const QString& name) {
    m_notices->addWidget(button(tr("Use the preset %1").arg(qs(preset)), name, this, [this, preset] {
        workspace().changeDraft([&](Recipe& recipe) { recipe.preprocessing = preprocessingPreset(preset); });
    }));
}

void DataPage::showCheck(DataCheck check) {
    m_check = std::move(check);
    QString summary = tr("%1 samples.").arg(countText(m_check->samples));
    if (m_check->top1) {
        summary +=
            ' ' + tr("The float model gets %1 of %2 right.").arg(percent(*m_check->top1, 0), countText(m_check->tried));
    }
    if (const auto& examiner = m_check->task.examiner)
        summary += ' ' + tr("Task: %1.").arg(translated(tasks().at(examiner->task).title.problem));
    if (const auto& figure = m_check->figure)
        summary +=
            ' ' + tr("The float model's %1 on %2 of them is %3.")
                      .arg(translated(figure->metric), countText(m_check->tried), figureText(*figure, figure->ofFloat));
    m_summary->setText(summary);
    m_previews->clear();
    const std::optional<Pane>& answer = m_check->previews.at(0).answer;
    const bool drawsAnswers = (answer && answer->text.empty()) || !m_check->previews[0].wave.empty();
    const bool showsTokens = !m_check->previews[0].tokens.empty();
    m_previews->setViewMode(showsTokens ? QListView::ListMode : QListView::IconMode);
    m_previews->setMovement(QListView::Static);
    m_previews->setWordWrap(showsTokens);
    m_previews->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    const int side = drawsAnswers ? kPreviewSide * 9 / 5 : kPreviewSide / (m_check->areImages ? 1 : 2);
    m_previews->setIconSize({side, side});
    for (const SamplePreview& sample : m_check->previews)
        m_previews->addItem(previewItem(sample, side, fontMetrics().height()));
    for (const Diagnostic& finding : m_check->findings) addNotice(finding);
    if (!m_check->task.candidates.empty())
        addNotice({.problem =
                       tr("What does this model do? If you choose nothing, only its signal-to-noise ratio is measured.")
                           .toStdString()});
    for (const std::string& name : m_check->task.candidates) {
        m_notices->addWidget(button(translated(tasks().at(name).title.problem), "task-" + qs(name), this, [this, name] {
            workspace().changeDraft([&](Recipe& recipe) { recipe.task.name = name; });
        }));
    }
    if (!m_check->betterPreset.empty()) offerPreset(m_check->betterPreset, "useBetterPreset");
    // Too few samples only weaken the result, whereas wrong preprocessing ruins it.
    const std::vector<Diagnostic> few = checkSampleCount(m_check->samples);
    m_anyway->setVisible(std::ranges::any_of(m_check->findings, [&](const Diagnostic& finding) {
        return finding.severity != Severity::Note && (few.empty() || finding.code != few.front().code);
    }));
    Q_EMIT changed();
}

QString DataPage::refusal() const {
    if (workspace().draft().data.empty()) return workspace().needsData() ? tr("Choose the samples.") : QString();
    if (m_failed) return tr("These samples cannot be used.");
    if (!m_check) return tr("Checking the samples…");
    return !m_anyway->isHidden() && !m_anyway->isChecked() ? tr("The data looks wrong. Correct it, or confirm it.")
                                                           : QString();
}

}  // namespace equant::ui
