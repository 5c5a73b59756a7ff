#include "tests/ui/driver.h"

#include "ui/graph/graph_view.h"

#include <QAction>
#include <QApplication>
#include <QFileDialog>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

namespace equant::test {

PrivateHome::PrivateHome() {
    for (const char* variable : {"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_RUNTIME_DIR"}) {
        qputenv(variable, QFile::encodeName(m_folder.path()));
    }
    qputenv("LANGUAGE", "en");
    qputenv("LC_ALL", "C.UTF-8");
    if (!qEnvironmentVariableIsSet("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
    QCoreApplication::setOrganizationName("equant");
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
}

void letEventsRun(int milliseconds) {
    QEventLoop loop;
    QTimer::singleShot(milliseconds, &loop, &QEventLoop::quit);
    loop.exec();
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void waitUntil(const std::function<bool()>& done, int seconds) {
    for (const Stopwatch clock; !done(); letEventsRun(2)) {
        if (clock.seconds() > seconds) throw std::runtime_error("waited in vain");
    }
}

void onNextDialog(std::function<void(QDialog&)> answer) {
    auto* watch = new QTimer(qApp);
    QObject::connect(watch, &QTimer::timeout,
                     [watch, answer = std::move(answer), before = QApplication::activeModalWidget()] {
                         auto* dialog = qobject_cast<QDialog*>(QApplication::activeModalWidget());
                         if (dialog == nullptr || dialog == before) return;
                         watch->stop();
                         watch->deleteLater();
                         answer(*dialog);
                     });
    watch->start(5);
}

void chooseFileIn(QDialog& dialog, const Path& file) {
    dialog.findChild<QLineEdit*>("fileNameEdit")->setText(ui::fromPath(file));
    dialog.accept();
}

void chooseFileNext(const Path& file) {
    onNextDialog([file](QDialog& dialog) { chooseFileIn(dialog, file); });
}

void pressNext(const QString& buttonText) {
    onNextDialog([buttonText](QDialog& dialog) {
        for (QPushButton* button : dialog.findChildren<QPushButton*>()) {
            if (button->text() == buttonText) return button->click();
        }
    });
}

const Demo& quickDemo() {
    static const Demo demo = [] {
        Demo unpacked = unpackDemo();
        unpacked.recipe.samples = 48;
        unpacked.recipe.options.edit<EqualizeOptions>().rounds = 1;
        unpacked.recipe.activations = Precision::Int8;  // what is faster differs between machines
        return unpacked;
    }();
    return demo;
}

Driver::Driver() { std::ignore = QTest::qWaitForWindowExposed(&window()); }

void Driver::trigger(const QString& action) {
    if (!find<QAction>(action).isEnabled()) throw std::runtime_error(action.toStdString() + " is disabled");
    find<QAction>(action).trigger();
}

void Driver::click(const QString& button) {
    if (!find<QAbstractButton>(button).isEnabled()) throw std::runtime_error(button.toStdString() + " is disabled");
    find<QAbstractButton>(button).click();
}

void Driver::type(const QString& field, const QString& text) {
    letEventsRun(1);  // a layout shows new fields only then
    for (QLineEdit* line : window().findChildren<QLineEdit*>(field)) {
        if (!line->isVisible() ||
            line->window() !=
                (QApplication::activeModalWidget() != nullptr ? QApplication::activeModalWidget() : &window()))
            continue;
        line->selectAll();
        line->insert(text);
        return;
    }
    throw std::runtime_error("no visible field is named " + field.toStdString());
}

void Driver::settle() {
    waitUntil([this] { return !workspace().jobs().busy(); });
    letEventsRun();
}

void Driver::open(const Path& model) {
    workspace().open(model);
    waitUntil([this] { return !workspace().busy(); });
    if (!document()) throw std::runtime_error("cannot open " + model.string());
    waitUntil([this] { return !find<ui::GraphView>().picture().diagram->boxes.empty(); });
}

void Driver::run(const Path& model, const Recipe& recipe) {
    open(model);
    workspace().setDraft(recipe);
    trigger("run");
    settle();
    if (!workspace().hasPlan()) throw std::runtime_error("cannot quantize " + model.string());
}

ui::Wizard& Driver::startWizard() {
    trigger("wizard");
    letEventsRun();
    return find<ui::Wizard>();
}

void Driver::next() {
    waitUntil([this] { return find<QPushButton>("next").isEnabled(); });
    click("next");
}

}  // namespace equant::test
