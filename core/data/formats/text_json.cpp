#include "core/base/text.h"
#include "core/data/formats/text_forms.h"

#include <nlohmann/json.hpp>

namespace equant {
namespace {

using Record = nlohmann::json;

constexpr Message kBadJsonLine{"bad-json-line", "Line %1 is not a JSON object or a text.",
                               "Write one object on each line, as in {\"text\": \"…\"}."};
constexpr Message kLineWithoutText{"text-column", "It is not clear which of these keys in line %1 holds the text: %2.",
                                   "Name that key 'text', a second one 'text_pair', and the label 'label'."};
constexpr Message kBadMessages{"bad-json-line", "In line %1, 'messages' is no list of objects.",
                               "Give each message a 'role' and a 'content'."};
constexpr Message kNoChatTemplate{
    "no-chat-template", "The messages of a conversation are joined line by line. No chat template is applied.",
    "To calibrate with the template, apply it yourself, and give the result as 'text'."};
constexpr Message kBadMember{"bad-json-line", "In line or entry %1, '%2' does not have its usual form.",
                             "The manual's page on texts shows the forms that are read."};
constexpr Message kUnevenTags{"uneven-tags", "Line or entry %1 has %2 words, but %3 tags.",
                              "Give one tag for each word."};
constexpr Message kDirectionUnclear{"text-column",
                                    "In line or entry %1, 'translation' does not say which language is the source.",
                                    "Give the two texts as 'source' and 'target'."};

/// Discarded if it is no JSON, or nests too deep.
Record parseRecord(std::string_view text) {
    constexpr int kDeepest = 32;
    bool isTooDeep = false;
    const auto watch = [&](int depth, Record::parse_event_t, Record&) { return !(isTooDeep |= depth > kDeepest); };
    Record record = Record::parse(text, watch, false);
    return isTooDeep ? Record(Record::value_t::discarded) : record;
}

std::string cellOf(const Record& value) {
    if (value.is_boolean()) return value.get<bool>() ? "1" : "0";
    return value.is_string() ? value.get<std::string>() : (value.is_number() ? value.dump() : "");
}

class RecordReader {
public:
    explicit RecordReader(const TextUse& use) : m_use(use) {}

    void read(const Record& record, size_t line) {
        m_line = line;
        if (record.is_string()) return texts.samples.push_back({line, record});
        if (!record.is_object()) throw Error(failure(kBadJsonLine, line));
        const auto list = [&](std::initializer_list<const char*> keys) {
            const auto* const key = std::ranges::find_if(
                keys, [&](const char* name) { return record.contains(name) && record[name].is_array(); });
            return key == keys.end() ? nullptr : *key;
        };
        if (record.contains("messages") && !record.contains("text")) return readMessages(record["messages"]);
        if (record.value("translation", Record()).is_object()) throw Error(failure(kDirectionUnclear, line));
        if (const char* words = list({"tokens", "words"}))
            return readWords(record, words, list({"ner_tags", "tags", "labels", "ner", "label", "pos_tags"}));
        if (const char* fitting = list({"positive", "pos"}))
            return readPassages(record, fitting, list({"negative", "neg"}));
        readRow(record);
    }

    /// SQuAD's articles hold paragraphs, and those hold questions.
    void readArticle(const Record& article) {
        for (const Record& paragraph : listAt(article, "paragraphs")) {
            for (Record question : listAt(paragraph, "qas")) {
                if (!question.is_object() || !paragraph.contains("context"))
                    throw Error(failure(kBadMember, m_line + 1, "qas"));
                question["context"] = paragraph["context"];
                read(question, m_line + 1);
            }
        }
    }

    Texts texts;

private:
    const Record& listAt(const Record& record, const char* key) const {
        if (!record.contains(key) || !record[key].is_array()) throw Error(failure(kBadMember, m_line + 1, key));
        return record[key];
    }

    std::vector<std::string> cellsAt(const Record& record, const char* key) const {
        std::vector<std::string> cells;
        for (const Record& value : key != nullptr ? record[key] : Record()) {
            if (!value.is_string() && !value.is_number()) throw Error(failure(kBadMember, m_line, key));
            cells.push_back(cellOf(value));
        }
        return cells;
    }

    /// A message's content is a text, or a list of parts.
    void readMessages(const Record& messages) {
        std::vector<std::string> parts;
        for (const Record& message : messages) {
            if (!message.is_object()) throw Error(failure(kBadMessages, m_line));
            for (const Record& part : message.value("content", Record()))
                parts.push_back(cellOf(part.is_object() ? part.value("text", Record()) : part));
        }
        texts.samples.push_back({m_line, joined(parts, "\n")});
        texts.findings = {note(kNoChatTemplate)};
    }

    void readWords(const Record& record, const char* words, const char* tags) {
        TextSample sample{.line = m_line, .words = cellsAt(record, words), .tags = cellsAt(record, tags)};
        if (tags != nullptr && sample.tags.size() != sample.words.size())
            throw Error(failure(kUnevenTags, m_line, sample.words.size(), sample.tags.size()));
        sample.text = joined(sample.words, " ");
        texts.samples.push_back(std::move(sample));
    }

    void readPassages(const Record& record, const char* fitting, const char* others) {
        const std::string query = cellOf(record.value("query", record.value("question", Record())));
        if (query.empty()) throw Error(failure(kBadMember, m_line, "query"));
        for (const auto& [key, label] : {std::pair(fitting, "1"), {others, "0"}}) {
            for (const std::string& passage : cellsAt(record, key))
                texts.samples.push_back({m_line, query, passage, label, true});
        }
    }

    /// A text, a list of texts or of objects, or an object of lists.
    [[nodiscard]] std::vector<std::string> answersIn(const Record& given) const {
        std::vector<std::string> answers;
        for (const Record& answer : given.is_object() ? given.value("text", Record(false)) : given) {
            const Record text = answer.is_object() ? answer.value("text", Record()) : answer;
            if (!text.is_string() && !text.is_number()) throw Error(failure(kBadMember, m_line, "answers"));
            if (!cellOf(text).empty()) answers.push_back(cellOf(text));
        }
        return answers;
    }

    void readRow(const Record& record) {
        std::vector<std::string> keys;
        TableRow row{m_line, {}};
        for (const auto& [key, value] : record.items()) {
            keys.push_back(key);
            row.cells.push_back(cellOf(value));
        }
        std::vector<TextSample> samples = samplesInRecord(keys, row, m_use);
        if (samples.empty()) throw Error(failure(kLineWithoutText, m_line, joinedFew(keys)));
        for (const char* key : {"answer", "answers"}) {
            if (samples[0].answers && record.contains(key)) samples[0].answers = answersIn(record[key]);
        }
        texts.samples.insert(texts.samples.end(), samples.begin(), samples.end());
    }

    const TextUse& m_use;
    size_t m_line = 0;
};

}  // namespace

Texts textsInJson(std::string_view content, const TextUse& use) {
    RecordReader reader(use);
    const Record whole = parseRecord(content);
    const Record& entries = whole.is_object() && whole.contains("data") ? whole["data"] : whole;
    if (entries.is_array()) {
        for (size_t number = 1; const Record& entry : entries)
            entry.contains("paragraphs") ? reader.readArticle(entry) : reader.read(entry, number++);
    } else if (whole.is_object()) {
        reader.read(whole, 1);
    } else {
        for (size_t number = 1; const std::string& line : splitLines(content)) {
            if (!trimmed(line).empty()) reader.read(parseRecord(line), number);
            ++number;
        }
    }
    return std::move(reader.texts);
}

}  // namespace equant
