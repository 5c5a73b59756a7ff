// Measures how the real window responds: studio_benchmark [MODEL DATA [PREPROCESSING [LABELS]]]

#include "core/graph/model_file.h"
#include "tests/support/model_builder.h"
#include "tests/ui/tools/tool.h"
#include "ui/graph/graph_view.h"

namespace equant::test {
namespace {

void print(std::string_view what, double seconds) { fmt::print("{:<58}{:9.1f} ms\n", what, seconds * 1000); }

/// The longest gap between the ticks of a timer that wants to fire every millisecond.
double longestStall(const std::function<void()>& work) {
    double longest = 0;
    Stopwatch sinceTick;
    QTimer heartbeat;
    heartbeat.setTimerType(Qt::PreciseTimer);
    QObject::connect(&heartbeat, &QTimer::timeout,
                     [&] { longest = std::max(longest, std::exchange(sinceTick, {}).seconds()); });
    heartbeat.start(1);
    work();
    letEventsRun(300);  // the panels redraw after the job
    return longest;
}

double quantile(std::vector<double> values, double share) {
    std::ranges::sort(values);
    return values.at(size_t(share * double(values.size() - 1)));
}

/// Residual blocks of five nodes. One mask feeds every eighth block, and every tenth reaches 200 nodes back.
Graph longGraph(size_t nodes) {
    ModelBuilder model;
    Names ends{model.input("x", {1, 4, 8, 8})};
    const std::string mask = model.input("mask", {1, 4, 8, 8});
    for (size_t block = 0; block < nodes / 5; ++block) {
        std::string tensor = model.node("Relu", {model.conv(fmt::format("block{}/a", block), ends.back(), 4, 4)});
        tensor = model.conv(fmt::format("block{}/b", block), tensor, 4, 4);
        tensor = block % 8 == 0 ? model.node("Mul", {tensor, mask}) : model.node("Tanh", {tensor});
        ends.push_back(model.node("Add", {tensor, block % 10 == 0 && block >= 40 ? ends[block - 40] : ends.back()}));
    }
    return model.finish({ends.back()});
}

void measureGraph(Driver& driver) {
    saveModel(longGraph(20000), driver.file("long.onnx"));
    auto& view = driver.find<ui::GraphView>();
    print("longest stall while opening it", longestStall([&] {
              const Stopwatch clock;
              driver.open(driver.file("long.onnx"));
              view.repaint();
              print(fmt::format("{} nodes, from the file to the screen", driver.document()->graph->nodes.size()),
                    clock.seconds());
          }));
    print("longest stall while unfolding it", longestStall([&] {
              driver.trigger("unfoldAll");
              waitUntil([&] { return view.picture().diagram->boxes.size() > driver.document()->graph->nodes.size(); });
          }));
    for (const double zoom : {1.0, 0.55, 0.3, 0.1, 0.0}) {
        view.zoomTo(zoom);
        std::vector<double> frames;
        for (int i = 0; i < 200; ++i) {
            const Stopwatch clock;
            view.panBy({0, -37});
            view.repaint();
            frames.push_back(clock.seconds());
        }
        print(fmt::format("pan frame of {}x{} at {:.1f}%, 99th percentile", view.width(), view.height(),
                          view.zoom() * 100),
              quantile(frames, 0.99));
    }
}

void measureJobs(Driver& driver, const Demo& subject) {
    ui::Workspace& workspace = driver.workspace();
    const auto stall = [&](const std::string& job, const std::function<void()>& start) {
        print("longest stall while " + job, longestStall([&] {
                  start();
                  driver.settle();
              }));
    };
    stall("opening the model", [&] { workspace.open(subject.model); });
    Recipe recipe = subject.recipe;
    // The planner may leave the edited layer in float, where the edits change nothing.
    recipe.activations = Precision::Int8;
    workspace.setDraft(recipe);
    const Stopwatch whole;
    stall("running the recipe", [&] { workspace.run(); });
    const double runSeconds = whole.seconds();
    const LayerError layer = driver.document()->layerErrors.at(2);
    stall("editing", [&] { workspace.edit(edits::Dequantize{.nodes = {layer.node}}, {}); });
    stall("undoing", [&] { workspace.undo(); });
    stall("exporting", [&] { workspace.exportModel(driver.file("out.onnx")); });
    stall("saving", [&] { workspace.save(driver.file("out.equant")); });

    const Range range = driver.document()->plan->group(layer.tensor)->range;
    for (const Edit& edit :
         std::vector<Edit>{edits::SetPrecision{.nodes = {layer.node}, .activations = Precision::Int16},
                           edits::SetRange{.tensors = {layer.tensor}, .range = range.scaled(0.8F)}}) {
        // Taken in turn, and of the same edited model, since a 16-bit layer also makes each evaluation slower.
        std::vector<double> edits;
        std::vector<double> evaluations;
        for (int i = 0; i < 5; ++i) {
            Stopwatch clock;
            workspace.edit(edit, {});
            waitUntil([&] { return !workspace.busy(); });
            edits.push_back(clock.seconds());
            driver.settle();
            clock = {};
            measureAccuracy(*driver.document());
            evaluations.push_back(clock.seconds());
            workspace.undo();
        }
        print(edit.kind() + " until its result, median of 5", quantile(edits, 0.5));
        print("one evaluation of that model, median of 5", quantile(evaluations, 0.5));
    }

    double slowest = 0;
    for (const double share : {0.01, 0.05, 0.1, 0.2, 0.35, 0.5, 0.65}) {
        workspace.run();
        letEventsRun(int(runSeconds * share * 1000));
        const Stopwatch clock;
        workspace.jobs().cancel();
        waitUntil([&] { return !workspace.jobs().busy(); });
        slowest = std::max(slowest, clock.seconds());
    }
    print("slowest of 7 cancels, until the worker has stopped", slowest);
}

void measurePicking(Driver& driver, const Demo& subject) {
    driver.open(subject.model);
    driver.workspace().setDraft(subject.recipe);
    driver.trigger("run");
    waitUntil([&] { return !driver.workspace().busy(); }, 3600);
    std::vector<double> redraws;
    for (const TradeOff& point : std::vector(driver.document()->search.value().points)) {
        const Stopwatch clock;
        driver.workspace().pick(point.assignment);
        driver.window().repaint();
        redraws.push_back(clock.seconds());
    }
    print(fmt::format("picking a point until the window is redrawn, slowest of {}", redraws.size()),
          quantile(redraws, 1));
    driver.settle();
}

void measure(Driver& driver, const QStringList& words) {
    driver.window().resize(1920, 1080);
    letEventsRun();
    measurePicking(driver, subjectOf(words));
    measureGraph(driver);
    measureJobs(driver, subjectOf(words));
}

}  // namespace
}  // namespace equant::test

int main(int argc, char** argv) { equant::test::runTool(argc, argv, equant::test::measure); }
