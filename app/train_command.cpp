#include "app/flags.h"

namespace equant::cli {

void RecipeFlags::addTraining(CLI::App& command) {
    command.option_defaults()->group("Training");
    add<size_t>(command, "--epochs", "Passes over the samples (default 3)", [](Recipe& r, size_t v) {
        r.training.epochs = v;
    })->type_name("N");
}

}  // namespace equant::cli
