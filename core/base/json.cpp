#include "core/base/json.h"

#include "core/base/text.h"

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

std::string shortened(const Json& json) {
    const std::string text = json.dump(-1, ' ', true, Json::error_handler_t::replace);
    return text.size() > 40 ? text.substr(0, 40) + "..." : text;
}

}  // namespace

std::string strictJson(std::string_view source) {
    std::string text(source);
    size_t comma = std::string::npos;
    int depth = 0;
    for (size_t i = 0; i < text.size(); ++i) {
        const char c = text[i];
        if (text.compare(i, 2, "//") == 0 || text.compare(i, 2, "/*") == 0) {
            const std::string_view closing = text[i + 1] == '/' ? "\n" : "*/";
            const size_t end = std::min(text.find(closing, i + 2), text.size() - closing.size()) + closing.size();
            std::replace_if(&text[i], text.data() + end, [](char inside) { return inside != '\n'; }, ' ');
            continue;
        }
        if (c == '"') {
            for (++i; i < text.size() && text[i] != '"'; ++i) i += text[i] == '\\' ? 1 : 0;
        } else if (c == '{' || c == '[') {
            if (++depth > kDeepestJson) throw Error(failure(kTooDeep, kDeepestJson));
        } else if (c == '}' || c == ']') {
            --depth;
            if (comma != std::string::npos) text[comma] = ' ';
        }
        if (uint8_t(c) > ' ') comma = c == ',' ? i : std::string::npos;
    }
    return text;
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

int takeVersion(Json& json, int newestKnown, int unstated) {
    if (!json.is_object()) json::refuseType("", "{...}", json);
    const int found = json::Reader<>::scalar<int>(json.value("version", Json(unstated)), "version");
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
