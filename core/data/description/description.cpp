#include "core/data/description/description.h"

#include "core/base/text.h"
#include "core/data/description/model_folder.h"
#include "core/data/description/readers.h"
#include "core/data/labels/class_names.h"

namespace equant {
namespace {

using Metadata = std::map<std::string, std::string>;

constexpr int64_t kLargestHead = 1 << 16;

class Describer {
public:
    Describer(Path model, const Metadata& metadata) : m_model(std::move(model)), m_metadata(metadata) {}

    ModelDescription describe() {
        m_result.tokenizer = find("tokenizer.json");
        if (m_result.tokenizer.empty() && !find("source.spm").empty() && !find("vocab.json").empty())
            m_result.tokenizer = find("source.spm");
        // These say many things, of which a run may need none.
        warnOfFailure([&] { m_config = open("config.json"); });
        warnOfFailure([&] { readCache(); });
        warnOfFailure([&] { readClassNames(); });
        warnOfFailure([&] { readTask(); });
        warnOfFailure([&] { describing::readUltralytics(m_metadata, m_result); });

        state(
            m_result.pixels, [&] { return processor("image_processor"); },
            [&](const Settings& settings) {
                m_result.reducesLabels = settings.get("do_reduce_labels", settings.get("reduce_labels", false));
                return settings.has("data_config") ? describing::pixelsOfTimm(settings.part("data_config"))
                                                   : describing::pixelsOfProcessor(settings);
            });
        state(
            m_result.pixels,
            [&] { return m_config.has("pretrained_cfg") ? m_config.part("pretrained_cfg") : m_config; },
            describing::pixelsOfTimm);
        state(m_result.audio, [&] { return processor("feature_extractor"); }, describing::audioOfExtractor);
        state(
            m_result.generation, [&] { return open("generation_config.json").over(m_config); },
            describing::generationOf);
        state(
            m_result.text, [&] { return m_config; },
            [&](const Settings& config) {
                return describing::textSettingsOf(config, [&](const std::string& name) { return open(name); });
            });
        return m_result;
    }

private:
    Path find(const std::string& name) {
        Path file = fileAround(m_model, name);
        if (!file.empty() && !contains(m_result.files, file)) m_result.files.push_back(file);
        return file;
    }

    Settings open(const std::string& name) { return Settings::read(find(name)); }

    /// Transformers 5 nests it in the processor's settings.
    Settings processor(const char* kind) {
        const Settings nested = open("processor_config.json").part(kind);
        const Settings alone = open("preprocessor_config.json");
        return nested.empty() ? alone : nested;
    }

    void warnOfFailure(const std::function<void()>& read) try { read(); } catch (const Error& error) {
        m_result.findings.push_back(error.diagnostic());
        m_result.findings.back().severity = Severity::Warning;
    }

    /// The first source that says something counts.
    static void state(auto& stated, const std::function<Settings()>& source, const auto& read) try {
        if (stated.value || stated.refusal) return;
        const Settings settings = source();
        stated.value = read(settings);
        stated.source = settings.file().filename().string();
    } catch (const Error& error) {
        stated.refusal = error.diagnostic();
    }

    void readCache() {
        const Settings decoder = open("genai_config.json").part("model").part("decoder");
        const int64_t heads = m_config.at("num_attention_heads").is_number()
                                  ? m_config.count("num_attention_heads", 0, 0, kLargestHead)
                                  : 0;
        const int64_t usual =
            heads > 0 && m_config.at("hidden_size").is_number() ? m_config.get<int64_t>("hidden_size") / heads : 0;
        m_result.cacheHeadSize = decoder.count(
            "head_size", m_config.count("head_dim", std::min(usual, kLargestHead), 0, kLargestHead), 0, kLargestHead);
    }

    /// An export may have left out the head that this names, so the task still has to suit the outputs.
    void readTask() {
        for (const std::string& name : m_config.list<std::string>("architectures")) {
            for (const auto& [head, task] : {std::pair("ForTokenClassification", "token-classification"),
                                             {"ForQuestionAnswering", "question-answering"},
                                             {"ForSemanticSegmentation", "segmentation"},
                                             {"ForCTC", "ctc"},
                                             {"ForCausalLM", "language-model"},
                                             {"LMHeadModel", "language-model"}}) {
                if (name.ends_with(head)) m_result.task = task;
            }
        }
    }

    void readClassNames() {
        const auto take = [&](Names names, const Path& file) {
            if (!names.empty() && !m_result.classNames.value)
                m_result.classNames = {std::move(names), file.filename().string()};
        };
        for (const char* key : {"names", "labels", "classes", "class_names", "id2label", "character"}) {
            try {
                if (m_metadata.contains(key)) take(classNamesInMetadata(m_metadata.at(key)), m_model);
            } catch (const Error&) {
                continue;  // metadata is free text, and may hold something else
            }
        }
        // Beside a tokenizer of texts, this file holds the input's tokens, and not a CTC model's characters.
        if (m_result.tokenizer.empty() && fileAround(m_model, "merges.txt").empty() && !find("vocab.json").empty())
            take(equant::readClassNames(find("vocab.json")), "vocab.json");
        for (const char* key : {"id2label", "label_names"}) take(classNamesIn(m_config.at(key)), m_config.file());
        if (m_metadata.contains("names") || m_config.has("id2label"))
            m_result.head.classes = m_result.classNames.valueOr({}).size();
    }

    Path m_model;
    const Metadata& m_metadata;
    Settings m_config;
    ModelDescription m_result;
};

}  // namespace

ModelDescription describeModel(const Path& file, const Metadata& metadata) {
    ModelDescription description = Describer(file, metadata).describe();
    if (description.pixels.value && description.pixels.source.empty())
        description.pixels.source = file.filename().string();
    return description;
}

}  // namespace equant
