#pragma once

#include "core/data/description/description.h"
#include "core/data/description/settings.h"

// One reader for each kind of settings, for description.cpp. Each returns nothing for settings of another kind, and
// throws for a key that it cannot follow.
namespace equant::describing {

/// An image processor of Transformers.
std::optional<Preprocessing> pixelsOfProcessor(const Settings& written);
std::optional<Preprocessing> pixelsOfTimm(const Settings& config);
/// A feature extractor of Transformers.
std::optional<AudioFeatures> audioOfExtractor(const Settings& extractor);
std::optional<Generation> generationOf(const Settings& config);

/// `open` reads another file of the model.
TextSettings textSettingsOf(const Settings& config, const std::function<Settings(const std::string&)>& open);

/// Fills in the task, the head and the pixels, if this is an export of Ultralytics.
void readUltralytics(const std::map<std::string, std::string>& metadata, ModelDescription& description);

}  // namespace equant::describing
