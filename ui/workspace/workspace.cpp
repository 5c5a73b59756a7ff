#include "ui/workspace/workspace.h"

#include "core/engine/evaluator.h"
#include "core/steps/recipe_changes.h"
#include "ui/base/text.h"

namespace equant::ui {

Workspace::Workspace() {
    connect(&m_jobs, &JobRunner::started, this, &Workspace::stateChanged);
    connect(&m_jobs, &JobRunner::failed, this, &Workspace::failed);
    connect(&m_reader, &JobRunner::failed, this, [this](const Diagnostic& error) {
        showSource(false);
        Q_EMIT failed(error);
    });
    connect(&m_writer, &JobRunner::failed, this, &Workspace::failed);
    connect(&m_writer, &JobRunner::ended, this, &Workspace::writeNext);
    connect(&m_recovery, &Recovery::failed, this, &Workspace::failed);
    connect(&m_jobs, &JobRunner::ended, this, [this](JobOutcome outcome) {
        if (outcome == JobOutcome::Cancelled && m_live.step == steps().find(kTrainStep)) m_stoppedCurve = m_live.curve;
        if (!busy()) resetLive();
        Q_EMIT stateChanged();
    });
}

const std::vector<PairTrial>& Workspace::trials() const {
    return m_live.fromStart || !m_live.trials.empty() || !document() ? m_live.trials : document()->trials;
}

const std::vector<TrainingPoint>& Workspace::trainingCurve() const {
    if (!m_stoppedCurve.empty()) return m_stoppedCurve;
    return m_live.fromStart || !m_live.curve.empty() || !document() ? m_live.curve : document()->trainingCurve;
}

void Workspace::setDraft(const Recipe& recipe) {
    if (recipe == m_draft) return;
    m_draft = recipe;
    keepForRecovery();
    Q_EMIT draftChanged();
}

void Workspace::changeDraft(const std::function<void(Recipe&)>& change) {
    Recipe recipe = m_draft;
    change(recipe);
    setDraft(recipe);
}

void Workspace::resetLive(const LiveRun& live) {
    const bool fromStart = live.fromStart;
    const LiveRun before = std::exchange(m_live, live);
    if (before.calibrated) Q_EMIT shownChanged();
    if (before.picked != m_live.picked) Q_EMIT pickChanged();
    Q_EMIT stepChanged();
    if (fromStart || before.fromStart || !before.trials.empty()) Q_EMIT trialsChanged();
    if (fromStart || before.fromStart || !before.curve.empty()) Q_EMIT curveChanged();
}

void Workspace::select(Selection selection) {
    if (selection == m_selection) return;
    if (!m_selection.empty()) m_earlierSelections.push_back(m_selection);
    m_selection = std::move(selection);
    Q_EMIT selectionChanged();
}

void Workspace::selectPrevious() {
    if (m_earlierSelections.empty()) return;
    m_selection = m_earlierSelections.back();
    m_earlierSelections.pop_back();
    Q_EMIT selectionChanged();
}

void Workspace::start(const QString& title, Work work, bool inBackground) {
    m_inBackground = inBackground;
    resetLive();
    m_jobs.start(title, std::move(work));
}

void Workspace::transform(const QString& title, Transform change, std::function<void(Snapshot)> publish,
                          bool inBackground) {
    if (!isReady()) return;
    Document moved = *document();
    followMovedData(moved.recipe, m_draft);
    auto work = [this, input = std::make_shared<const Document>(std::move(moved)), change = std::move(change),
                 publish = std::move(publish),
                 evaluator = evaluatorOf(m_evaluated)](Context context, const Post& post) {
        context.evaluator = evaluator;
        return std::bind_front(publish, std::make_shared<const Document>(change(*input, context, observerFor(post))));
    };
    start(title, std::move(work), inBackground);
}

void Workspace::askForEvaluator(const Recipe& recipe) {
    const bool isAllowed = recipe.evaluator.empty() || m_allowedCommands.contains(recipe.evaluator) ||
                           (mayRun && mayRun(qs(recipe.evaluator)));
    if (isAllowed) m_allowedCommands.insert(recipe.evaluator);
    m_evaluated = isAllowed ? recipe : Recipe();
}

void Workspace::undo() {
    if (isReady() && m_history.canUndo()) move([this] { m_history.undo(); });
}

void Workspace::redo() {
    if (isReady() && m_history.canRedo()) move([this] { m_history.redo(); });
}

void Workspace::replace(Snapshot first) {
    m_savedDraft = m_draft = first ? first->draft.value_or(first->recipe) : Recipe();
    m_history.reset(std::move(first));
    m_projectFile.clear();
    m_reader.cancel();
    m_source.reset();
    m_allowedCommands.clear();
    m_evaluated = {};
    m_stoppedCurve.clear();
    m_selection = {};
    m_earlierSelections.clear();
    Q_EMIT opened();
    Q_EMIT draftChanged();
    Q_EMIT selectionChanged();
}

void Workspace::amend(Snapshot better) {
    m_history.amend(std::move(better));
    announce();
    // This job may have displaced the one that measures the layers.
    if (!m_inBackground) measureLayers();
}

void Workspace::move(const std::function<void()>& change) {
    m_jobs.cancel();  // a measurement in the background belongs to the snapshot that is being left
    const Snapshot before = document();
    change();
    m_stoppedCurve.clear();
    if (m_source) showSource(false);
    // Options that the user has changed but not yet run stay as they are.
    Recipe draft = before->plan && m_draft == before->recipe && canEdit() ? document()->recipe : m_draft;
    takeResults(draft, document()->recipe);
    setDraft(draft);
    resetLive();
    announce();
    measureLayers();
}

void Workspace::keepForRecovery() {
    m_recovery.keep({m_history.modified() || m_draft != m_savedDraft ? document() : nullptr, m_draft, m_projectFile});
}

void Workspace::announce() {
    keepForRecovery();
    Q_EMIT documentChanged();
    Q_EMIT stateChanged();
}

}  // namespace equant::ui
