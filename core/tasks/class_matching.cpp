#include "core/tasks/class_matching.h"

#include <numeric>

#include "core/base/text.h"

namespace equant {
namespace {

constexpr Message kKindBeyondClasses{"label-beyond-classes", "There is a label %1, but the model has only %2 classes.",
                                     "Number the classes from 0, in the model's order."};
constexpr Message kClassesDiffer{
    "classes-differ", "The model has no class for most of the labels' classes, such as: %1.",
    "Give the labels that belong to this model, or its classes' names with --class-names."};
constexpr Message kClassWithoutPartner{
    "classes-differ", "The model has no class for these of the labels' classes: %1.",
    "Correct their names, or give the model's classes' names, in its order, with --class-names."};
constexpr Message kClassCountsDiffer{
    "classes-differ", "The labels have %1 classes and the model has %2, so it is not clear which is which.",
    "Give the model's class names, in its order, with --class-names."};

/// In the order of their ids, which most detectors of 80 classes keep.
const Names& cocoNames() {
    static const Names names = [] {
        Names words = splitWords(
            "person bicycle car motorcycle airplane bus train truck boat traffic_light fire_hydrant stop_sign "
            "parking_meter "
            "bench bird cat dog horse sheep cow elephant bear zebra giraffe backpack umbrella handbag tie suitcase "
            "frisbee "
            "skis snowboard sports_ball kite baseball_bat baseball_glove skateboard surfboard tennis_racket bottle "
            "wine_glass "
            "cup fork knife spoon bowl banana apple sandwich orange broccoli carrot hot_dog pizza donut cake chair "
            "couch "
            "potted_plant bed dining_table toilet tv laptop mouse remote keyboard cell_phone microwave oven toaster "
            "sink "
            "refrigerator book clock vase scissors teddy_bear hair_drier toothbrush");
        for (std::string& word : words) std::ranges::replace(word, '_', ' ');
        return words;
    }();
    return names;
}

/// VOC spells some of COCO's classes otherwise.
std::string plainName(const std::string& name) {
    static const std::map<std::string, std::string> kSynonyms{
        {"aeroplane", "airplane"}, {"motorbike", "motorcycle"}, {"sofa", "couch"}, {"tvmonitor", "tv"}};
    std::string plain = lowerCase(name);
    std::erase_if(plain, [](char c) { return c == ' ' || c == '_' || c == '-'; });
    return kSynonyms.contains(plain) ? kSynonyms.at(plain) : plain;
}

std::set<int32_t> kindsIn(const Truths& truths) {
    std::set<int32_t> kinds;
    for (const Truth& truth : truths.each) {
        for (const Box& box : truth.boxes) kinds.insert(box.kind);
    }
    return kinds;
}

/// `unmatched` gets the names of the classes with boxes that the model lacks.
std::vector<int32_t> kindsByName(const Truths& truths, const Names& modelNames, Names& unmatched) {
    std::map<std::string, int32_t> known;
    for (int32_t kind = 0; const std::string& name : truths.classNames) known[plainName(name)] = kind++;
    std::vector<int32_t> kinds;
    for (const std::string& name : modelNames)
        kinds.push_back(known.contains(plainName(name)) ? known.at(plainName(name)) : -1);
    for (const int32_t kind : kindsIn(truths)) {
        if (!contains(kinds, kind))
            unmatched.push_back(size_t(kind) < truths.classNames.size() ? truths.classNames[kind]
                                                                        : std::to_string(kind));
    }
    return kinds;
}

std::vector<int32_t> kindsByOrder(const Truths& truths, size_t classes) {
    std::vector<int32_t> kinds(truths.classNames.size());
    std::iota(kinds.begin(), kinds.end(), 0);
    if (truths.ids.empty()) std::ranges::sort(kinds, {}, [&](int32_t kind) { return truths.classNames[kind]; });
    // Some tools put a category for the whole data set first.
    if (kinds.size() == classes + 1 && !kindsIn(truths).contains(0)) kinds.erase(kinds.begin());
    if (classes == 0 || kinds.size() == classes) return kinds;
    if (truths.ids.empty() || truths.ids.front() < 0 || size_t(truths.ids.back()) + 1 != classes)
        throw Error(failure(kClassCountsDiffer, kinds.size(), classes));
    kinds.assign(classes, -1);
    for (int32_t kind = 0; const int64_t id : truths.ids) kinds[id] = kind++;
    return kinds;
}

}  // namespace

ClassMatch matchClasses(const Truths& truths, const Names& modelNames, size_t classes) {
    if (truths.kind != Truths::Kind::Boxes) return {.names = modelNames};
    const std::set<int32_t> used = kindsIn(truths);
    Names unmatched;
    const bool mayBeCoco =
        modelNames.empty() && (classes == cocoNames().size() || classes == 0) && truths.classNames.size() != classes;
    const std::vector<int32_t> byName = kindsByName(truths, mayBeCoco ? cocoNames() : modelNames, unmatched);
    const bool goesByName = !byName.empty() && !truths.classNames.empty();
    if (goesByName && unmatched.empty()) return {byName, truths.classNames};
    bool keepsNumbers = truths.areModelsNumbers;
    for (int32_t kind = 0; kind < std::ssize(byName); ++kind) keepsNumbers &= byName[kind] < 0 || byName[kind] == kind;
    // Such a class would score 0 for both models.
    if (goesByName && !mayBeCoco && !keepsNumbers && 2 * unmatched.size() < used.size())
        throw Error(failure(kClassWithoutPartner, joinedFew(unmatched)));
    if (truths.areModelsNumbers) {
        if (classes > 0 && !used.empty() && size_t(*used.rbegin()) >= classes)
            throw Error(failure(kKindBeyondClasses, *used.rbegin(), classes));
        return {.names = truths.classNames.empty() ? modelNames : truths.classNames};
    }
    // Exporters make up names such as "LABEL_0" or "class0".
    if (!modelNames.empty() && !modelNames[0].ends_with('0'))
        throw Error(failure(kClassesDiffer, joinedFew(unmatched)));
    return {kindsByOrder(truths, classes), truths.classNames};
}

}  // namespace equant
