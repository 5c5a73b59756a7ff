#include "core/base/json.h"

#include "core/base/text.h"

// RapidJSON adds to a null pointer before it first allocates, which does no harm.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#include <rapidjson/writer.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <unordered_set>

namespace equant {
namespace {

constexpr Message kBadJson{"bad-json", "It is not valid JSON: %1", "Correct it there. In a path, write / or \\\\."};
constexpr Message kTooDeep{"json-too-deep", "It is nested more than %1 levels deep.",
                           "Check that it is the right file."};
constexpr Message kWrongType{"wrong-json-type", "'%1' is %2, but a value like %3 belongs there."};
constexpr Message kWrongChoice{"wrong-choice", "'%1' cannot be %2.", "Choose one of: %3."};
constexpr Message kUnknownKey{"unknown-key", "The key '%1' is not known.", "Did you mean '%2'?"};
constexpr Message kRepeatedKey{"repeated-key", "The key '%1' stands twice in one object.", "Remove one of them."};
constexpr Message kNewerFormat{"newer-format", "It has format version %1, but this Equant reads up to version %2.",
                               "Update Equant."};

constexpr int kDeepestJson = 64;

// NOLINTBEGIN(readability-identifier-naming): the library's names
struct StrictWriter : rapidjson::Writer<rapidjson::StringBuffer> {
    using Writer::Writer;
    int depth = 0;

    bool Double(double value) {
        return std::isfinite(value) ? Writer::Double(value) : String(fmt::to_string(value).c_str());
    }
    bool StartObject() { return ++depth <= kDeepestJson && Writer::StartObject(); }
    bool StartArray() { return ++depth <= kDeepestJson && Writer::StartArray(); }
    bool EndObject(rapidjson::SizeType count) { return --depth >= 0 && Writer::EndObject(count); }
    bool EndArray(rapidjson::SizeType count) { return --depth >= 0 && Writer::EndArray(count); }
};
// NOLINTEND(readability-identifier-naming)

std::string shortened(const Json& json) {
    const std::string text = json.dump(-1, ' ', true, Json::error_handler_t::replace);
    return text.size() > 40 ? text.substr(0, 40) + "..." : text;
}

}  // namespace

std::string strictJson(std::string_view source) {
    constexpr unsigned kAsEditorsSaveIt = rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag |
                                          rapidjson::kParseNanAndInfFlag | rapidjson::kParseFullPrecisionFlag;
    rapidjson::MemoryStream input(source.data(), source.size());
    rapidjson::StringBuffer output;
    StrictWriter writer(output);
    if (const rapidjson::ParseResult parsed = rapidjson::Reader().Parse<kAsEditorsSaveIt>(input, writer);
        parsed.IsError()) {
        if (writer.depth > kDeepestJson) throw Error(failure(kTooDeep, kDeepestJson));
        throw Error(failure(kBadJson, fmt::format("line {}: {}", lineAt(source, parsed.Offset()),
                                                  rapidjson::GetParseError_En(parsed.Code()))));
    }
    return {output.GetString(), output.GetSize()};
}

void refuseJson(const std::exception& parseError) {
    const std::string_view reason = parseError.what();
    throw Error(failure(kBadJson, std::string(reason.substr(reason.find(']') + 2)) + "."));
}

Json parseJson(std::string_view text) {
    std::vector<std::unordered_set<std::string>> open;
    const auto watchKeys = [&](int, Json::parse_event_t event, const Json& value) {
        if (event == Json::parse_event_t::object_start) open.emplace_back();
        if (event == Json::parse_event_t::object_end) open.pop_back();
        if (event == Json::parse_event_t::key && !open.back().insert(value.get<std::string>()).second) {
            throw Error(failure(kRepeatedKey, value.get<std::string>()));
        }
        return true;
    };
    try {
        return Json::parse(strictJson(text), watchKeys);
    } catch (const Json::exception& error) {
        refuseJson(error);
    }
}

std::string printJson(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

Json findingsAsJson(const std::vector<Diagnostic>& findings) {
    Json list = Json::array();
    for (const Diagnostic& finding : findings) {
        list.push_back({{"severity", nameOf(finding.severity)},
                        {"code", finding.code},
                        {"node", finding.node},
                        {"text", finding.text()}});
    }
    return list;
}

int takeVersion(Json& json, int newestKnown) {
    if (!json.is_object()) json::refuseType("", "{...}", json);
    const int found = json::Reader<>::scalar<int>(json.value("version", Json(newestKnown)), "version");
    if (found > newestKnown) throw Error(failure(kNewerFormat, found, newestKnown));
    json.erase("version");
    return found;
}

void json::refuseType(const std::string& where, std::string_view expected, const Json& found) {
    throw Error(failure(kWrongType, where.empty() ? "/" : where, shortened(found), expected));
}

void json::refuseChoice(const std::string& where, const Json& found, const std::vector<std::string>& choices) {
    throw Error(failure(kWrongChoice, where, shortened(found), joined(choices)));
}

void json::refuseUnknownKeys(const std::string& where, const Json& object, const std::vector<std::string>& known) {
    for (const auto& [key, value] : object.items()) {
        if (!contains(known, key)) throw Error(failure(kUnknownKey, where + key, closestTo(key, known)));
    }
}

}  // namespace equant
