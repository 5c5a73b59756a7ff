#include "core/checkpoint/conversion.h"
#include "core/document/run_files.h"
#include "core/foreign/folding.h"
#include "core/graph/model_file.h"
#include "core/report/report.h"
#include "core/store/demo.h"
#include "core/store/project.h"
#include "core/store/recipe_file.h"
#include "ui/base/preferences.h"
#include "ui/base/text.h"
#include "ui/workspace/workspace.h"

namespace equant::ui {

void Workspace::load(const QString& title, std::function<Document(const Context&)> read, Delivery then) {
    start(title, [this, read = std::move(read), then = std::move(then)](const Context& context, const Post&) {
        return [this, then, first = std::make_shared<const Document>(read(context))] {
            replace(first);
            then();
            announce();
        };
    });
}

void Workspace::open(const Path& file) {
    const bool isProject = extensionOf(file) == ".equant";
    load(
        tr("Opening %1").arg(fromPath(file.filename())),
        [=](const Context& context) {
            if (isProject) return loadProject(file);
            const Document document = openModel(file, context);
            const bool isRefused =
                !document.modelFindings.empty() && document.modelFindings[0].code == "already-quantized";
            return isRefused && holdsQuantizers(*document.graph)
                       ? showingForeign(document, document.source.file, context)
                       : document;
        },
        [=, this] {
            if (isProject) m_projectFile = file;
            addRecentFile(fromPath(file));
        });
}

void Workspace::openPair(const Path& floatModel, const Path& quantized, const Path& data) {
    load(
        tr("Opening %1").arg(fromPath(quantized.filename())),
        [=](const Context& context) {
            Document document = openModel(floatModel, context);
            requireQuantizable(document);
            if (extensionOf(data) == ".json") {
                document.recipe = equant::loadRecipe(data, document.recipe);
            } else {
                document.recipe.data.path = data;
            }
            return showingForeign(document, quantized, context);
        },
        [this, data] {
            if (!data.empty()) compare();
        });
}

void Workspace::showSource(bool on) {
    m_reader.cancel();
    if (!on || !document()) {
        m_source.reset();
        Q_EMIT shownChanged();
        return;
    }
    m_reader.start({}, [this, open = document()](const Context&, const Post&) {
        Document file{.source = open->source};
        if (!open->foreign.empty()) file.source = {open->foreign};
        file.graph = file.original =
            std::make_shared<const Graph>(loadAnyModel(file.source.file, ExternalData::Copied).graph);
        return [this, source = std::make_shared<const Document>(std::move(file))] {
            m_source = source;
            Q_EMIT shownChanged();
        };
    });
}

void Workspace::openDemo(bool andRun) {
    const auto read = [](const Context& context) {
        const Demo demo = unpackDemo();
        Document document = openModel(demo.model, context);
        document.recipe = demo.recipe;
        // So small a model is fastest in float on a desktop, where none of its ranges would matter.
        document.recipe.target = "ort-arm";
        return document;
    };
    load(tr("Opening the demo"), read, [this, andRun] {
        if (andRun) run();
    });
}

void Workspace::recover(const Path& orphan) {
    load(
        tr("Recovering unsaved work"), [orphan](const Context& context) { return Recovery::open(orphan, context); },
        [this, orphan] {
            m_history.markUnsaved();
            m_projectFile = Recovery::projectOf(orphan);
            m_recovery.adopt(orphan);
        });
}

void Workspace::close() {
    m_jobs.cancel();
    replace(nullptr);
    announce();
}

void Workspace::save(const Path& file) {
    m_inBackground = true;  // whatever runs gives way, as when the window closes during a job
    const auto store = [file, draft = m_draft](Document document, const Context&, const Observer&) {
        if (!document.plan) document.recipe = draft;
        document.draft = draft == document.recipe ? std::nullopt : std::optional(draft);
        saveProject(document, file);
        return document;
    };
    transform(tr("Saving %1").arg(fromPath(file.filename())), store, [this, file, draft = m_draft](const Snapshot&) {
        m_projectFile = file;
        m_savedDraft = draft;
        m_history.markSaved();
        addRecentFile(fromPath(file));
        announce();
        Q_EMIT wrote(fromPath(file));
        measureLayers();
    });
}

void Workspace::exportModel(const Path& file) {
    if (isReady()) askForEvaluator(document()->recipe);
    transform(
        tr("Exporting %1").arg(fromPath(file.filename())),
        [file](const Document& document, const Context& context, const Observer&) {
            const bool isFolder = extensionOf(file) != ".onnx" && !folderAround(document.source.file).empty();
            return isFolder ? exportFolder(document, file, context) : equant::exportModel(document, file, context);
        },
        [this, file](Snapshot better) {
            amend(std::move(better));
            Q_EMIT wrote(fromPath(file));
            Q_EMIT exported();
        });
}

void Workspace::saveReport(const Path& file) {
    const auto store = [file](Document document, const Context& context, const Observer&) {
        if (document.layerErrors.empty() && document.foreign.empty())
            document = equant::measureLayers(document, context);
        equant::saveReport(
            document, file, [](std::string_view text) { return translated(text).toStdString(); },
            extensionOf(file) == ".json" ? std::vector<Exhibit>() : showOutputs(document, context.quiet()));
        return document;
    };
    transform(tr("Saving %1").arg(fromPath(file.filename())), store, [this, file](Snapshot better) {
        amend(std::move(better));
        Q_EMIT wrote(fromPath(file));
    });
}

void Workspace::saveRecipe(const Path& file) {
    const Recipe recipe = canEdit() ? document()->recipe : m_draft;
    write(file, [recipe, file] { equant::saveRecipe(recipe, file); });
}

void Workspace::write(const Path& file, std::function<void()> writer) {
    m_writes.emplace_back(file, [file, writer = std::move(writer), open = document()] {
        if (open) requireNoInput(*open, file);
        writer();
    });
    writeNext();
}

void Workspace::writeNext() {
    if (m_writes.empty() || m_writer.busy()) return;
    m_writer.start({}, [this, next = m_writes.front()](const Context&, const Post&) {
        next.second();
        return [this, file = next.first] { Q_EMIT wrote(fromPath(file)); };
    });
    m_writes.erase(m_writes.begin());
}

void Workspace::loadRecipe(const Path& file) {
    if (!isReady()) return;
    start(tr("Opening %1").arg(fromPath(file.filename())),
          [this, file, usual = usualRecipeFor(*document()->description)](const Context&, const Post&) {
              return [this, recipe = equant::loadRecipe(file, usual)] { setDraft(recipe); };
          });
}

}  // namespace equant::ui
