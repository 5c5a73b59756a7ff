#include "core/base/json.h"
#include "core/data/labels/sample_finder.h"
#include "core/data/labels/truths.h"

namespace equant {
namespace {

constexpr Message kNotCoco{"not-coco", "It is no COCO file of boxes: it lacks '%1'.",
                           "Give a file with images, categories and annotations, such as instances_val2017.json."};
constexpr Message kBadCocoEntry{"bad-coco-entry", "Entry %1 of '%2' has no valid '%3'.", "Correct or remove it."};
constexpr Message kPhotoNotListed{"label-missing", "Its images do not include the sample '%1'.",
                                  "Give the COCO file that belongs to these photos."};

/// The members that matter, of an image, a category or an annotation.
struct CocoEntry {
    std::string id;
    std::string image;
    std::string category;
    std::string name;
    double width = 0;
    double height = 0;
    bool isCrowd = false;
    std::vector<double> box;
    Outline outline;
    std::string packedRuns;
};

/// Reads by events, since a tree of all the numbers in such a file would be many times larger than the file.
class CocoReader : public Json::json_sax_t {
public:
    std::map<std::string, std::vector<CocoEntry>> lists;

    // NOLINTBEGIN(readability-identifier-naming): the library's names
    bool null() override { return true; }
    bool binary(binary_t& /*value*/) override { return true; }
    bool boolean(bool value) override { return take(value ? "1" : "0"); }
    bool number_integer(number_integer_t value) override { return take(std::to_string(value)); }
    bool number_unsigned(number_unsigned_t value) override { return take(std::to_string(value)); }
    bool number_float(number_float_t /*value*/, const string_t& text) override { return take(text); }
    bool string(string_t& value) override { return take(value); }
    bool key(string_t& name) override {
        if (m_depth == 1) m_list = isOneOf(name, {"images", "categories", "annotations"}) ? &lists[name] : nullptr;
        (m_depth == kEntryDepth ? m_key : m_innerKey) = name;
        return true;
    }
    bool start_object(size_t /*size*/) override {
        if (++m_depth == kEntryDepth && m_list != nullptr) m_list->emplace_back();
        return true;
    }
    bool start_array(size_t /*size*/) override {
        if (++m_depth == kEntryDepth + 1) m_innerKey.clear();
        if (m_depth == kEntryDepth + 2 && m_key == "segmentation" && m_innerKey.empty() && m_list != nullptr &&
            !m_list->empty())
            m_list->back().outline.polygons.emplace_back();
        return true;
    }
    bool end_object() override { return --m_depth >= 0; }
    bool end_array() override { return --m_depth >= 0; }
    bool parse_error(size_t /*at*/, const std::string& /*token*/, const Json::exception& error) override {
        refuseJson(error);
    }
    // NOLINTEND(readability-identifier-naming)

private:
    static constexpr int kEntryDepth = 3;

    bool take(const std::string& value) {
        if (m_list == nullptr || m_list->empty()) return true;
        CocoEntry& entry = m_list->back();
        if (m_depth == kEntryDepth + 1 && m_key == "bbox") entry.box.push_back(parseNumber(value).value_or(NAN));
        if (m_depth > kEntryDepth) takeOutline(entry, value);
        if (m_depth != kEntryDepth) return true;
        if (m_key == "area") entry.outline.area = parseNumber(value).value_or(0);
        const auto asId = [&] { return parseInteger(value) ? std::to_string(*parseInteger(value)) : value; };
        if (m_key == "id") entry.id = asId();
        if (m_key == "image_id") entry.image = asId();
        if (m_key == "category_id") entry.category = asId();
        if (m_key == "name" || m_key == "file_name") entry.name = value;
        if (m_key == "width") entry.width = parseNumber(value).value_or(0);
        if (m_key == "height") entry.height = parseNumber(value).value_or(0);
        if (m_key == "iscrowd") entry.isCrowd = parseNumber(value).value_or(0) != 0;
        return true;
    }

    void takeOutline(CocoEntry& entry, const std::string& value) const {
        Outline& outline = entry.outline;
        const auto number = [&] { return std::clamp(parseNumber(value).value_or(0), -1e6, 1e6); };
        if (m_key == "keypoints") outline.points.push_back(float(number()));
        if (m_key != "segmentation") return;
        if (m_innerKey == "counts" && m_depth == kEntryDepth + 1) entry.packedRuns = value;
        if (m_innerKey == "counts" && m_depth > kEntryDepth + 1)
            outline.runs.push_back(uint32_t(std::clamp<int64_t>(parseInteger(value).value_or(0), 0, INT32_MAX)));
        if (m_innerKey.empty() && !outline.polygons.empty()) outline.polygons.back().push_back(number());
    }

    int m_depth = 0;
    std::vector<CocoEntry>* m_list = nullptr;
    std::string m_key;
    std::string m_innerKey;
};

/// Each character holds five bits of a count, and whether more follow. From the fourth on, a count is given as its
/// difference from the last but one.
std::vector<uint32_t> unpackRuns(const std::string& text) {
    std::vector<uint32_t> runs;
    uint32_t count = 0;
    int shift = 0;
    for (const char character : text) {
        const auto bits = uint32_t(character - '0');
        count |= (bits & 31) << shift;
        shift = std::min(shift + 5, 30);
        if ((bits & 32) != 0) continue;
        if ((bits & 16) != 0) count |= UINT32_MAX << shift;
        runs.push_back(std::exchange(count, 0) + (runs.size() > 2 ? runs[runs.size() - 2] : 0));
        shift = 0;
    }
    return runs;
}

/// Numbers the categories by rising id, and returns each id's number.
std::map<std::string, int32_t> takeCategories(const std::vector<CocoEntry>& categories, Truths& truths) {
    std::map<int64_t, std::string> sorted;
    for (size_t i = 0; i < categories.size(); ++i) {
        const auto id = parseInteger(categories[i].id);
        if (!id || !sorted.emplace(*id, categories[i].name).second)
            throw Error(failure(kBadCocoEntry, i + 1, "categories", "id"));
    }
    std::map<std::string, int32_t> kinds;
    for (const auto& [id, name] : sorted) {
        kinds[std::to_string(id)] = int32_t(truths.ids.size());
        truths.ids.push_back(id);
        truths.classNames.push_back(name);
    }
    return kinds;
}

}  // namespace

Truths parseCoco(std::string_view text, const Names& samples) {
    CocoReader reader;
    Json::sax_parse(strictJson(text), &reader);
    for (const char* list : {"images", "categories", "annotations"}) {
        if (reader.lists[list].empty()) throw Error(failure(kNotCoco, list));
    }
    Truths truths{Truths::Kind::Boxes, std::vector<Truth>(samples.size())};
    const std::map<std::string, int32_t> kinds = takeCategories(reader.lists["categories"], truths);

    const SampleFinder finder(samples);
    std::unordered_map<std::string, std::optional<size_t>> sampleOf;
    std::vector<bool> isListed(samples.size());
    for (const CocoEntry& image : reader.lists["images"]) {
        const auto sample = finder.find(normalized(image.name));
        if (!sampleOf.emplace(image.id, sample).second)
            throw Error(failure(kBadCocoEntry, sampleOf.size() + 1, "images", "id"));
        if (!sample) continue;
        if (isListed[*sample]) throw Error(failure(kBadCocoEntry, sampleOf.size(), "images", "file_name"));
        isListed[*sample] = true;
        truths.each[*sample] = {
            .width = image.width, .height = image.height, .order = parseInteger(image.id).value_or(0)};
    }
    for (size_t i = 0; i < samples.size(); ++i) {
        if (!isListed[i]) throw Error(failure(kPhotoNotListed, samples[i]));
    }

    for (size_t number = 1; CocoEntry & annotation : reader.lists["annotations"]) {
        const auto require = [&, at = number++](bool holds, const char* key) {
            if (!holds) throw Error(failure(kBadCocoEntry, at, "annotations", key));
        };
        const auto sample = sampleOf.find(annotation.image);
        if (sample == sampleOf.end() || !sample->second) continue;
        const std::vector<double>& box = annotation.box;
        require(kinds.contains(annotation.category), "category_id");
        require(box.size() == 4 && std::abs(box[0]) + std::abs(box[1]) + box[2] + box[3] < 1e9 && box[2] >= 0 &&
                    box[3] >= 0,
                "bbox");
        Outline& outline = annotation.outline;
        require(outline.points.size() % 3 == 0, "keypoints");
        if (!annotation.packedRuns.empty()) outline.runs = unpackRuns(annotation.packedRuns);
        Truth& truth = truths.each[*sample->second];
        if (outline.polygons.size() + outline.runs.size() + outline.points.size() > 0)
            truth.outlines[truth.boxes.size()] = std::move(outline);
        truth.boxes.push_back({float(box[0]), float(box[1]), float(box[0] + box[2]), float(box[1] + box[3]),
                               kinds.at(annotation.category), 1, annotation.isCrowd});
    }
    return truths;
}

}  // namespace equant
