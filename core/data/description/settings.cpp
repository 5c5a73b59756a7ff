#include "core/data/description/settings.h"

#include "core/base/folder.h"
#include "core/base/json.h"
#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kSettingUnsupported{"setting-unsupported", "Equant cannot follow its setting '%1', which is %2.",
                                      "Say with options how the samples are prepared, such as --preprocess or --audio, "
                                      "or give finished inputs as .npz files."};

constexpr uint64_t kLargestSettings = 16 << 20;
constexpr size_t kLongestShownValue = 60;

}  // namespace

Settings Settings::read(const Path& file) {
    if (!isFile(file)) return {};
    return blaming(file, [&] {
        return Settings(nlohmann::json::parse(strictJson(readTextFile(file, kLargestSettings)), nullptr, false), file);
    });
}

const nlohmann::json& Settings::at(const char* key) const {
    static const nlohmann::json kNone;
    return m_values.contains(key) ? m_values.at(key) : kNone;
}

std::vector<Settings> Settings::elements() const {
    std::vector<Settings> all;
    for (size_t i = 0; m_values.is_array() && i < m_values.size(); ++i) all.emplace_back(m_values[i], m_file);
    return all;
}

Settings Settings::over(const Settings& defaults) const {
    nlohmann::json merged = defaults.m_values.is_object() ? defaults.m_values : nlohmann::json::object();
    for (const auto& [key, value] : m_values.items()) {
        if (!value.is_null()) merged[key] = value;
    }
    return {merged, m_file.empty() ? defaults.m_file : m_file};
}

int64_t Settings::count(const char* key, int64_t fallback, int64_t least, int64_t most) const {
    const auto value = get<double>(key, double(fallback));
    if (has(key) && (value < double(least) || value > double(most))) refuse(key);
    return int64_t(value);
}

void Settings::refuse(const std::string& key) const {
    const std::string value = at(key.c_str()).dump(-1, ' ', true, nlohmann::json::error_handler_t::replace);
    throw Error(failure(kSettingUnsupported, key, value.substr(0, kLongestShownValue)).in(m_file));
}

void Settings::refuseOthersThan(std::string_view honoured, std::string_view harmless) const {
    const std::vector<std::string> known = splitWords(fmt::format("{} {}", honoured, harmless));
    for (const auto& [key, value] : m_values.items()) {
        const bool isOff =
            value.empty() || value == false || value == 0 || (value.is_string() && value.get<std::string>().empty());
        if (!isOff && !key.starts_with('_') && !contains(known, key)) refuse(key);
    }
}

}  // namespace equant
