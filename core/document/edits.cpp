#include "core/document/edits.h"

#include "core/base/json.h"
#include "core/base/registry.h"
#include "core/base/text.h"

namespace equant {
namespace {

template <class... Kinds>
std::vector<Edit> oneOfEachKind(const std::variant<Kinds...>& /*types*/) {
    return {Edit(Kinds())...};
}

Names keysOf(Edit edit) {
    Names keys{"kind", "off"};
    const auto collect = [&](auto& action) {
        const Json nothing = Json::object();
        json::Reader<> reader{nullptr, &nothing};
        action.fields(reader);
        keys.insert(keys.end(), reader.known.begin(), reader.known.end());
    };
    std::visit(collect, edit);
    return keys;
}

}  // namespace

std::string Edit::kind() const {
    return std::visit([](const auto& action) { return action.kKind; }, *this);
}

bool Edit::operator==(const Edit& other) const {
    return isOff == other.isOff && static_cast<const edits::Any&>(*this) == static_cast<const edits::Any&>(other);
}

Json Edit::asJson() const {
    Json json{{"kind", kind()}};
    // Programs that read reports may count on these lists in every edit.
    for (const char* key : {"nodes", "tensors", "inputs", "outputs", "widenings"}) json[key] = Json::array();
    json.update(std::visit([](const auto& action) { return toJson(action); }, *this));
    if (isOff) json["off"] = true;
    return json;
}

void Edit::readJson(const Json& json, const std::string& where) {
    if (!json.is_object()) json::refuseType(where, "{...}", json);
    const auto wanted = json::Reader<>::scalar<std::string>(json.value("kind", Json(kind())), where + ".kind");
    Names kinds;
    Names known;
    for (const Edit& blank : oneOfEachKind(*this)) {
        kinds.push_back(blank.kind());
        std::ranges::copy(keysOf(blank), std::back_inserter(known));
        if (blank.kind() == wanted) *this = blank;
    }
    if (kind() != wanted) refuseName(where + ".kind", wanted, kinds);
    json::refuseUnknownKeys(where + ".", json, known);
    json::Reader<> reader{nullptr, &json, where + "."};
    reader("off", isOff);
    std::visit([&](auto& action) { action.fields(reader); }, *this);
    for (const auto& [key, value] : json.items()) {
        if (key != "kind" && !value.empty() && !contains(reader.known, key)) idleKeys.push_back(key);
    }
}

}  // namespace equant
