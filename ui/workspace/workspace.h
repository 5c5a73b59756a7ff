#pragma once

#include "core/engine/engine.h"
#include "ui/jobs/job_runner.h"
#include "ui/workspace/history.h"
#include "ui/workspace/lookup.h"
#include "ui/workspace/recovery.h"

#include <QTemporaryDir>

namespace equant::ui {

/// What a running job has reported so far. Views show it in place of the document's until the job ends.
struct LiveRun {
    bool fromStart = false;  ///< a whole recipe, and not a step on top of the document
    Goal goal;               ///< what it searches for, and within what time
    const Step* step = nullptr;
    bool isEdit = false;  ///< by hand; one that changes nothing is dropped
    std::vector<StepReport> steps;
    std::vector<PairTrial> trials;
    std::vector<TrainingPoint> curve;
    std::optional<Assignment> picked;  ///< the point of the frontier that is being confirmed
    Snapshot calibrated;               ///< the model as it stood when calibration ended
    std::vector<TradeOff> tradeOffs;   ///< by rising cost

    [[nodiscard]] bool shows(Step::Plot plot) const { return step != nullptr && step->plot == plot; }
};

/// The state that all views share, and every operation on it. Operations start a job and return; only a job that
/// succeeds changes the document.
class Workspace : public QObject {
    Q_OBJECT
public:
    Workspace();

    [[nodiscard]] Snapshot document() const { return m_history.current(); }
    [[nodiscard]] const History& history() const { return m_history; }
    [[nodiscard]] const Path& projectFile() const { return m_projectFile; }
    [[nodiscard]] JobRunner& jobs() { return m_jobs; }
    /// Whether a job that the user asked for is running. Measuring in the background gives way, and does not count.
    [[nodiscard]] bool busy() const { return m_jobs.busy() && !m_inBackground; }
    [[nodiscard]] bool isReady() const { return document() && !busy(); }
    [[nodiscard]] bool hasPlan() const { return document() && document()->plan; }

    /// A model that was quantized elsewhere has a plan too, but only to look at.
    [[nodiscard]] bool canEdit() const { return hasPlan() && document()->foreign.empty(); }
    /// Whether such a model is open together with its float model.
    [[nodiscard]] bool isPair() const {
        return hasPlan() && !canEdit() && document()->foreign != document()->source.file;
    }
    /// The document, or what a running recipe has calibrated.
    [[nodiscard]] Snapshot latest() const { return m_live.calibrated ? m_live.calibrated : document(); }
    /// What the graph and its inspectors show: that, or the file's own graph.
    [[nodiscard]] Snapshot shown() const { return m_source ? m_source : latest(); }
    [[nodiscard]] bool showsSource() const { return m_source != nullptr; }
    void showSource(bool on);
    /// Whether running the draft would give the model as it stands.
    [[nodiscard]] bool isUpToDate() const { return canEdit() && document()->recipe == m_draft; }

    /// Whether there are results, and they are of other settings than the draft's.
    [[nodiscard]] bool isStale() const { return canEdit() && !isUpToDate(); }
    /// Whether closing would lose results, or the settings of a project.
    [[nodiscard]] bool isModified() const {
        return m_history.modified() || (m_draft != m_savedDraft && (hasPlan() || !m_projectFile.empty()));
    }
    [[nodiscard]] const LiveRun& live() const { return m_live; }
    [[nodiscard]] const std::vector<PairTrial>& trials() const;
    [[nodiscard]] const std::vector<TrainingPoint>& trainingCurve() const;

    /// Whether a run is refused without samples.
    [[nodiscard]] bool needsData() const {
        return m_draft.hasRanges() && document()->description->task != "language-model";
    }
    /// The recipe that the next run takes.
    [[nodiscard]] const Recipe& draft() const { return m_draft; }
    void setDraft(const Recipe& recipe);
    void changeDraft(const std::function<void(Recipe&)>& change);

    [[nodiscard]] const Selection& selection() const { return m_selection; }
    void select(Selection selection);
    void selectPrevious();

    /// Asks the user whether a command may run. Without it, none does.
    std::function<bool(const QString& command)> mayRun;

    /// Opens a model or a project.
    void open(const Path& file);
    /// With `data`, it compares them at once.
    void openPair(const Path& floatModel, const Path& quantized, const Path& data = {});
    /// Measures the open pair on the draft's data.
    void compare();
    void openDemo(bool andRun = true);
    void recover(const Path& orphan);
    void close();
    void save(const Path& file);

    void run();
    /// Runs one step, with the draft's options, on top of the model as it stands.
    void runStep(const Step& step);
    void edit(const Edit& edit, const QString& label);
    /// Makes a point of the frontier the model. It takes the place of a pick that is still being confirmed.
    void pick(const Assignment& assignment);
    [[nodiscard]] bool canPick() const { return canEdit() && document()->search && (isReady() || m_live.picked); }
    void applyRemedy(const Remedy& remedy, const QString& label);
    /// Makes the model that the steps and these edits give.
    void replaceEdits(const std::vector<Edit>& edits, const QString& label);
    /// Whether training was stopped, and nothing has changed the model since.
    [[nodiscard]] bool canResumeTraining() const { return !m_stoppedCurve.empty() && isReady(); }
    void resumeTraining();
    void undo();
    void redo();

    void measureLayers();
    void measureSensitivity();
    void measureTimes();
    void verify();
    void suggestSplits();
    /// In the background, it gives way to any other job.
    void suggestRemedies(bool inBackground = false);
    void exportModel(const Path& file);
    void saveReport(const Path& file);
    void saveRecipe(const Path& file);
    void loadRecipe(const Path& file);
    /// Writes a file that needs no measurement, such as a table or a picture, beside whatever job is running.
    void write(const Path& file, std::function<void()> writer);

Q_SIGNALS:
    /// Another model is open, or none. `documentChanged` follows.
    void opened();
    void documentChanged();
    /// `shown` is another one, although the document is the same.
    void shownChanged();
    void draftChanged();
    void selectionChanged();
    /// A step began or ended.
    void stepChanged();
    void trialsChanged();
    void curveChanged();
    void tradeOffsChanged();
    void pickChanged();
    /// A job started or ended.
    void stateChanged();
    void splitsSuggested();
    void editWasIdle();
    void wrote(const QString& file);
    void exported();
    void failed(const equant::Diagnostic& diagnostic);

private:
    using Transform = std::function<Document(const Document&, const Context&, const Observer&)>;
    void start(const QString& title, Work work, bool inBackground = false);
    void load(const QString& title, std::function<Document(const Context&)> read, Delivery then);
    /// Turns the current document into the next on the worker, and hands that to `publish`.
    void transform(const QString& title, Transform change, std::function<void(Snapshot)> publish,
                   bool inBackground = false);
    void runRecipe(const Recipe& recipe, const QString& label);
    /// A transform whose result can be undone.
    void advance(const QString& title, const QString& label, const Transform& change, const LiveRun& live = {});
    void writeNext();
    /// Lets the next jobs run the recipe's evaluator, if the user agrees, or has agreed to that command before.
    void askForEvaluator(const Recipe& recipe);
    [[nodiscard]] Path checkpoint() const;
    Observer observerFor(const Post& post);

    void replace(Snapshot first);
    void amend(Snapshot better);
    void move(const std::function<void()>& change);
    void announce();
    void keepForRecovery();
    void resetLive(const LiveRun& live = {});

    History m_history;
    Snapshot m_source;
    Path m_projectFile;
    Recipe m_draft;
    Recipe m_savedDraft;
    Selection m_selection;
    std::vector<Selection> m_earlierSelections;
    LiveRun m_live;
    Delivery m_repeat;  ///< starts the latest run or edit again
    std::vector<TrainingPoint> m_stoppedCurve;
    bool m_inBackground = false;
    NameSet m_allowedCommands;
    Recipe m_evaluated;  ///< whose evaluator the jobs get
    QTemporaryDir m_scratch;
    Recovery m_recovery;
    std::vector<std::pair<Path, std::function<void()>>> m_writes;
    JobRunner m_writer;
    JobRunner m_reader;
    JobRunner m_jobs;
};

}  // namespace equant::ui
